//! Face tracking, on real photos and clips.

use crate::common::{assert_near, corpus_frames, until};
use ceetuber::input::status::InputState;
use ceetuber::input::webcam::FaceWatcher;
use ceetuber::input::webcam::calibration::Calibration;
use ceetuber::input::webcam::follower::{FaceFollower, Seen};
use ceetuber::input::webcam::measures::Measures;
use ceetuber::input::webcam::watcher::Watcher;
use ceetuber::pose::{Pose, Shape};
use ceetuber::settings::WebcamFace;
use ceetuber::vision::face::mesh::{FaceMesh, IRISES};
use glam::{Vec2, Vec3};
use image::{RgbaImage, imageops};
use serde_json::Value;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A camera at 10 pictures a second.
struct Sitting {
    follower: FaceFollower,
    now: Instant,
}

impl Sitting {
    fn new(choice: WebcamFace) -> Self {
        Self { follower: FaceFollower::new(choice).unwrap(), now: Instant::now() }
    }

    fn see(&mut self, picture: &RgbaImage) -> Seen {
        self.now += Duration::from_millis(100);
        self.follower.see(picture, self.now).unwrap()
    }

    /// After the same picture a few times, as a camera would give while the head gets there.
    #[track_caller]
    fn pose(&mut self, picture: &RgbaImage) -> Pose {
        let Some(Seen::Face(pose)) = (0..3).map(|_| self.see(picture)).last() else { panic!("no face is followed") };
        pose
    }

    fn calibrated(choice: WebcamFace, picture: &RgbaImage) -> Self {
        let mut sitting = Self::new(choice);
        assert!((0..12).any(|_| matches!(sitting.see(picture), Seen::Face(_))));
        sitting
    }
}

fn photo(name: &str) -> RgbaImage {
    corpus_frames(name).pop().unwrap()
}

/// `from` gives, for each of the new picture's pixels, its place in the old.
fn warped(picture: &RgbaImage, from: impl Fn(Vec2) -> Vec2) -> RgbaImage {
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let place = from(Vec2::new(x as f32, y as f32));
        imageops::interpolate_bilinear(picture, place.x, place.y).unwrap_or([0, 0, 0, 255].into())
    })
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn landmarks_agree_with_mediapipes_own() {
    let mut mesh = FaceMesh::load().unwrap();
    for case in serde_json::from_str::<Vec<Value>>(include_str!("../data/mediapipe_faces.json")).unwrap() {
        let frames = corpus_frames(case["file"].as_str().unwrap());
        let picture = &frames[case["frame"].as_u64().unwrap() as usize];
        let [points, irises]: [Vec<Vec2>; 2] =
            ["every_ninth", "irises"].map(|key| serde_json::from_value(case[key].clone()).unwrap());
        let crop = mesh.find_faces(picture)[0];
        let found = mesh.landmarks(picture, crop).unwrap();
        let share = |ours: Vec2, theirs: &Vec2| ours.distance(*theirs) / irises[0].distance(irises[1]);
        let worst = found
            .points
            .iter()
            .step_by(9)
            .zip(&points)
            .map(|(ours, theirs)| share(ours.truncate(), theirs))
            .fold(0.0, f32::max);
        let iris = IRISES
            .iter()
            .zip(&irises)
            .map(|(iris, theirs)| share(found.points[*iris].truncate(), theirs))
            .fold(0.0, f32::max);
        println!("{} {}: mesh {:.2} %, irises {:.2} %", case["file"], case["frame"], worst * 100.0, iris * 100.0);
        assert!(worst < 0.02 && iris < 0.01);
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_picture_turned_by_a_known_angle_reads_as_that_roll() {
    for (name, centre) in [("astronaut.png", Vec2::new(224.0, 130.0)), ("grace_hopper.bmp", Vec2::new(262.0, 220.0))] {
        let picture = photo(name);
        let mut sitting = Sitting::calibrated(WebcamFace::Nearest, &picture);
        for degrees in [8.0, 20.0, 5.0, -8.0, -20.0f32] {
            // The top of the head goes to the picture's left, which is the person's right.
            let turned =
                warped(&picture, |place| centre + Vec2::from_angle(degrees.to_radians()).rotate(place - centre));
            let read = sitting.pose(&turned).head_degrees;
            println!("{name} at {degrees}: {read}");
            assert_near(read.z, degrees, 2.0);
        }
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_still_face_under_sensor_noise_is_steady_and_needs_no_detector() {
    for name in ["astronaut.png", "grace_hopper.bmp"] {
        let picture = photo(name);
        let (mut sitting, mut random) =
            (Sitting::calibrated(WebcamFace::Nearest, &picture), fastrand::Rng::with_seed(5));
        let mut noisy = || {
            let mut picture = picture.clone();
            for byte in picture.iter_mut() {
                *byte = byte.saturating_add_signed(random.i8(-5..=5));
            }
            let Seen::Face(pose) = sitting.see(&picture) else { panic!("the face is lost") };
            assert_eq!(pose.shapes.blinks().map(|blink| blink < 0.1), [true; 2], "{name} flutters");
            pose.head_degrees
        };
        let readings: Vec<_> = (0..40).map(|_| noisy()).collect();
        let mean = readings.iter().sum::<Vec3>() / 40.0;
        let jitter = (readings.iter().map(|reading| reading.distance_squared(mean)).sum::<f32>() / 40.0).sqrt();
        println!("{name}: {jitter:.3} degrees");
        assert!(jitter < 0.3);
        assert_eq!(sitting.follower.searches, 1);
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn calibration_takes_one_unbroken_second_and_an_empty_room_has_no_face() {
    let (face, room, back) = (photo("astronaut.png"), photo("empty_room.png"), photo("full_body_back.png"));
    let mut sitting = Sitting::new(WebcamFace::Nearest);
    let calibrating =
        |sitting: &mut Sitting| (0..30).map(|_| sitting.see(&face)).filter(|seen| *seen == Seen::Calibrating).count();
    assert!([&room, &back].iter().all(|empty| (0..4).all(|_| sitting.see(empty) == Seen::NoFace)));
    assert!((0..8).all(|_| sitting.see(&face) == Seen::Calibrating));
    assert_eq!(sitting.see(&room), Seen::NoFace);
    assert_eq!(calibrating(&mut sitting), 10, "the second starts again");
    sitting.see(&room);
    assert_eq!(calibrating(&mut sitting), 0, "the same face is back");
    sitting.follower.center();
    assert_eq!(calibrating(&mut sitting), 10);
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn turning_leaning_and_smiling_come_out_with_a_phones_signs() {
    let (turning, smiling, still) =
        (corpus_frames("head_turn.gif"), corpus_frames("smile.gif"), photo("astronaut.png"));
    let mut sitting = Sitting::calibrated(WebcamFace::Nearest, &turning[8]);
    // She faces the picture's left in frame 0, which is her right, and its right in frame 13, with her eyes on the camera.
    let poses: Vec<_> = turning.iter().map(|frame| sitting.pose(frame)).collect();
    assert!(poses[0].head_degrees.y < -20.0 && poses[13].head_degrees.y > 30.0);
    assert!(poses[7].gaze.x > 0.3 && poses[11].gaze.x < -0.5);
    assert!(poses.iter().all(|pose| pose.shapes.blinks().iter().all(|blink| *blink < 0.5)), "her far eye is not shut");

    // His smile has gone by the last frame.
    let mut sitting = Sitting::calibrated(WebcamFace::Nearest, &smiling[61]);
    let [wide, relaxed] = [0, 61].map(|frame| sitting.pose(&smiling[frame]).shapes);
    assert!(
        wide.both(Shape::MouthSmileLeft) > 0.7
            && wide[Shape::JawOpen] < 0.2
            && relaxed.both(Shape::MouthSmileLeft) < 0.2
    );

    // Her irises are 43 pixels apart, for some 62 mm.
    let mut sitting = Sitting::calibrated(WebcamFace::Nearest, &still);
    let moved = sitting.pose(&warped(&still, |place| place - Vec2::new(20.0, 10.0))).head_metres;
    assert!(moved.abs_diff_eq(Vec3::new(0.029, -0.014, 0.0), 0.012), "{moved}");
    // She seems some 0.65 m away, so looking a quarter larger brings her 0.13 m closer.
    let nearer = |share: f32| sitting.pose(&warped(&still, |place| Vec2::splat(256.0).lerp(place, share))).head_metres;
    let [.., closer] = [1.0, 0.95, 0.9, 0.85, 0.8].map(nearer);
    assert_near(closer.z, 0.13, 0.03);
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn two_followers_keep_to_their_own_people() {
    let (first, second) = (photo("astronaut.png"), photo("grace_hopper.bmp"));
    let second = imageops::resize(&second, 256, 300, imageops::FilterType::Triangle);
    let room = |first: Option<&RgbaImage>| {
        let mut room = RgbaImage::from_pixel(640, 360, [90, 90, 90, 255].into());
        if let Some(first) = first {
            imageops::replace(&mut room, first, -70, 30);
        }
        imageops::replace(&mut room, &second, 370, 40);
        room
    };
    let [mut left, mut right] =
        [WebcamFace::Left, WebcamFace::Right].map(|side| Sitting::calibrated(side, &room(Some(&first))));
    let centre = Vec2::new(224.0, 130.0);
    let tilted = room(Some(&warped(&first, |place| centre + Vec2::from_angle(0.26).rotate(place - centre))));
    assert_near(left.pose(&tilted).head_degrees.z, 15.0, 2.0);
    assert_near(right.pose(&tilted).head_degrees.z, 0.0, 1.0);
    assert!((0..50).all(|_| left.see(&room(None)) == Seen::NoFace), "the other person is not taken instead");
    assert_near(left.pose(&tilted).head_degrees.z, 15.0, 2.0);
}

#[test]
fn each_eye_blinks_within_its_own_range_and_does_not_flutter_at_the_threshold() {
    // Wide eyes, and narrow ones that measure less when open than the wide ones do half shut.
    for open in [0.4, 0.17] {
        let rest = Measures { eye_openings: [open; 2], mouth_width: 0.55, ..Measures::default() };
        let mut calibration = Calibration::new(rest);
        let mut left_at =
            |share: f32| calibration.pose(&Measures { eye_openings: [open * share, open], ..rest }).shapes.blinks();
        assert_eq!([1.0, 0.85, 0.45].map(&mut left_at), [[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]]);
        assert!([0.62, 0.52, 0.65, 0.55].map(&mut left_at).iter().all(|blinks| *blinks == [1.0, 0.0]));
        assert!([0.9, 0.62, 0.68, 0.6].map(&mut left_at).iter().all(|[left, _]| *left < 0.4));
    }
}

#[test]
fn the_jaw_lips_and_brows_follow_their_measures() {
    let rest = Measures {
        eye_openings: [0.3; 2],
        mouth_width: 0.55,
        lip_gap: 0.01,
        brow_heights: [0.2; 2],
        ..Measures::default()
    };
    let shapes = |now: Measures| Calibration::new(rest).pose(&now).shapes;
    assert_eq!(shapes(rest), Default::default());
    // Lips 30 mm apart, a mouth 12 mm narrower, and one brow 6 mm higher, on a face with 90 mm across the eyes.
    assert_eq!(shapes(Measures { lip_gap: 0.34, ..rest })[Shape::JawOpen], 1.0);
    assert!(shapes(Measures { mouth_width: 0.417, ..rest })[Shape::MouthPucker] > 0.9);
    let raised = shapes(Measures { brow_heights: [0.267, 0.2], ..rest });
    assert_eq!([raised[Shape::BrowOuterUpLeft], raised[Shape::BrowOuterUpRight]], [1.0, 0.0]);
}

#[test]
fn a_busy_watcher_skips_to_the_newest_picture() {
    let ((release, gate), (tell, told)) = (crossbeam_channel::unbounded::<()>(), crossbeam_channel::unbounded());
    let watcher = Watcher::start("test", Duration::ZERO, move || {
        let (gate, tell) = (gate.clone(), tell.clone());
        Ok(Box::new(move |picture: &RgbaImage, _| Ok(tell.send(picture.width()).is_ok() && gate.recv().is_ok())))
    });
    until("it has started", || watcher.wants_picture());
    watcher.offer(&Arc::new(RgbaImage::new(1, 1)));
    assert_eq!(told.recv(), Ok(1));
    for width in 2..=9 {
        watcher.offer(&Arc::new(RgbaImage::new(width, 1)));
    }
    drop(release);
    assert_eq!(told.recv(), Ok(9));
}

#[test]
fn tiny_and_blank_pictures_are_no_face() {
    let watcher = FaceWatcher::for_face(WebcamFace::Nearest);
    assert_eq!(watcher.status(), InputState::NoCameraPicture);
    until("it has looked", || {
        watcher.offer(&Arc::new(RgbaImage::new(1, 640)));
        watcher.status() == InputState::NobodyInCamera
    });
}

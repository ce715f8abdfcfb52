//! Face tracking, on real photos and clips.

use crate::command_line::run;
use crate::common::{assert_near, corpus, corpus_frames, face_bundle, frames_of, settings, until};
use ceetuber::engine::performer::Performer;
use ceetuber::input::status::InputState;
use ceetuber::input::webcam::FaceWatcher;
use ceetuber::input::webcam::face::calibration::Calibration;
use ceetuber::input::webcam::face::measures::{Measure, Measures};
use ceetuber::input::webcam::face::networks::{FaceModel, FaceNetworks};
use ceetuber::input::webcam::face::{FaceTracker, Seen};
use ceetuber::input::webcam::watcher::Watcher;
use ceetuber::pose::{Pose, Shape, Shapes};
use ceetuber::settings::{Settings, WebcamFace};
use ceetuber::vision::crop::Crop;
use ceetuber::vision::face::mesh::{FaceMesh, IRISES};
use glam::{Vec2, Vec3};
use image::{RgbaImage, imageops};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A camera at 10 pictures a second.
struct Sitting {
    tracker: FaceTracker,
    now: Instant,
}

impl Sitting {
    fn new(choice: WebcamFace) -> Self {
        Self {
            tracker: FaceTracker::new(FaceNetworks::built_in().unwrap(), choice, &Default::default()),
            now: Instant::now(),
        }
    }

    fn see(&mut self, picture: &RgbaImage) -> Seen {
        self.now += Duration::from_millis(100);
        self.tracker.see(picture, self.now)
    }

    /// After the same picture a few times, as a camera would give while the head gets there.
    #[track_caller]
    fn pose(&mut self, picture: &RgbaImage) -> Pose {
        let Some(Seen::Face { pose, .. }) = (0..3).map(|_| self.see(picture)).last() else {
            panic!("no face is followed")
        };
        pose
    }

    fn calibrated(choice: WebcamFace, picture: &RgbaImage) -> Self {
        let mut sitting = Self::new(choice);
        assert!((0..12).any(|_| matches!(sitting.see(picture), Seen::Face { .. })));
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
        let crop = mesh.find_faces(picture, Crop::whole(picture))[0];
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
            let Seen::Face { pose, .. } = sitting.see(&picture) else { panic!("the face is lost") };
            assert_eq!(pose.shapes.blinks().map(|blink| blink < 0.1), [true; 2], "{name} flutters");
            pose.head_degrees
        };
        let readings: Vec<_> = (0..40).map(|_| noisy()).collect();
        let mean = readings.iter().sum::<Vec3>() / 40.0;
        let jitter = (readings.iter().map(|reading| reading.distance_squared(mean)).sum::<f32>() / 40.0).sqrt();
        println!("{name}: {jitter:.3} degrees");
        assert!(jitter < 0.11);
        assert_eq!(sitting.tracker.follower.searches, 1);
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
    sitting.tracker.center();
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
    assert!(poses[22].gaze.x > 0.3 && poses[11].gaze.x < -0.5);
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

/// A face near the camera, measured thirty times a second.
struct Measured {
    calibration: Calibration,
    open: f32,
}

impl Measured {
    fn new(open: f32) -> Self {
        let mut measured = Self { calibration: Calibration::new(Measures::default()), open };
        measured.calibration = Calibration::new(measured.measures([1.0; 2], &[]));
        measured
    }

    fn measures(&self, openings: [f32; 2], moved: &[(Measure, f32)]) -> Measures {
        let mut measures = Measures { eye_pixels: 25.0, ..Measures::default() };
        measures.numbers[Measure::LeftOpening] = self.open * openings[0];
        measures.numbers[Measure::RightOpening] = self.open * openings[1];
        for (measure, centimetres) in moved {
            measures.numbers[*measure] = *centimetres;
        }
        measures
    }

    /// After so many pictures alike.
    fn hold(&mut self, pictures: usize, openings: [f32; 2], moved: &[(Measure, f32)]) -> Shapes {
        let measures = self.measures(openings, moved);
        (0..pictures).map(|_| self.calibration.pose(&measures, 1.0 / 30.0)).last().unwrap().shapes
    }
}

#[test]
fn lids_close_without_a_jump_and_only_a_real_wink_parts_them() {
    // Wide eyes, and narrow ones that measure less when open than the wide ones do half shut.
    for open in [0.4, 0.17] {
        let mut face = Measured::new(open);
        let closing: Vec<_> =
            (0..=50).map(|step| face.hold(1, [1.0 - step as f32 / 50.0; 2], &[]).blinks()[0]).collect();
        assert!(closing[0] == 0.0 && closing[40] == 1.0);
        assert!(closing.array_windows().all(|[one, next]| (0.0..0.1).contains(&(next - one))), "{closing:?}");

        let [left, right] = face.hold(5, [0.2, 0.75], &[]).blinks();
        assert!(left == 1.0 && right < 0.15, "a wink narrows the other eye too");
        let [left, right] = face.hold(10, [0.55, 0.9], &[]).blinks();
        assert!(left == right && left < 0.4, "a lopsided smile is no wink");
    }
}

#[test]
fn a_scowl_narrows_the_eyes_without_shutting_them_and_a_blink_leaves_the_brows_alone() {
    let (mut face, scowl) = (Measured::new(0.3), [(Measure::LeftKnit, 0.2), (Measure::RightKnit, 0.2)]);
    let scowling = face.hold(45, [0.25; 2], &scowl);
    assert!(scowling.both(Shape::BrowDownLeft) > 0.6 && scowling.blinks()[0] < 0.45, "{scowling:?}");

    face.hold(30, [1.0; 2], &[]);
    let blinking = face.hold(3, [0.1; 2], &scowl);
    assert!(blinking.blinks() == [1.0; 2] && blinking.both(Shape::BrowDownLeft) < 0.08);
    assert_eq!(face.hold(90, [0.1; 2], &[]).blinks(), [1.0; 2], "eyes that are kept shut stay shut");
}

#[test]
fn the_jaw_lips_and_brows_follow_their_measures() {
    use Measure::*;
    let shapes = |moved: &[(Measure, f32)]| Measured::new(0.3).hold(1, [1.0; 2], moved);
    assert_eq!(shapes(&[]), Default::default());
    assert_eq!(shapes(&[(LipGap, 3.0)])[Shape::JawOpen], 1.0);
    assert!(shapes(&[(MouthWidth, -0.8), (LipThickness, 0.4)])[Shape::MouthPucker] > 0.9);
    let raised = shapes(&[(LeftOuterBrow, 0.7)]);
    assert_eq!([raised[Shape::BrowOuterUpLeft], raised[Shape::BrowOuterUpRight]], [1.0, 0.0]);
    // Both are wide, with the teeth showing. Only a smile lifts the corners.
    let teeth = |corners| {
        shapes(&[(MouthWidth, 1.4), (LipGap, 1.0), (UpperLip, 0.7), (LeftCorner, corners), (RightCorner, corners)])
    };
    assert!(teeth(0.6).both(Shape::MouthSmileLeft) > 0.7 && teeth(0.6)[Shape::JawOpen] < 0.1);
    assert!(teeth(-0.1).both(Shape::MouthSmileLeft) < 0.1 && teeth(-0.1).both(Shape::MouthStretchLeft) > 0.4);
}

/// What `ceetuber track` prints for the pictures, which get names that do not sort as text.
fn tracked(pictures: &[RgbaImage], options: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    for (number, picture) in pictures.iter().enumerate() {
        picture.save(folder.path().join(format!("{number}.bmp"))).unwrap();
    }
    let (code, printed) = run(folder.path(), &format!("track . {options}"));
    assert_eq!(code, 0, "{printed}");
    let lines: Vec<Value> = printed.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert_eq!(lines.len(), pictures.len());
    lines
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn every_labelled_blink_is_caught_and_none_invented_with_either_model() {
    let labels: Value = serde_json::from_slice(&std::fs::read(corpus("faces/blinks.json")).unwrap()).unwrap();
    for (name, blinks) in labels["blinks"].as_object().unwrap() {
        let (extension, rate) = if name.starts_with("grid") { ("mpg", 25) } else { ("mp4", 30) };
        let pictures = frames_of(&corpus(&format!("faces/{name}.{extension}")));
        let [blinks, unsure] = [blinks, &labels["unsure"][name]]
            .map(|spans| serde_json::from_value::<Vec<[usize; 2]>>(spans.clone()).unwrap_or_default());
        for path in [String::new(), face_bundle().display().to_string()] {
            let lines = tracked(&pictures, &format!("--fps {rate} --set face_model_path={path}"));
            assert!(lines.iter().all(|line| line["tracked"] == true), "the first second is reported too");
            let lids = |frame: usize| ["blinkL", "blinkR"].map(|key| lines[frame][key].as_f64().unwrap());
            for [first, last] in &blinks {
                assert!(
                    (*first..=*last).any(|frame| lids(frame).iter().all(|lid| *lid > 0.6)),
                    "{name} {first} {path}"
                );
            }
            for frame in 0..lines.len() {
                let is_near = blinks.iter().chain(&unsure).any(|[first, last]| (first - 2..=last + 2).contains(&frame));
                assert!(is_near || lids(frame).iter().all(|lid| *lid < 0.5), "{name} {frame} {path}");
            }
        }
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_distant_face_is_found_and_leaves_its_blinks_to_the_avatar() {
    // Her face is then 40 pixels wide.
    let mut room = RgbaImage::from_pixel(640, 480, [120, 120, 120, 255].into());
    imageops::replace(&mut room, &imageops::thumbnail(&photo("astronaut.png"), 210, 210), 230, 110);
    let lines = tracked(&vec![room; 5], "--fps 30");
    assert!(lines.iter().all(|line| line["tracked"] == true && line["hasBlinks"] == false && line["blinkL"] == 0.0));
}

#[test]
fn track_says_what_is_wrong_with_its_folder_its_pictures_and_its_model() {
    let folder = tempfile::tempdir().unwrap();
    let fails = |arguments: &str, cause: &str| {
        let (code, printed) = run(folder.path(), arguments);
        assert!(code != 0 && printed.contains(cause), "{printed}");
    };
    fails("track gone --fps 30", "cannot read the folder gone");
    fails("track . --fps 30", "holds no PNG");
    fails("track . --fps 0", "1 to 1000");
    std::fs::write(folder.path().join("1.png"), "no picture").unwrap();
    fails("track . --fps 30", "1.png");
    fails("track . --fps 30 --set face_model_path=1.png", "is not Google's face_landmarker.task");

    let lines = tracked(&vec![RgbaImage::new(2, 900); 11], "--fps 30 --set body_input=webcam");
    assert_eq!([&lines[2]["picture"], &lines[10]["picture"]], ["2.bmp", "10.bmp"]);
    assert!(lines[0]["tracked"] == false && lines[0]["hands"] == json!([]) && lines[0]["cpu_ms"].is_number());
}

fn webcam_settings(more: Value) -> Settings {
    Settings { input: ceetuber::settings::InputKind::Webcam, webcam_source: "camera".into(), ..settings(more) }
}

#[test]
fn thirty_pictures_a_second_are_asked_for_at_any_frame_rate_that_allows_it() {
    let mut performer = Performer::new(&webcam_settings(json!({})));
    until("the networks have loaded", || performer.wants_camera_picture(1.0));
    for (frames, expected) in [(24, 24.0), (30, 30.0), (50, 30.0), (60, 30.0), (144, 30.0)] {
        let asked = (0..10 * frames).filter(|_frame| performer.wants_camera_picture(1.0 / frames as f32)).count();
        assert_near(asked as f32 / 10.0, expected, 0.3);
    }
}

#[test]
fn a_face_model_that_cannot_be_used_is_told_and_the_built_in_one_takes_over() {
    let performer = Performer::new(&webcam_settings(json!({ "face_model_path": "gone.task" })));
    let notes =
        crate::common::eventually("it has loaded", || performer.webcam_notes().filter(|notes| notes.model.is_some()));
    assert_eq!(notes.model, Some(FaceModel::BuiltIn));
    assert!(notes.problem.unwrap().to_string().starts_with("The face model “gone.task” cannot be used"));
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn center_is_saved_and_holds_from_the_first_picture_of_the_next_run() {
    let (frames, mut settings) = (corpus_frames("head_turn.gif"), webcam_settings(json!({})));
    let yaw = |performer: &mut Performer, settings: &Settings, frame: usize| {
        crate::common::eventually("there is a face", || {
            performer.see(frames[frame].clone());
            performer.read(settings, true, 0.01).map(|reading| reading.pose.head_degrees.y)
        })
    };
    let mut performer = Performer::new(&settings);
    yaw(&mut performer, &settings, 9);
    assert_eq!(performer.calibration().replacing(""), None, "a centre that was only found is not saved");
    performer.center();
    settings.calibration = crate::common::eventually("it is saved", || {
        yaw(&mut performer, &settings, 9);
        performer.calibration().replacing("")
    });
    // MediaPipe has her turn 13 degrees between frames 8 and 9.
    assert_near(yaw(&mut Performer::new(&settings), &settings, 8), -13.0, 4.0);
}

#[test]
fn a_busy_watcher_skips_to_the_newest_picture() {
    let ((release, gate), (tell, told)) = (crossbeam_channel::unbounded::<()>(), crossbeam_channel::unbounded());
    let watcher = Watcher::start("test", move || {
        let (gate, tell) = (gate.clone(), tell.clone());
        Ok(Box::new(move |picture: &RgbaImage, _| tell.send(picture.width()).is_ok() && gate.recv().is_ok()))
    });
    until("it has started", || watcher.wants_pictures());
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
    let watcher = FaceWatcher::start(&Settings::default(), &Default::default());
    assert_eq!(watcher.status(), InputState::NoCameraPicture);
    until("it has looked", || {
        watcher.watcher.offer(&Arc::new(RgbaImage::new(1, 640)));
        watcher.status() == InputState::NobodyInCamera
    });
}

//! Hands in a webcam's picture, and on an avatar.

use crate::common::{assert_near, corpus, corpus_frames, frames_of};
use ceetuber::input::webcam::hands::{HandTracker, SeenHands, posing};
use ceetuber::pose::bone::Side;
use ceetuber::pose::targets::Hand;
use ceetuber::settings::WebcamFace;
use glam::{Vec3, vec3};
use image::{RgbaImage, imageops};
use std::time::{Duration, Instant};

/// At 30 pictures a second, with how often the palm detector ran.
fn follow<'a>(pictures: impl IntoIterator<Item = &'a RgbaImage>) -> (Vec<SeenHands>, u64) {
    let (mut tracker, started) = (HandTracker::new(WebcamFace::Nearest).unwrap(), Instant::now());
    let see = |(picture, number)| tracker.see(picture, started + number * Duration::from_secs(1) / 30);
    (pictures.into_iter().zip(0u32..).map(see).collect(), tracker.searches)
}

/// A hand held up with its palm to the camera. Each finger, from the thumb on, is stretched out or shut.
pub fn sign(side: Side, is_shut: [bool; 5], position_arms: Vec3) -> Hand {
    let mut points = [Vec3::ZERO; 21];
    for (finger, is_shut) in is_shut.into_iter().enumerate() {
        // A left thumb is then towards the middle of the body, which is -x.
        let (mut joint, bones) = match (finger, is_shut) {
            (0, false) => (vec3(-0.02, 0.025, 0.0), [vec3(-0.8, 0.6, 0.0); 3]),
            (0, true) => (vec3(-0.02, 0.025, 0.0), [vec3(-0.3, 0.8, 0.5), vec3(0.5, 0.7, 0.5), Vec3::X]),
            (_, false) => (vec3(0.02 * (finger as f32 - 2.0), 0.09, 0.0), [Vec3::Y; 3]),
            (_, true) => {
                (vec3(0.02 * (finger as f32 - 2.0), 0.09, 0.0), [Vec3::Z, Vec3::NEG_Y, vec3(0.0, -0.5, -0.87)])
            }
        };
        points[1 + 4 * finger] = joint;
        for (index, bone) in bones.into_iter().enumerate() {
            joint += 0.028 * bone;
            points[2 + 4 * finger + index] = joint;
        }
    }
    posing::hand(side, position_arms, &points.map(|point| point.with_x(point.x * side.sign())))
}

#[test]
fn a_peace_sign_has_its_fingers_up_and_its_palm_forwards_on_either_side() {
    for side in Side::BOTH {
        let hand = sign(side, [true, false, false, true, true], Vec3::ZERO);
        // In a T-pose the fingers point outwards and the palm down.
        let rotation = hand.rotation.unwrap();
        assert!((rotation * Vec3::X * side.sign()).abs_diff_eq(Vec3::Y, 1e-3));
        assert!((rotation * Vec3::NEG_Y).abs_diff_eq(Vec3::Z, 1e-3));
        for (curl, expected) in hand.fingers.unwrap().curls().into_iter().zip([1.0, 0.0, 0.0, 1.0, 1.0]) {
            assert_near(curl, expected, 0.05);
        }
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_fist_a_thumb_and_an_open_hand_are_told_apart_and_keep_their_side() {
    let small =
        |frames: Vec<RgbaImage>| frames.iter().map(|frame| imageops::thumbnail(frame, 640, 360)).collect::<Vec<_>>();
    let (seen, searches) = follow(&small(frames_of(&corpus("faces/mp_gesture.mp4"))));
    // She raises her right fist in the second second, and that hand stays in the picture.
    assert!(seen.iter().all(|[left, _]| left.is_none()) && seen[35..].iter().all(|[_, right]| right.is_some()));
    let curls = |hands: &SeenHands| hands[1].unwrap().target.fingers.unwrap().curls();
    assert!(curls(&seen[45])[1..].iter().all(|curl| *curl > 0.8), "{:?}", curls(&seen[45]));
    assert!(searches <= 5 * seen.len() as u64 / 30);

    let (seen, _) = follow(&frames_of(&corpus("faces/mp_hand.mp4"))[100..130]);
    assert!(curls(&seen[29])[1..].iter().all(|curl| *curl < 0.2), "{:?}", curls(&seen[29]));

    let photo = frames_of(&corpus("faces/mp_thumb_up.jpg")).remove(0);
    let [plain, mirrored] = [photo.clone(), imageops::flip_horizontal(&photo)].map(|photo| follow([&photo; 12]).0[11]);
    assert_eq!(plain.map(|hand| hand.is_some()), mirrored.map(|hand| hand.is_none()), "a mirror shows the other hand");
    for (side, hand) in [plain, mirrored].into_iter().flat_map(|hands| Side::BOTH.into_iter().zip(hands)) {
        let Some(Hand { rotation: Some(rotation), fingers: Some(fingers), .. }) = hand.map(|hand| hand.target) else {
            continue;
        };
        let thumb = rotation * (fingers.thumb[2] * vec3(side.sign(), 1.0, 1.0));
        assert!(thumb.y > 0.8 && fingers.curls()[1..].iter().all(|curl| *curl > 0.7), "{thumb} {:?}", fingers.curls());
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn distant_hands_are_placed_against_the_face_and_a_lost_one_is_let_go() {
    let (thanks, room) = (corpus_frames("asl_thanks.mkv"), corpus_frames("empty_room.png"));
    let (seen, _) = follow(thanks[..=20].iter().chain([&room[0]; 15]));
    // By frame 20 his right hand is at his chin, before him, and his left still hangs.
    let [left, right] = seen[20].map(|hand| hand.unwrap().target.position_arms);
    assert!(left.y < -0.6 && left.x > 0.2 && right.y > -0.3 && right.x < 0.1 && right.z > 0.15, "{left} {right}");
    assert!(seen[35].iter().all(Option::is_none));

    // Both of his hands are up in frame 18, each on its own side of him.
    let want = frames_of(&corpus("faces/asl_want.mkv"));
    let held = |pictures| follow(want[..18].iter().chain(vec![&want[18]; pictures]));
    let (seen, searches) = held(60);
    for hands in &seen[19..] {
        let [left, right] = hands.map(|hand| hand.unwrap().target.position_arms);
        assert!(left.x > right.x + 0.2, "{left} {right}");
    }
    assert_eq!(searches, held(10).1, "nothing is searched for while both are seen");
}

//! From a hand's landmarks to a target for an avatar's hand.

use crate::base::ramp;
use crate::input::webcam::face::head::Head;
use crate::input::webcam::focal_pixels;
use crate::pose::bone::Side;
use crate::pose::fingers::{FIST_RADIANS, Fingers};
use crate::pose::smoothing::approach;
use crate::pose::targets::{ARM_METRES, Hand};
use crate::vision::hands::{HandLandmarks, POINTS, WRIST};
use glam::{FloatExt, Mat3, Quat, Vec2, Vec3, vec3};

/// From between the shoulders to the middle of the face.
const TO_FACE_METRES: Vec3 = vec3(0.0, 0.2, 0.1);
/// Hands differ in size, so their depth is only roughly known. Wrists are kept this far before the shoulders.
const FORWARD_METRES: [f32; 2] = [0.1, 0.42];
/// Between these heights, an arm comes to hang.
const HANGING_METRES: [f32; 2] = [-0.15, -0.42];
/// Beyond this from the face, across the picture, a hand is somebody else's.
const FURTHEST_METRES: f32 = 1.0;
/// Where somebody is taken to sit until their face has been seen.
const USUAL_DISTANCE_METRES: f32 = 0.7;
const ANCHOR_SECONDS: f32 = 0.25;

/// The sum of a finger's three bends when it is stretched out and when it is in a fist, as the network sees it.
const CURL_RADIANS: [f32; 2] = [0.6, 2.9];

/// Where the body is in the picture.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub face_pixel: Vec2,
    pub pixels_per_metre: f32,
    focal_pixels: f32,
}

impl Anchor {
    pub fn new(head: Option<&Head>, picture_pixels: Vec2) -> Self {
        let focal_pixels = focal_pixels(picture_pixels);
        Self {
            face_pixel: head.map_or(picture_pixels * Vec2::new(0.5, 0.35), |head| head.middle_pixels.truncate()),
            pixels_per_metre: head.map_or(focal_pixels / USUAL_DISTANCE_METRES, |head| head.pixels_per_metre),
            focal_pixels,
        }
    }

    pub fn towards(self, target: &Self, elapsed_seconds: f32) -> Self {
        let share = approach(elapsed_seconds, ANCHOR_SECONDS);
        Self {
            face_pixel: self.face_pixel.lerp(target.face_pixel, share),
            pixels_per_metre: self.pixels_per_metre + (target.pixels_per_metre - self.pixels_per_metre) * share,
            ..*target
        }
    }

    pub fn can_reach(&self, hand: &HandLandmarks, pixels_per_metre: f32) -> bool {
        let is_far_behind = pixels_per_metre < 0.45 * self.pixels_per_metre;
        !is_far_behind && hand.palm_pixel().distance(self.face_pixel) / pixels_per_metre < FURTHEST_METRES
    }

    /// From between the shoulders. A hand that covers the face in the picture is straight before it.
    pub fn wrist_arms(&self, hand: &HandLandmarks, pixels_per_metre: f32) -> Vec3 {
        let shoulders_metres = self.focal_pixels / self.pixels_per_metre + TO_FACE_METRES.z;
        let forward_metres =
            (shoulders_metres - self.focal_pixels / pixels_per_metre).clamp(FORWARD_METRES[0], FORWARD_METRES[1]);
        let metres_per_pixel = (shoulders_metres - forward_metres).max(0.15) / self.focal_pixels;
        let across = (hand.pixels[WRIST] - self.face_pixel) * metres_per_pixel;
        let height_metres = TO_FACE_METRES.y - across.y;
        // A camera that looks up has the hips nearer than the face, which would lift hanging arms forwards.
        let hanging = ramp(HANGING_METRES[0], HANGING_METRES[1], height_metres);
        vec3(across.x, height_metres, forward_metres.lerp(FORWARD_METRES[0], hanging)) / ARM_METRES
    }
}

/// The hand's points from its wrist, in metres and the pose's axes. The network's pixels are truer than its metres, so
/// only depth comes from those.
pub fn shape(hand: &HandLandmarks) -> [Vec3; POINTS] {
    let pixels_per_metre = hand.pixels_per_metre().max(1.0);
    std::array::from_fn(|point| {
        let flat = (hand.pixels[point] - hand.pixels[WRIST]) / pixels_per_metre;
        vec3(flat.x, -flat.y, hand.metres[WRIST].z - hand.metres[point].z)
    })
}

/// `points` are as [`shape`] gives them.
pub fn hand(side: Side, position_arms: Vec3, points: &[Vec3; POINTS]) -> Hand {
    let knuckles = [5, 9, 13, 17].map(|knuckle| points[knuckle]);
    // In a T-pose the fingers point outwards, the thumb's side is forwards and the palm faces down.
    let along = (knuckles[0] + 2.0 * knuckles[1] + knuckles[2] - 4.0 * points[WRIST]).normalize_or(Vec3::Y);
    let across = (knuckles[0] - knuckles[3]).reject_from_normalized(along);
    let across = across.try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    let outwards = along * side.sign();
    let rotation = Quat::from_mat3(&Mat3::from_cols(outwards, across.cross(outwards), across)).normalize();

    let bones = |first: usize| {
        [first, first + 1, first + 2].map(|joint| {
            let bone = rotation.inverse() * (points[joint + 1] - points[joint]);
            bone.with_x(bone.x * side.sign()).normalize_or(Vec3::X)
        })
    };
    let fingers = Fingers { thumb: bones(1), bends: [5, 9, 13, 17].map(|knuckle| bends(bones(knuckle))) };
    Hand { position_arms, rotation: Some(rotation), fingers: Some(fingers), weight: 1.0, ..Hand::default() }
}

/// Each joint's angle is noisy, and their sum is not. So the sum says how far a finger is curled, and the knuckle's own
/// angle only how that is shared out.
fn bends([first, second, third]: [Vec3; 3]) -> Vec3 {
    let knuckle_radians = (-first.y).atan2(first.x).max(0.0);
    let total_radians = knuckle_radians + first.angle_between(second) + second.angle_between(third);
    let curl = ((total_radians - CURL_RADIANS[0]) / (CURL_RADIANS[1] - CURL_RADIANS[0])).clamp(0.0, 1.0);
    let of_knuckle = (knuckle_radians / total_radians.max(0.1)).clamp(0.0, 1.0);
    let lead = 2.0 * (of_knuckle - 0.35) * curl * (1.0 - curl);
    let [knuckle, middle] = [curl + 1.5 * lead, curl - lead].map(|share| share.clamp(0.0, 1.0));
    // Fingers spread only while they are stretched out.
    let spread_radians =
        (first + second + third).normalize_or(Vec3::X).z.asin().clamp(-0.45, 0.45) * (1.0 - curl).powi(2);
    vec3(knuckle * FIST_RADIANS[0], middle * FIST_RADIANS[1], spread_radians)
}

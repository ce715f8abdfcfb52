//! Clamps, inversions and gains.

use super::{Pose, Shape};
use crate::settings::{InputKind, Settings};
use glam::{Vec2, Vec3};

/// Pitch, yaw and roll. Clamping comes before gain, so that a higher gain gives more travel.
pub const HEAD_LIMIT_DEGREES: Vec3 = Vec3::new(20.0, 30.0, 20.0);
/// After gains, which could otherwise turn a head right round, through its own body.
pub const MAX_TURN_DEGREES: Vec3 = Vec3::new(60.0, 90.0, 60.0);
pub const LEAN_LIMIT_METRES: Vec3 = Vec3::new(0.15, 0.1, 0.15);

pub fn map(centred: &Pose, settings: &Settings) -> Pose {
    let mut pose = corrected(centred, settings);
    let head_gain = settings.gain * Vec3::new(settings.gain_pitch, settings.gain_yaw, settings.gain_roll);
    pose.head_degrees = pose.head_degrees.clamp(-HEAD_LIMIT_DEGREES, HEAD_LIMIT_DEGREES) * head_gain;
    pose.head_metres =
        pose.head_metres.clamp(-LEAN_LIMIT_METRES, LEAN_LIMIT_METRES) * settings.gain * settings.gain_lean;
    pose.gaze = pose.gaze.clamp(Vec2::NEG_ONE, Vec2::ONE) * settings.gain_gaze;
    if settings.tracks_face() {
        amplify(pose.shapes.range_mut(Shape::MOUTH), settings.gain_mouth);
        amplify(&mut pose.vowels, settings.gain_mouth);
        amplify(pose.shapes.range_mut(Shape::BROWS), settings.gain_brow);
    }
    if settings.link_blinks {
        let [left, right] = pose.shapes.blinks();
        pose.shapes.set_blinks([left.max(right); 2]);
    }
    pose
}

pub fn amplify(weights: &mut [f32], gain: f32) {
    for weight in weights {
        *weight = (*weight * gain).min(1.0);
    }
}

/// Puts right a device whose signs or sides differ from ours.
fn corrected(centred: &Pose, settings: &Settings) -> Pose {
    let mut pose = *centred;
    if matches!(settings.input, InputKind::Manual | InputKind::Webcam) {
        return pose;
    }
    let sign = |inverted| if inverted { -1.0 } else { 1.0 };
    pose.head_degrees *= Vec3::from([settings.invert_pitch, settings.invert_yaw, settings.invert_roll].map(sign));
    pose.head_metres *= Vec3::from([settings.invert_lean_x, settings.invert_lean_y, settings.invert_lean_z].map(sign));
    pose.gaze *= Vec2::from([settings.invert_gaze_x, settings.invert_gaze_y].map(sign));
    if settings.swap_sides && settings.input == InputKind::Phone {
        pose.shapes = pose.shapes.with_sides_swapped();
    }
    pose
}

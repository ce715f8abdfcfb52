//! From what a tracker measured to what an avatar obeys: centre, tune, map, smooth, add idle motion, mirror.

pub mod body;
pub mod bone;
pub mod calibration;
pub mod centre;
pub mod drivers;
pub mod emote;
pub mod feelings;
pub mod fingers;
pub mod fitted;
pub mod idle;
pub mod mapping;
pub mod sample;
pub mod shapes;
pub mod smoothing;
pub mod t_pose;
pub mod targets;
pub mod triggers;
pub mod tuning;

use glam::{EulerRot, Quat, Vec2, Vec3};
pub use sample::{Reading, Sample};
pub use shapes::{Shape, Shapes};

/// What a gaze of 1 stands for.
pub const FULL_GAZE_RADIANS: f32 = 30f32.to_radians();

/// The order of [`Pose::vowels`], by their VRM 1.0 names.
pub const VOWELS: [&str; 5] = ["aa", "ih", "ou", "ee", "oh"];

/// Right-handed, as glTF: +X is the performer's own left, +Y up, +Z out of the face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// About X, Y and Z: pitch (> 0 looks down), yaw (> 0 turns left), roll (> 0 tilts to the right shoulder).
    pub head_degrees: Vec3,
    /// From the centre.
    pub head_metres: Vec3,
    /// x > 0 looks left and y > 0 up; 1 is 30 degrees.
    pub gaze: Vec2,
    /// The blinks are among these.
    pub shapes: Shapes,
    pub vowels: [f32; 5],
    /// Bloom's vines go back instead of growing.
    pub is_withering: bool,
    /// From -1 (out) to 1 (in).
    pub breath: f32,
    /// From a tracker that follows more than the head. The head and eyes above outrank its own.
    pub body: Option<body::Body>,
    /// From a tracker that follows the hands but not the bones between.
    pub targets: Option<targets::Targets>,
    pub fitted: Option<fitted::Fitted>,
}

impl Pose {
    pub fn mirrored(&self) -> Self {
        Self {
            head_degrees: self.head_degrees * Vec3::new(1.0, -1.0, -1.0),
            head_metres: self.head_metres * Vec3::new(-1.0, 1.0, 1.0),
            gaze: self.gaze * Vec2::new(-1.0, 1.0),
            shapes: self.shapes.with_sides_swapped(),
            body: self.body.as_ref().map(body::Body::mirrored),
            targets: self.targets.as_ref().map(targets::Targets::mirrored),
            ..*self
        }
    }
}

/// Ry(yaw) Rx(pitch) Rz(roll). In another order a turn with a nod would read as roll.
pub fn rotation_from_degrees(pitch_yaw_roll: Vec3) -> Quat {
    let radians = pitch_yaw_roll.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}

pub fn degrees_from_rotation(rotation: Quat) -> Vec3 {
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(pitch, yaw, roll).map(f32::to_degrees)
}

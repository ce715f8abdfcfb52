//! One mapping from a pad's controls to a pose, for every platform.

use crate::pose::Pose;
use crate::pose::mapping::HEAD_LIMIT_DEGREES;
use crate::pose::targets::{Hand, Targets, handshake};
use crate::puppet::props::held_pad;
use glam::{Quat, Vec2, Vec3};

/// The first slots have a button each.
pub const SLOT_BUTTONS: usize = 8;

// Microsoft's recommended dead zones.
const LEFT_DEAD_ZONE: f32 = 7849.0 / 32767.0;
const RIGHT_DEAD_ZONE: f32 = 8689.0 / 32767.0;
const TRIGGER_THRESHOLD: f32 = 30.0 / 255.0;

/// Sticks run from -1 to 1, right and up positive; triggers from 0 to 1. Pairs are left, then right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PadState {
    pub sticks: [Vec2; 2],
    pub triggers: [f32; 2],
    pub shoulders: [bool; 2],
    /// A, B, X, Y, then the D-pad's up, right, down and left.
    pub expression_buttons: [bool; SLOT_BUTTONS],
}

impl PadState {
    /// The pad stands for the performer: a stick pushed right turns them to their own right.
    pub fn pose(&self) -> Pose {
        let head = outside_dead_zone(self.sticks[0], LEFT_DEAD_ZONE);
        let gaze = outside_dead_zone(self.sticks[1], RIGHT_DEAD_ZONE);
        let roll = f32::from(self.shoulders[1]) - f32::from(self.shoulders[0]);
        let mut pose = Pose {
            head_degrees: Vec3::new(-head.y, -head.x, roll) * HEAD_LIMIT_DEGREES,
            gaze: Vec2::new(-gaze.x, gaze.y),
            ..Pose::default()
        };
        let pulled = |trigger: f32| ((trigger - TRIGGER_THRESHOLD) / (1.0 - TRIGGER_THRESHOLD)).clamp(0.0, 1.0);
        pose.shapes.set_blinks(self.triggers.map(pulled));
        pose
    }

    /// Hands that hold this pad before the chest, and work it as the performer's do.
    pub fn held(&self) -> Targets {
        let hand = |(index, side): (usize, f32)| {
            // The left thumb has the D-pad, and the right one the four buttons.
            let is_pressing = self.expression_buttons[4 - 4 * index..][..4].contains(&true);
            let stick = self.sticks[index];
            Hand {
                position_arms: Vec3::new(side * 0.19, -0.36, 0.45),
                rotation: Some(
                    Quat::from_rotation_x(held_pad::TILT_RADIANS)
                        * Quat::from_rotation_y(-side * 0.12)
                        * handshake(side),
                ),
                curls: [0.18 + 0.3 * self.triggers[index].max(0.5 * f32::from(self.shoulders[index])), 0.5],
                fingers: None,
                thumb: if is_pressing {
                    Vec2::new(1.2, 1.4)
                } else {
                    Vec2::new(0.5 + 0.7 * stick.y, 1.0 + 0.6 * side * stick.x)
                },
                weight: 1.0,
            }
        };
        Targets { hands: [(0, 1.0), (1, -1.0)].map(hand), pad: Some(self.sticks), ..Targets::default() }
    }
}

/// Radial, so that a diagonal push does not snap to an axis.
fn outside_dead_zone(stick: Vec2, zone: f32) -> Vec2 {
    stick.normalize_or_zero() * ((stick.length().min(1.0) - zone) / (1.0 - zone)).max(0.0)
}

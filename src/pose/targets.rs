//! Where the head and hands are, for a body to follow. Lengths are relative to the body, so that they fit any avatar.

use super::fingers::Fingers;
use glam::{Mat3, Quat, Vec2, Vec3};

/// An adult's eyes above the floor, and their arm from shoulder to wrist.
const EYE_HEIGHT_METRES: f32 = 1.6;
pub const ARM_METRES: f32 = 0.54;
/// From the eyes to the top of the neck, in the head's axes, and from there down to between the shoulders.
const TO_NECK_METRES: Vec3 = Vec3::new(0.0, -0.07, -0.09);
const TO_SHOULDERS_METRES: Vec3 = Vec3::new(0.0, -0.14, 0.0);
/// From a controller to the wrist that holds it, in the controller's axes.
const TO_WRIST_METRES: Vec3 = Vec3::new(0.0, 0.0, -0.1);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Targets {
    /// From the centre, in the body's height up to the head, and at any angle. With it, the whole body follows.
    pub head: Option<Placed>,
    /// Left, then right.
    pub hands: [Hand; 2],
    /// How far the head counts, from 0 to 1, as it is found and lost.
    pub weight: f32,
    /// The sticks of a gamepad that the hands hold.
    pub pad: Option<[Vec2; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placed {
    pub position: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hand {
    /// The wrist, from between the shoulders, in arm lengths.
    pub position_arms: Vec3,
    /// From a T-pose. Without it the wrist stays straight.
    pub rotation: Option<Quat>,
    /// Of the index finger and of the other three, from 0 for relaxed to 1 for a fist.
    pub curls: [f32; 2],
    /// x > 0 swings the thumb towards the fingers, and y > 0 presses it down.
    pub thumb: Vec2,
    /// From a camera, which sees each finger. They outrank `curls` and `thumb`.
    pub fingers: Option<Fingers>,
    /// From 0 to 1, as the hand is found and lost.
    pub weight: f32,
}

/// Devices as they stand in the room, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worn {
    pub head: Placed,
    pub hands: [Option<WornHand>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WornHand {
    pub placed: Placed,
    pub curls: [f32; 2],
}

pub fn mirrored_rotation(rotation: Quat) -> Quat {
    Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w)
}

/// From a T-pose to a handshake: fingers forward and thumb up. `side` is 1 for the left hand and -1 for the right.
pub fn handshake(side: f32) -> Quat {
    Quat::from_mat3(&Mat3::from_cols(Vec3::Z * side, Vec3::X * side, Vec3::Y))
}

impl Placed {
    /// Its turn about the vertical, which holds even when it points straight down.
    pub fn heading(&self) -> Quat {
        Quat::from_vec4(glam::Vec4::new(0.0, self.rotation.y, 0.0, self.rotation.w).normalize_or(glam::Vec4::W))
    }
}

impl Worn {
    /// Against where the head was at Center. Its height then gives the performer's size, unless they were seated.
    pub fn targets(&self, centre: &Placed) -> Targets {
        let size = Some(centre.position.y / EYE_HEIGHT_METRES).filter(|size| (0.85..1.3).contains(size)).unwrap_or(1.0);
        let (to_centre, neck) =
            (centre.heading().inverse(), |head: &Placed| head.position + head.rotation * TO_NECK_METRES * size);
        let shoulders = neck(&self.head) + TO_SHOULDERS_METRES * size;
        let hand = |index: usize| {
            let WornHand { placed, curls } = self.hands[index]?;
            Some(Hand {
                position_arms: to_centre * (placed.position + placed.rotation * TO_WRIST_METRES - shoulders)
                    / (ARM_METRES * size),
                rotation: Some(to_centre * placed.rotation * handshake([1.0, -1.0][index])),
                curls,
                thumb: Vec2::Y * curls[1],
                fingers: None,
                weight: 1.0,
            })
        };
        let position = to_centre * (neck(&self.head) - neck(centre)) / ((EYE_HEIGHT_METRES + TO_NECK_METRES.y) * size);
        Targets {
            head: Some(Placed { position, rotation: to_centre * self.head.rotation }),
            hands: [0, 1].map(|index| hand(index).unwrap_or_default()),
            weight: 1.0,
            pad: None,
        }
    }
}

impl Targets {
    pub fn mirrored(&self) -> Self {
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let hand = |hand: Hand| Hand {
            position_arms: hand.position_arms * flip,
            rotation: hand.rotation.map(mirrored_rotation),
            ..hand
        };
        Self {
            head: self
                .head
                .map(|head| Placed { position: head.position * flip, rotation: mirrored_rotation(head.rotation) }),
            hands: [self.hands[1], self.hands[0]].map(hand),
            pad: self.pad.map(|[left, right]| [right, left].map(|stick| stick * flip.truncate())),
            ..*self
        }
    }

    /// Moves `share` of the way to `target`. What is lost stays where it was while its weight fades by `fade_share`.
    pub fn ease(&mut self, target: &Self, share: f32, fade_share: f32) {
        use super::smoothing::settle;
        let turned = |own: Quat, target: Quat, share| {
            if own.abs_diff_eq(target, 1e-5) { target } else { own.lerp(target, share) }
        };
        if let Some(target) = target.head {
            let head = self.head.get_or_insert(target);
            *head = Placed {
                position: head.position.lerp(target.position, share),
                rotation: turned(head.rotation, target.rotation, share),
            };
        }
        settle(&mut self.weight, f32::from(target.head.is_some()), fade_share);
        if self.weight == 0.0 {
            self.head = None;
        }
        for (hand, target) in self.hands.iter_mut().zip(&target.hands) {
            if target.weight > 0.0 {
                let share = if hand.weight == 0.0 { 1.0 } else { share };
                hand.position_arms = hand.position_arms.lerp(target.position_arms, share);
                hand.rotation = target.rotation.map(|target| turned(hand.rotation.unwrap_or(target), target, share));
                hand.fingers = target.fingers.map(|target| hand.fingers.unwrap_or(target).lerp(&target, share));
                for at in 0..2 {
                    settle(&mut hand.curls[at], target.curls[at], share);
                    settle(&mut hand.thumb[at], target.thumb[at], share);
                }
            }
            settle(&mut hand.weight, target.weight, fade_share);
        }
        if target.pad.is_some() || self.hands[0].weight <= 0.0 {
            self.pad = target.pad;
        }
    }

    pub fn is_gone(&self) -> bool {
        self.head.is_none() && self.hands.iter().all(|hand| hand.weight == 0.0)
    }
}

//! The view from the avatar's own eyes. The camera stays put, and the avatar is moved so that its head is at it.

use crate::model::{Model, rotation_of};
use crate::pose::Pose;
use crate::pose::bone::{Bone, Side};
use crate::pose::targets::{Hand, handshake};
use crate::puppet::skeleton::Skeleton;
use crate::scene::Scene;
use crate::scene::camera::Camera;
use glam::camera::rh::proj::directx::perspective;
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3};

const FIELD_OF_VIEW_DEGREES: f32 = 80.0;
/// People carry their eyes a little downwards, which also keeps the hands in view.
const DOWNWARD_RADIANS: f32 = 0.3;

/// From the eyes to where a left wrist rests while nothing tracks it: low in the picture, as games show hands.
const TOWARD_RESTING_WRIST: Vec3 = Vec3::new(0.52, -0.72, 1.0);
/// Of an arm's length, from between the shoulders.
const RESTING_REACH: f32 = 0.88;

pub struct FirstPerson {
    /// The left one, as [`Hand::position_arms`].
    resting_wrist_arms: Vec3,
    head: usize,
    /// At rest.
    eyes: Vec3,
    height_metres: f32,
    /// For each joint, whether it is the head or hangs on it.
    is_on_head: Vec<bool>,
}

impl FirstPerson {
    /// `None` without a head to look from and arms to see.
    pub fn new(model: &Model, skeleton: &Skeleton) -> Option<Self> {
        let place = |bone| Some(Vec3::from(skeleton.rest[model.character.bones.node(bone)?].translation));
        let (head, neck_top) = (model.character.bones.node(Bone::Head)?, place(Bone::Head)?);
        let height_metres = model.bounds(&skeleton.rest).size().y;
        // Eye bones are the eyeballs' pivots, which in a drawn face lie deep inside the head.
        let level = place(Bone::Eye(Side::Left)).map_or(neck_top.y + 0.045 * height_metres, |eye| eye.y);
        let is_on_head = model.joints.iter().map(|joint| skeleton.subtree(head).contains(&joint.node)).collect();
        let eyes = Vec3::new(neck_top.x, level, neck_top.z + 0.06 * height_metres);

        let (shoulder, wrist) = (place(Bone::UpperArm(Side::Left))?, place(Bone::Hand(Side::Left))?);
        let eyes_arms = (eyes - shoulder.with_x(neck_top.x)) / shoulder.distance(wrist);
        // The furthest point of that line of sight that is within reach, or else the nearest to it.
        let sight = TOWARD_RESTING_WRIST.normalize();
        let nearest = eyes_arms.reject_from_normalized(sight);
        let resting_wrist_arms = nearest + sight * (RESTING_REACH.powi(2) - nearest.length_squared()).max(0.0).sqrt();
        resting_wrist_arms.is_finite().then_some(Self { resting_wrist_arms, head, eyes, height_metres, is_on_head })
    }

    /// Arms that hang down would leave the picture empty, so hands that nothing tracks are held up.
    pub fn with_hands_in_view(&self, pose: &Pose) -> Pose {
        let bones_share = match &pose.body {
            Some(body) if body.get(Bone::UpperArm(Side::Left)).is_some() => body.weight,
            _ => 0.0,
        };
        let mut targets = pose.targets.unwrap_or_default();
        for (hand, side) in targets.hands.iter_mut().zip([1.0, -1.0]) {
            let position_arms = self.resting_wrist_arms * Vec3::new(side, 1.0, 1.0);
            let rotation = Quat::from_rotation_x(-0.55) * Quat::from_rotation_z(side * 0.9) * handshake(side);
            let tracked_rotation = hand.rotation.map(|tracked| rotation.lerp(tracked, hand.weight));
            *hand = Hand {
                position_arms: position_arms.lerp(hand.position_arms, hand.weight),
                rotation: if hand.weight > 0.0 { tracked_rotation } else { Some(rotation) },
                curls: hand.curls.map(|curl| curl * hand.weight),
                thumb: hand.thumb * hand.weight,
                fingers: hand.fingers,
                weight: hand.weight.max(1.0 - bones_share),
            };
        }
        Pose { targets: Some(targets), ..*pose }
    }

    /// It looks along -Z from the origin, as the usual camera does, so the lights fall alike.
    pub fn camera(&self, aspect: f32, crop: Mat4) -> Camera {
        let lens = perspective(
            FIELD_OF_VIEW_DEGREES.to_radians(),
            aspect,
            0.02 * self.height_metres,
            4.0 * self.height_metres,
        );
        Camera { eye: Vec3::ZERO, clip_from_model: crop * lens }
    }

    /// The head's joints shrink to a point behind the eyes, which hides all that is bound to them.
    pub fn seat(&self, skeleton: &Skeleton, scene: &mut Scene) {
        let motion = skeleton.motion(self.head);
        let facing = rotation_of(&motion)
            * Quat::from_rotation_x(DOWNWARD_RADIANS)
            * Quat::from_rotation_y(std::f32::consts::PI);
        let to_eyes = Affine3A::from_rotation_translation(facing, motion.transform_point3(self.eyes)).inverse();
        let collapsed = Affine3A {
            matrix3: Mat3A::ZERO,
            translation: to_eyes.transform_point3a(skeleton.world[self.head].translation),
        };
        for (matrix, is_on_head) in scene.avatar.palette.iter_mut().zip(&self.is_on_head) {
            *matrix = if *is_on_head { collapsed } else { to_eyes * *matrix };
        }
        for matrix in scene.props.iter_mut().flat_map(|prop| &mut prop.palette) {
            *matrix = to_eyes * *matrix;
        }
    }
}

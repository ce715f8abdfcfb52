//! The view from the avatar's own eyes. The camera stays put, and the avatar is moved so that its head is at it.

use crate::camera::Camera;
use crate::model::Model;
use crate::pose::body::Bone;
use crate::rig::skeleton::{Skeleton, rotation_of};
use glam::camera::rh::proj::directx::perspective;
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3};

const FIELD_OF_VIEW_DEGREES: f32 = 80.0;
/// People carry their eyes a little downwards, which also keeps the hands in view.
const DOWNWARD_RADIANS: f32 = 0.3;

pub struct FirstPerson {
    head: usize,
    /// At rest.
    eyes: Vec3,
    height_metres: f32,
    /// For each joint, whether it is the head or hangs on it.
    is_on_head: Vec<bool>,
}

impl FirstPerson {
    pub fn new(model: &Model, skeleton: &Skeleton) -> Option<Self> {
        let place = |bone| Some(Vec3::from(skeleton.rest[model.character.bones.node(bone)?].translation));
        let (head, neck_top) = (model.character.bones.node(Bone::HEAD)?, place(Bone::HEAD)?);
        let height_metres = model.bounds(&skeleton.rest).size().y;
        // Eye bones are the eyeballs' pivots, which in a drawn face lie deep inside the head.
        let level = place(Bone::EYE).map_or(neck_top.y + 0.045 * height_metres, |eye| eye.y);
        let is_on_head = model.joints.iter().map(|joint| skeleton.subtree(head).contains(&joint.node)).collect();
        Some(Self {
            head,
            eyes: Vec3::new(neck_top.x, level, neck_top.z + 0.06 * height_metres),
            height_metres,
            is_on_head,
        })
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
    pub fn seat(&self, skeleton: &Skeleton, palette: &mut [Affine3A]) {
        let motion = skeleton.motion(self.head);
        let facing = rotation_of(&motion)
            * Quat::from_rotation_x(DOWNWARD_RADIANS)
            * Quat::from_rotation_y(std::f32::consts::PI);
        let to_eyes = Affine3A::from_rotation_translation(facing, motion.transform_point3(self.eyes)).inverse();
        let collapsed = Affine3A {
            matrix3: Mat3A::ZERO,
            translation: to_eyes.transform_point3a(skeleton.world[self.head].translation),
        };
        for (joint, matrix) in palette.iter_mut().enumerate() {
            *matrix = if self.is_on_head.get(joint) == Some(&true) { collapsed } else { to_eyes * *matrix };
        }
    }
}

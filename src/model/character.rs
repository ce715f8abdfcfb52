//! What a model knows about being a character. VRM files say it outright; for other files it is guessed from names.

use super::material::Channel;
use crate::pose::bone::{Bone, BoneMap};
use crate::pose::drivers::Driver;
use glam::{Vec3, Vec4};

#[derive(Default)]
pub struct Character {
    pub format: Format,
    pub credit: Option<Credit>,
    pub bones: Bones,
    pub expressions: Vec<Expression>,
    pub look_at: LookAt,
    /// Parents first.
    pub spring_joints: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Gltf,
    Vrm0,
    Vrm1,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Credit {
    pub title: String,
    pub author: String,
    pub licence: String,
}

/// The node of each humanoid bone that the model has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bones(pub BoneMap<Option<usize>>);

impl Bones {
    pub fn node(&self, bone: Bone) -> Option<usize> {
        self.0[bone]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub name: String,
    /// `None` for one that the slots can choose.
    pub driver: Option<Driver>,
    pub morphs: Vec<(usize, f32)>,
    /// A material, and what is added to one of its values at full weight.
    pub tints: Vec<(usize, Channel, Vec4)>,
    /// It is either off or fully on.
    pub is_binary: bool,
    /// How it quietens blinks, gaze and the mouth, in that order.
    pub overrides: [Override; 3],
    pub switching: Switching,
}

/// How an expression's cue gets on with the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Switching {
    /// It switches off those that have one of these bits too.
    pub rivals: u64,
    /// It stays on when the expressions are cleared.
    pub is_outfit: bool,
}

impl Expression {
    pub fn does_nothing(&self) -> bool {
        self.morphs.is_empty() && self.tints.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Override {
    #[default]
    None,
    /// Fully, as soon as it shows at all.
    Block,
    /// By its own weight.
    Blend,
}

#[derive(Clone, Copy, Debug)]
pub struct LookAt {
    pub by_bones: bool,
    /// At a full gaze inwards, outwards, down and up: degrees for bones, or else an expression's weight.
    pub ranges: [f32; 4],
}

impl Default for LookAt {
    fn default() -> Self {
        Self { by_bones: true, ranges: [20.0, 20.0, 14.0, 14.0] }
    }
}

#[derive(Clone, Debug)]
pub struct SpringJoint {
    pub node: usize,
    /// In the node's own space.
    pub tail: Vec3,
    pub stiffness: f32,
    /// In model space: a direction times a power.
    pub gravity: Vec3,
    /// The share of its speed that it loses in a step.
    pub drag: f32,
    pub radius_metres: f32,
    /// Motion of this node does not swing it.
    pub centre: Option<usize>,
    pub colliders: std::sync::Arc<[usize]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub node: usize,
    /// In the node's space. A sphere is a capsule with both ends in one place; a plane has its normal as `tail`.
    pub offset: Vec3,
    pub tail: Vec3,
    pub radius_metres: f32,
    pub kind: ColliderKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColliderKind {
    KeepsOut,
    KeepsIn,
    Plane,
}

#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub node: usize,
    pub source: usize,
    pub weight: f32,
    pub kind: ConstraintKind,
}

#[derive(Clone, Copy, Debug)]
pub enum ConstraintKind {
    Roll { axis: Vec3 },
    Aim { axis: Vec3 },
    Rotation,
}

//! A humanoid's proportions, and where its joints go for given rotations, without touching the model's nodes.

use super::limb::Limb;
use crate::pose::body::{BONE_COUNT, Bone};
use crate::pose::targets::Placed;
use glam::{Quat, Vec3};

pub type Rotations = [Quat; BONE_COUNT];

pub struct Figure {
    /// Each bone's place at rest.
    pub places: [Option<Vec3>; BONE_COUNT],
    /// Left, then right.
    pub arms: [Option<Limb>; 2],
    pub legs: [Option<Limb>; 2],
}

impl Figure {
    /// `to_t_pose` turns each bone from its rest to a T-pose.
    pub fn new(places: [Option<Vec3>; BONE_COUNT], to_t_pose: impl Fn(usize) -> Quat) -> Self {
        let bone = |at: usize| Some(to_t_pose(at) * (places[at + 1]? - places[at]?));
        let limbs =
            |root: Bone, bulge| root.sides().map(|(root, _)| Limb::new([bone(root.0)?, bone(root.0 + 1)?], bulge));
        Self { arms: limbs(Bone::UPPER_ARM, Vec3::NEG_Z), legs: limbs(Bone::UPPER_LEG, Vec3::Z), places }
    }

    pub fn place(&self, bone: Bone) -> Option<Vec3> {
        self.places[bone.0]
    }

    /// The motion, from rest, of whatever hangs on the last of `chain`. Bones that the model lacks are passed over.
    pub fn motion(&self, mut from: Placed, chain: impl IntoIterator<Item = Bone>, rotations: &Rotations) -> Placed {
        for (bone, rest) in chain.into_iter().filter_map(|bone| Some((bone, self.place(bone)?))) {
            let rotation = from.rotation * rotations[bone.0];
            from = Placed { position: from.carry(rest) - rotation * rest, rotation };
        }
        from
    }

    /// Of the top of the torso, with the hips moved by `hips_shift`.
    pub fn chest(&self, hips_shift: Vec3, rotations: &Rotations) -> Placed {
        self.motion(
            Placed { position: hips_shift, rotation: Quat::IDENTITY },
            (0..=Bone::UPPER_CHEST.0).map(Bone),
            rotations,
        )
    }
}

impl Placed {
    /// Where this motion takes a point.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

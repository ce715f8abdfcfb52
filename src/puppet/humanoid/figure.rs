//! A humanoid's proportions, and where its joints go for given rotations, without touching the model's nodes.

use super::limb::Limb;
use crate::pose::bone::{Bone, BoneMap, Side};
use crate::pose::t_pose::Correction;
use crate::pose::targets::Placed;
use enum_map::EnumMap;
use glam::{Quat, Vec3};

pub type Rotations = BoneMap<Quat>;

pub struct Figure {
    /// Each bone's place at rest.
    pub places: BoneMap<Option<Vec3>>,
    /// From the nearest ancestor that the model has, in a T-pose.
    pub offsets: BoneMap<Option<Vec3>>,
    pub arms: EnumMap<Side, Option<Limb>>,
    pub legs: EnumMap<Side, Option<Limb>>,
}

impl Figure {
    pub fn new(places: BoneMap<Option<Vec3>>, to_t_pose: &BoneMap<Correction>) -> Self {
        let between = |from: Bone, to: Bone| Some(to_t_pose[from].own * (places[to]? - places[from]?));
        let limb =
            |[root, middle, end]: [Bone; 3], bulge| Limb::new([between(root, middle)?, between(middle, end)?], bulge);
        let offset = |bone: Bone| match bone.ancestors().find(|ancestor| places[*ancestor].is_some()) {
            Some(parent) => between(parent, bone),
            None => places[bone],
        };
        Self {
            offsets: BoneMap::from_fn(offset),
            arms: EnumMap::from_fn(|side| limb(Bone::arm(side), Vec3::NEG_Z)),
            legs: EnumMap::from_fn(|side| limb(Bone::leg(side), Vec3::Z)),
            places,
        }
    }

    pub fn place(&self, bone: Bone) -> Option<Vec3> {
        self.places[bone]
    }

    /// As opposed to an animal, or a thing.
    pub fn is_upright(&self) -> bool {
        self.place(Bone::Hips).is_some() && self.place(Bone::Head).is_some()
    }

    /// Above the floor, which is a little below the ankles. Without legs it has none.
    pub fn hips_height_metres(&self) -> f32 {
        let (Some(hips), Some(ankle)) = (self.place(Bone::Hips), self.place(Bone::Foot(Side::Left))) else {
            return 0.0;
        };
        let above_ankles = hips.y - ankle.y;
        if (0.0..0.5 * hips.y).contains(&ankle.y) { hips.y } else { 1.1 * above_ankles }
    }

    /// Gives the rotation of each bone that the model lacks to its children, as the VRM animation specification advises.
    /// A shoulder's is dropped, as it is by three-vrm.
    pub fn pass_on_missing(&self, rotations: &mut Rotations) {
        for shoulder in Side::BOTH.map(Bone::Shoulder).into_iter().filter(|bone| self.place(*bone).is_none()) {
            rotations[shoulder] = Quat::IDENTITY;
        }
        for (bone, _) in &self.places {
            if let Some(parent) = bone.parent()
                && self.place(parent).is_none()
            {
                rotations[bone] = rotations[parent] * rotations[bone];
            }
        }
        for (rotation, place) in rotations.values_mut().zip(self.places.values()) {
            if place.is_none() {
                *rotation = Quat::IDENTITY;
            }
        }
    }

    /// The motion, from rest, of whatever hangs on the last of `chain`. Bones that the model lacks are passed over.
    pub fn motion(&self, mut from: Placed, chain: impl IntoIterator<Item = Bone>, rotations: &Rotations) -> Placed {
        for (bone, rest) in chain.into_iter().filter_map(|bone| Some((bone, self.place(bone)?))) {
            let rotation = from.rotation * rotations[bone];
            from = Placed { position: from.carry(rest) - rotation * rest, rotation };
        }
        from
    }

    /// Of the top of the torso, with the hips moved by `hips_shift`.
    pub fn chest(&self, hips_shift: Vec3, rotations: &Rotations) -> Placed {
        self.motion(Placed { position: hips_shift, rotation: Quat::IDENTITY }, Bone::TORSO, rotations)
    }

    /// The motion of a head that rides on `chest` and ends up turned by `rotation`.
    pub fn head(&self, chest: Placed, rotation: Quat) -> Placed {
        let neck_top = self.place(Bone::Head).unwrap_or_default();
        Placed { position: chest.carry(neck_top) - rotation * neck_top, rotation }
    }
}

impl Placed {
    /// Where this motion takes a point.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

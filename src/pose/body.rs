//! The humanoid bones, and a pose of them.

use glam::Quat;

pub const BONE_COUNT: usize = 55;
const LIMB_BONES: usize = 24;

/// VRM 1.0's names: the bones on the centre line, then those of a side, which follow "left" or "right".
const CENTRAL: [&str; 7] = ["hips", "spine", "chest", "upperChest", "neck", "head", "jaw"];
const SIDED: [&str; LIMB_BONES] = [
    "Eye",
    "UpperLeg",
    "LowerLeg",
    "Foot",
    "Toes",
    "Shoulder",
    "UpperArm",
    "LowerArm",
    "Hand",
    "ThumbMetacarpal",
    "ThumbProximal",
    "ThumbDistal",
    "IndexProximal",
    "IndexIntermediate",
    "IndexDistal",
    "MiddleProximal",
    "MiddleIntermediate",
    "MiddleDistal",
    "RingProximal",
    "RingIntermediate",
    "RingDistal",
    "LittleProximal",
    "LittleIntermediate",
    "LittleDistal",
];

/// An index into the 55 bones. The constants with a side are the left ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bone(pub usize);

impl Bone {
    pub const HIPS: Self = Self(0);
    pub const SPINE: Self = Self(1);
    pub const CHEST: Self = Self(2);
    pub const UPPER_CHEST: Self = Self(3);
    pub const NECK: Self = Self(4);
    pub const HEAD: Self = Self(5);
    pub const JAW: Self = Self(6);
    pub const EYE: Self = Self(7);
    pub const UPPER_LEG: Self = Self(8);
    pub const SHOULDER: Self = Self(12);
    pub const UPPER_ARM: Self = Self(13);
    pub const LOWER_ARM: Self = Self(14);
    pub const HAND: Self = Self(15);
    pub const THUMB: Self = Self(16);
    pub const INDEX: Self = Self(19);
    pub const LAST_FINGER: Self = Self(30);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..BONE_COUNT).map(Self)
    }

    pub fn opposite(self) -> Self {
        self.0
            .checked_sub(CENTRAL.len())
            .map_or(self, |sided| Self(CENTRAL.len() + (sided + LIMB_BONES) % (2 * LIMB_BONES)))
    }

    /// This bone and its opposite, each with the sign of its side's X.
    pub fn sides(self) -> [(Self, f32); 2] {
        [(self, 1.0), (self.opposite(), -1.0)]
    }

    pub fn name(self) -> String {
        match self.0.checked_sub(CENTRAL.len()) {
            None => CENTRAL[self.0].into(),
            Some(sided) => ["left", "right"][sided / LIMB_BONES].to_owned() + SIDED[sided % LIMB_BONES],
        }
    }

    /// By its VRM 1.0 name, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let find = |names: &[&str], name: &str| names.iter().position(|known| known.eq_ignore_ascii_case(name));
        let on_side = |(side, first): (&str, usize)| {
            let (_, rest) = name.split_at_checked(side.len()).filter(|(start, _)| start.eq_ignore_ascii_case(side))?;
            Some(first + find(&SIDED, rest)?)
        };
        let sides = [("left", CENTRAL.len()), ("right", CENTRAL.len() + LIMB_BONES)];
        sides.into_iter().find_map(on_side).or_else(|| find(&CENTRAL, name)).map(Self)
    }

    /// By its name in Unity, VMC and VRM 0.x, which call the thumb's bones Proximal, Intermediate and Distal.
    pub fn from_unity_name(name: &str) -> Option<Self> {
        let thumb = |(left, right)| match name {
            _ if name.eq_ignore_ascii_case(left) => Some(Self::THUMB),
            _ => name.eq_ignore_ascii_case(right).then(|| Self::THUMB.opposite()),
        };
        let second = || thumb(("leftThumbIntermediate", "rightThumbIntermediate")).map(|first| Self(first.0 + 1));
        thumb(("leftThumbProximal", "rightThumbProximal")).or_else(second).or_else(|| Self::from_name(name))
    }
}

/// Each bone's rotation from a T-pose, relative to its parent, in the pose's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub rotations: [Quat; BONE_COUNT],
    /// A bit for each bone that the tracker has sent.
    pub known: u64,
    /// From 0 to 1, as the body is found and lost.
    pub weight: f32,
}

impl Default for Body {
    fn default() -> Self {
        Self { rotations: [Quat::IDENTITY; BONE_COUNT], known: 0, weight: 1.0 }
    }
}

impl Body {
    pub fn set(&mut self, bone: Bone, rotation: Quat) {
        self.rotations[bone.0] = rotation;
        self.known |= 1 << bone.0;
    }

    pub fn get(&self, bone: Bone) -> Option<Quat> {
        (self.known >> bone.0 & 1 == 1).then_some(self.rotations[bone.0])
    }

    pub fn mirrored(&self) -> Self {
        let mut mirrored = Self { weight: self.weight, ..Self::default() };
        for (bone, rotation) in Bone::all().filter_map(|bone| Some((bone, self.get(bone)?))) {
            mirrored.set(bone.opposite(), super::targets::mirrored_rotation(rotation));
        }
        mirrored
    }
}

//! The 52 ARKit face shapes, by the performer's own sides.

use std::ops::{Index, IndexMut, RangeInclusive};
use std::sync::LazyLock;

pub const SHAPE_COUNT: usize = 52;

macro_rules! shapes {
    ($($variant:ident $name:literal)*) => {
        /// In the order that Live Link Face sends them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Shape { $($variant),* }

        impl Shape {
            pub const ALL: [Self; SHAPE_COUNT] = [$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

shapes! {
    EyeBlinkLeft "eyeBlinkLeft" EyeLookDownLeft "eyeLookDownLeft" EyeLookInLeft "eyeLookInLeft"
    EyeLookOutLeft "eyeLookOutLeft" EyeLookUpLeft "eyeLookUpLeft" EyeSquintLeft "eyeSquintLeft"
    EyeWideLeft "eyeWideLeft"
    EyeBlinkRight "eyeBlinkRight" EyeLookDownRight "eyeLookDownRight" EyeLookInRight "eyeLookInRight"
    EyeLookOutRight "eyeLookOutRight" EyeLookUpRight "eyeLookUpRight" EyeSquintRight "eyeSquintRight"
    EyeWideRight "eyeWideRight"
    JawForward "jawForward" JawLeft "jawLeft" JawRight "jawRight" JawOpen "jawOpen"
    MouthClose "mouthClose" MouthFunnel "mouthFunnel" MouthPucker "mouthPucker" MouthLeft "mouthLeft"
    MouthRight "mouthRight" MouthSmileLeft "mouthSmileLeft" MouthSmileRight "mouthSmileRight"
    MouthFrownLeft "mouthFrownLeft" MouthFrownRight "mouthFrownRight" MouthDimpleLeft "mouthDimpleLeft"
    MouthDimpleRight "mouthDimpleRight" MouthStretchLeft "mouthStretchLeft" MouthStretchRight "mouthStretchRight"
    MouthRollLower "mouthRollLower" MouthRollUpper "mouthRollUpper" MouthShrugLower "mouthShrugLower"
    MouthShrugUpper "mouthShrugUpper" MouthPressLeft "mouthPressLeft" MouthPressRight "mouthPressRight"
    MouthLowerDownLeft "mouthLowerDownLeft" MouthLowerDownRight "mouthLowerDownRight"
    MouthUpperUpLeft "mouthUpperUpLeft" MouthUpperUpRight "mouthUpperUpRight"
    BrowDownLeft "browDownLeft" BrowDownRight "browDownRight" BrowInnerUp "browInnerUp"
    BrowOuterUpLeft "browOuterUpLeft" BrowOuterUpRight "browOuterUpRight"
    CheekPuff "cheekPuff" CheekSquintLeft "cheekSquintLeft" CheekSquintRight "cheekSquintRight"
    NoseSneerLeft "noseSneerLeft" NoseSneerRight "noseSneerRight" TongueOut "tongueOut"
}

/// A name without case or separators, which is how spellings are compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Folded([u64; 3]);

impl Folded {
    fn new(name: &str) -> Option<Self> {
        let mut bytes = [0; 24];
        for (index, byte) in name.bytes().filter(|byte| !b"_.- ".contains(byte)).enumerate() {
            *bytes.get_mut(index)? = byte.to_ascii_lowercase();
        }
        Some(Self(bytemuck::cast(bytes)))
    }
}

impl Shape {
    pub const MOUTH: RangeInclusive<Self> = Self::JawForward..=Self::MouthUpperUpRight;
    pub const BROWS: RangeInclusive<Self> = Self::BrowDownLeft..=Self::BrowOuterUpRight;

    /// Finds `eyeBlinkLeft` as `EyeBlinkLeft`, `eyeBlink_L`, `eye_blink.l` and the like.
    pub fn from_name(name: &str) -> Option<Self> {
        static SPELLINGS: LazyLock<Vec<(Folded, Shape)>> = LazyLock::new(|| {
            let spell = |shape: Shape| {
                let short = shape.name().replace("Left", "L").replace("Right", "R");
                [shape.name(), &short].map(|name| Some((Folded::new(name)?, shape)))
            };
            let mut spellings: Vec<_> = Shape::ALL.into_iter().flat_map(spell).flatten().collect();
            spellings.sort();
            spellings
        });
        let folded = Folded::new(name)?;
        SPELLINGS.binary_search_by_key(&folded, |entry| entry.0).ok().map(|index| SPELLINGS[index].1)
    }

    /// The same shape on the other side of the face.
    pub fn opposite(self) -> Self {
        static OPPOSITES: LazyLock<[Shape; SHAPE_COUNT]> = LazyLock::new(|| {
            Shape::ALL.map(|shape| {
                let left = shape.name().strip_suffix("Left").map(|stem| format!("{stem}Right"));
                let right = shape.name().strip_suffix("Right").map(|stem| format!("{stem}Left"));
                left.or(right).and_then(|name| Shape::from_name(&name)).unwrap_or(shape)
            })
        });
        OPPOSITES[self as usize]
    }
}

/// A weight from 0 to 1 for each shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shapes(pub [f32; SHAPE_COUNT]);

impl Default for Shapes {
    fn default() -> Self {
        Self([0.0; SHAPE_COUNT])
    }
}

impl Shapes {
    pub fn with_sides_swapped(&self) -> Self {
        Self(Shape::ALL.map(|shape| self[shape.opposite()]))
    }

    pub fn range_mut(&mut self, range: RangeInclusive<Shape>) -> &mut [f32] {
        &mut self.0[*range.start() as usize..=*range.end() as usize]
    }

    /// The mean of a shape and its opposite.
    pub fn both(&self, shape: Shape) -> f32 {
        (self[shape] + self[shape.opposite()]) / 2.0
    }

    /// Left, then right.
    pub fn blinks(&self) -> [f32; 2] {
        [self[Shape::EyeBlinkLeft], self[Shape::EyeBlinkRight]]
    }

    pub fn set_blinks(&mut self, [left, right]: [f32; 2]) {
        self[Shape::EyeBlinkLeft] = left;
        self[Shape::EyeBlinkRight] = right;
    }
}

impl Index<Shape> for Shapes {
    type Output = f32;

    fn index(&self, shape: Shape) -> &f32 {
        &self.0[shape as usize]
    }
}

impl IndexMut<Shape> for Shapes {
    fn index_mut(&mut self, shape: Shape) -> &mut f32 {
        &mut self.0[shape as usize]
    }
}

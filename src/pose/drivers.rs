//! The numbers that can drive a face, and how one kind stands in for another that a model lacks.

use crate::pose::shapes::SHAPE_COUNT;
use crate::pose::{Pose, Shape, Shapes, VOWELS};
use strum::EnumCount;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Shape(Shape),
    /// An index into [`VOWELS`].
    Vowel(usize),
    /// Both eyes at once.
    Blink,
    /// Left, right, down and up.
    Look(usize),
    Part(Part),
}

/// What an expression can override, in the order of its `overrides`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Blinks,
    Gaze,
    Mouth,
}

const BLINK_INDEX: usize = SHAPE_COUNT + VOWELS.len();
const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];
const PARTS_INDEX: usize = BLINK_INDEX + 1 + LOOKS.len();
pub const DRIVER_COUNT: usize = PARTS_INDEX + Part::COUNT;

/// What moves a part of the face on both sides at once, for a model without ARKit's shapes. An emotion replaces them.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::EnumCount)]
pub enum Part {
    Smile,
    Frown,
    BrowsDown,
    BrowsUp,
    BrowsSad,
    EyesWide,
    EyesSmiling,
    /// The face at rest.
    Neutral,
}

/// Speech stirs every part this much.
const PARTS_DEAD_ZONE: f32 = 0.15;

/// For each of [`LOOKS`], the left eye's shape and the right's.
const LOOK_SHAPES: [[Shape; 2]; 4] = [
    [Shape::EyeLookOutLeft, Shape::EyeLookInRight],
    [Shape::EyeLookInLeft, Shape::EyeLookOutRight],
    [Shape::EyeLookDownLeft, Shape::EyeLookDownRight],
    [Shape::EyeLookUpLeft, Shape::EyeLookUpRight],
];

/// For a, i, u, e and o: how far the jaw drops, the lips pucker, funnel and stretch.
const VOWEL_SHAPES: [[f32; 4]; 5] =
    [[0.85, 0.0, 0.0, 0.1], [0.2, 0.0, 0.0, 0.7], [0.2, 0.85, 0.2, 0.0], [0.45, 0.0, 0.0, 0.5], [0.55, 0.3, 0.7, 0.0]];

/// Which kinds of mouth a model has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mouth {
    pub has_shapes: bool,
    pub has_vowels: bool,
}

impl Driver {
    /// Those that files and senders can name.
    pub fn all() -> impl Iterator<Item = Self> {
        Shape::ALL
            .map(Self::Shape)
            .into_iter()
            .chain((0..VOWELS.len()).map(Self::Vowel))
            .chain([Self::Blink])
            .chain((0..LOOKS.len()).map(Self::Look))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Shape(shape) => shape.name(),
            Self::Vowel(index) => VOWELS[index],
            Self::Blink => "blink",
            Self::Look(index) => LOOKS[index],
            Self::Part(part) => part.into(),
        }
    }

    pub fn index(self) -> usize {
        match self {
            Self::Shape(shape) => shape as usize,
            Self::Vowel(index) => SHAPE_COUNT + index,
            Self::Blink => BLINK_INDEX,
            Self::Look(index) => BLINK_INDEX + 1 + index,
            Self::Part(part) => PARTS_INDEX + part as usize,
        }
    }

    pub fn group(self) -> Option<Group> {
        match self {
            Self::Blink | Self::Shape(Shape::EyeBlinkLeft | Shape::EyeBlinkRight) => Some(Group::Blinks),
            Self::Shape(shape) if LOOK_SHAPES.as_flattened().contains(&shape) => Some(Group::Gaze),
            Self::Shape(shape) => Shape::MOUTH.contains(&shape).then_some(Group::Mouth),
            Self::Look(_) => Some(Group::Gaze),
            Self::Vowel(_) => Some(Group::Mouth),
            Self::Part(_) => None,
        }
    }
}

/// The value of each driver, by [`Driver::index`]. `look_ranges` is as in `LookAt`.
pub fn values(pose: &Pose, mouth: Mouth, [_, sideways, down, up]: [f32; 4]) -> [f32; DRIVER_COUNT] {
    let mut shapes = pose.shapes;
    // From the gaze and not from the tracker's own shapes, so that its centre, gain and sliders apply.
    let looks = [(pose.gaze.x, sideways), (-pose.gaze.x, sideways), (-pose.gaze.y, down), (pose.gaze.y, up)];
    let looks = looks.map(|(gaze, range)| gaze.clamp(0.0, 1.0) * range);
    for ([left_eye, right_eye], weight) in LOOK_SHAPES.into_iter().zip(looks) {
        shapes[left_eye] = weight;
        shapes[right_eye] = weight;
    }
    // Both narrow the eye, and together they would push the lids through each other.
    for (squint, blink) in [Shape::EyeSquintLeft, Shape::EyeSquintRight].into_iter().zip(shapes.blinks()) {
        shapes[squint] = shapes[squint].min(1.0 - blink);
    }
    if !mouth.has_vowels {
        add_vowels(&mut shapes, pose.vowels);
    }
    let vowels = if mouth.has_shapes { pose.vowels } else { vowels(pose) };
    // Each vowel is a whole mouth; more than one whole would tear it.
    let total = vowels.iter().sum::<f32>().max(1.0);
    let mut values = [0.0; DRIVER_COUNT];
    values[..SHAPE_COUNT].copy_from_slice(&shapes.0);
    values[SHAPE_COUNT..BLINK_INDEX].copy_from_slice(&vowels.map(|vowel| vowel / total));
    values[BLINK_INDEX] = shapes[Shape::EyeBlinkLeft].max(shapes[Shape::EyeBlinkRight]);
    values[BLINK_INDEX + 1..PARTS_INDEX].copy_from_slice(&looks);
    values[PARTS_INDEX..].copy_from_slice(&parts(&shapes));
    values
}

/// Those that are heard, and those that the tracked mouth makes.
pub fn vowels(pose: &Pose) -> [f32; 5] {
    let tracked = vowels_from(&pose.shapes);
    std::array::from_fn(|index| pose.vowels[index].max(tracked[index]))
}

fn parts(shapes: &Shapes) -> [f32; Part::COUNT] {
    use Shape::*;
    let (smile, raised) = (shapes.both(MouthSmileLeft), shapes.both(BrowOuterUpLeft));
    let [frown, lowered, wide] = [MouthFrownLeft, BrowDownLeft, EyeWideLeft].map(|shape| shapes.both(shape));
    [smile, frown, lowered, raised, shapes[BrowInnerUp] - raised, wide, 0.7 * smile, 1.0]
        .map(|weight| ((weight - PARTS_DEAD_ZONE) / (1.0 - PARTS_DEAD_ZONE)).max(0.0))
}

fn add_vowels(shapes: &mut Shapes, vowels: [f32; 5]) {
    use Shape::*;
    for (shape, column) in
        [(JawOpen, 0), (MouthPucker, 1), (MouthFunnel, 2), (MouthStretchLeft, 3), (MouthStretchRight, 3)]
    {
        let spoken: f32 = vowels.iter().zip(VOWEL_SHAPES).map(|(vowel, row)| vowel * row[column]).sum();
        shapes[shape] = (shapes[shape] + spoken).min(1.0);
    }
}

/// The opening goes to a, e or o as the lips are plain, wide or round; a narrow opening to i or u.
fn vowels_from(shapes: &Shapes) -> [f32; 5] {
    let open = (1.3 * (shapes[Shape::JawOpen] - shapes[Shape::MouthClose])).clamp(0.0, 1.0);
    let round = shapes[Shape::MouthFunnel].max(shapes[Shape::MouthPucker]);
    let wide = shapes.both(Shape::MouthStretchLeft).max(0.7 * shapes.both(Shape::MouthSmileLeft)) * (1.0 - round);
    [open * (1.0 - round - wide), (1.0 - open) * wide, (1.0 - open) * round, open * wide, open * round]
}

//! From landmarks to numbers that depend neither on where the face is nor on how large it looks.

use super::head::Head;
use crate::pose::calibration::Numbers;
use crate::pose::{Shape, Shapes, degrees_from_rotation};
use crate::vision::face::mesh::{EYE_CORNERS, IRISES, Landmarks, MOUTH_CORNERS};
use enum_map::{Enum, EnumMap};
use glam::{Quat, Vec3};

const UNDER_NOSE: [usize; 1] = [2];
const CHIN: [usize; 3] = [152, 175, 199];
/// The middles of the lips' edges, from the top down.
const LIPS: [[usize; 3]; 4] = [[0, 37, 267], [13, 82, 312], [14, 87, 317], [17, 84, 314]];
/// These have the left side first.
const UPPER_LIDS: [[usize; 3]; 2] = [[385, 386, 387], [158, 159, 160]];
const LOWER_LIDS: [[usize; 3]; 2] = [[380, 374, 373], [153, 145, 144]];
const UNDER_EYES: [[usize; 2]; 2] = [[256, 341], [26, 112]];
const INNER_BROWS: [usize; 4] = [336, 285, 107, 55];
const MIDDLE_BROWS: [[usize; 2]; 2] = [[295, 282], [65, 52]];
const OUTER_BROWS: [[usize; 3]; 2] = [[300, 293, 334], [70, 63, 105]];

/// An iris that moves a centimetre has turned about a radian. The mesh puts it too deep, so a nod hides some of that.
const GAZE_PER_NOD: f32 = 0.3;

/// Lengths are centimetres on a face of average size. Heights grow upwards, and shifts to the left. Their names are stored.
#[derive(Clone, Copy, Debug, PartialEq, Enum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    PitchDegrees,
    YawDegrees,
    RollDegrees,
    XMetres,
    YMetres,
    ZMetres,
    GazeXRadians,
    GazeYRadians,
    /// An eye's height over its width.
    LeftOpening,
    RightOpening,
    LeftLowerLid,
    RightLowerLid,
    InnerBrows,
    LeftOuterBrow,
    RightOuterBrow,
    /// It grows as the brow comes down and the cheek up.
    LeftKnit,
    RightKnit,
    LipGap,
    UpperLip,
    /// Above the chin.
    LowerLip,
    LipThickness,
    MouthWidth,
    MouthShift,
    ChinShift,
    LeftCorner,
    RightCorner,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    pub numbers: EnumMap<Measure, f32>,
    /// From the blend-shape network, where there is one.
    pub shapes: Option<Shapes>,
    /// How wide an eye is in the picture.
    pub eye_pixels: f32,
}

fn middle(points: &[usize], place: impl Fn(usize) -> Vec3) -> Vec3 {
    points.iter().map(|point| place(*point)).sum::<Vec3>() / points.len() as f32
}

pub fn eye_pixels(landmarks: &Landmarks, side: usize) -> f32 {
    let [outer, inner] = EYE_CORNERS[side].map(|corner| landmarks.points[corner]);
    outer.distance(inner).max(1.0)
}

/// Left, then right.
pub fn eye_openings(landmarks: &Landmarks) -> [f32; 2] {
    [0, 1].map(|side| {
        let [upper, lower] = [UPPER_LIDS, LOWER_LIDS].map(|lids| middle(&lids[side], |point| landmarks.points[point]));
        (upper - lower).truncate().length() / eye_pixels(landmarks, side)
    })
}

impl Measures {
    /// `turn` is the head's rotation, steadied.
    pub fn new(landmarks: &Landmarks, head: &Head, turn: Quat, openings: [f32; 2], shapes: Option<Shapes>) -> Self {
        use Measure::*;
        let at = |points: &[usize]| head.on_face(middle(points, |point| landmarks.points[point]));
        let (degrees, metres) = (degrees_from_rotation(turn), head.pivot_metres());
        let (nose, chin, lips) = (at(&UNDER_NOSE), at(&CHIN), LIPS.map(|edge| at(&edge).y));
        let (eyes, corners) = (at(EYE_CORNERS.as_flattened()), MOUTH_CORNERS.map(|corner| at(&[corner])));
        let knit = |side: usize| 0.6 * at(&UNDER_EYES[side]).y - 0.33 * at(&MIDDLE_BROWS[side]).y;
        let numbers = EnumMap::from_fn(|measure| match measure {
            PitchDegrees => degrees.x,
            YawDegrees => degrees.y,
            RollDegrees => degrees.z,
            XMetres => metres.x,
            YMetres => metres.y,
            ZMetres => metres.z,
            GazeXRadians => at(&IRISES).x - eyes.x,
            GazeYRadians => at(&IRISES).y - eyes.y + GAZE_PER_NOD * degrees.x.to_radians(),
            LeftOpening => openings[0],
            RightOpening => openings[1],
            LeftLowerLid => at(&LOWER_LIDS[0]).y - eyes.y,
            RightLowerLid => at(&LOWER_LIDS[1]).y - eyes.y,
            InnerBrows => at(&INNER_BROWS).y - eyes.y,
            LeftOuterBrow => at(&OUTER_BROWS[0]).y - eyes.y,
            RightOuterBrow => at(&OUTER_BROWS[1]).y - eyes.y,
            LeftKnit => knit(0),
            RightKnit => knit(1),
            LipGap => lips[1] - lips[2],
            UpperLip => lips[1] - nose.y,
            LowerLip => lips[2] - chin.y,
            LipThickness => lips[0] - lips[1] + lips[2] - lips[3],
            MouthWidth => corners[0].x - corners[1].x,
            MouthShift => at(&MOUTH_CORNERS).x.midpoint(at(&[LIPS[0][0], LIPS[3][0]]).x) - nose.x,
            ChinShift => chin.x - nose.x,
            LeftCorner => corners[0].y - nose.y,
            RightCorner => corners[1].y - nose.y,
        });
        Self { numbers, shapes, eye_pixels: eye_pixels(landmarks, 0).midpoint(eye_pixels(landmarks, 1)) }
    }

    pub fn openings(&self) -> [f32; 2] {
        [self.numbers[Measure::LeftOpening], self.numbers[Measure::RightOpening]]
    }

    /// The face at rest, from a second of it that may hold a blink, a wink or a word.
    pub fn at_rest(all: &[Self]) -> Self {
        let percentile = |all: &[Self], share: f32, number: &dyn Fn(&Self) -> f32| {
            let mut numbers: Vec<_> = all.iter().map(number).collect();
            *numbers.select_nth_unstable_by((share * all.len() as f32) as usize, f32::total_cmp).1
        };
        let narrower_eye = |one: &Self| one.openings()[0].min(one.openings()[1]);
        let least_opening = 0.8 * percentile(all, 0.85, &narrower_eye);
        let calm: Vec<_> = all.iter().copied().filter(|one| narrower_eye(one) >= least_opening).collect();
        // A shape rests near its lowest, and so do lips that part in speech.
        let share = |measure| if matches!(measure, Measure::LipGap | Measure::UpperLip) { 0.2 } else { 0.5 };
        let shape = |shape: Shape| percentile(&calm, 0.2, &|one| one.shapes.map_or(0.0, |shapes| shapes[shape]));
        Self {
            numbers: EnumMap::from_fn(|measure| percentile(&calm, share(measure), &|one| one.numbers[measure])),
            shapes: Some(Shapes(Shape::ALL.map(shape))),
            eye_pixels: 0.0,
        }
    }

    pub fn to_stored(&self) -> Numbers {
        let shapes = self.shapes.unwrap_or_default();
        let shapes =
            Shape::ALL.map(|shape| (shape.name(), shapes[shape])).into_iter().filter(|(_, weight)| *weight > 0.0);
        let numbers = self.numbers.iter().map(|(measure, number)| (measure.into(), *number));
        numbers.chain(shapes).map(|(name, number): (&str, _)| (name.into(), number)).collect()
    }

    /// `None` if a measure is missing. The numbers may have been edited.
    pub fn from_stored(stored: &Numbers) -> Option<Self> {
        let mut measures = Self::default();
        for (measure, number) in &mut measures.numbers {
            *number = stored.get(<&str>::from(measure))?.clamp(-1000.0, 1000.0);
        }
        let weight = |shape: Shape| stored.get(shape.name()).map_or(0.0, |weight| weight.clamp(0.0, 1.0));
        measures.shapes = Some(Shapes(Shape::ALL.map(weight)));
        Some(measures)
    }
}

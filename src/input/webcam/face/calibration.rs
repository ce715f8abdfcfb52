//! Turns a face's measures into the sample that a phone would send, by comparing them with that person's face at rest.

use super::lids::Lids;
use super::measures::{Measure, Measures};
use super::{expression, share};
use crate::base::ramp;
use crate::pose::centre::Centre;
use crate::pose::smoothing::approach;
use crate::pose::{Pose, Sample, Shape, Shapes, rotation_from_degrees};
use glam::{Vec2, Vec3};

/// Lids cannot be read on an eye as narrow as the first number of pixels, and can on one as wide as the second.
const READABLE_EYE_PIXELS: [f32; 2] = [9.0, 13.0];
/// Between these turns, the far eye goes behind the nose.
const HIDING_DEGREES: [f32; 2] = [28.0, 42.0];
/// While a blink pulls at the brows, they follow this slowly.
const HELD_SECONDS: f32 = 2.0;

pub struct Calibration {
    pub rest: Measures,
    centre: Centre,
    lids: Lids,
    last: Shapes,
}

fn placed(measures: &Measures) -> Sample {
    use Measure::*;
    let triple = |names: [Measure; 3]| Vec3::from(names.map(|name| measures.numbers[name]));
    Sample {
        head: rotation_from_degrees(triple([PitchDegrees, YawDegrees, RollDegrees])),
        head_metres: triple([XMetres, YMetres, ZMetres]),
        gaze_radians: Vec2::new(measures.numbers[GazeXRadians], measures.numbers[GazeYRadians]),
        ..Sample::default()
    }
}

fn is_pulled_by_lids(shape: Shape) -> bool {
    use Shape::*;
    let of_cheeks = CheekSquintLeft..=NoseSneerRight;
    Shape::BROWS.contains(&shape) || of_cheeks.contains(&shape) || matches!(shape, EyeSquintLeft | EyeSquintRight)
}

/// If not, the avatar must blink by itself.
pub fn are_lids_readable(measures: &Measures) -> bool {
    measures.eye_pixels > READABLE_EYE_PIXELS[0].midpoint(READABLE_EYE_PIXELS[1])
}

impl Calibration {
    pub fn new(rest: Measures) -> Self {
        Self { centre: Centre::new(&placed(&rest)), lids: Lids::default(), last: Shapes::default(), rest }
    }

    pub fn pose(&mut self, now: &Measures, elapsed_seconds: f32) -> Pose {
        let (mut shapes, openings) = (expression::shapes(now, &self.rest), self.openings(now));
        let followed = if self.lids.are_blinking(openings, elapsed_seconds) {
            approach(elapsed_seconds, HELD_SECONDS)
        } else {
            1.0
        };
        for shape in Shape::ALL.into_iter().filter(|shape| is_pulled_by_lids(*shape)) {
            shapes[shape] = self.last[shape] + (shapes[shape] - self.last[shape]) * followed;
        }
        self.last = shapes;

        let scowl = ramp(0.1, 0.28, shapes.both(Shape::BrowDownLeft));
        let smile = ramp(0.1, 0.6, shapes.both(Shape::MouthSmileLeft));
        let narrowest = 0.9 - (0.7 * scowl).max(0.35 * smile);
        shapes.set_blinks(self.lids.blinks(openings, narrowest, elapsed_seconds));
        shapes[Shape::EyeWideLeft] = share(1.12, 1.45, openings[0]);
        shapes[Shape::EyeWideRight] = share(1.12, 1.45, openings[1]);
        self.centre.measure(&Sample { shapes, ..placed(now) })
    }

    /// As shares of the rest's. An eye that is out of sight does as the other does, and one too small to read is open.
    fn openings(&self, now: &Measures) -> [f32; 2] {
        let own = [0, 1].map(|side| now.openings()[side] / self.rest.openings()[side].max(0.1));
        let readable = share(READABLE_EYE_PIXELS[0], READABLE_EYE_PIXELS[1], now.eye_pixels);
        [0, 1].map(|side| {
            let away_degrees = [1.0, -1.0][side] * now.numbers[Measure::YawDegrees];
            let hidden = share(HIDING_DEGREES[0], HIDING_DEGREES[1], away_degrees);
            1.0 + (own[side] + (own[1 - side] - own[side]) * hidden - 1.0) * readable
        })
    }
}

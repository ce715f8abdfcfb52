//! Measures each sample against the performer's resting position and face.

use super::sample::Sample;
use super::smoothing::approach;
use super::targets::Worn;
use super::{FULL_GAZE_RADIANS, Pose, Shape, Shapes, degrees_from_rotation, rotation_from_degrees};
use crate::pose::bone::Bone;
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Trackers guess at the gaze of a closing eye.
const MOSTLY_CLOSED: f32 = 0.55;

/// A stronger weight is a blink or a word caught by chance, and would deaden that shape if taken as its rest.
const MAX_RESTING_WEIGHT: f32 = 0.55;

/// The rest is found from this much of the start, and is then given time to be glided to.
const WATCHED_SECONDS: f32 = 1.5;
const SETTLED_SECONDS: f32 = 4.0;
const GLIDE_SECONDS: f32 = 0.2;
const MAX_WATCHED_SAMPLES: usize = 400;
/// A shape rests near its lowest, and a head in the middle of where it goes.
const SHAPE_PERCENTILE: f32 = 0.2;

/// A centre as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rest {
    head_degrees: [f32; 3],
    head_metres: [f32; 3],
    gaze_radians: [f32; 2],
    /// By their ARKit names.
    shapes: BTreeMap<String, f32>,
}

pub struct Centre {
    head: Quat,
    head_metres: Vec3,
    gaze_radians: Vec2,
    shapes: Shapes,
    worn: Option<Worn>,
    hips_heights: Option<Vec3>,
    held_gaze: Vec2,
    settling: Option<Settling>,
}

struct Settling {
    seconds: f32,
    /// The others are measured from the first, whose angles may lie where they wrap round.
    first_head: Quat,
    watched: Vec<Seen>,
    found: Seen,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// From the first head.
    degrees: Vec3,
    head_metres: Vec3,
    gaze_radians: Vec2,
    shapes: Shapes,
}

fn resting(shapes: Shapes) -> Shapes {
    Shapes(shapes.0.map(|weight| if weight > MAX_RESTING_WEIGHT { 0.0 } else { weight }))
}

impl Settling {
    fn watch(&mut self, sample: &Sample) {
        let degrees = degrees_from_rotation((self.first_head.inverse() * sample.head).normalize());
        let Sample { head_metres, gaze_radians, shapes, .. } = *sample;
        self.watched.push(Seen { degrees, head_metres, gaze_radians, shapes });
        let percentile = |share: f32, part: &dyn Fn(&Seen) -> f32| {
            crate::base::percentile(self.watched.iter().map(part), share).unwrap_or_default()
        };
        self.found = Seen {
            degrees: std::array::from_fn(|axis| percentile(0.5, &|seen| seen.degrees[axis])).into(),
            head_metres: std::array::from_fn(|axis| percentile(0.5, &|seen| seen.head_metres[axis])).into(),
            gaze_radians: std::array::from_fn(|axis| percentile(0.5, &|seen| seen.gaze_radians[axis])).into(),
            shapes: resting(Shapes(Shape::ALL.map(|shape| percentile(SHAPE_PERCENTILE, &|seen| seen.shapes[shape])))),
        };
    }
}

impl Centre {
    /// Exactly this sample.
    pub fn new(sample: &Sample) -> Self {
        Self {
            head: sample.body.map_or(sample.head, |body| heading(body.rotations[Bone::Hips])),
            head_metres: sample.head_metres,
            gaze_radians: sample.gaze_radians,
            shapes: resting(sample.shapes),
            worn: sample.worn,
            hips_heights: None,
            held_gaze: Vec2::ZERO,
            settling: None,
        }
    }

    /// For an app that has just connected, perhaps in mid-glance. It starts on this sample, and settles on the rest.
    pub fn settling(sample: &Sample) -> Self {
        let mut centre = Self::new(sample);
        if sample.body.is_some() {
            centre.head = Quat::IDENTITY;
        } else if sample.worn.is_none() {
            let Self { head_metres, gaze_radians, shapes, .. } = centre;
            let found = Seen { degrees: Vec3::ZERO, head_metres, gaze_radians, shapes };
            centre.settling = Some(Settling { seconds: 0.0, first_head: sample.head, watched: Vec::new(), found });
        }
        centre
    }

    /// Its numbers may have been edited.
    pub fn stored(rest: &Rest, first: &Sample) -> Self {
        let usable = |number: f32| number.clamp(-1000.0, 1000.0);
        let weight = |shape: Shape| rest.shapes.get(shape.name()).map_or(0.0, |weight| weight.max(0.0));
        Self::new(&Sample {
            head: rotation_from_degrees(rest.head_degrees.map(usable).into()),
            // A VMC sender's place is counted from where each of its streams begins.
            head_metres: if first.fitted.is_some() { first.head_metres } else { rest.head_metres.map(usable).into() },
            gaze_radians: rest.gaze_radians.map(usable).into(),
            shapes: Shapes(Shape::ALL.map(weight)),
            ..Sample::default()
        })
    }

    pub fn rest(&self) -> Rest {
        let shapes = Shape::ALL.into_iter().filter(|shape| self.shapes[*shape] > 0.0);
        Rest {
            head_degrees: degrees_from_rotation(self.head).into(),
            head_metres: self.head_metres.into(),
            gaze_radians: self.gaze_radians.into(),
            shapes: shapes.map(|shape| (shape.name().into(), self.shapes[shape])).collect(),
        }
    }

    /// `elapsed_seconds` is the time since the sample before.
    pub fn settle(&mut self, sample: &Sample, elapsed_seconds: f32) {
        let Some(settling) = &mut self.settling else { return };
        settling.seconds += elapsed_seconds;
        if settling.seconds <= WATCHED_SECONDS && settling.watched.len() < MAX_WATCHED_SAMPLES {
            settling.watch(sample);
        }
        let is_settled = settling.seconds > SETTLED_SECONDS;
        let share = if is_settled { 1.0 } else { approach(elapsed_seconds, GLIDE_SECONDS) };
        let Seen { degrees, head_metres, gaze_radians, shapes } = settling.found;
        self.head = self.head.lerp(settling.first_head * rotation_from_degrees(degrees), share);
        self.head_metres = self.head_metres.lerp(head_metres, share);
        self.gaze_radians = self.gaze_radians.lerp(gaze_radians, share);
        for (own, found) in self.shapes.0.iter_mut().zip(shapes.0) {
            *own += (found - *own) * share;
        }
        if is_settled {
            self.settling = None;
        }
    }

    /// The pose before tuning, limits and gains.
    pub fn measure(&mut self, sample: &Sample) -> Pose {
        let (shapes, gaze) = match sample.fitted {
            Some(_) => (sample.shapes, sample.gaze_radians / FULL_GAZE_RADIANS),
            None => self.measure_face(sample),
        };
        if self.worn.is_none() {
            self.worn = sample.worn;
        }
        // A body stands on the floor, so a centre can only turn it and move it sideways.
        let to_centre = if sample.body.is_some() { heading(self.head) } else { self.head }.inverse();
        let mut body = sample.body;
        if let Some(body) = &mut body {
            body.rotations[Bone::Hips] = to_centre * body.rotations[Bone::Hips];
            let start = *self.hips_heights.get_or_insert(body.hips_shift_heights);
            body.hips_shift_heights = to_centre * (body.hips_shift_heights - start.with_y(0.0));
        }
        Pose {
            head_degrees: degrees_from_rotation((to_centre * sample.head).normalize()),
            head_metres: to_centre * (sample.head_metres - self.head_metres),
            gaze,
            shapes,
            vowels: sample.vowels,
            body,
            targets: sample.worn.zip(self.worn).map(|(worn, rest)| worn.targets(&rest.head)),
            fitted: sample.fitted,
            ..Pose::default()
        }
    }

    fn measure_face(&mut self, sample: &Sample) -> (Shapes, Vec2) {
        let mut shapes = sample.shapes;
        for (weight, rest) in shapes.0.iter_mut().zip(self.shapes.0) {
            *weight = ((*weight - rest) / (1.0 - rest)).max(0.0);
        }
        if shapes[Shape::EyeBlinkLeft].max(shapes[Shape::EyeBlinkRight]) < MOSTLY_CLOSED {
            self.held_gaze = (sample.gaze_radians - self.gaze_radians) / FULL_GAZE_RADIANS;
        }
        shapes.set_blinks(shapes.blinks().map(close_fully));
        (shapes, self.held_gaze)
    }
}

fn heading(rotation: Quat) -> Quat {
    rotation_from_degrees(Vec3::Y * degrees_from_rotation(rotation).y)
}

/// A shut eye reads about 0.75 on many faces. Half-shut stays half-shut, and the rest of the way counts double.
fn close_fully(blink: f32) -> f32 {
    (blink + (blink - 0.5).max(0.0)).min(1.0)
}

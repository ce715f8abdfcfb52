//! Which of a picture's parts show in a frame, and how strongly.

use crate::base::ramp;
use crate::pose::{Pose, Shape};

/// One condition for a part to show.
#[derive(Clone, Debug, PartialEq)]
pub enum When {
    Talking(bool),
    /// With both eyes.
    Blinking(bool),
    /// It fades in as one eye's blink, or as the mouth's opening, goes from the first weight to the second.
    Blink(Shape, [f32; 2]),
    Opening([f32; 2]),
    /// The vowel that is said, or the likest of those that are drawn, is a wanted one. The sixth stands for none of them.
    Vowel {
        drawn: [bool; 5],
        wanted: [bool; 6],
    },
    /// It fades with the cue.
    Cue(usize),
    NoCue(usize),
    /// One of these states is the chosen one. Each is a cue, but for the one that the picture starts in.
    InState(Vec<Option<usize>>),
    /// From and to these seconds, in a loop of that length.
    Frame([f32; 2], f32),
}

/// How things stand.
pub struct Now<'a> {
    pub pose: &'a Pose,
    pub is_talking: bool,
    pub opening: f32,
    pub vowels: [f32; 5],
    pub cues: &'a [(usize, f32)],
    pub state: Option<usize>,
    pub seconds_in_state: f64,
}

/// For each of a, i, u, e and o: the vowels that may stand in for it, the likest first.
const STAND_INS: [&[usize]; 5] = [&[0], &[1, 3], &[2, 4], &[3, 1], &[4, 2]];

impl Now<'_> {
    pub fn strength(&self, conditions: &[When]) -> f32 {
        conditions.iter().map(|when| self.share(when)).product()
    }

    fn share(&self, when: &When) -> f32 {
        match when {
            When::Talking(wanted) => f32::from(self.is_talking == *wanted),
            When::Blinking(wanted) => f32::from((self.pose.shapes.both(Shape::EyeBlinkLeft) > 0.45) == *wanted),
            When::Blink(eye, [from, to]) => ramp(*from, *to, self.pose.shapes[*eye]),
            When::Opening([from, to]) => ramp(*from, *to, self.opening),
            When::Vowel { drawn, wanted } => {
                let loudest = (0..5).rev().max_by(|a, b| self.vowels[*a].total_cmp(&self.vowels[*b]));
                let Some(said) = loudest.filter(|vowel| self.is_talking && self.vowels[*vowel] > 0.0) else {
                    return f32::from(wanted[5]);
                };
                f32::from(wanted[STAND_INS[said].iter().copied().find(|vowel| drawn[*vowel]).unwrap_or(5)])
            }
            When::Cue(cue) => self.weight_of(*cue),
            When::NoCue(cue) => 1.0 - self.weight_of(*cue),
            When::InState(states) => f32::from(states.contains(&self.state)),
            When::Frame([from, to], length) => {
                let at = (self.seconds_in_state % f64::from(*length)) as f32;
                f32::from(at >= *from && (at < *to || to >= length))
            }
        }
    }

    fn weight_of(&self, cue: usize) -> f32 {
        self.cues.iter().filter(|(index, _)| *index == cue).map(|(_, weight)| *weight).fold(0.0, f32::max)
    }
}

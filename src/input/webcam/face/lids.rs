//! From how far each eye is open to blinks and winks. Openings are shares of that eye's own at rest.

use super::share;
use crate::pose::smoothing::approach;

/// An eye starts to count as closing at the first share of its opening, and is shut at the second.
const CLOSING: [f32; 2] = [0.88, 0.24];
/// Between eyes that are narrowed already, less than this is noise.
const LEAST_RANGE: f32 = 0.42;
/// How far lids droop, at most, over narrowed eyes.
const NARROWED_BLINK: f32 = 0.38;

/// Eyes narrow more slowly than they blink, and more slowly still if they went down as quickly as in a blink.
const NARROWING_SECONDS: f32 = 0.15;
const SQUEEZING_SECONDS: f32 = 0.25;
const WIDENING_SECONDS: f32 = 0.08;

const WINK_SECONDS: f32 = 0.09;

/// A blink drags the brows and cheeks along in the landmarks. They are held for at most this long, and a moment after.
const LONGEST_BLINK_SECONDS: f32 = 0.2;
const AFTER_BLINK_SECONDS: f32 = 0.05;
const SETTLING_SECONDS: f32 = 0.1;

pub struct Lids {
    /// How far the eyes are open between blinks, which a scowl or a smile lessens.
    usual: f32,
    /// How far they were open before the present dip.
    settled: f32,
    dip_seconds: f32,
    since_dip_seconds: f32,
    is_winking: bool,
    /// From 0, when both lids move as one, to 1.
    apart: f32,
}

impl Default for Lids {
    fn default() -> Self {
        Self {
            usual: 1.0,
            settled: 1.0,
            dip_seconds: 0.0,
            since_dip_seconds: AFTER_BLINK_SECONDS,
            is_winking: false,
            apart: 0.0,
        }
    }
}

impl Lids {
    /// The blinks, left and right. `narrowest` is how far the rest of the face may have narrowed the eyes.
    pub fn blinks(&mut self, openings: [f32; 2], narrowest: f32, elapsed_seconds: f32) -> [f32; 2] {
        let [left, right] = openings;
        self.follow_narrowing(left.max(right), narrowest, elapsed_seconds);

        // The eye that stays open narrows too, and in a plain blink one lid often lags.
        let (narrower, wider) = (left.min(right), left.max(right));
        self.is_winking = if self.is_winking {
            wider > 0.55 && narrower < 0.6 * wider.min(1.0)
        } else {
            let are_screwed_up = narrowest < 0.5 && self.settled < 0.5;
            !are_screwed_up && wider > 0.66 && narrower < 0.42 * wider.min(0.9)
        };
        let step = elapsed_seconds / WINK_SECONDS;
        self.apart = (self.apart + if self.is_winking { step } else { -step }).clamp(0.0, 1.0);

        let together = self.closure(narrower + 0.35 * (wider - narrower));
        openings.map(|opening| {
            let own = if opening < wider { share(0.75, 0.25, opening) } else { 0.4 * self.closure(opening) };
            together + (own - together) * self.apart
        })
    }

    /// Whether the lids are in a quick dip, or have just come out of one. Call it once for each picture.
    pub fn are_blinking(&mut self, openings: [f32; 2], elapsed_seconds: f32) -> bool {
        let mean = openings[0].midpoint(openings[1]);
        if mean < 0.72 * self.settled.min(1.1) - 0.02 && self.dip_seconds < LONGEST_BLINK_SECONDS {
            self.dip_seconds += elapsed_seconds;
            self.since_dip_seconds = 0.0;
            return true;
        }
        let is_staying_down = std::mem::take(&mut self.dip_seconds) >= LONGEST_BLINK_SECONDS;
        self.settled +=
            (mean - self.settled) * if is_staying_down { 1.0 } else { approach(elapsed_seconds, SETTLING_SECONDS) };
        self.since_dip_seconds += elapsed_seconds;
        self.since_dip_seconds < AFTER_BLINK_SECONDS
    }

    fn follow_narrowing(&mut self, opening: f32, narrowest: f32, elapsed_seconds: f32) {
        let target = opening.clamp(narrowest, 1.0);
        let seconds = if target > self.usual {
            WIDENING_SECONDS
        } else if opening > 0.6 * self.usual {
            NARROWING_SECONDS
        } else {
            SQUEEZING_SECONDS
        };
        self.usual += (target - self.usual) * approach(elapsed_seconds, seconds);
    }

    fn closure(&self, opening: f32) -> f32 {
        let [start, end] = CLOSING.map(|share| share * self.usual);
        let beyond_usual = share(start, end.min(start - LEAST_RANGE), opening);
        beyond_usual.max(NARROWED_BLINK * share(CLOSING[0], CLOSING[1], opening))
    }
}

//! A flat strand of hair: two masses that trail their places, the tip hanging from the one at the bend.

use super::clock::FixedClock;
use crate::base::spring::Wobble;
use glam::Vec2;

/// How far along the strand the first mass is.
pub const BEND_AT: f32 = 2.0 / 3.0;

const STEPS_PER_SECOND: f32 = 120.0;
const DAMPING: f32 = 0.3;

pub struct Strand {
    clock: FixedClock,
    masses: [Wobble; 2],
    /// Where they belonged at the end of the last frame.
    places: Option<[Vec2; 2]>,
    /// After the step before last, and the last.
    lags: [[Vec2; 2]; 2],
}

impl Strand {
    pub fn new(swings_per_second: f32) -> Self {
        Self {
            clock: FixedClock::new(STEPS_PER_SECOND),
            masses: [1.35, 1.0].map(|faster| Wobble::new(faster * swings_per_second, DAMPING)),
            places: None,
            lags: Default::default(),
        }
    }

    /// Returns how far each mass is from its place.
    pub fn follow(&mut self, places: [Vec2; 2], elapsed_seconds: f32) -> [Vec2; 2] {
        let Some(before) = self.places.replace(places) else {
            for (mass, place) in self.masses.iter_mut().zip(places) {
                mass.position = place.extend(0.0);
            }
            return [Vec2::ZERO; 2];
        };
        for through in self.clock.advance(elapsed_seconds) {
            let [bend, tip] = [0, 1].map(|at| before[at].lerp(places[at], through));
            let mut lag_of = |mass: usize, target: Vec2| {
                self.masses[mass].follow(target.extend(0.0), STEPS_PER_SECOND.recip()).truncate()
            };
            let at_bend = lag_of(0, bend) - bend;
            self.lags = [self.lags[1], [at_bend, lag_of(1, tip + 0.5 * at_bend) - tip]];
        }
        [0, 1].map(|at| self.lags[0][at].lerp(self.lags[1][at], self.clock.blend()))
    }
}

//! Takes the tremble out of points, and lets their movements through: the "1 euro" filter of Casiez, Roussel and Vogel.

use glam::Vec3;
use std::f32::consts::TAU;

/// Speed is averaged below this frequency.
const SPEED_HERTZ: f32 = 1.0;

#[derive(Clone, Copy)]
pub struct Steadiness {
    /// What passes at rest.
    pub resting_hertz: f32,
    /// What passes besides, for each unit a second of speed.
    pub hertz_per_speed: f32,
}

#[derive(Clone, Copy)]
pub struct Steadied {
    pub place: Vec3,
    measured: Vec3,
    velocity: Vec3,
}

fn share(hertz: f32, elapsed_seconds: f32) -> f32 {
    let radians = TAU * hertz * elapsed_seconds;
    radians / (1.0 + radians)
}

impl Steadied {
    pub fn new(place: Vec3) -> Self {
        Self { place, measured: place, velocity: Vec3::ZERO }
    }

    /// Each axis goes by its own speed.
    pub fn follow(&mut self, measured: Vec3, steadiness: Steadiness, elapsed_seconds: f32) -> Vec3 {
        let velocity = (measured - self.measured) / elapsed_seconds.max(1e-3);
        self.velocity = self.velocity.lerp(velocity, share(SPEED_HERTZ, elapsed_seconds));
        self.measured = measured;
        let hertz = steadiness.resting_hertz + steadiness.hertz_per_speed * self.velocity.abs();
        self.place += (measured - self.place) * hertz.map(|hertz| share(hertz, elapsed_seconds));
        self.place
    }
}

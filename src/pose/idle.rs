//! Unprompted motion: breathing always, and swaying, glancing and blinking when no tracker supplies them.

use super::Pose;
use super::smoothing::approach;
use glam::{Vec2, Vec3};
use std::f64::consts::TAU;

const BREATH_SECONDS: f64 = 4.2;
const BLINK_CLOSING_SECONDS: f32 = 0.07;
const BLINK_OPENING_SECONDS: f32 = 0.15;
const FADE_SECONDS: f32 = 0.4;

/// What idle motion should add.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub breath: bool,
    pub sway: bool,
    pub blinks: bool,
}

pub struct Idle {
    /// Double precision keeps a day-long stream smooth.
    clock_seconds: f64,
    random: fastrand::Rng,
    /// Negative while the next blink is awaited.
    blink_seconds: f32,
    glance: Vec2,
    glance_target: Vec2,
    breath_weight: f32,
    sway_weight: f32,
    speech: f32,
}

impl Idle {
    pub fn new(seed: u64) -> Self {
        Self {
            clock_seconds: 0.0,
            random: fastrand::Rng::with_seed(seed),
            blink_seconds: -2.5,
            glance: Vec2::ZERO,
            glance_target: Vec2::ZERO,
            breath_weight: 0.0,
            sway_weight: 0.0,
            speech: 0.0,
        }
    }

    pub fn add_to(&mut self, pose: &mut Pose, wanted: Wanted, elapsed_seconds: f32) {
        self.clock_seconds += f64::from(elapsed_seconds);
        for (weight, on) in [(&mut self.breath_weight, wanted.breath), (&mut self.sway_weight, wanted.sway)] {
            *weight = (*weight + if on { elapsed_seconds } else { -elapsed_seconds } / FADE_SECONDS).clamp(0.0, 1.0);
        }
        let blink = self.blink(elapsed_seconds);
        if wanted.blinks {
            pose.shapes.set_blinks(pose.shapes.blinks().map(|own| own.max(blink)));
        }
        pose.breath = self.wave(BREATH_SECONDS) * self.breath_weight;

        // Periods with no common multiple, so that the sway never visibly repeats. Talking adds small nods.
        let loudness: f32 = pose.vowels.iter().sum();
        self.speech += (loudness - self.speech) * approach(elapsed_seconds, 0.25);
        let sway = Vec3::new(1.2 * self.wave(7.3), 2.6 * self.wave(11.9) + self.wave(5.3), 1.8 * self.wave(9.1));
        let nods = Vec3::new(3.5 * self.wave(0.93), 2.5 * self.wave(2.3), 3.0 * self.wave(1.7)) * self.speech;
        self.glance = self.glance.lerp(self.glance_target, approach(elapsed_seconds, 0.08));
        pose.head_degrees += (sway + nods) * self.sway_weight;
        pose.gaze += self.glance * self.sway_weight;
    }

    fn wave(&self, period_seconds: f64) -> f32 {
        (self.clock_seconds * TAU / period_seconds).sin() as f32
    }

    fn blink(&mut self, elapsed_seconds: f32) -> f32 {
        self.blink_seconds += elapsed_seconds;
        let closing = self.blink_seconds / BLINK_CLOSING_SECONDS;
        let opening = (self.blink_seconds - BLINK_CLOSING_SECONDS) / BLINK_OPENING_SECONDS;
        if opening >= 1.0 {
            self.blink_seconds = -(2.0 + 3.5 * self.random.f32());
            // People tend to shift their gaze as they blink.
            self.glance_target = Vec2::new(self.random.f32() - 0.5, 0.5 * (self.random.f32() - 0.5)) * 0.5;
        }
        // Overshooting keeps the lid shut for a frame or two at any frame rate.
        (1.3 * closing.min(1.0 - opening)).clamp(0.0, 1.0)
    }
}

//! What speech does to a picture as a whole: it counts as talking, hops, shakes and lights up.

use crate::pose::smoothing::approach;
use crate::pose::{Pose, Shape};
use crate::settings::Settings;
use glam::Vec2;

/// Two thresholds, so that a mouth that hovers at one does not flicker.
const OPENS_AT: f32 = 0.2;
const SHUTS_AT: f32 = 0.1;

/// At 100 %, in face widths.
const HOP_FACES: f32 = 0.14;
const SHAKE_FACES: f32 = 0.03;
const HOP_SECONDS: f32 = 0.34;

/// It does not dim between two words.
const PAUSE_SECONDS: f32 = 0.35;

pub fn mouth_opening(pose: &Pose) -> f32 {
    pose.shapes[Shape::JawOpen].max(pose.vowels.iter().sum()).min(1.0)
}

pub struct Voice {
    pub is_talking: bool,
    /// With y up.
    pub shift_faces: Vec2,
    /// Linear.
    pub brightness: f32,
    pub bounces: bool,
    /// How far through a hop it is, from 0 to 1.
    hop: Option<f32>,
    silent_seconds: f32,
    shaking: f32,
    dimming: f32,
    clock_seconds: f64,
}

impl Voice {
    pub fn new(bounces: bool) -> Self {
        Self {
            is_talking: false,
            shift_faces: Vec2::ZERO,
            brightness: 1.0,
            bounces,
            hop: None,
            silent_seconds: PAUSE_SECONDS,
            shaking: 0.0,
            dimming: 1.0,
            clock_seconds: 0.0,
        }
    }

    pub fn step(&mut self, pose: &Pose, settings: &Settings, elapsed_seconds: f32) {
        self.is_talking = mouth_opening(pose) > if self.is_talking { SHUTS_AT } else { OPENS_AT };
        self.silent_seconds = if self.is_talking { 0.0 } else { self.silent_seconds + elapsed_seconds };
        self.clock_seconds += f64::from(elapsed_seconds);

        let progress = self.hop.map(|hop| hop + elapsed_seconds / HOP_SECONDS);
        self.hop = match progress {
            Some(progress) if progress < 1.0 => Some(progress),
            _ => (self.is_talking && self.bounces).then(|| progress.unwrap_or(0.0).fract()),
        };
        let height = self.hop.map_or(0.0, |hop| 4.0 * hop * (1.0 - hop));

        ease(&mut self.shaking, self.is_talking, elapsed_seconds, 0.05);
        let wave = |per_second: f64| (self.clock_seconds * per_second * std::f64::consts::TAU).sin() as f32;
        let shake = Vec2::new(wave(11.3) + 0.5 * wave(6.1), wave(13.7) + 0.5 * wave(7.9)) * self.shaking;
        self.shift_faces =
            (Vec2::Y * height * HOP_FACES * settings.talk_bounce + shake * SHAKE_FACES * settings.talk_shake) / 100.0;

        let is_silent = self.silent_seconds >= PAUSE_SECONDS;
        ease(&mut self.dimming, is_silent, elapsed_seconds, if is_silent { 0.12 } else { 0.03 });
        self.brightness = crate::base::color::srgb_to_linear(1.0 - self.dimming * settings.silent_dim / 100.0);
    }
}

/// It arrives exactly, so that a still picture stops costing frames.
fn ease(value: &mut f32, is_on: bool, elapsed_seconds: f32, delay_seconds: f32) {
    let target = f32::from(is_on);
    *value += (target - *value) * approach(elapsed_seconds, delay_seconds);
    if (target - *value).abs() < 1e-3 {
        *value = target;
    }
}

//! Sprites that wobble, trail their parents, and swing and stretch as they rise and fall, as in PNGTuber Plus.

use super::save::Motion;
use crate::physics::clock::FixedClock;
use glam::{Affine2, Affine3A, Vec2};

const STEPS_PER_SECOND: f32 = 60.0;

pub struct Sprites {
    sprites: Vec<Moving>,
    /// From the file's pixels to model space.
    to_model: Affine2,
    clock: FixedClock,
    steps: u64,
    hop_metres: f32,
}

struct Moving {
    parent: Option<usize>,
    motion: Motion,
    /// At rest, from its parent's and from the file's.
    shift: Vec2,
    origin: Vec2,
    trailing: Vec2,
    radians: f32,
    stretch: f32,
    /// From its own space to the file's, after the step before last and the last.
    places: [Affine2; 2],
}

impl Default for Sprites {
    fn default() -> Self {
        Self::new(Affine2::IDENTITY)
    }
}

impl Sprites {
    pub fn new(to_model: Affine2) -> Self {
        Self { sprites: Vec::new(), to_model, clock: FixedClock::new(STEPS_PER_SECOND), steps: 0, hop_metres: 0.0 }
    }

    pub fn add(&mut self, parent: Option<usize>, origin: Vec2, motion: Motion) {
        let shift = origin - parent.map_or(Vec2::ZERO, |parent| self.sprites[parent].origin);
        let places = [Affine2::from_translation(origin); 2];
        self.sprites.push(Moving {
            parent,
            motion,
            shift,
            origin,
            trailing: origin,
            radians: 0.0,
            stretch: 0.0,
            places,
        });
    }

    /// `whole` moves all of them, and `hop_metres` is the part of that which speech adds. Each sprite has one of `joints`.
    pub fn step(&mut self, whole: Affine3A, hop_metres: f32, elapsed_seconds: f32, joints: &mut [Affine3A]) {
        let flat = |axis: glam::Vec3A| Vec2::new(axis.x, axis.y);
        let from_model = self.to_model.inverse();
        let root = from_model
            * Affine2::from_cols(flat(whole.x_axis), flat(whole.y_axis), flat(whole.translation))
            * self.to_model;
        for _ in self.clock.advance(elapsed_seconds) {
            self.steps += 1;
            let hop_pixels = (hop_metres - std::mem::replace(&mut self.hop_metres, hop_metres)) * from_model.x_axis.x;
            for index in 0..self.sprites.len() {
                let parent = self.sprites[index].parent.map_or(root, |parent| self.sprites[parent].places[1]);
                self.sprites[index].step(parent, self.steps, hop_pixels);
            }
        }
        let blend = self.clock.blend();
        for (joint, Moving { places: [before, last], origin, .. }) in joints.iter_mut().zip(&self.sprites) {
            let place = Affine2::from_mat2_translation(
                before.matrix2 * (1.0 - blend) + last.matrix2 * blend,
                before.translation.lerp(last.translation, blend),
            );
            let moved = self.to_model * place * Affine2::from_translation(-origin) * from_model;
            let [x, y, shift] = [moved.x_axis, moved.y_axis, moved.translation].map(|axis| axis.extend(0.0).into());
            *joint = Affine3A::from_cols(x, y, glam::Vec3A::Z, shift);
        }
    }
}

impl Moving {
    fn step(&mut self, parent: Affine2, steps: u64, hop_pixels: f32) {
        let motion = &self.motion;
        // The limits are far beyond the program's sliders. They keep a damaged file's numbers finite.
        let wave = |amplitude: f32, per_step: f32| {
            (steps as f64 * f64::from(per_step.clamp(-10.0, 10.0))).sin() as f32 * amplitude.clamp(-4000.0, 4000.0)
        };
        let wobble = Vec2::new(wave(motion.x_amp, motion.x_frq), wave(motion.y_amp, motion.y_frq));
        let (wanted, was_at) = (parent.transform_point2(self.shift + wobble), self.trailing.y);
        self.trailing = self.trailing.lerp(wanted, motion.drag.max(1.0).recip());
        let rise_pixels = was_at - self.trailing.y - if motion.ignore_bounce { hop_pixels } else { 0.0 };

        let degrees =
            (rise_pixels * motion.rot_drag.clamp(-100.0, 100.0)).max(motion.r_limit_min).min(motion.r_limit_max);
        self.radians += 0.25 * (degrees.clamp(-180.0, 180.0).to_radians() - self.radians);
        self.stretch +=
            0.5 * ((0.01 * rise_pixels * motion.stretch_amount.clamp(-100.0, 100.0)).clamp(-0.9, 0.9) - self.stretch);
        let own = Affine2::from_scale_angle_translation(
            Vec2::new(1.0 - self.stretch, 1.0 + self.stretch),
            self.radians,
            Vec2::ZERO,
        );
        self.places = [self.places[1], Affine2::from_mat2_translation(parent.matrix2, self.trailing) * own];
    }
}

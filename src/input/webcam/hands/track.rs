//! One hand, from picture to picture.

use super::SeenHand;
use super::posing::{self, Anchor};
use crate::input::webcam::steadying::{Steadied, Steadiness};
use crate::pose::bone::Side;
use crate::pose::smoothing::approach;
use crate::vision::crop::Crop;
use crate::vision::hands::{HandLandmarks, POINTS};
use glam::Vec2;

/// A quick hand blurs, so a lost one is held, and looked for where it was heading, for this long.
const HELD_SECONDS: f32 = 0.3;
/// What passes for a hand in one picture seldom does in this many.
const PICTURES_BEFORE_SHOWN: u32 = 3;

/// The network now and then takes a hand for the other. Only if it keeps doing so has the crop slid onto that one.
const SIDE_SECONDS: f32 = 0.15;
const SURE: f32 = 0.55;
/// A hand this far to one side counts for as much as a network that is half sure.
const ASIDE_METRES: f32 = 0.3;

/// Speeds are metres a second, and arm lengths a second.
const FINGERS: Steadiness = Steadiness { resting_hertz: 1.5, hertz_per_speed: 40.0 };
const WRIST: Steadiness = Steadiness { resting_hertz: 1.0, hertz_per_speed: 8.0 };
/// Depth comes from how large the hand looks, which is far noisier than where it is.
const SIZE_SECONDS: f32 = 0.25;

pub struct Track {
    pub side: Option<Side>,
    landmarks: HandLandmarks,
    step_pixels: Vec2,
    leftness: f32,
    pictures: u32,
    lost_seconds: Option<f32>,
    is_within_reach: bool,
    pixels_per_metre: f32,
    metres: [Steadied; POINTS],
    wrist_arms: Steadied,
}

impl Track {
    pub fn new(landmarks: HandLandmarks, anchor: &Anchor) -> Self {
        let pixels_per_metre = landmarks.pixels_per_metre();
        Self {
            side: None,
            step_pixels: Vec2::ZERO,
            leftness: landmarks.leftness,
            pictures: 1,
            lost_seconds: None,
            is_within_reach: anchor.can_reach(&landmarks, pixels_per_metre),
            pixels_per_metre,
            metres: posing::shape(&landmarks).map(Steadied::new),
            wrist_arms: Steadied::new(anchor.wrist_arms(&landmarks, pixels_per_metre)),
            landmarks,
        }
    }

    pub fn next_crop(&self) -> Crop {
        let crop = self.landmarks.crop();
        let margin = if self.is_in_sight() { 1.0 } else { 1.3 };
        Crop {
            centre: crop.centre + self.step_pixels.clamp_length_max(0.4 * crop.side),
            side: crop.side * margin,
            ..crop
        }
    }

    pub fn see(&mut self, found: Option<HandLandmarks>, anchor: &Anchor, elapsed_seconds: f32) {
        let Some(landmarks) = found else {
            *self.lost_seconds.get_or_insert(0.0) += elapsed_seconds;
            return;
        };
        let step_pixels = landmarks.palm_pixel() - self.landmarks.palm_pixel();
        self.step_pixels = if self.is_in_sight() { 0.7 * step_pixels } else { Vec2::ZERO };
        self.landmarks = landmarks;
        self.lost_seconds = None;
        self.pictures = self.pictures.saturating_add(1);

        let share = |seconds| approach(elapsed_seconds, seconds).max(1.0 / self.pictures as f32);
        self.leftness += (landmarks.leftness - self.leftness) * share(SIDE_SECONDS);
        self.pixels_per_metre += (landmarks.pixels_per_metre() - self.pixels_per_metre) * share(SIZE_SECONDS);
        self.is_within_reach = anchor.can_reach(&landmarks, self.pixels_per_metre);
        self.wrist_arms.follow(anchor.wrist_arms(&landmarks, self.pixels_per_metre), WRIST, elapsed_seconds);
        // Seen as the other hand, its depths are turned inside out.
        if self.side.is_none_or(|side| side.sign() * landmarks.leftness > -SURE) {
            for (steadied, measured) in self.metres.iter_mut().zip(posing::shape(&landmarks)) {
                steadied.follow(measured, FINGERS, elapsed_seconds);
            }
        }
    }

    pub fn is_in_sight(&self) -> bool {
        self.lost_seconds.is_none()
    }

    pub fn is_alive(&self) -> bool {
        self.is_within_reach && self.lost_seconds.is_none_or(|seconds| self.side.is_some() && seconds < HELD_SECONDS)
    }

    /// How well the network agrees with the side that it has, from -1 to 1.
    pub fn sureness(&self) -> f32 {
        self.side.map_or(0.0, |side| side.sign() * self.leftness)
    }

    pub fn is_mistaken(&self) -> bool {
        self.sureness() < -SURE
    }

    /// Which side of `other` it is on.
    pub fn side_of(&self, other: &Self) -> Side {
        if self.landmarks.palm_pixel().x > other.landmarks.palm_pixel().x { Side::Left } else { Side::Right }
    }

    pub fn covers(&self, crop: Crop) -> bool {
        self.landmarks.crop().centre.distance(crop.centre) < 0.2 * crop.side
    }

    pub fn is_same_hand(&self, other: &Self) -> bool {
        let apart = self.landmarks.pixels.iter().zip(&other.landmarks.pixels).map(|(own, other)| own.distance(*other));
        apart.sum::<f32>() / (POINTS as f32) < 0.035 * self.pixels_per_metre
    }

    /// Whether a hand that has just been found could be this one, which was lost.
    pub fn may_be(&self, found: &Self) -> bool {
        self.side.is_some_and(|side| side.sign() * found.leftness > 0.0)
    }

    /// The side that it asks for, and whether it is sure. `None` if it has one, or has not been seen enough.
    pub fn claim(&self, anchor: &Anchor) -> Option<(Side, bool)> {
        let aside_metres = (self.landmarks.palm_pixel().x - anchor.face_pixel.x) / self.pixels_per_metre;
        let leftness = self.leftness + 0.5 * (aside_metres / ASIDE_METRES).clamp(-1.0, 1.0);
        let side = if leftness > 0.0 { Side::Left } else { Side::Right };
        (self.side.is_none() && self.pictures >= PICTURES_BEFORE_SHOWN).then_some((side, leftness.abs() > SURE))
    }

    pub fn seen(&self, side: Side) -> SeenHand {
        let target = posing::hand(side, self.wrist_arms.place, &self.metres.map(|point| point.place));
        SeenHand { target, landmarks: self.landmarks }
    }
}

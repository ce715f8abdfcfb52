//! What the cues ask of one frame.

use super::Motion;
use crate::model::animation::Property;
use crate::pose::bone::Side;
use crate::pose::drivers::Driver;
use crate::pose::emote::{Carriage, HandGesture};
use crate::pose::{FULL_GAZE_RADIANS, Pose};
use crate::puppet::skeleton::Skeleton;
use crate::settings::PROPS;
use enum_map::EnumMap;
use glam::Vec2;

pub struct Played {
    pub motion: Motion,
    pub seconds: f32,
    pub weight: f32,
}

/// In each list, later ones are blended over earlier ones.
#[derive(Default)]
pub struct Acting {
    /// The resting pose's clip, which lies under what is tracked.
    pub resting: Vec<Played>,
    pub playing: Vec<Played>,
    /// Of the emotes among those, with each one's weight.
    pub carriage: Carriage,
    pub hands: EnumMap<Side, Vec<(HandGesture, f32)>>,
    /// By their places among the face's.
    pub expressions: Vec<(usize, f32)>,
    /// How far each prop has come on, and each hand has closed on one.
    pub props: [f32; PROPS],
    pub grips: EnumMap<Side, f32>,
}

impl Acting {
    pub(super) fn clear(&mut self) {
        self.resting.clear();
        self.playing.clear();
        self.carriage = Carriage::default();
        for hand in self.hands.values_mut() {
            hand.clear();
        }
        self.expressions.clear();
        self.props = [0.0; PROPS];
        self.grips = EnumMap::default();
    }

    /// Takes in the emotes' gestures and the clips' expressions.
    pub(super) fn gather(&mut self) {
        for Played { motion, seconds, weight } in self.resting.iter().chain(&self.playing) {
            match motion {
                Motion::Emote(emote) => {
                    let gesture = emote.at(*seconds);
                    self.carriage.add(&gesture.carriage, *weight);
                    for (side, hand) in gesture.hands {
                        self.hands[side].extend(hand.map(|hand| (hand, *weight)));
                    }
                }
                Motion::Clip(fitted) => {
                    for (index, track) in &fitted.expressions {
                        self.expressions.push((*index, track.at(*seconds).x.clamp(0.0, 1.0) * weight));
                    }
                }
                Motion::Animation(_) => {}
            }
        }
    }

    fn all(&self) -> impl Iterator<Item = &Played> {
        self.resting.iter().chain(&self.playing)
    }

    pub fn is_moving(&self) -> bool {
        self.all().next().is_some()
    }

    /// The tracked face goes on, with this on top.
    pub fn add_to_face(&self, pose: &mut Pose) {
        let Carriage { brows, lids, gaze, .. } = self.carriage;
        pose.gaze += gaze;
        raise(pose, Driver::Blink, lids);
        raise(pose, Driver::Shape(crate::pose::Shape::BrowInnerUp), brows);
        for Played { motion, seconds, weight } in self.all() {
            if let Motion::Clip(fitted) = motion {
                pose.gaze += fitted.clip.gaze_radians_at(*seconds).unwrap_or_default() / FULL_GAZE_RADIANS * weight;
                for (driver, track) in &fitted.drivers {
                    raise(pose, *driver, track.at(*seconds).x * weight);
                }
            }
        }
    }

    /// The model's own animations, as far as they move nodes.
    pub fn animate_nodes(&self, skeleton: &mut Skeleton) {
        for Played { motion, seconds, weight } in self.all() {
            if let Motion::Animation(animation) = motion {
                for track in animation.tracks.iter().filter(|track| !matches!(track.property, Property::Weight(_))) {
                    skeleton.blend_track(track, *seconds, *weight);
                }
            }
        }
    }

    pub fn animation_weight(&self) -> f32 {
        let animations = self.all().filter(|played| matches!(played.motion, Motion::Animation(_)));
        animations.map(|played| played.weight).sum::<f32>().min(1.0)
    }

    /// And as far as they move morphs: each one, its value, and how much that counts.
    pub fn animated_morphs(&self) -> impl Iterator<Item = (usize, f32, f32)> {
        self.all().flat_map(|played| {
            let tracks = if let Motion::Animation(animation) = &played.motion { &animation.tracks[..] } else { &[] };
            tracks.iter().filter_map(|track| match track.property {
                Property::Weight(morph) => Some((morph, track.at(played.seconds).x, played.weight)),
                _ => None,
            })
        })
    }
}

fn raise(pose: &mut Pose, driver: Driver, weight: f32) {
    let weight = weight.clamp(0.0, 1.0);
    match driver {
        Driver::Shape(shape) => pose.shapes[shape] = pose.shapes[shape].max(weight),
        Driver::Vowel(vowel) => pose.vowels[vowel] = pose.vowels[vowel].max(weight),
        Driver::Blink => pose.shapes.set_blinks(pose.shapes.blinks().map(|own| own.max(weight))),
        Driver::Part(_) => {}
        Driver::Look(way) => pose.gaze += [Vec2::X, Vec2::NEG_X, Vec2::NEG_Y, Vec2::Y][way] * weight,
    }
}

//! From pictures to where two hands are and what their fingers do. Time is passed in, and there is no thread or camera here.
//!
//! The face says where the body is, [`track`] keeps to one hand and knows its side, and [`posing`] makes a target of it.

pub mod posing;
mod track;

use super::face::follower::FaceFollower;
use super::face::head::Head;
use crate::base::is_due;
use crate::pose::bone::Side;
use crate::pose::targets::Hand;
use crate::settings::WebcamFace;
use crate::vision::crop::Crop;
use crate::vision::face::mesh::FaceMesh;
use crate::vision::hands::{HandFinder, HandLandmarks};
use crate::vision::network::NetworkError;
use glam::{UVec2, Vec2};
use image::RgbaImage;
use posing::Anchor;
use std::time::{Duration, Instant};
use track::Track;

/// The palm detector costs as much as two hands do, so it runs this seldom, and only while one is missing.
const SEARCH_INTERVAL: Duration = Duration::from_millis(230);
/// Shoulders move slowly.
const FACE_INTERVAL: Duration = Duration::from_millis(230);
/// The side of the square that is searched, and how far below the face its middle is.
const REACH_METRES: f32 = 1.3;
const CHEST_METRES: f32 = 0.3;

pub struct HandTracker {
    finder: HandFinder,
    face: FaceFollower,
    /// The last face that was seen, since hands often cover it.
    head: Option<Head>,
    anchor: Option<Anchor>,
    tracks: Vec<Track>,
    last_picture: Option<Instant>,
    next_search: Option<Instant>,
    next_face: Option<Instant>,
    /// How often the palm detector has run.
    pub searches: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct SeenHand {
    pub target: Hand,
    pub landmarks: HandLandmarks,
}

/// Left, then right.
pub type SeenHands = [Option<SeenHand>; 2];

impl HandTracker {
    pub fn new(choice: WebcamFace) -> Result<Self, NetworkError> {
        Ok(Self {
            finder: HandFinder::load()?,
            face: FaceFollower::new(FaceMesh::load()?, choice),
            head: None,
            anchor: None,
            tracks: Vec::new(),
            last_picture: None,
            next_search: None,
            next_face: None,
            searches: 0,
        })
    }

    pub fn see(&mut self, picture: &RgbaImage, now: Instant) -> SeenHands {
        let elapsed_seconds = self.last_picture.replace(now).map_or(0.0, |last| (now - last).as_secs_f32());
        let anchor = self.anchor(picture, now, elapsed_seconds);
        for track in &mut self.tracks {
            let found = self.finder.landmarks(picture, track.next_crop());
            track.see(found, &anchor, elapsed_seconds);
        }
        self.tracks.retain(Track::is_alive);
        // Two crops can slide onto one hand.
        if let [first, second] = &self.tracks[..]
            && first.is_same_hand(second)
        {
            self.tracks.remove(usize::from(first.sureness() >= second.sureness()));
        }
        let is_one_missing = self.tracks.iter().filter(|track| track.is_in_sight()).count() < 2;
        if is_one_missing && is_due(&mut self.next_search, SEARCH_INTERVAL, now) {
            self.search(picture, &anchor);
        }
        self.give_sides(&anchor);
        Side::BOTH.map(|side| self.tracks.iter().find(|track| track.side == Some(side)).map(|track| track.seen(side)))
    }

    fn anchor(&mut self, picture: &RgbaImage, now: Instant, elapsed_seconds: f32) -> Anchor {
        let picture_pixels = UVec2::from(picture.dimensions()).as_vec2();
        let was_faceless = self.head.is_none();
        if is_due(&mut self.next_face, FACE_INTERVAL, now)
            && let Some(followed) = self.face.see(picture, now)
        {
            self.head = Some(Head::new(&followed.landmarks, picture_pixels));
        }
        let target = Anchor::new(self.head.as_ref(), picture_pixels);
        let anchor = match self.anchor {
            Some(anchor) if !was_faceless => anchor.towards(&target, elapsed_seconds),
            _ => target,
        };
        *self.anchor.insert(anchor)
    }

    fn search(&mut self, picture: &RgbaImage, anchor: &Anchor) {
        self.searches += 1;
        let whole = Crop::whole(picture);
        let side = whole.side.min(REACH_METRES * anchor.pixels_per_metre);
        let room = (whole.centre - side / 2.0).max(Vec2::ZERO);
        let chest = anchor.face_pixel + Vec2::Y * CHEST_METRES * anchor.pixels_per_metre;
        let within = Crop { centre: chest.clamp(whole.centre - room, whole.centre + room), side, ..whole };
        // The last few are seldom hands, and each costs a look.
        for crop in self.finder.find_hands(picture, within).into_iter().take(3) {
            let in_sight = || self.tracks.iter().filter(|track| track.is_in_sight());
            if in_sight().count() == 2 || in_sight().any(|track| track.covers(crop)) {
                continue;
            }
            let Some(landmarks) = self.finder.landmarks(picture, crop) else { continue };
            let mut found = Track::new(landmarks, anchor);
            if !found.is_alive() || self.tracks.iter().any(|track| track.is_in_sight() && track.is_same_hand(&found)) {
                continue;
            }
            let is_lost = |track: &Track| !track.is_in_sight();
            if let Some(lost) = self.tracks.iter_mut().find(|track| is_lost(track) && track.may_be(&found)) {
                found.side = lost.side;
                *lost = found;
            } else if self.tracks.len() < 2 {
                self.tracks.push(found);
            } else if let Some(lost) = self.tracks.iter_mut().find(|track| is_lost(track)) {
                *lost = found;
            }
        }
    }

    /// A side is given to a hand that has been watched for some pictures, and is kept while any reading allows it.
    fn give_sides(&mut self, anchor: &Anchor) {
        // Two hands cannot both be right hands, so one that the network agrees with vouches for the other.
        if !self.tracks.iter().any(|track| track.is_in_sight() && track.sureness() > 0.0) {
            for track in self.tracks.iter_mut().filter(|track| track.is_mistaken()) {
                track.side = None;
            }
        }
        for index in 0..self.tracks.len() {
            let track = &self.tracks[index];
            let Some((side, is_sure)) = track.claim(anchor) else { continue };
            self.tracks[index].side = match self.tracks.iter().find(|other| other.side == Some(side)) {
                None => Some(side),
                Some(other) if !is_sure || (other.is_in_sight() && track.side_of(other) != side) => {
                    Some(side.opposite())
                }
                Some(_) => None,
            };
        }
    }
}

//! Finds people in a picture and follows their joints, with MediaPipe's pose networks.

use super::crop::{Border, Crop};
use super::detector::Detector;
use super::network::{Design, Network, NetworkError, sigmoid};
use crate::base::is_due;
use glam::Vec2;
use image::RgbaImage;
use std::time::{Duration, Instant};

pub const MAX_PEOPLE: usize = 3;

const SEARCH_INTERVAL: Duration = Duration::from_secs(1);
/// How much larger than the body the square is on which the network was trained.
const MARGIN: f32 = 1.25;
/// MediaPipe asks for 0.5, at which furniture passes for a person.
const MIN_SCORE: f32 = 0.7;
const POINTS: usize = 33;

const DETECTOR: Design =
    Design { name: "pose_detection", input_shape: &[1, 224, 224, 3], outputs: &[(0, 2254 * 12), (1, 2254)] };
const BODY: Design = Design { name: "pose_landmark", input_shape: &[1, 256, 256, 3], outputs: &[(0, 39 * 5), (1, 1)] };

/// By their numbers in the network. Its point on the mouth's left stands for the chin.
#[derive(Clone, Copy, PartialEq)]
pub enum Point {
    LeftEar = 7,
    RightEar = 8,
    Chin = 9,
    LeftShoulder = 11,
    RightShoulder = 12,
    LeftElbow = 13,
    RightElbow = 14,
    LeftWrist = 15,
    RightWrist = 16,
    LeftHip = 23,
    RightHip = 24,
    LeftKnee = 25,
    RightKnee = 26,
    LeftAnkle = 27,
    RightAnkle = 28,
}

#[derive(Clone, Copy, Debug)]
pub struct Person {
    /// From the picture's centre, with y up, in half heights.
    places: [Vec2; POINTS],
    is_seen: [bool; POINTS],
    /// The torso's length, as `places` has it.
    pub size: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct People {
    /// Each keeps their place in here for as long as they are followed.
    pub people: [Option<Person>; MAX_PEOPLE],
    /// The picture's width over its height.
    pub aspect: f32,
}

impl Default for People {
    fn default() -> Self {
        Self { people: [None; MAX_PEOPLE], aspect: 1.0 }
    }
}

impl Person {
    pub fn place(&self, point: Point) -> Vec2 {
        self.places[point as usize]
    }

    /// `None` unless at least one end is seen. The head's three points are spread to stand round the face.
    pub fn limb(&self, ends: [Point; 2]) -> Option<[Vec2; 2]> {
        let neck = self.place(Point::LeftShoulder).midpoint(self.place(Point::RightShoulder));
        let head = self.place(Point::LeftEar).midpoint(self.place(Point::RightEar));
        let place = |point| match point {
            Point::Chin => neck.lerp(head, 0.2),
            Point::LeftEar | Point::RightEar => head.lerp(self.place(point), 1.25) + (head - neck) * 0.4,
            _ => self.place(point),
        };
        ends.iter().any(|end| self.is_seen[*end as usize]).then(|| ends.map(place))
    }
}

/// Time is passed in, and there is no thread or camera here.
pub struct PeopleFollower {
    detector: Detector,
    body: Network,
    /// One for each person who may be followed.
    crops: [Option<Crop>; MAX_PEOPLE],
    next_search: Option<Instant>,
}

/// From between the hips, and a point above the head on a circle that holds the body.
fn crop([hips, top]: [Vec2; 2]) -> Crop {
    Crop { centre: hips, side: 2.0 * MARGIN * hips.distance(top), along: (top - hips).normalize_or(Vec2::NEG_Y).perp() }
}

impl PeopleFollower {
    pub fn new() -> Result<Self, NetworkError> {
        Ok(Self {
            detector: Detector::load(&DETECTOR, -1.0, &[(8, 2), (16, 2), (32, 6)], MIN_SCORE)?,
            body: Network { runner: BODY.load()?, black: 0.0, border: Border::Black },
            crops: [None; MAX_PEOPLE],
            next_search: None,
        })
    }

    pub fn see(&mut self, picture: &RgbaImage, now: Instant) -> People {
        let is_same = |a: &Crop, b: &Crop| a.centre.distance(b.centre) < 0.14 * a.side.max(b.side);
        if self.crops.contains(&None) && is_due(&mut self.next_search, SEARCH_INTERVAL, now) {
            for detection in self.detector.detect(picture, Crop::whole(picture)) {
                let found = crop([detection.keys[0], detection.keys[1]]);
                let is_new = !self.crops.iter().flatten().any(|known| is_same(known, &found));
                if is_new && let Some(free) = self.crops.iter_mut().find(|crop| crop.is_none()) {
                    *free = Some(found);
                }
            }
        }
        let mut people = People { aspect: picture.width() as f32 / picture.height() as f32, ..People::default() };
        for index in 0..self.crops.len() {
            let found = self.crops[index].and_then(|crop| self.person(picture, crop));
            // Two crops can slide onto one person.
            let found =
                found.filter(|(_, crop)| !self.crops[..index].iter().flatten().any(|known| is_same(known, crop)));
            people.people[index] = found.map(|(person, _)| person);
            self.crops[index] = found.map(|(_, crop)| crop);
        }
        people
    }

    /// With where to look for them next.
    fn person(&mut self, picture: &RgbaImage, within: Crop) -> Option<(Person, Crop)> {
        let to_picture = self.body.look(picture, within);
        let [numbers, presence] = [0, 1].map(|output| self.body.runner.output(output));
        let (rows, half) = (numbers.as_chunks::<5>().0, Crop::whole(picture).centre);
        let pixel = |point: usize| to_picture.transform_point2(Vec2::from_slice(&rows[point]));
        let places: [_; POINTS] = std::array::from_fn(|point| (pixel(point) - half) / Vec2::new(half.y, -half.y));
        let middle = |left: Point| places[left as usize].midpoint(places[left as usize + 1]);
        let person = Person {
            places,
            is_seen: std::array::from_fn(|point| sigmoid(rows[point][3]).min(sigmoid(rows[point][4])) > 0.5),
            size: middle(Point::LeftShoulder).distance(middle(Point::LeftHip)),
        };
        let is_there = presence[0].min(sigmoid(rows[0][3])) > MIN_SCORE;
        is_there.then(|| (person, crop([POINTS, POINTS + 1].map(pixel))))
    }
}

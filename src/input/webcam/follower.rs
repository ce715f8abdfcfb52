//! Follows one face from picture to picture. Time is passed in, and there is no thread or camera here.

use super::calibration::Calibration;
use super::measures::Measures;
use crate::pose::Pose;
use crate::settings::WebcamFace;
use crate::vision::crop::Crop;
use crate::vision::face::mesh::{FaceMesh, Landmarks};
use crate::vision::network::NetworkError;
use glam::{Quat, UVec2, Vec2, Vec3};
use image::RgbaImage;
use std::time::{Duration, Instant};

const CALIBRATION: Duration = Duration::from_secs(1);

const SURE_TURN_RADIANS: f32 = 1.5f32.to_radians();

/// An empty room is not worth a search in every picture.
const SEARCH_INTERVAL: Duration = Duration::from_millis(200);

/// For this long a lost face is awaited where it was, and nobody else is taken for it.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one for each source")]
pub enum Seen {
    NoFace,
    Calibrating,
    Face(Pose),
}

pub struct FaceFollower {
    mesh: FaceMesh,
    choice: WebcamFace,
    /// Where and when the face was last seen.
    last: Option<(Crop, Instant)>,
    is_lost: bool,
    /// As it was last given out, and the recent mean of how the measured one differed from it.
    head: Option<(Quat, Vec3)>,
    next_search: Option<Instant>,
    resting: Vec<(Measures, Instant)>,
    calibration: Option<Calibration>,
    /// How often the detector has run.
    pub searches: u64,
}

impl FaceFollower {
    pub fn new(choice: WebcamFace) -> Result<Self, NetworkError> {
        let mesh = FaceMesh::load()?;
        Ok(Self {
            mesh,
            choice,
            last: None,
            is_lost: true,
            head: None,
            next_search: None,
            resting: Vec::new(),
            calibration: None,
            searches: 0,
        })
    }

    pub fn center(&mut self) {
        self.calibration = None;
        self.resting = Vec::new();
    }

    pub fn see(&mut self, picture: &RgbaImage, now: Instant) -> Result<Seen, NetworkError> {
        let Some(landmarks) = self.landmarks(picture, now)? else {
            self.resting = Vec::new();
            self.head = None;
            return Ok(Seen::NoFace);
        };
        let mut measures = Measures::new(&landmarks, UVec2::from(picture.dimensions()).as_vec2());
        measures.head = self.steady_head(measures.head);
        if self.calibration.is_none() {
            self.resting.push((measures, now));
            if now - self.resting[0].1 >= CALIBRATION {
                let resting: Vec<_> = self.resting.drain(..).map(|(measures, _)| measures).collect();
                self.calibration = Some(Calibration::new(Measures::median(&resting)));
            }
        }
        Ok(self.calibration.as_mut().map_or(Seen::Calibrating, |calibration| Seen::Face(calibration.pose(&measures))))
    }

    /// Noise goes this way and that, and a turn goes one way, so the head is followed as fast as it keeps straying.
    fn steady_head(&mut self, measured: Quat) -> Quat {
        let (head, straying) = self.head.get_or_insert((measured, Vec3::ZERO));
        *straying = straying.lerp((head.inverse() * measured * head.dot(measured).signum()).to_scaled_axis(), 0.3);
        *head = head.lerp(measured, (straying.length() / SURE_TURN_RADIANS).powi(2).clamp(0.12, 1.0));
        *head
    }

    fn landmarks(&mut self, picture: &RgbaImage, now: Instant) -> Result<Option<Landmarks>, NetworkError> {
        let mut found = None;
        if let Some((crop, _)) = self.last
            && !self.is_lost
        {
            found = self.mesh.landmarks(picture, crop).map(|landmarks| (steadied(crop, landmarks.crop()), landmarks));
        }
        if found.is_none() && self.next_search.is_none_or(|when| when <= now) {
            self.next_search = Some(now + SEARCH_INTERVAL);
            self.searches += 1;
            let faces = self.mesh.find_faces(picture);
            if let Some(crop) = self.choose(faces, picture.width(), now) {
                found = self.mesh.landmarks(picture, crop).map(|landmarks| (landmarks.crop(), landmarks));
            }
            // Somebody elsewhere may be somebody else.
            if found.as_ref().zip(self.last).is_some_and(|((crop, _), (last, _))| !is_near(*crop, last)) {
                self.center();
            }
        }
        self.is_lost = found.is_none();
        Ok(found.map(|(crop, landmarks)| {
            self.last = Some((crop, now));
            landmarks
        }))
    }

    fn choose(&self, mut faces: Vec<Crop>, picture_width: u32, now: Instant) -> Option<Crop> {
        let is_left = |face: &Crop| face.centre.x < picture_width as f32 / 2.0;
        faces.sort_by(|a, b| b.side.total_cmp(&a.side));
        let same = self.last.and_then(|(last, _)| faces.iter().find(|face| is_near(**face, last)));
        let is_awaited = self.last.is_some_and(|(_, when)| now - when < PATIENCE);
        let chosen = faces.iter().find(|face| match self.choice {
            WebcamFace::Nearest => true,
            WebcamFace::Left => is_left(face),
            WebcamFace::Right => !is_left(face),
        });
        if is_awaited { same.copied() } else { same.or(chosen).copied() }
    }
}

fn is_near(a: Crop, b: Crop) -> bool {
    a.centre.distance(b.centre) < 0.6 * a.side.max(b.side)
}

/// A crop that trembled with the landmarks would feed their noise back into them, so it stays put for small changes.
fn steadied(old: Crop, new: Crop) -> Crop {
    let change =
        (old.centre.distance(new.centre) + (old.side - new.side).abs()) / old.side + old.along.distance(new.along);
    let share = (1.0 - 0.035 / change).max(0.0);
    Crop {
        centre: old.centre.lerp(new.centre, share),
        side: old.side + (new.side - old.side) * share,
        along: old.along.lerp(new.along, share).normalize_or(Vec2::X),
    }
}

//! Keeps to one person's face from picture to picture.

use crate::base::is_due;
use crate::settings::WebcamFace;
use crate::vision::crop::Crop;
use crate::vision::face::mesh::{FaceMesh, Landmarks};
use glam::Vec2;
use image::RgbaImage;
use std::time::{Duration, Instant};

/// An empty room is not worth a search in every picture.
const SEARCH_INTERVAL: Duration = Duration::from_millis(200);

/// For this long a lost face is awaited where it was, and nobody else is taken for it.
const PATIENCE: Duration = Duration::from_secs(3);

/// The detector misses a face that is under a seventh of what it is shown. So a vain search looks closer: at
/// where the face was, or else at these places in turn, in shares of the picture.
const CLOSE_LOOKS: [Vec2; 3] = [Vec2::new(0.5, 0.35), Vec2::new(0.2, 0.4), Vec2::new(0.8, 0.4)];

pub struct FaceFollower {
    mesh: FaceMesh,
    choice: WebcamFace,
    /// Where and when the face was last seen.
    last: Option<(Crop, Instant)>,
    is_lost: bool,
    next_search: Option<Instant>,
    vain_searches: usize,
    /// How often the detector has run.
    pub searches: u64,
}

pub struct Followed {
    pub landmarks: Landmarks,
    pub crop: Crop,
    /// It was found far from where the last one was, so it may be somebody else's.
    pub is_elsewhere: bool,
}

impl FaceFollower {
    pub fn new(mesh: FaceMesh, choice: WebcamFace) -> Self {
        Self { mesh, choice, last: None, is_lost: true, next_search: None, vain_searches: 0, searches: 0 }
    }

    pub fn see(&mut self, picture: &RgbaImage, now: Instant) -> Option<Followed> {
        let found = self.follow(picture).or_else(|| self.search(picture, now));
        self.is_lost = found.is_none();
        let found = found?;
        self.last = Some((found.crop, now));
        self.vain_searches = 0;
        Some(found)
    }

    fn follow(&mut self, picture: &RgbaImage) -> Option<Followed> {
        let (crop, _) = self.last?;
        if self.is_lost {
            return None;
        }
        let landmarks = self.mesh.landmarks(picture, crop)?;
        Some(Followed { crop: steadied(crop, landmarks.crop()), landmarks, is_elsewhere: false })
    }

    fn search(&mut self, picture: &RgbaImage, now: Instant) -> Option<Followed> {
        if !is_due(&mut self.next_search, SEARCH_INTERVAL, now) {
            return None;
        }
        self.searches += 1;
        let awaited = self.last.filter(|(_, when)| now - *when < PATIENCE).map(|(crop, _)| crop);
        let mut faces = self.mesh.find_faces(picture, Crop::whole(picture));
        if faces.is_empty() {
            faces = self.mesh.find_faces(picture, self.close_look(picture, awaited));
        }
        self.vain_searches += 1;

        faces.sort_by(|a, b| b.side.total_cmp(&a.side));
        let same = self.last.and_then(|(last, _)| faces.iter().find(|face| is_near(**face, last)));
        let is_left = |face: &Crop| face.centre.x < picture.width() as f32 / 2.0;
        let chosen = faces.iter().find(|face| match self.choice {
            WebcamFace::Nearest => true,
            WebcamFace::Left => is_left(face),
            WebcamFace::Right => !is_left(face),
        });
        let landmarks =
            self.mesh.settled_landmarks(picture, *if awaited.is_some() { same } else { same.or(chosen) }?)?;
        let crop = landmarks.crop();
        Some(Followed { landmarks, crop, is_elsewhere: self.last.is_some_and(|(last, _)| !is_near(crop, last)) })
    }

    fn close_look(&self, picture: &RgbaImage, awaited: Option<Crop>) -> Crop {
        let whole = Crop::whole(picture);
        let centre = 2.0 * whole.centre * CLOSE_LOOKS[self.vain_searches % CLOSE_LOOKS.len()];
        Crop { centre: awaited.map_or(centre, |crop| crop.centre), side: 0.38 * whole.side, ..whole }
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

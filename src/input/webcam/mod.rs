//! Tracks a face, hands and people in a camera's pictures, each on a [`watcher`]'s thread. The pictures go nowhere else.

pub mod face;
pub mod hands;
mod steadying;
pub mod watcher;

use crate::base::text::Message;
use crate::input::status::InputState;
use crate::pose::Reading;
use crate::pose::calibration::WebcamCentres;
use crate::pose::smoothing::Arrival;
use crate::pose::targets::Targets;
use crate::settings::{Settings, WebcamFace};
use crate::vision::people::{People, PeopleFollower};
use face::networks::{FaceModel, FaceNetworks};
use face::{FaceTracker, Seen};
use glam::Vec2;
use hands::{HandTracker, SeenHands};
use parking_lot::Mutex;
use std::sync::Arc;
use watcher::Watcher;

/// The networks see a face at up to 256 pixels, which a face in a picture this large about fills.
pub const PICTURE_SIDE_PIXELS: u32 = 640;

/// A webcam's usual rate. Whole people cost more than a face, and need less.
pub const PICTURES_PER_SECOND: u32 = 30;
pub const PEOPLE_PICTURES_PER_SECOND: u32 = 10;

/// A usual webcam's.
fn focal_pixels(picture_pixels: Vec2) -> f32 {
    0.85 * picture_pixels.max_element()
}

pub type PeopleWatcher = Watcher<People>;
pub type HandWatcher = Watcher<SeenHands>;

pub struct FaceWatcher {
    pub watcher: Watcher<Seen>,
    notes: Arc<Mutex<FaceNotes>>,
}

/// What passes to and from the face's thread besides pictures and poses.
#[derive(Clone, Default)]
pub struct FaceNotes {
    is_centring: bool,
    /// Those that were set with Center.
    pub centres: Arc<WebcamCentres>,
    pub model: Option<FaceModel>,
    /// Why a better model is not in use.
    pub problem: Option<Message>,
}

impl FaceWatcher {
    pub fn start(settings: &Settings, centres: &WebcamCentres) -> Self {
        let notes = Arc::new(Mutex::new(FaceNotes { centres: Arc::new(centres.clone()), ..FaceNotes::default() }));
        let (shared, path, choice) = (notes.clone(), settings.face_model_path.clone(), settings.webcam_face);
        let watcher = Watcher::start("face", move || {
            let ((networks, problem), notes) = (FaceNetworks::load(&path)?, shared.clone());
            let centres = notes.lock().centres.clone();
            let (mut tracker, mut is_centring) = (FaceTracker::new(networks, choice, &centres), false);
            notes.lock().model = Some(tracker.model);
            notes.lock().problem = problem;
            Ok(Box::new(move |picture, taken| {
                if std::mem::take(&mut notes.lock().is_centring) {
                    tracker.center();
                    is_centring = true;
                }
                let seen = tracker.see(picture, taken);
                if is_centring && let Some(centre) = tracker.chosen_centre() {
                    Arc::make_mut(&mut notes.lock().centres).insert(tracker.model.name().into(), centre);
                    is_centring = false;
                }
                seen
            }))
        });
        Self { watcher, notes }
    }

    pub fn center(&self) {
        self.notes.lock().is_centring = true;
    }

    pub fn notes(&self) -> FaceNotes {
        self.notes.lock().clone()
    }

    pub fn reading(&self) -> Option<Reading> {
        let Ok(Some((Seen::Face { pose, has_blinks }, age))) = self.watcher.latest() else { return None };
        Some(Reading {
            pose,
            has_blinks,
            arrival: Arrival::Packet { age_seconds: age.as_secs_f32(), is_in_order: true },
        })
    }

    pub fn status(&self) -> InputState {
        match self.watcher.latest() {
            Err(cause) => InputState::CannotTrack { cause: cause.to_string() },
            Ok(None) => InputState::NoCameraPicture,
            Ok(Some((Seen::NoFace, _))) => InputState::NobodyInCamera,
            Ok(Some((Seen::Calibrating, _))) => InputState::Calibrating,
            Ok(Some((Seen::Face { .. }, _))) => InputState::FollowingCamera,
        }
    }
}

impl HandWatcher {
    pub fn for_hands(choice: WebcamFace) -> Self {
        Self::start("hands", move || {
            let mut tracker = HandTracker::new(choice)?;
            Ok(Box::new(move |picture, taken| tracker.see(picture, taken)))
        })
    }

    /// `None` while no hand is seen.
    pub fn targets(&self) -> Option<Targets> {
        let (seen, _) = self.latest().ok()??;
        let targets = Targets { hands: seen.map(|hand| hand.map_or_default(|hand| hand.target)), ..Targets::default() };
        (!targets.is_gone()).then_some(targets)
    }
}

impl PeopleWatcher {
    pub fn for_people() -> Self {
        Self::start("people", || {
            let mut follower = PeopleFollower::new()?;
            Ok(Box::new(move |picture, taken| follower.see(picture, taken)))
        })
    }

    pub fn people(&self) -> People {
        self.latest().ok().flatten().map(|(people, _)| people).unwrap_or_default()
    }
}

impl<T: Copy + Send + 'static> Watcher<T> {
    /// Why nobody can be seen, if it is not that nobody is there.
    pub fn problem(&self) -> Option<Message> {
        match self.latest() {
            Err(cause) => Some(Message::new("status.cannot_track").with("cause", cause)),
            Ok(seen) => seen.is_none().then(|| Message::new("status.no_camera_picture")),
        }
    }
}

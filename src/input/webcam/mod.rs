//! Face and body tracking in a camera's pictures, with MediaPipe's networks. The pictures go nowhere else.
//!
//! [`crate::vision`] finds a face's landmarks, [`measures`] their proportions, and [`calibration`] makes a pose of those.
//! [`follower`] takes these steps for each picture, on a [`watcher`]'s thread.

pub mod calibration;
pub mod follower;
pub mod measures;
pub mod watcher;

use crate::base::text::Message;
use crate::input::status::InputState;
use crate::pose::Reading;
use crate::pose::smoothing::Arrival;
use crate::settings::WebcamFace;
use crate::vision::people::{People, PeopleFollower};
use follower::{FaceFollower, Seen};
use std::time::{Duration, Instant};
use watcher::Watcher;

/// The networks see a face at 192 pixels, which a face in a picture this large about fills.
pub const PICTURE_SIDE_PIXELS: u32 = 640;

/// A webcam's usual rate.
const FACE_INTERVAL: Duration = Duration::from_millis(33);

/// A body costs more than a face, and needs less.
const PEOPLE_INTERVAL: Duration = Duration::from_millis(100);

pub type PeopleWatcher = Watcher<People>;
pub type FaceWatcher = Watcher<Seen>;

impl FaceWatcher {
    pub fn for_face(choice: WebcamFace) -> Self {
        Self::start("face", FACE_INTERVAL, move || {
            let mut follower = FaceFollower::new(choice)?;
            Ok(Box::new(move |picture, is_centring| {
                if is_centring {
                    follower.center();
                }
                follower.see(picture, Instant::now())
            }))
        })
    }

    pub fn reading(&self) -> Option<Reading> {
        let Ok(Some((Seen::Face(pose), age))) = self.latest() else { return None };
        Some(Reading {
            pose,
            has_blinks: true,
            arrival: Arrival::Packet { age_seconds: age.as_secs_f32(), is_in_order: true },
        })
    }

    pub fn status(&self) -> InputState {
        match self.latest() {
            Err(cause) => InputState::CannotTrack { cause: cause.to_string() },
            Ok(None) => InputState::NoCameraPicture,
            Ok(Some((Seen::NoFace, _))) => InputState::NobodyInCamera,
            Ok(Some((Seen::Calibrating, _))) => InputState::Calibrating,
            Ok(Some((Seen::Face(_), _))) => InputState::FollowingCamera,
        }
    }
}

impl PeopleWatcher {
    pub fn for_people(most: usize) -> Self {
        Self::start("people", PEOPLE_INTERVAL, move || {
            let mut follower = PeopleFollower::new(most)?;
            Ok(Box::new(move |picture, _| Ok(follower.see(picture, Instant::now()))))
        })
    }

    pub fn people(&self) -> People {
        self.latest().ok().flatten().map(|(people, _)| people).unwrap_or_default()
    }

    /// Why nobody can be seen, if it is not that nobody is there.
    pub fn problem(&self) -> Option<Message> {
        match self.latest() {
            Err(cause) => Some(Message::new("status.cannot_track").with("cause", cause)),
            Ok(seen) => seen.is_none().then(|| Message::new("status.no_camera_picture")),
        }
    }
}

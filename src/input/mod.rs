//! Everything that can drive a face. Devices are read on background threads, and the newest reading wins.

pub mod body;
pub mod capture;
pub mod formats;
pub mod gamepad;
pub mod microphone;
mod osc;
pub mod phone;
mod relay_follower;
pub mod simulated;
pub mod status;
pub mod webcam;

use crate::pose::calibration::Calibration;
use crate::pose::smoothing::Arrival;
use crate::pose::{Pose, Reading, Shape};
use crate::settings::{InputKind, Settings};
use gamepad::Gamepad;
use glam::{Vec2, Vec3};
use microphone::Microphone;
use phone::Phone;
use phone::address::SenderRule;
use relay_follower::Follower;
use status::{InputState, InputStatus};
use std::sync::Arc;

/// The one input that drives the face. Replacing it closes what the old one held.
pub enum FaceInput {
    Phone(Phone),
    Webcam(webcam::FaceWatcher),
    Controller(Arc<Gamepad>),
    Manual,
    /// No face is tracked. The voice is added later, as it is to any other input.
    Microphone,
    Relay(Follower),
    /// What the user typed cannot be used, so nothing is listened to.
    Unusable(InputState),
}

impl FaceInput {
    pub fn open(settings: &Settings, calibration: &Calibration) -> Self {
        match settings.input {
            InputKind::Phone => match SenderRule::from_typed(&settings.phone_address) {
                Some(rule) => {
                    let phone = Phone::listen(settings.port, rule);
                    phone.adopt(&calibration.centres);
                    Self::Phone(phone)
                }
                None => Self::Unusable(InputState::BadPhoneAddress { typed: settings.phone_address.clone() }),
            },
            InputKind::Webcam if settings.webcam_source.is_empty() => Self::Unusable(InputState::NoCameraChosen),
            InputKind::Webcam => Self::Webcam(webcam::FaceWatcher::start(settings, &calibration.webcam_centres)),
            InputKind::Controller => Self::Controller(Gamepad::shared()),
            InputKind::Manual => Self::Manual,
            InputKind::Microphone => Self::Microphone,
            InputKind::Relay => Follower::start(&settings.relay_url).map_or_else(Self::Unusable, Self::Relay),
        }
    }

    pub fn must_reopen(old: &Settings, new: &Settings) -> bool {
        old.input != new.input
            || (new.input == InputKind::Phone && (old.port, &old.phone_address) != (new.port, &new.phone_address))
            || (new.input == InputKind::Webcam
                && (old.webcam_face, &old.webcam_source, &old.face_model_path)
                    != (new.webcam_face, &new.webcam_source, &new.face_model_path))
            || (new.input == InputKind::Relay && old.relay_url != new.relay_url)
    }

    /// The centred pose, or `None` while there is no face.
    pub fn read(&self, settings: &Settings) -> Option<Reading> {
        let local = |pose| Reading { pose, has_blinks: false, arrival: Arrival::Local };
        Some(match self {
            Self::Phone(phone) => phone.reading()?,
            Self::Webcam(webcam) => webcam.reading()?,
            Self::Controller(pad) => local(pad.state()?.pose()),
            Self::Manual => local(manual_pose(settings)),
            Self::Relay(follower) => follower.reading()?,
            Self::Microphone | Self::Unusable(_) => return None,
        })
    }

    pub fn status(&self, microphone: Option<&Microphone>) -> InputStatus {
        match self {
            Self::Phone(phone) => phone.status(),
            Self::Webcam(webcam) => webcam.status().into(),
            Self::Controller(pad) => pad.status().into(),
            Self::Manual => InputState::Manual.into(),
            Self::Microphone => match microphone.map(Microphone::has_heard_speech) {
                None => InputState::NoMicrophone.into(),
                Some(false) => InputState::NoVoiceYet.into(),
                Some(true) => InputState::FollowingVoice.into(),
            },
            Self::Relay(follower) => follower.status().into(),
            Self::Unusable(state) => state.clone().into(),
        }
    }
}

pub fn manual_pose(settings: &Settings) -> Pose {
    let mut pose = Pose {
        head_degrees: Vec3::new(settings.manual_pitch, settings.manual_yaw, settings.manual_roll),
        gaze: Vec2::new(settings.manual_gaze_x, settings.manual_gaze_y),
        ..Pose::default()
    };
    pose.shapes.set_blinks([settings.manual_blink_l, settings.manual_blink_r]);
    pose.shapes[Shape::JawOpen] = settings.manual_mouth;
    pose
}

//! The input that drives the hands and body, where that is not the one that drives the face.

use super::gamepad::Gamepad;
use super::phone::Phone;
use super::phone::address::SenderRule;
use super::status::{InputState, InputStatus};
use super::webcam::HandWatcher;
use crate::base::text::Message;
use crate::pose::Pose;
use crate::pose::targets::Targets;
use crate::settings::{BodyInput, Settings};
use std::sync::Arc;

pub enum BodyTracker {
    /// The face's input may carry a body.
    Carried,
    None,
    Pad(Arc<Gamepad>),
    Webcam(HandWatcher),
    Vmc(Phone, u16),
}

impl BodyTracker {
    pub fn open(settings: &Settings) -> Self {
        match settings.body_in_use() {
            BodyInput::Auto => Self::Carried,
            BodyInput::None => Self::None,
            BodyInput::Controller => Self::Pad(Gamepad::shared()),
            BodyInput::Webcam => Self::Webcam(HandWatcher::for_hands(settings.webcam_face)),
            BodyInput::Vmc => Self::Vmc(Phone::listen(settings.body_port, SenderRule::Local), settings.body_port),
        }
    }

    pub fn must_reopen(old: &Settings, new: &Settings) -> bool {
        (old.body_in_use(), old.body_port) != (new.body_in_use(), new.body_port)
            || (new.body_in_use() == BodyInput::Webcam
                && (old.webcam_face, &old.webcam_source) != (new.webcam_face, &new.webcam_source))
    }

    /// Puts its body in the place of the one that `pose` has.
    pub fn replace_body(&self, pose: &mut Pose) {
        let (body, targets) = match self {
            Self::Carried => return,
            Self::None => (None, None),
            Self::Pad(pad) => (None, pad.state().map(|pad| pad.held())),
            Self::Webcam(webcam) => (None, webcam.targets()),
            Self::Vmc(sender, _) => {
                sender.reading().map_or((None, None), |reading| (reading.pose.body, reading.pose.targets))
            }
        };
        pose.body = body;
        pose.targets = targets;
    }

    /// What drives the body in `pose`, or why nothing does.
    pub fn status(&self, pose: &Pose) -> Message {
        let new = Message::new;
        match (pose.body, pose.targets, self) {
            (Some(body), ..) => new("status.body_bones").with("count", body.known().count()),
            (_, Some(_), Self::Pad(_)) => new("status.body_pad"),
            (_, Some(Targets { head, hands, .. }), _) => {
                new(if head.is_some() { "status.body_worn" } else { "status.body_seen" })
                    .with("count", hands.iter().filter(|hand| hand.weight > 0.0).count())
            }
            (.., Self::Carried) => new("status.body_not_carried"),
            (.., Self::None) => new("status.body_off"),
            (.., Self::Pad(pad)) => InputStatus::from(pad.status()).message(),
            (.., Self::Webcam(webcam)) => webcam.problem().unwrap_or(new("status.body_unseen")),
            (.., Self::Vmc(sender, port)) => {
                let status = sender.status();
                if status.is_error() || matches!(status.state, InputState::Unreadable { .. }) {
                    status.message()
                } else {
                    new("status.body_unheard").with("port", port)
                }
            }
        }
    }
}

//! What a hotkey, a button, a bot or the relay can ask of an engine. All go through one queue, which the tick drains.

use crate::output::relay::routes::Post;
use crate::output::requests::Request;
use crate::pose::Pose;
use crate::puppet::cues::Switch;
use crate::settings::setups::Switched;
use crossbeam_channel::{Receiver, Sender, TrySendError};
use std::collections::BTreeMap;

const QUEUE_LENGTH: usize = 256;

/// Programs fill only this much of the queue, so that they can never make the streamer's own keys go unheard.
const PROGRAMS_SHARE: usize = 128;
/// And throws only this much, so that a raid leaves room for cues.
const THROWS_SHARE: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Center,
    ReleasePhone,
    LearnFace,
    /// Each shape's full weight, as in a calibration. None at all forgets what was learnt.
    SetRanges(BTreeMap<String, f32>),
    GrowOrWither,
    /// Starts or stops editing a picture's rig.
    EditRig(Switch),
    /// It stands until a device or a slider takes over.
    Pose(Box<Pose>),
    /// It waits while the first avatar loads.
    ForAvatar(AvatarCommand),
    /// From now on this queue gets every command too. It is that of one of Studio Mode's copies.
    AddCopy(Commands),
}

#[derive(Clone, Debug, PartialEq)]
pub enum AvatarCommand {
    SwitchView,
    SlotKey {
        slot: usize,
        is_down: bool,
    },
    /// A press of a slot's key by a program, which may never let go of it.
    SlotTap {
        slot: usize,
    },
    Cue {
        name: String,
        switch: Switch,
        seconds: Option<f32>,
    },
    Clear,
    /// With no item, the usual one.
    Throw {
        item: Option<String>,
        count: usize,
    },
    /// What the original had switched when its copy was made.
    Restore(Switched),
}

impl From<AvatarCommand> for Command {
    fn from(command: AvatarCommand) -> Self {
        Self::ForAvatar(command)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("commands arrive faster than frames are drawn")]
pub struct QueueFull;

/// For any thread. Sending never waits.
#[derive(Clone, Debug)]
pub struct Commands(Sender<Command>);

impl PartialEq for Commands {
    fn eq(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }
}

impl Commands {
    pub fn queue() -> (Self, Receiver<Command>) {
        let (sender, receiver) = crossbeam_channel::bounded(QUEUE_LENGTH);
        (Self(sender), receiver)
    }

    pub fn send(&self, command: impl Into<Command>) -> Result<(), QueueFull> {
        self.0.try_send(command.into()).or(Err(QueueFull))
    }

    /// Returns whether its engine is still there.
    pub(super) fn pass_on(&self, command: Command) -> bool {
        !matches!(self.0.try_send(command), Err(TrySendError::Disconnected(_)))
    }

    pub fn post(&self, post: Post) -> Result<(), QueueFull> {
        let command = match post {
            Post::Pose(pose) => Command::Pose(pose),
            Post::Request(Request::List) => return Ok(()),
            // It is let go, as it would be by the cap on what waits to be thrown.
            Post::Request(Request::Throw { .. }) if self.0.len() >= THROWS_SHARE => return Ok(()),
            Post::Request(Request::Throw { item, count }) => AvatarCommand::Throw { item: Some(item), count }.into(),
            Post::Request(Request::Cue { name, switch, seconds }) => {
                AvatarCommand::Cue { name, switch, seconds }.into()
            }
            Post::Request(Request::Clear) => AvatarCommand::Clear.into(),
            Post::Request(Request::Center) => Command::Center,
            Post::Request(Request::ReleasePhone) => Command::ReleasePhone,
        };
        if self.0.len() >= PROGRAMS_SHARE { Err(QueueFull) } else { self.send(command) }
    }
}

//! What is going on in a source, for the dialog, the log and the relay.

use crate::base::text::Message;
use crate::input::status::InputStatus;
use crate::input::webcam::face::networks::FaceModel;

/// How frames reach OBS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Handover {
    Shared,
    #[default]
    Copy,
}

/// What the host knows about the frames it shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutputStatus {
    pub handover: Handover,
    pub frames_drawn: u64,
    pub problems: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub input: InputStatus,
    /// What reads the face in a webcam's pictures.
    pub face_model: Option<FaceModel>,
    /// With the avatar, the GPU, the microphone or the relay.
    pub problems: Vec<Message>,
    pub output: OutputStatus,
}

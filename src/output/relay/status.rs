//! The answer to `GET /api/status`.

use crate::base::text::Message;
use crate::input::status::{InputStatus, Summary};
use crate::input::webcam::face::networks::FaceModel;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct RelayStatus {
    pub input: InputStatus,
    pub face_model: Option<FaceModel>,
    pub problems: Vec<Message>,
    pub is_texture_shared: bool,
    pub frames_drawn: u64,
}

impl RelayStatus {
    pub(super) fn json(&self) -> Value {
        let Self { input, problems, .. } = self;
        let messages: Vec<_> = problems.iter().chain([&input.message()]).map(Message::to_string).collect();
        json!({
            "state": if problems.is_empty() { input.summary() } else { Summary::Error },
            "message": messages.join(" "),
            "sender": input.sender.map(|(address, _)| address),
            "protocol": input.sender.map(|(_, protocol)| protocol.name()),
            "face_model": self.face_model.map(FaceModel::name),
            "packets": input.packets,
            "rejected": input.rejected,
            "handover": if self.is_texture_shared { "shared" } else { "copy" },
            "frames_drawn": self.frames_drawn,
        })
    }
}

//! Writes a source's problems to OBS's log.

use crate::obs::SourceHandle;
use ceetuber::avatars::picture::Portrait;
use ceetuber::base::text::Message;
use ceetuber::engine::Engine;
use ceetuber::engine::status::Status;

const TICKS_BETWEEN_LOGS: u32 = 30;

/// What was last logged, so that each change is logged once.
pub struct Journal {
    source: SourceHandle,
    ticks: u32,
    lines: Vec<String>,
}

impl Journal {
    pub fn new(source: SourceHandle) -> Self {
        Self { source, ticks: 0, lines: Vec::new() }
    }

    /// Only problems and a change of phone or face model: states that come and go with the performer would flood the log.
    pub fn note(&mut self, engine: &Engine) {
        self.ticks = (self.ticks + 1) % TICKS_BETWEEN_LOGS;
        if self.ticks != 0 {
            return;
        }
        let Status { input, face_model, problems, .. } = engine.status();
        let mut lines: Vec<_> = problems.iter().map(Message::to_string).collect();
        if input.is_error() {
            lines.push(input.message().to_string());
        }
        lines.extend(face_model.map(|model| model.message().to_string()));
        if let Some((address, protocol)) = input.sender {
            lines.push(format!("following {} at {address}", protocol.wire_format().name()));
        }
        if let Some(avatar) = engine.avatar()
            && avatar.puppet.deformer_as::<Portrait>().is_some_and(|portrait| portrait.facts.wants_boxes)
        {
            lines.push(Message::new("status.rig_guessed").to_string());
        }
        for line in lines.iter().filter(|line| !self.lines.contains(line)) {
            log::info!("{}: {line}", self.source.name());
        }
        self.lines = lines;
    }
}

//! Writes a source's problems to OBS's log.

use crate::obs::SourceHandle;
use ceetuber::engine::Engine;
use ceetuber::status::Status;
use ceetuber::text::Message;

const TICKS_BETWEEN_LOGS: u32 = 30;

/// What was last logged, so that each change is logged once.
#[derive(Default)]
pub struct Journal {
    ticks: u32,
    lines: Vec<String>,
}

impl Journal {
    /// Only problems and a change of phone: states that come and go with the performer would flood the log.
    pub fn note(&mut self, source: SourceHandle, engine: &Engine) {
        self.ticks = (self.ticks + 1) % TICKS_BETWEEN_LOGS;
        if self.ticks != 0 {
            return;
        }
        let Status { input, problems, .. } = engine.status();
        let problems = problems
            .into_iter()
            .chain((input.code() == "error").then(|| input.message()))
            .map(|problem| problem.to_string());
        let sender =
            input.sender.map(|(address, protocol)| format!("following {} at {address}", protocol.wire_format().name()));
        let is_guessed = engine.avatar().and_then(|avatar| avatar.puppet.portrait()).is_some_and(|it| it.is_guessed);
        let lines: Vec<_> =
            problems.chain(sender).chain(is_guessed.then(|| Message::new("status.rig_guessed").to_string())).collect();
        lines.iter().filter(|line| !self.lines.contains(line)).for_each(|line| log::info!("{}: {line}", source.name()));
        self.lines = lines;
    }
}

//! Keeps the engine's microphone attached to the audio source that the settings name.

use crate::obs::audio::AudioTap;
use ceetuber::input::microphone::Microphone;
use ceetuber::settings::Settings;
use ceetuber::text::Message;
use std::sync::Arc;

/// The source may load after ours, or be added later.
const RETRY_SECONDS: f32 = 0.5;

#[derive(Default)]
pub struct MicrophoneLink {
    /// Empty for none.
    wanted: String,
    gate_db: f32,
    tap: Option<AudioTap>,
    until_retry_seconds: f32,
    failed_attempts: u32,
}

impl MicrophoneLink {
    pub fn apply(&mut self, settings: &Settings) {
        let wanted = if settings.listens_to_microphone() { settings.microphone_source.as_str() } else { "" };
        if wanted != self.wanted {
            *self = Self { wanted: wanted.into(), ..Self::default() };
        }
        self.gate_db = settings.noise_gate_db;
        self.tap.iter().for_each(|tap| tap.microphone.set_gate_db(self.gate_db));
    }

    pub fn tick(&mut self, elapsed_seconds: f32) -> Option<Arc<Microphone>> {
        self.tap.take_if(|tap| tap.is_removed());
        if self.tap.is_none() && !self.wanted.is_empty() {
            self.until_retry_seconds -= elapsed_seconds;
            if self.until_retry_seconds <= 0.0 {
                self.tap = AudioTap::attach(&self.wanted, self.gate_db);
                self.until_retry_seconds = RETRY_SECONDS;
                self.failed_attempts = if self.tap.is_some() { 0 } else { self.failed_attempts.saturating_add(1) };
            }
        }
        self.tap.as_ref().map(|tap| tap.microphone.clone())
    }

    pub fn problem(&self) -> Option<Message> {
        (self.failed_attempts > 1).then(|| Message::new("problem.microphone").with("name", &self.wanted))
    }

    /// The source's new name, if the user has renamed the one that `stored` names. It is wanted by that name from now on.
    pub fn follow_rename(&mut self, stored: &str) -> Option<String> {
        let name =
            self.tap.as_ref().map(AudioTap::name).filter(|name| stored == self.wanted && *name != self.wanted)?;
        self.wanted.clone_from(&name);
        Some(name)
    }
}

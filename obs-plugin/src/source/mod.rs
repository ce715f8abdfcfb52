//! One Ceetuber Avatar source: a method for each thing that OBS asks of it.
//!
//! It has three locks. Only the graphics thread takes `ticker`, so it may be held across any libobs call. `screen` and
//! `snapshot` are taken by any thread, which waits for none of OBS's locks while it holds one.

pub mod camera;
mod copies;
mod journal;
mod link;
mod microphone;
mod rig_editor;
mod screen;
mod snapshot;
mod stored;
mod ticker;
mod webcam;

use crate::handover::{self, Painter};
use crate::obs::data::Data;
use crate::obs::graphics::Graphics;
use crate::obs::{self, SourceHandle};
use crate::settings_data;
use ceetuber::base::faults;
use ceetuber::engine::Engine;
use ceetuber::engine::command::{Command, Commands};
use ceetuber::engine::cue_board::CueBoard;
use ceetuber::output::relay::routes::Post;
use ceetuber::output::requests::{Refusal, Request};
use ceetuber::settings::{Settings, setups};
use glam::UVec2;
use parking_lot::Mutex;
use screen::Screen;
pub use snapshot::Snapshot;
use std::sync::Arc;
use std::time::Duration;
use ticker::Ticker;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct Source {
    pub handle: SourceHandle,
    commands: Commands,
    ticker: Mutex<Ticker>,
    screen: Mutex<Screen>,
    snapshot: Mutex<Snapshot>,
}

impl Source {
    pub fn new(handle: SourceHandle, data: &Data) -> Self {
        handover::note_obs_device();
        let original = copies::original_of(handle);
        let is_copy = original.is_some();
        let engine = Engine::new(copies::own_share(settings_data::read(data), is_copy), handover::open_gpu);
        if let Some(original) = original {
            original.with_own(|original: &Self| original.send(Command::AddCopy(engine.commands())));
        }
        let painter = Painter::start();
        let source = Self {
            handle,
            commands: engine.commands(),
            snapshot: Mutex::new(Snapshot::new(&engine, settings_data::read(data))),
            screen: Mutex::new(Screen::new(painter.clone())),
            ticker: Mutex::new(Ticker::new(handle, engine, painter, is_copy)),
        };
        source.update(data);
        source
    }

    pub fn size(&self) -> UVec2 {
        let settings = &self.snapshot.lock().settings;
        UVec2::new(settings.width, settings.height)
    }

    pub fn update(&self, data: &Data) {
        let stored = settings_data::read(data);
        settings_data::mend_types(data, &stored);
        let settings = setups::follow(&self.with_switched(&self.snapshot_settings()), stored.clone());
        settings_data::write_changes(data, &stored, &settings);
        self.ticker.lock().apply(settings, &self.snapshot);
    }

    pub fn tick(&self, elapsed_seconds: f32) {
        ceetuber::base::worker::forbid_waiting_here();
        self.ticker.lock().tick(elapsed_seconds, &self.screen, &self.snapshot);
    }

    pub fn render(&self, graphics: &Graphics) {
        ceetuber::base::worker::forbid_waiting_here();
        let size = self.size();
        self.screen.lock().render(graphics, size);
    }

    pub fn send(&self, command: Command) {
        if let Err(cause) = self.commands.send(command) {
            log::warn!("{}: {cause}", self.handle.name());
        }
    }

    /// For a bot.
    pub fn obey(&self, request: &Request) -> Result<(), Refusal> {
        request.check(&self.cues().listed)?;
        self.commands.post(Post::Request(request.clone())).or(Err(Refusal::Busy))
    }

    pub fn cues(&self) -> CueBoard {
        self.snapshot.lock().cues.clone()
    }

    fn snapshot_settings(&self) -> Arc<Settings> {
        self.snapshot.lock().settings.clone()
    }

    /// Gives the tick a moment to obey the commands that have been sent, where waiting is allowed.
    pub fn await_commands(&self) {
        // The tick that is under way may have drained the queue already.
        let enough_ticks = self.snapshot.lock().ticks + 2;
        self.wait_while(|snapshot| snapshot.ticks < enough_ticks && snapshot.is_ticking());
    }

    /// For the dialog, whose `settings` OBS may not have passed on yet. Where waiting is allowed, the tick gets a
    /// moment to take them in and load what they ask for.
    pub fn snapshot(&self, settings: &Settings) -> Snapshot {
        if *self.snapshot.lock().settings != *settings {
            self.handle.request_update();
            self.await_commands();
        }
        self.wait_while(Snapshot::is_about_to_change);
        self.snapshot.lock().clone()
    }

    fn wait_while(&self, holds: impl Fn(&Snapshot) -> bool) {
        while obs::may_wait() && holds(&self.snapshot.lock()) {
            faults::strikes("dialog wait");
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        // The last settings may have come too late for a tick.
        self.handle.with_data(|data| settings_data::mend_types(data, &settings_data::read(data)));
        #[cfg(target_os = "linux")]
        obs::heap::give_back_soon();
    }
}

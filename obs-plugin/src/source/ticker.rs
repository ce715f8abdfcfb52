//! A source's work in each of OBS's frames, and all that only this work touches.

use super::copies;
use super::journal::Journal;
use super::link::Link;
use super::microphone::{self, MicrophoneTap};
use super::screen::Screen;
use super::snapshot::{AvatarFacts, Snapshot};
use super::webcam::Webcam;
use crate::handover::Painter;
use crate::hotkeys;
use crate::obs::graphics::Graphics;
use crate::obs::locale::say;
use crate::obs::weak::WeakSource;
use crate::obs::{self, SourceHandle};
use ceetuber::base::text::Message;
use ceetuber::base::{faults, worker};
use ceetuber::engine::Engine;
use ceetuber::engine::frame_cap::FrameCap;
use ceetuber::settings::{HandoverChoice, SLOTS, Settings};
use parking_lot::Mutex;
use std::sync::Arc;

/// A source that OBS does not draw is not drawn by us either. These keep it going for a moment after OBS last drew
/// it, and after a change, so that it has a fresh picture when it is shown.
const TICKS_AFTER_RENDER: u32 = 10;
const TICKS_AFTER_CHANGE: u32 = 45;

pub struct Ticker {
    engine: Engine,
    painter: Painter,
    microphone: Link<MicrophoneTap>,
    webcam: Link<Webcam>,
    frame_cap: FrameCap,
    awake_ticks: u32,
    journal: Journal,
    handle: SourceHandle,
    is_copy: bool,
    /// What the slots' hotkeys were last named after.
    labelled: Arc<[Option<String>; SLOTS]>,
}

impl Ticker {
    pub fn new(handle: SourceHandle, engine: Engine, painter: Painter, is_copy: bool) -> Self {
        let labelled = engine.cues().slots.clone();
        Self {
            engine,
            painter,
            microphone: Link::default(),
            webcam: Link::default(),
            frame_cap: FrameCap::default(),
            awake_ticks: 0,
            journal: Journal::new(handle),
            handle,
            is_copy,
            labelled,
        }
    }

    pub fn apply(&mut self, settings: Settings, snapshot: &Mutex<Snapshot>) {
        self.webcam.want(if settings.uses_webcam() { &settings.webcam_source } else { "" });
        self.painter.allow_sharing(settings.handover == HandoverChoice::Auto);
        self.engine.apply(copies::own_share(settings.clone(), self.is_copy));
        self.awake_ticks = TICKS_AFTER_CHANGE;
        let mut snapshot = snapshot.lock();
        snapshot.note_settings(settings);
        snapshot.note_engine(&self.engine);
    }

    pub fn tick(&mut self, elapsed_seconds: f32, screen: &Mutex<Screen>, snapshot: &Mutex<Snapshot>) {
        let elapsed_seconds = elapsed_seconds + if faults::strikes("clock jump") { 600.0 } else { 0.0 };
        let is_new_avatar = self.engine.swap_avatar();
        if is_new_avatar {
            self.awake_ticks = TICKS_AFTER_CHANGE;
            #[cfg(target_os = "linux")]
            obs::heap::give_back_soon();
        }
        if is_new_avatar && let Some(avatar) = self.engine.avatar() {
            let (cast, stage) = (avatar.cast.clone(), avatar.puppet.scene.stage);
            // Drawing tells of a failure, if it comes to that.
            worker::run_once("shaders", move || drop(cast.compile_the_rest(&stage)));
        }
        self.tend_display(screen);
        self.engine.output = self.painter.status();
        self.listen(elapsed_seconds);
        self.look(elapsed_seconds);
        let pose = self.engine.track(elapsed_seconds);

        // OBS notes before each tick which outputs get that frame.
        let shows_guides = self.engine.is_editing_rig() && !obs::is_putting_out();
        let pose = screen.lock().editor.tick(&self.engine, shows_guides, pose);
        if self.awake_ticks > 0 {
            self.awake_ticks -= 1;
            self.engine.animate(&pose, elapsed_seconds);
            screen.lock().editor.zoom(&mut self.engine);
            if self.frame_cap.is_due(self.engine.settings().max_fps, elapsed_seconds)
                && let Some(avatar) = self.engine.avatar()
            {
                self.painter.paint(&avatar.cast, &avatar.puppet.scene);
            }
        } else {
            self.engine.pass_time(&pose, elapsed_seconds);
        }
        if faults::lasts("fast GPU") {
            // A slow driver then finishes between the tick and the render, as a fast one does by itself.
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        self.journal.note(&self.engine);
        self.publish(&mut snapshot.lock(), is_new_avatar);
        if !self.is_copy && !Arc::ptr_eq(&self.labelled, &self.engine.cues().slots) {
            self.labelled = self.engine.cues().slots.clone();
            label_hotkeys(WeakSource::new(self.handle));
        }
    }

    /// A hidden source gets ticks and no renders, so nothing may be left for a render to free.
    fn tend_display(&mut self, screen: &Mutex<Screen>) {
        let mut locked = screen.lock();
        let was_rendered = std::mem::take(&mut locked.was_rendered);
        locked.display.take_finished_frame();
        let (is_untidy, is_empty) = (locked.display.is_untidy(), locked.display.is_empty());
        drop(locked);

        if was_rendered {
            self.awake_ticks = self.awake_ticks.max(TICKS_AFTER_RENDER);
        }
        if self.engine.avatar().is_none() {
            // A lost GPU can be opened again only when nothing of it is left.
            self.painter.clear();
            if !is_empty {
                Graphics::enter(|graphics| screen.lock().display.clear(graphics));
            }
        } else if is_untidy && !was_rendered {
            Graphics::enter(|graphics| screen.lock().display.tidy(graphics));
        }
    }

    fn listen(&mut self, elapsed_seconds: f32) {
        let settings = self.engine.settings();
        self.microphone.want(&microphone::wanted_name(settings));
        self.engine.performer.microphone = self.microphone.tick(elapsed_seconds).map(|tap| tap.tuned(settings));
        if let Some(name) = self.microphone.missing() {
            self.engine.output.problems.push(Message::new("problem.microphone").with("name", name));
        }
    }

    fn look(&mut self, elapsed_seconds: f32) {
        if let Some(webcam) = self.webcam.tick(elapsed_seconds) {
            if let Some(picture) = webcam.finished_picture() {
                self.engine.performer.see(picture);
            }
            // Tracking pauses while nothing shows its result.
            let is_needed = self.awake_ticks > 0 || self.engine.is_followed();
            webcam.tend(is_needed, elapsed_seconds);
            if is_needed && self.engine.performer.wants_camera_picture(elapsed_seconds) {
                webcam.ask_for_picture();
            }
            if webcam.is_device_silent() {
                self.engine.output.problems.push(Message::new("problem.camera"));
            }
        }
        if let Some(name) = self.webcam.missing() {
            self.engine.output.problems.push(Message::new("problem.webcam").with("name", name));
        }
    }

    fn publish(&self, snapshot: &mut Snapshot, is_new_avatar: bool) {
        if is_new_avatar && let Some(avatar) = self.engine.avatar() {
            snapshot.avatar = Arc::new(AvatarFacts::new(avatar));
        }
        snapshot.microphone_names.clone_from(&self.microphone.names);
        snapshot.webcam_names.clone_from(&self.webcam.names);
        snapshot.note_engine(&self.engine);
        snapshot.ticks += 1;
    }
}

/// On a worker, as the lock of the hotkeys may be held for a while. The names are read under it, so the newest win.
fn label_hotkeys(source: WeakSource) {
    worker::run_once("labels", move || {
        source.with_own(|own: &super::Source| {
            obs::hotkeys::relabel(&source, &|name| {
                let slots = own.cues().slots;
                let mut bindings = slots.iter().enumerate().map(|(slot, cue)| hotkeys::of_slot(slot, cue.as_deref()));
                bindings.find(|binding| binding.name == name).map(|binding| say(&binding.label))
            });
        });
    });
}

//! One Ceetuber Avatar source.
//!
//! Locks: `engine` is never held across a libobs call that locks. The tick holds `microphone` while it takes OBS's list
//! of sources, so nothing that OBS calls under that list may wait for it. `display` is only taken inside the graphics
//! context.

use crate::handover::{self, Display, Painter};
use crate::microphone::MicrophoneLink;
use crate::obs::SourceHandle;
use crate::obs::data::{Data, Layer};
use crate::obs::graphics::Graphics;
use ceetuber::avatars::Choice;
use ceetuber::engine::Engine;
use ceetuber::faults;
use ceetuber::frame_cap::FrameCap;
use ceetuber::pose::EXPRESSION_SLOTS;
use ceetuber::settings::{FORMAT_VERSION, HandoverChoice, Settings};
use ceetuber::status::Status;
use ceetuber::text::Message;
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// A source that OBS does not draw is not drawn by us either. These keep it going for a moment after OBS last drew
/// it, and after a change, so that it has a fresh picture when it is shown.
const TICKS_AFTER_RENDER: u32 = 10;
const TICKS_AFTER_CHANGE: u32 = 45;

const TICKS_BETWEEN_LOGS: u32 = 30;

/// How long the dialog waits for a newly chosen avatar, to list its expressions or say what is wrong with it.
const DIALOG_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy)]
pub enum Action {
    Center,
    ReleasePhone,
    Expression(usize),
}

/// Always all of them: OBS drops the binding of a hotkey that is not registered when it saves.
pub fn hotkeys() -> impl Iterator<Item = (String, Message, Action)> {
    let fixed = [("center", Action::Center), ("release_phone", Action::ReleasePhone)];
    let expression = |slot| {
        (
            format!("ceetuber.expression.{}", slot + 1),
            Message::new("hotkey.expression").with("slot", slot + 1),
            Action::Expression(slot),
        )
    };
    fixed
        .into_iter()
        .map(|(key, action)| (format!("ceetuber.{key}"), Message::new(key), action))
        .chain((0..EXPRESSION_SLOTS).map(expression))
}

/// What the dialog shows.
pub struct Report {
    pub status: Status,
    pub expressions: Vec<String>,
    pub credit: Option<ceetuber::model::character::Credit>,
    pub is_loading: bool,
}

pub struct Source {
    pub handle: SourceHandle,
    engine: Mutex<Engine>,
    microphone: Mutex<MicrophoneLink>,
    painter: Painter,
    frame_cap: Mutex<FrameCap>,
    display: Mutex<Display>,
    size: Mutex<UVec2>,
    awake_ticks: AtomicU32,
    journal: Mutex<Journal>,
    /// When the dialog stops waiting for what is loading now. OBS asks it many times as it opens.
    dialog_deadline: Mutex<Option<Instant>>,
}

/// What was last logged, so that each change is logged once.
#[derive(Default)]
struct Journal {
    ticks: u32,
    lines: Vec<String>,
}

impl Source {
    pub fn new(handle: SourceHandle, data: &Data) -> Self {
        handover::note_obs_device();
        let painter = Painter::start();
        let source = Self {
            handle,
            engine: Mutex::new(Engine::new(data.settings(), handover::open_gpu)),
            microphone: Mutex::default(),
            display: Mutex::new(Display::default()),
            painter,
            frame_cap: Mutex::default(),
            size: Mutex::default(),
            awake_ticks: AtomicU32::new(0),
            journal: Mutex::default(),
            dialog_deadline: Mutex::default(),
        };
        source.update(data);
        source
    }

    pub fn size(&self) -> UVec2 {
        *self.size.lock()
    }

    pub fn update(&self, data: &Data) {
        let settings = data.settings();
        data.mend_types(&settings);
        *self.size.lock() = UVec2::new(settings.width, settings.height);
        self.microphone.lock().apply(&settings);
        self.painter.allow_sharing(settings.handover == HandoverChoice::Auto);
        self.engine.lock().apply(settings);
        self.awake_ticks.fetch_max(TICKS_AFTER_CHANGE, Ordering::Relaxed);
    }

    pub fn save(&self, data: &Data) {
        // A scene from a later release keeps its number, so that release will not migrate it twice.
        if data.get("version").is_none() {
            data.set("version", &FORMAT_VERSION.into(), Layer::Stored);
        }
        // OBS saves under its list of sources. If the tick has the link just now, the next save gets the name.
        if let Some(name) =
            self.microphone.try_lock().and_then(|mut link| link.follow_rename(&data.settings().microphone_source))
        {
            data.set("microphone_source", &name.into(), Layer::Stored);
        }
    }

    /// The model file, if the source is set to show one that is not there.
    pub fn missing_file(&self) -> Option<String> {
        let Choice::File(path) = Choice::new(&self.handle.with_data(|data| data.settings())) else { return None };
        (!path.as_os_str().is_empty() && !path.exists()).then(|| path.display().to_string())
    }

    pub fn relink(&self, path: &str) {
        self.handle.with_data(|data| data.set("model_path", &path.into(), Layer::Stored));
        self.handle.request_update();
    }

    pub fn act(&self, action: Action, pressed: bool) {
        let mut engine = self.engine.lock();
        match action {
            Action::Center if pressed => engine.performer.center(),
            Action::ReleasePhone if pressed => engine.performer.release_phone(),
            Action::Expression(slot) => engine.expression_key(slot, pressed),
            _ => {}
        }
    }

    pub fn tick(&self, elapsed_seconds: f32) {
        let elapsed_seconds = elapsed_seconds + if faults::strikes("clock jump") { 600.0 } else { 0.0 };
        let (microphone, microphone_problem) = {
            let mut link = self.microphone.lock();
            (link.tick(elapsed_seconds), link.problem())
        };
        let mut engine = self.engine.lock();
        engine.performer.microphone = microphone;
        engine.output = self.painter.status();
        engine.output.problems.extend(microphone_problem);
        let pose = engine.track(elapsed_seconds);
        if engine.swap_avatar() {
            self.awake_ticks.fetch_max(TICKS_AFTER_CHANGE, Ordering::Relaxed);
        }
        if self.awake_ticks.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |ticks| ticks.checked_sub(1)).is_ok() {
            engine.animate(&pose, elapsed_seconds);
            if self.frame_cap.lock().is_due(engine.settings().max_fps, elapsed_seconds) {
                engine.avatar().inspect(|avatar| self.painter.paint(&avatar.model, &avatar.puppet.scene));
            }
        }
        self.dialog_deadline.lock().take_if(|_| !engine.is_busy());
        self.journal.lock().note(self.handle, &engine);

        // A lost GPU can be opened again only when nothing of it is left, even in a source that is hidden.
        if engine.avatar().is_none() {
            drop(engine);
            self.painter.clear();
            Graphics::enter(|graphics| self.display.lock().clear(graphics));
        }
    }

    pub fn render(&self, graphics: &Graphics) {
        self.awake_ticks.fetch_max(TICKS_AFTER_RENDER, Ordering::Relaxed);
        self.display.lock().show(graphics, &self.painter, self.size());
    }

    /// For the dialog, whose `settings` OBS has not passed on yet. It may wait, so never call it from the tick.
    pub fn report(&self, settings: &Settings) -> Report {
        self.engine.lock().apply(settings.clone());
        let deadline = *self.dialog_deadline.lock().get_or_insert_with(|| Instant::now() + DIALOG_PATIENCE);
        loop {
            let mut engine = self.engine.lock();
            if engine.swap_avatar() {
                self.awake_ticks.fetch_max(TICKS_AFTER_CHANGE, Ordering::Relaxed);
            }
            if !engine.is_busy() || Instant::now() >= deadline {
                let choices = engine.avatar().into_iter().flat_map(|avatar| avatar.puppet.face.choices());
                let expressions = choices.map(|(_, name)| name.to_owned()).collect();
                let credit = engine.avatar().and_then(|avatar| avatar.credit.clone());
                return Report { status: engine.status(), expressions, credit, is_loading: engine.is_loading() };
            }
            drop(engine);
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        // The last settings may have come too late for a tick.
        self.handle.with_data(|data| data.mend_types(&data.settings()));
    }
}

impl Journal {
    /// Only problems and a change of phone: states that come and go with the performer would flood the log.
    fn note(&mut self, source: SourceHandle, engine: &Engine) {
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
        let lines: Vec<_> = problems.chain(sender).collect();
        lines.iter().filter(|line| !self.lines.contains(line)).for_each(|line| log::info!("{}: {line}", source.name()));
        self.lines = lines;
    }
}

//! What the tick tells everybody else about a source. They only read it.

use super::link::Names;
use ceetuber::avatars::loader::Avatar;
use ceetuber::avatars::picture::rig::boxes::Boxes;
use ceetuber::avatars::picture::{Facts, Portrait};
use ceetuber::base::text::Message;
use ceetuber::engine::Engine;
use ceetuber::engine::cue_board::CueBoard;
use ceetuber::engine::status::Status;
use ceetuber::model::character::Credit;
use ceetuber::pose::calibration::Calibration;
use ceetuber::settings::{Abilities, Settings};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long the dialog waits for a newly chosen avatar, to list its cues or say what is wrong with it. It counts
/// from the choice, as OBS asks the dialog many times while it opens.
const DIALOG_PATIENCE: Duration = Duration::from_millis(1500);

/// OBS stops ticking a source that has been removed, and all of them while it resets its video.
const LONGEST_TICK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Snapshot {
    pub settings: Arc<Settings>,
    pub avatar: Arc<AvatarFacts>,
    pub abilities: Abilities,
    pub cues: CueBoard,
    pub status: Status,
    pub body: Vec<Message>,
    pub is_learning: bool,
    pub range_seen: Option<Message>,
    pub calibration: Arc<Calibration>,
    pub is_loading: bool,
    pub is_editing_rig: bool,
    pub(super) microphone_names: Names,
    pub(super) webcam_names: Names,
    pub(super) ticks: u64,
    published: Instant,
    busy_since: Option<Instant>,
}

/// What changes only with the avatar.
#[derive(Default)]
pub struct AvatarFacts {
    pub credit: Option<Credit>,
    /// Of a picture whose face is known.
    pub boxes: Option<Boxes>,
    pub picture: Option<Arc<Facts>>,
}

impl AvatarFacts {
    pub(super) fn new(avatar: &Avatar) -> Self {
        let portrait = avatar.puppet.deformer_as::<Portrait>();
        Self {
            credit: avatar.credit.clone(),
            boxes: portrait.filter(|portrait| portrait.has_rig()).map(|portrait| portrait.layout.boxes),
            picture: portrait.map(|portrait| portrait.facts.clone()),
        }
    }
}

impl Snapshot {
    pub(super) fn new(engine: &Engine, settings: Settings) -> Self {
        Self {
            settings: Arc::new(settings),
            avatar: Arc::default(),
            abilities: engine.abilities(),
            cues: engine.cues().clone(),
            status: engine.status(),
            body: Vec::new(),
            is_learning: false,
            range_seen: None,
            calibration: engine.performer.calibration().clone(),
            is_loading: true,
            is_editing_rig: false,
            microphone_names: Names::default(),
            webcam_names: Names::default(),
            ticks: 0,
            published: Instant::now(),
            busy_since: None,
        }
    }

    pub(super) fn note_settings(&mut self, settings: Settings) {
        if *self.settings != settings {
            self.settings = Arc::new(settings);
            self.busy_since = None;
        }
    }

    pub(super) fn note_engine(&mut self, engine: &Engine) {
        self.published = Instant::now();
        self.busy_since = engine.is_busy().then(|| self.busy_since.unwrap_or(self.published));
        self.abilities = engine.abilities();
        self.cues.clone_from(engine.cues());
        self.status = engine.status();
        self.body = engine.body_status();
        self.is_learning = engine.performer.tuner.is_learning();
        self.range_seen = engine.performer.tuner.range_seen(engine.settings());
        self.calibration = engine.performer.calibration().clone();
        self.is_loading = engine.is_loading();
        self.is_editing_rig = engine.is_editing_rig();
    }

    pub(super) fn is_ticking(&self) -> bool {
        self.published.elapsed() < LONGEST_TICK
    }

    pub(super) fn is_about_to_change(&self) -> bool {
        self.busy_since.is_some_and(|since| since.elapsed() < DIALOG_PATIENCE)
    }
}

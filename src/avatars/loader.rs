//! Loads avatars in the background, and again when their files change or the GPU is lost.

use super::Choice;
use crate::model::character::Credit;
use crate::puppet::Puppet;
use crate::render::{GpuModel, GpuSource};
use crate::settings::Settings;
use crate::text::Message;
use crate::worker::{Stop, Worker};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

const WATCH_INTERVAL: Duration = Duration::from_millis(500);
const GPU_RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub struct Avatar {
    pub puppet: Puppet,
    pub model: Arc<GpuModel>,
    pub credit: Option<Credit>,
}

pub struct Loader {
    shared: Arc<Mutex<Shared>>,
    worker: Worker,
}

struct Shared {
    wanted: Choice,
    /// Tells which pipelines to compile ahead.
    settings: Settings,
    /// What the last finished attempt was for.
    attempted: Option<Choice>,
    loaded: Option<Avatar>,
    /// Avatars that were swapped out. Freeing a large one takes too long for the graphics thread.
    retired: Vec<Avatar>,
    problem: Option<Message>,
}

impl Loader {
    pub fn start(settings: &Settings, gpu: GpuSource) -> Self {
        let (wanted, settings) = (Choice::new(settings), settings.clone());
        let shared = Shared { wanted, settings, attempted: None, loaded: None, retired: Vec::new(), problem: None };
        let shared = Arc::new(Mutex::new(shared));
        let ours = shared.clone();
        Self { shared, worker: Worker::spawn("loader", move |stop| run(&ours, gpu, stop)) }
    }

    pub fn apply(&self, settings: &Settings) {
        let mut shared = self.shared.lock();
        (shared.wanted, shared.settings) = (Choice::new(settings), settings.clone());
        self.worker.wake();
    }

    /// Puts a newly loaded avatar in the place of `current`, and says whether there was one.
    pub fn swap_into(&self, current: &mut Option<Avatar>) -> bool {
        let mut shared = self.shared.lock();
        let Some(loaded) = shared.loaded.take() else { return false };
        shared.retired.extend(current.replace(loaded));
        true
    }

    pub fn is_loading(&self) -> bool {
        let shared = self.shared.lock();
        shared.attempted.as_ref() != Some(&shared.wanted) || shared.loaded.is_some()
    }

    pub fn problem(&self) -> Option<Message> {
        self.shared.lock().problem.clone()
    }
}

/// When each file was written and how long it is, if it is there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

fn stamps(choice: &Choice) -> Stamps {
    let stamp = |path: &std::path::PathBuf| path.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())));
    choice.files().iter().map(stamp).collect()
}

fn run(shared: &Mutex<Shared>, gpu: GpuSource, stop: &Stop) {
    let (mut loaded_stamps, mut seen_stamps) = (Stamps::new(), Stamps::new());
    let mut shown: Option<Weak<GpuModel>> = None;
    let mut retry_at: Option<Instant> = None;
    while !stop.requested() {
        let (wanted, is_new, retired) = {
            let mut shared = shared.lock();
            (
                shared.wanted.clone(),
                shared.attempted.as_ref() != Some(&shared.wanted),
                std::mem::take(&mut shared.retired),
            )
        };
        drop(retired);
        // A file that is still being written is left until it has stopped changing.
        let stamps = stamps(&wanted);
        let has_changed = stamps != loaded_stamps && stamps == std::mem::replace(&mut seen_stamps, stamps.clone());
        let lost = shown.take_if(|model| model.upgrade().is_some_and(|model| model.gpu.is_lost()));
        if !(is_new || has_changed || lost.is_some() || retry_at.is_some_and(|when| when <= Instant::now())) {
            std::thread::park_timeout(WATCH_INTERVAL);
            continue;
        }
        loaded_stamps = stamps;
        let settings = shared.lock().settings.clone();
        let result = load(&wanted, &settings, gpu);
        let is_gpu_problem = result.as_ref().is_err_and(|problem| problem.key == "problem.gpu");
        retry_at = is_gpu_problem.then(|| Instant::now() + GPU_RETRY_INTERVAL);

        let mut shared = shared.lock();
        if shared.wanted == wanted {
            shared.problem = result.as_ref().err().cloned();
            if let Ok(avatar) = result {
                shown = Some(Arc::downgrade(&avatar.model));
                let unseen = shared.loaded.replace(avatar);
                shared.retired.extend(unseen);
            }
            shared.attempted = Some(wanted);
        }
    }
}

fn load(choice: &Choice, settings: &Settings, gpu: GpuSource) -> Result<Avatar, Message> {
    let gpu_problem = |cause| Message::new("problem.gpu").with("cause", cause);
    let avatar_problem =
        |cause: &dyn std::fmt::Display| Message::new("problem.avatar").with("name", choice).with("cause", cause);
    let attempt = || {
        // The GPU takes a while to open, and the file need not wait for it.
        let (gpu, loaded) = std::thread::scope(|scope| {
            let opening = scope.spawn(gpu);
            let loaded = choice.load();
            (opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), loaded)
        });
        let (model, mut puppet) = loaded.map_err(|cause| avatar_problem(&cause))?;
        puppet.apply(settings);
        let credit = model.character.credit.clone();
        let model = GpuModel::upload(gpu.map_err(gpu_problem)?, model, &puppet.scene.stage).map_err(gpu_problem)?;
        Ok(Avatar { puppet, model: Arc::new(model), credit })
    };
    catch_unwind(AssertUnwindSafe(attempt))
        .unwrap_or_else(|_| Err(avatar_problem(&"an internal error stopped it from loading")))
}

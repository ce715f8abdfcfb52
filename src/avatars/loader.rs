//! Loads avatars in the background, and again when their files change or the GPU is lost.

use super::Choice;
use crate::model::character::Credit;
use crate::puppet::Puppet;
use crate::render::{GpuError, GpuModel, GpuSource};
use crate::settings::Settings;
use crate::text::Message;
use crate::worker::{Stop, Worker};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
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
    /// What last loaded. It stands in if the wanted avatar is broken when the GPU is lost.
    last_good: Option<Choice>,
    /// Set when the GPU has failed, and the avatar must be loaded again.
    retry_at: Option<Instant>,
    last_loss: Option<Instant>,
    /// The avatar went with its GPU, and none has loaded since.
    is_lost: bool,
    /// Avatars that were swapped out. Freeing a large one takes too long for the graphics thread.
    retired: Vec<Avatar>,
    problem: Option<Message>,
}

impl Loader {
    pub fn start(settings: &Settings, gpu: GpuSource) -> Self {
        let (wanted, settings) = (Choice::new(settings), settings.clone());
        let shared = Shared {
            wanted,
            settings,
            attempted: None,
            loaded: None,
            last_good: None,
            retry_at: None,
            last_loss: None,
            is_lost: false,
            retired: Vec::new(),
            problem: None,
        };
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
    /// An avatar whose GPU is lost is taken away, to be loaded again.
    pub fn swap_into(&self, current: &mut Option<Avatar>) -> bool {
        let mut shared = self.shared.lock();
        if let Some(lost) = current.take_if(|avatar| avatar.model.gpu.is_lost()) {
            log::warn!("the GPU was lost; loading the avatar again");
            // A GPU that keeps failing is not hurried.
            let now = Instant::now();
            shared.retry_at = Some(shared.last_loss.replace(now).map_or(now, |last| last + GPU_RETRY_INTERVAL));
            shared.retired.push(lost);
            shared.is_lost = true;
            self.worker.wake();
        }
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
    while !stop.requested() {
        let (wanted, is_new, is_retry, retired) = {
            let mut shared = shared.lock();
            let is_retry = shared.retry_at.take_if(|when| *when <= Instant::now()).is_some();
            let is_new = shared.attempted.as_ref() != Some(&shared.wanted);
            (shared.wanted.clone(), is_new, is_retry, std::mem::take(&mut shared.retired))
        };
        drop(retired);
        // A file that is still being written is left until it has stopped changing.
        let stamps = stamps(&wanted);
        let has_changed = stamps != loaded_stamps && stamps == std::mem::replace(&mut seen_stamps, stamps.clone());
        if !(is_new || is_retry || has_changed) {
            std::thread::park_timeout(WATCH_INTERVAL);
            continue;
        }
        loaded_stamps = stamps;
        let (settings, last_good) = {
            let shared = shared.lock();
            (shared.settings.clone(), shared.last_good.clone().filter(|_| shared.is_lost))
        };
        let mut attempts = vec![(wanted.clone(), load(&wanted, &settings, gpu))];
        let stand_in = last_good.filter(|good| *good != wanted && attempts[0].1.is_err());
        attempts.extend(stand_in.map(|good| (good.clone(), load(&good, &settings, gpu))));
        shared.lock().conclude(wanted, attempts);
    }
}

impl Shared {
    /// The first attempt is for `wanted`.
    fn conclude(&mut self, wanted: Choice, attempts: Vec<(Choice, Result<Avatar, Message>)>) {
        let is_still_wanted = self.wanted == wanted;
        if is_still_wanted {
            (self.problem, self.attempted) = (attempts[0].1.as_ref().err().cloned(), Some(wanted));
        } else {
            // The user may have gone back to what was shown before, which may have been lost since.
            self.attempted = None;
        }
        for (choice, result) in attempts {
            match result {
                Ok(avatar) if is_still_wanted => {
                    self.retired.extend(self.loaded.replace(avatar));
                    (self.last_good, self.is_lost) = (Some(choice), false);
                }
                Ok(unwanted) => self.retired.push(unwanted),
                Err(problem) if problem.key != "problem.avatar" => {
                    self.retry_at = Some(Instant::now() + GPU_RETRY_INTERVAL);
                }
                Err(_) => {}
            }
        }
    }
}

fn load(choice: &Choice, settings: &Settings, gpu: GpuSource) -> Result<Avatar, Message> {
    let gpu_problem = |cause| match cause {
        GpuError::OutOfMemory => Message::new("problem.gpu_memory"),
        other => Message::new("problem.gpu").with("cause", other),
    };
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

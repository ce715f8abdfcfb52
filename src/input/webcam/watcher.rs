//! A thread that looks at camera pictures. It takes only the newest, so late ones are dropped, never queued.

use crate::base::worker::Worker;
use crate::vision::network::NetworkError;
use image::RgbaImage;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What was seen stops counting when a camera has given no picture for this long.
const STALE_AFTER: Duration = Duration::from_millis(1200);

/// Told of each picture, and of when it was taken.
pub type Look<T> = Box<dyn FnMut(&RgbaImage, Instant) -> T>;

pub struct Watcher<T> {
    shared: Arc<Mutex<Shared<T>>>,
    worker: Worker,
}

struct Shared<T> {
    waiting: Option<(Arc<RgbaImage>, Instant)>,
    /// `None` while the networks load.
    loaded: Option<Result<(), NetworkError>>,
    latest: Option<(T, Instant)>,
}

impl<T: Copy + Send + 'static> Watcher<T> {
    /// `prepare` loads the networks, on the new thread.
    pub fn start(name: &'static str, prepare: impl Fn() -> Result<Look<T>, NetworkError> + Send + 'static) -> Self {
        let shared = Arc::new(Mutex::new(Shared { waiting: None, loaded: None, latest: None }));
        let ours = shared.clone();
        let worker = Worker::spawn(name, move |stop| {
            let mut look = match prepare() {
                Ok(look) => look,
                Err(error) => return ours.lock().loaded = Some(Err(error)),
            };
            ours.lock().loaded = Some(Ok(()));
            while !stop.requested() {
                let Some((picture, taken)) = ours.lock().waiting.take() else {
                    std::thread::park();
                    continue;
                };
                let seen = look(&picture, taken);
                ours.lock().latest = Some((seen, Instant::now()));
            }
        });
        Self { shared, worker }
    }

    pub fn is_loading(&self) -> bool {
        self.shared.lock().loaded.is_none()
    }

    pub fn wants_pictures(&self) -> bool {
        self.shared.lock().loaded == Some(Ok(()))
    }

    /// It replaces any that the thread has not got to.
    pub fn offer(&self, picture: &Arc<RgbaImage>) {
        self.shared.lock().waiting = Some((picture.clone(), Instant::now()));
        self.worker.wake();
    }

    /// What was last seen, and how long ago; `None` while no pictures arrive.
    pub fn latest(&self) -> Result<Option<(T, Duration)>, NetworkError> {
        let shared = self.shared.lock();
        shared.loaded.clone().transpose()?;
        Ok(shared.latest.map(|(seen, when)| (seen, when.elapsed())).filter(|(_, age)| *age < STALE_AFTER))
    }
}

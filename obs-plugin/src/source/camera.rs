//! A camera that the plugin opens by itself. A device can be opened only once, so all sources share it.

use crate::obs::camera::{self, Device, PrivateCamera};
use crate::obs::may_wait;
use crate::obs::weak::WeakSource;
use ceetuber::base::worker::Worker;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// In the setting `webcam_source`, this comes before a device's id. Anything else there is an OBS source's name.
pub const DEVICE_PREFIX: &str = "camera device: ";

/// A camera that has given no picture by now is busy or unplugged, and is opened again.
pub const STARTING: Duration = Duration::from_secs(8);
const CLOSING: Duration = Duration::from_millis(500);

/// OBS asks for the dialog many times while it opens.
const LIST_KEPT: Duration = Duration::from_secs(3);

pub struct Camera {
    source: Arc<Mutex<Option<WeakSource>>>,
    _worker: Worker,
}

impl Camera {
    pub fn shared(device_id: &str) -> Arc<Self> {
        static OPEN: Mutex<Vec<(String, Weak<Camera>)>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock();
        open.retain(|(_, camera)| camera.strong_count() > 0);
        if let Some(camera) = open.iter().find(|(id, _)| id == device_id).and_then(|(_, camera)| camera.upgrade()) {
            return camera;
        }
        let camera = Arc::new(Self::open(device_id.into()));
        open.push((device_id.into(), Arc::downgrade(&camera)));
        camera
    }

    /// On a worker, as a device may take seconds over it.
    fn open(device_id: String) -> Self {
        let source = Arc::new(Mutex::new(None));
        let published = source.clone();
        let worker = Worker::spawn("camera", move |stop| {
            while !stop.requested() {
                let camera = PrivateCamera::open(&device_id);
                *published.lock() = camera.as_ref().map(PrivateCamera::weak);
                stop.sleep(STARTING);
                while !stop.requested() && camera.as_ref().is_some_and(PrivateCamera::has_picture) {
                    stop.sleep(STARTING);
                }
                drop(camera);
                stop.sleep(CLOSING);
            }
        });
        Self { source, _worker: worker }
    }

    /// `None` while it is being opened.
    pub fn source(&self) -> Option<WeakSource> {
        self.source.lock().clone()
    }
}

/// Where waiting is not allowed, those that were last found.
pub fn devices() -> Vec<Device> {
    static FOUND: Mutex<Option<(Vec<Device>, Instant)>> = Mutex::new(None);
    let found = FOUND.lock().clone();
    match found {
        Some((devices, when)) if when.elapsed() < LIST_KEPT || !may_wait() => devices,
        None if !may_wait() => Vec::new(),
        _ => {
            let devices = camera::devices();
            *FOUND.lock() = Some((devices.clone(), Instant::now()));
            devices
        }
    }
}

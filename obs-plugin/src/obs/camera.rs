//! Cameras, by way of OBS's own capture source. It is made private, so it is in no list and no scene can show it.

use super::data::{Data, Layer};
use super::weak::WeakSource;
use super::{SourceHandle, c_string, owned_string};
use ceetuber::base::faults;
use obs_sys as sys;
use serde_json::{Value, json};

/// The kind of source, and its setting that names the device.
const CAPTURE: [&str; 2] = if cfg!(windows) { ["dshow_input", "video_device_id"] } else { ["v4l2_input", "device_id"] };

#[derive(Clone)]
pub struct Device {
    pub name: String,
    pub id: String,
}

/// Making one may wait for the device, and dropping it lets the device go.
pub struct PrivateCamera(SourceHandle);

impl PrivateCamera {
    pub fn open(device_id: &str) -> Option<Self> {
        if faults::lasts("film for a camera") {
            return Self::new(
                "ffmpeg_source",
                json!({ "local_file": device_id, "looping": true, "restart_on_activate": false }),
            );
        }
        // Buffering would make the avatar lag. On Windows it is a choice, whose third is "off".
        let buffering = if cfg!(windows) { json!(2) } else { json!(false) };
        Self::new(CAPTURE[0], json!({ CAPTURE[1]: device_id, "buffering": buffering }))
    }

    fn new(kind: &str, settings: Value) -> Option<Self> {
        // SAFETY: the data is ours until it is released, and the source takes its own reference to it.
        unsafe {
            let data = sys::obs_data_create();
            for (key, value) in settings.as_object().into_iter().flatten() {
                Data::borrow(data).set(key, value, Layer::Stored);
            }
            let source = sys::obs_source_create_private(c_string(kind).as_ptr(), c"Ceetuber camera".as_ptr(), data);
            sys::obs_data_release(data);
            (!source.is_null()).then(|| Self(SourceHandle(source)))
        }
    }

    pub fn weak(&self) -> WeakSource {
        WeakSource::new(self.0)
    }

    pub fn has_picture(&self) -> bool {
        // SAFETY: the source is ours.
        unsafe { sys::obs_source_get_width(self.0.0) > 0 }
    }
}

impl Drop for PrivateCamera {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { sys::obs_source_release(self.0.0) }
    }
}

/// As the capture source's own dialog lists them, which asks each device and so takes a moment.
pub fn devices() -> Vec<Device> {
    // Linux's capture source crashes when it is asked without an instance, so one is made that opens nothing.
    let Some(idle) = PrivateCamera::new(CAPTURE[0], json!({ "active": false })) else { return Vec::new() };
    // SAFETY: the source is ours, every property function accepts null, and the strings are copied before the
    // properties are destroyed.
    unsafe {
        let properties = sys::obs_source_properties(idle.0.0);
        let list = sys::obs_properties_get(properties, c_string(CAPTURE[1]).as_ptr());
        let device = |index| Device {
            name: owned_string(sys::obs_property_list_item_name(list, index)),
            id: owned_string(sys::obs_property_list_item_string(list, index)),
        };
        let devices = (0..sys::obs_property_list_item_count(list)).map(device);
        let devices = devices.filter(|device| !device.id.is_empty()).collect();
        sys::obs_properties_destroy(properties);
        devices
    }
}

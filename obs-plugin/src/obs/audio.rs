//! Listens to another source's sound.

use super::{guarded, owned_string};
use crate::link::Tap;
use ceetuber::input::microphone::Microphone;
use obs_sys as sys;
use std::ffi::c_void;
use std::sync::Arc;

/// Holds a reference to the source, so that it cannot be half destroyed while its callback still points at us.
pub struct AudioTap {
    source: *mut sys::obs_source_t,
    pub microphone: Arc<Microphone>,
}

// SAFETY: libobs's source functions may be called from any thread.
unsafe impl Send for AudioTap {}

impl Tap for AudioTap {
    fn attach(name: &str) -> Option<Self> {
        let mut format = sys::obs_audio_info::default();
        // SAFETY: it fills the structure.
        unsafe { sys::obs_get_audio_info(&mut format) }.then_some(())?;
        let source = super::find_source(name, sys::OBS_SOURCE_AUDIO)?;
        let tap = Self { source, microphone: Arc::new(Microphone::new(format.samples_per_sec, 0.0)) };
        // SAFETY: we hold a reference, and the callback is removed before `microphone` is freed.
        unsafe { sys::obs_source_add_audio_capture_callback(source, Some(copy_sound), tap.context()) };
        Some(tap)
    }

    fn is_removed(&self) -> bool {
        // SAFETY: we hold a reference.
        unsafe { sys::obs_source_removed(self.source) }
    }

    fn name(&self) -> String {
        // SAFETY: we hold a reference.
        unsafe { owned_string(sys::obs_source_get_name(self.source)) }
    }
}

impl AudioTap {
    fn context(&self) -> *mut c_void {
        Arc::as_ptr(&self.microphone).cast_mut().cast()
    }
}

impl Drop for AudioTap {
    fn drop(&mut self) {
        // SAFETY: we hold a reference. Removing takes the lock that callbacks run under, so none runs after it.
        unsafe {
            sys::obs_source_remove_audio_capture_callback(self.source, Some(copy_sound), self.context());
            sys::obs_source_release(self.source);
        }
    }
}

unsafe extern "C" fn copy_sound(
    microphone: *mut c_void,
    _: *mut sys::obs_source_t,
    sound: *const sys::audio_data,
    muted: bool,
) {
    // SAFETY: `microphone` lives while the callback is registered. OBS has converted the sound to planes of
    // `frames` floats, and planes that are not used are null.
    guarded("copy_sound", (), || unsafe {
        let sound = &*sound;
        let plane = |index: usize| Some(sound.data[index].cast::<f32>()).filter(|plane| !plane.is_null() && !muted);
        if let Some(left) = plane(0) {
            let channels =
                [left, plane(1).unwrap_or(left)].map(|plane| std::slice::from_raw_parts(plane, sound.frames as usize));
            (*microphone.cast::<Microphone>()).push(&channels);
        }
    });
}

//! Listens to another source's sound.

use super::{c_string, guarded, owned_string};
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

impl AudioTap {
    /// `None` if no audio source has this name.
    pub fn attach(name: &str, gate_db: f32) -> Option<Self> {
        // SAFETY: the source functions accept null. The reference is released here or on drop, and the callback is
        // removed before `microphone` is freed.
        unsafe {
            let source = sys::obs_get_source_by_name(c_string(name).as_ptr());
            let mut format = sys::obs_audio_info::default();
            if source.is_null()
                || !has_sound(source)
                || sys::obs_source_removed(source)
                || !sys::obs_get_audio_info(&mut format)
            {
                sys::obs_source_release(source);
                return None;
            }
            let tap = Self { source, microphone: Arc::new(Microphone::new(format.samples_per_sec, gate_db)) };
            sys::obs_source_add_audio_capture_callback(source, Some(copy_sound), tap.context());
            Some(tap)
        }
    }

    fn context(&self) -> *mut c_void {
        Arc::as_ptr(&self.microphone).cast_mut().cast()
    }

    pub fn is_removed(&self) -> bool {
        // SAFETY: we hold a reference.
        unsafe { sys::obs_source_removed(self.source) }
    }

    pub fn name(&self) -> String {
        // SAFETY: we hold a reference.
        unsafe { owned_string(sys::obs_source_get_name(self.source)) }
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

/// # Safety
/// `source` is alive.
unsafe fn has_sound(source: *mut sys::obs_source_t) -> bool {
    // SAFETY: the caller's promise.
    unsafe { sys::obs_source_get_output_flags(source) & sys::OBS_SOURCE_AUDIO != 0 }
}

pub fn source_names() -> Vec<String> {
    unsafe extern "C" fn add(names: *mut c_void, source: *mut sys::obs_source_t) -> bool {
        // SAFETY: `names` is the vector below, and OBS keeps the source alive during the call.
        guarded("list_sources", (), || unsafe {
            if has_sound(source) {
                (*names.cast::<Vec<String>>()).push(owned_string(sys::obs_source_get_name(source)));
            }
        });
        true
    }
    let mut names = Vec::<String>::new();
    // SAFETY: the callback runs only during this call.
    unsafe { sys::obs_enum_sources(Some(add), (&raw mut names).cast()) };
    names.sort();
    names
}

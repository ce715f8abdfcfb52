//! The boundary with libobs: safe wrappers for what we call, and guarded entry points for what it calls.
//!
//! It knows nothing of avatars: of our code it imports only the engine's `base`.

pub mod audio;
mod callbacks;
pub mod camera;
pub mod data;
pub mod graphics;
#[cfg(target_os = "linux")]
pub mod heap;
pub mod hotkeys;
pub mod locale;
mod logger;
pub mod module;
pub mod properties;
mod source_type;
mod vendor;
pub mod video;
pub mod weak;

pub(crate) use module::export_module;
use obs_sys as sys;
pub use source_type::{Mouse, SourceType};
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the body of a function that C calls. A panic ends here, with `fallback` as the result.
fn guarded<T>(callback: &str, fallback: T, body: impl FnOnce() -> T) -> T {
    let run = || {
        ceetuber::base::faults::may_panic(callback);
        body()
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or(fallback)
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// # Safety
/// `text` is null or a C string.
unsafe fn owned_string(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

/// Sorted.
#[derive(Default)]
pub struct SourceNames {
    pub with_sound: Vec<String>,
    pub with_picture: Vec<String>,
}

/// Sources of our own kind are no use as a camera, and are left out.
pub fn source_names<Own: SourceType>() -> SourceNames {
    unsafe extern "C" fn add<Own: SourceType>(names: *mut c_void, source: *mut sys::obs_source_t) -> bool {
        // SAFETY: `names` is the one below, and OBS keeps the source alive during the call.
        guarded("list_sources", (), || unsafe {
            if CStr::from_ptr(sys::obs_source_get_id(source)) == Own::ID {
                return;
            }
            let (names, flags) = (&mut *names.cast::<SourceNames>(), sys::obs_source_get_output_flags(source));
            if flags & sys::OBS_SOURCE_AUDIO != 0 {
                names.with_sound.push(SourceHandle(source).name());
            }
            if flags & sys::OBS_SOURCE_VIDEO != 0 {
                names.with_picture.push(SourceHandle(source).name());
            }
        });
        true
    }
    let mut names = SourceNames::default();
    // SAFETY: the callback runs only during this call.
    unsafe { sys::obs_enum_sources(Some(add::<Own>), (&raw mut names).cast()) };
    names.with_sound.sort();
    names.with_picture.sort();
    names
}

/// Whether OBS streams, records or feeds any other output. It takes a lock that OBS holds while it draws.
pub fn is_putting_out() -> bool {
    // SAFETY: it has no preconditions.
    unsafe { sys::obs_video_active() }
}

/// False on the graphics thread, and on one that holds it up. obs-websocket runs a batch of requests there.
pub fn may_wait() -> bool {
    // SAFETY: both only read what is noted for this thread.
    unsafe { !sys::obs_in_task_thread(sys::OBS_TASK_GRAPHICS) && sys::gs_get_context().is_null() }
}

/// A source that is alive: our own, which outlives the `Source` that holds this, or one that a `WeakSource` lends.
#[derive(Clone, Copy)]
pub struct SourceHandle(*mut sys::obs_source_t);

// SAFETY: libobs's source functions may be called from any thread.
unsafe impl Send for SourceHandle {}
// SAFETY: as above.
unsafe impl Sync for SourceHandle {}

impl SourceHandle {
    pub fn name(self) -> String {
        // SAFETY: the source is alive, and libobs keeps a renamed source's old names until it is destroyed.
        unsafe { owned_string(sys::obs_source_get_name(self.0)) }
    }

    /// As Studio Mode's copies are. Such a source has no hotkeys, and cannot be found by its name.
    pub fn is_private(self) -> bool {
        // SAFETY: the source is alive.
        unsafe { sys::obs_obj_is_private(self.0.cast()) }
    }

    /// Lends the source's stored settings.
    pub fn with_data<T>(self, use_data: impl FnOnce(&data::Data) -> T) -> T {
        // SAFETY: the source is alive, and the reference that it returns is released after its last use.
        unsafe {
            let raw = sys::obs_source_get_settings(self.0);
            let result = use_data(&data::Data::borrow(raw));
            sys::obs_data_release(raw);
            result
        }
    }

    /// Has OBS pass the stored settings to the source again.
    pub fn request_update(self) {
        // SAFETY: the source is alive; null means that no further settings are to be merged in.
        unsafe { sys::obs_source_update(self.0, std::ptr::null_mut()) }
    }
}

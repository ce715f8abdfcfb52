//! The boundary with libobs: safe wrappers for what we call, and guarded entry points for what it calls.

pub mod audio;
mod callbacks;
pub mod data;
pub mod graphics;
mod hotkeys;
pub mod locale;
mod logger;
mod module;
pub mod properties;

use obs_sys as sys;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the body of a function that C calls. A panic ends here, with `fallback` as the result.
fn guarded<T>(callback: &str, fallback: T, body: impl FnOnce() -> T) -> T {
    let run = || {
        ceetuber::faults::may_panic(callback);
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

/// Our own source, which OBS keeps alive for longer than the `Source` that holds this.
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

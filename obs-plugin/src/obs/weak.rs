//! A source that we keep an eye on but never keep alive. OBS deletes a source when its last scene item lets go of it,
//! so a strong reference would keep a deleted one running, with its name taken, and saved with the scenes.

use super::{SourceHandle, SourceType, c_string, callbacks, guarded};
use obs_sys as sys;
use std::ffi::{CStr, c_void};

pub struct WeakSource(pub(super) *mut sys::obs_weak_source_t);

// SAFETY: libobs's source functions may be called from any thread.
unsafe impl Send for WeakSource {}

impl WeakSource {
    pub fn new(source: SourceHandle) -> Self {
        // SAFETY: the source is alive.
        Self(unsafe { sys::obs_source_get_weak_source(source.0) })
    }

    /// The source that has this name and these output flags.
    pub(super) fn find(name: &str, flags: u32) -> Option<Self> {
        // SAFETY: the reference is checked for null before its use, and releasing null does nothing.
        unsafe {
            let source = sys::obs_get_source_by_name(c_string(name).as_ptr());
            let suits = !source.is_null()
                && sys::obs_source_get_output_flags(source) & flags != 0
                && !sys::obs_source_removed(source);
            let found = suits.then(|| Self::new(SourceHandle(source)));
            sys::obs_source_release(source);
            found
        }
    }

    /// The sources of this kind that the user can see.
    pub fn all_of<S: SourceType>() -> Vec<Self> {
        unsafe extern "C" fn add<S: SourceType>(found: *mut c_void, source: *mut sys::obs_source_t) -> bool {
            // SAFETY: `found` is the list below, and OBS keeps the source alive during the call.
            guarded("list_own_sources", (), || unsafe {
                if CStr::from_ptr(sys::obs_source_get_id(source)) == S::ID && !sys::obs_source_removed(source) {
                    (*found.cast::<Vec<WeakSource>>()).push(WeakSource::new(SourceHandle(source)));
                }
            });
            true
        }
        let mut found = Vec::new();
        // SAFETY: the callback runs only during this call.
        unsafe { sys::obs_enum_sources(Some(add::<S>), (&raw mut found).cast()) };
        found
    }

    /// As [`Self::with`], for one of our own. `None` too if it is of another kind, or still being created.
    pub fn with_own<S: SourceType, T>(&self, work: impl FnOnce(&S) -> T) -> Option<T> {
        // SAFETY: the source is alive during the call, and the data of one with our id is null or came from `create`.
        self.with(|SourceHandle(source)| unsafe {
            let is_ours = CStr::from_ptr(sys::obs_source_get_id(source)) == S::ID;
            if is_ours { callbacks::source_in::<S>(sys::obs_obj_get_data(source.cast())).map(work) } else { None }
        })?
    }

    /// Keeps the source alive during `work`. `None` if it is gone.
    pub fn with<T>(&self, work: impl FnOnce(SourceHandle) -> T) -> Option<T> {
        struct Strong(*mut sys::obs_source_t);
        impl Drop for Strong {
            fn drop(&mut self) {
                // SAFETY: the reference is ours or null, even if `work` panics.
                unsafe { sys::obs_source_release(self.0) }
            }
        }
        // SAFETY: the weak reference is ours.
        let strong = Strong(unsafe { sys::obs_weak_source_get_source(self.0) });
        (!strong.0.is_null()).then(|| work(SourceHandle(strong.0)))
    }

    /// `None` once the user has removed it.
    pub fn name(&self) -> Option<String> {
        // SAFETY: the source is alive during the call.
        self.with(|source| (!unsafe { sys::obs_source_removed(source.0) }).then(|| source.name()))?
    }
}

impl Clone for WeakSource {
    fn clone(&self) -> Self {
        // SAFETY: the weak reference is ours, and the copy gets a count of its own.
        unsafe { sys::obs_weak_source_addref(self.0) };
        Self(self.0)
    }
}

impl Drop for WeakSource {
    fn drop(&mut self) {
        // SAFETY: the weak reference is ours.
        unsafe { sys::obs_weak_source_release(self.0) }
    }
}

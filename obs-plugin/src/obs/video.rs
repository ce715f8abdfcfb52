//! Looks at another source's picture.

use super::graphics::Graphics;
use super::owned_string;
use glam::UVec2;
use obs_sys as sys;

/// Counts as showing the source, so that a camera stays on while it is hidden. The reference is weak, as a scene that
/// holds our own source could otherwise never be freed.
pub struct VideoTap(*mut sys::obs_weak_source_t);

// SAFETY: libobs's source functions may be called from any thread.
unsafe impl Send for VideoTap {}

impl VideoTap {
    /// `None` if no video source has this name.
    pub fn attach(name: &str) -> Option<Self> {
        let source = super::find_source(name, sys::OBS_SOURCE_VIDEO)?;
        // SAFETY: we hold the reference that is released here.
        unsafe {
            sys::obs_source_inc_showing(source);
            let tap = Self(sys::obs_source_get_weak_source(source));
            sys::obs_source_release(source);
            Some(tap)
        }
    }

    fn with_source<T>(&self, work: impl FnOnce(*mut sys::obs_source_t) -> T) -> Option<T> {
        // SAFETY: the weak reference is ours, and the strong one that it gives is released after its last use.
        unsafe {
            let source = Some(sys::obs_weak_source_get_source(self.0)).filter(|source| !source.is_null())?;
            let result = work(source);
            sys::obs_source_release(source);
            Some(result)
        }
    }

    pub fn is_removed(&self) -> bool {
        // SAFETY: the source is alive during the call.
        self.with_source(|source| unsafe { sys::obs_source_removed(source) }).unwrap_or(true)
    }

    pub fn name(&self) -> String {
        // SAFETY: the source is alive during the call.
        self.with_source(|source| unsafe { owned_string(sys::obs_source_get_name(source)) }).unwrap_or_default()
    }

    /// Zero while it has no picture.
    pub fn size(&self) -> UVec2 {
        // SAFETY: the source is alive during the call.
        let size =
            self.with_source(|it| unsafe { UVec2::new(sys::obs_source_get_width(it), sys::obs_source_get_height(it)) });
        size.unwrap_or_default()
    }

    /// With its filters, so that a crop or a flip counts.
    pub fn draw(&self, _: &Graphics) {
        // SAFETY: the source is alive during the call, and we are inside the graphics context.
        self.with_source(|source| unsafe { sys::obs_source_video_render(source) });
    }
}

impl Drop for VideoTap {
    fn drop(&mut self) {
        // SAFETY: the source is alive during the call, and the weak reference is ours.
        unsafe {
            self.with_source(|source| sys::obs_source_dec_showing(source));
            sys::obs_weak_source_release(self.0);
        }
    }
}

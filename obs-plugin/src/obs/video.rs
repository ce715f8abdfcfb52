//! Looks at another source's picture.

use super::graphics::Graphics;
use super::weak::WeakSource;
use glam::UVec2;
use obs_sys as sys;

/// Counts as showing the source, so that a camera stays on while it is hidden.
pub struct VideoTap {
    pub source: WeakSource,
}

impl VideoTap {
    /// `None` if no video source has this name.
    pub fn attach(name: &str) -> Option<Self> {
        let source = WeakSource::find(name, sys::OBS_SOURCE_VIDEO)?;
        // SAFETY: the source is alive during the call.
        source.with(|source| unsafe { sys::obs_source_inc_showing(source.0) })?;
        Some(Self { source })
    }
}

/// Zero while it has no picture.
pub fn size(source: &WeakSource) -> UVec2 {
    // SAFETY: the source is alive during the call.
    let size = source.with(|source| unsafe {
        UVec2::new(sys::obs_source_get_width(source.0), sys::obs_source_get_height(source.0))
    });
    size.unwrap_or_default()
}

/// With its filters, so that a crop or a flip counts.
pub fn draw(source: &WeakSource, _: &Graphics) {
    // SAFETY: the source is alive during the call, and we are inside the graphics context.
    source.with(|source| unsafe { sys::obs_source_video_render(source.0) });
}

impl Drop for VideoTap {
    fn drop(&mut self) {
        // SAFETY: the source is alive during the call.
        self.source.with(|source| unsafe { sys::obs_source_dec_showing(source.0) });
    }
}

//! Takes small pictures of the webcam for the trackers. Each is read a tick after it was drawn, once OBS's GPU has
//! finished with it, so the graphics thread never waits.

use super::camera::{Camera, DEVICE_PREFIX, STARTING};
use super::link::Tap;
use crate::handover::Fence;
use crate::obs::graphics::{Graphics, Offscreen};
use crate::obs::video::{self, VideoTap};
use crate::obs::weak::WeakSource;
use ceetuber::input::webcam::PICTURE_SIDE_PIXELS;
use glam::UVec2;
use image::RgbaImage;
use std::sync::Arc;

/// A camera is kept through a short change of scene, as it is slow to start.
const KEPT_SECONDS: f32 = 15.0;

pub struct Webcam {
    feed: Feed,
    offscreen: Option<Offscreen>,
    pending: Option<Fence>,
}

enum Feed {
    /// One of the user's own.
    Source(VideoTap),
    Device(DeviceFeed),
}

#[derive(Default)]
struct DeviceFeed {
    id: String,
    camera: Option<Arc<Camera>>,
    unneeded_seconds: f32,
    blank_seconds: f32,
}

impl Tap for Webcam {
    fn attach(name: &str) -> Option<Self> {
        let feed = match name.strip_prefix(DEVICE_PREFIX) {
            Some(id) => Feed::Device(DeviceFeed { id: id.into(), ..DeviceFeed::default() }),
            None => Feed::Source(VideoTap::attach(name)?),
        };
        Some(Self { feed, offscreen: None, pending: None })
    }

    fn name(&self) -> Option<String> {
        match &self.feed {
            Feed::Source(tap) => tap.source.name(),
            Feed::Device(device) => Some(format!("{DEVICE_PREFIX}{}", device.id)),
        }
    }
}

impl Webcam {
    fn source(&self) -> Option<WeakSource> {
        match &self.feed {
            Feed::Source(tap) => Some(tap.source.clone()),
            Feed::Device(device) => device.camera.as_ref()?.source(),
        }
    }

    /// Opens a device when it is needed, and lets it go when it has not been for a while.
    pub fn tend(&mut self, is_needed: bool, elapsed_seconds: f32) {
        let Feed::Device(device) = &mut self.feed else { return };
        device.unneeded_seconds = if is_needed { 0.0 } else { device.unneeded_seconds + elapsed_seconds };
        if is_needed {
            device.camera.get_or_insert_with(|| Camera::shared(&device.id));
        } else if device.unneeded_seconds > KEPT_SECONDS {
            device.camera = None;
        }
        let has_picture = |camera: &Arc<Camera>| camera.source().is_some_and(|source| video::size(&source).x > 0);
        let is_blank = device.camera.as_ref().is_some_and(|camera| !has_picture(camera));
        device.blank_seconds = if is_blank { device.blank_seconds + elapsed_seconds } else { 0.0 };
    }

    pub fn is_device_silent(&self) -> bool {
        matches!(&self.feed, Feed::Device(device) if device.blank_seconds > STARTING.as_secs_f32())
    }

    /// The picture that was asked for earlier, if it has arrived.
    pub fn finished_picture(&mut self) -> Option<RgbaImage> {
        self.pending.as_ref()?;
        Graphics::enter(|graphics| {
            self.pending.take_if(|fence| fence.has_passed(graphics))?;
            let offscreen = self.offscreen.as_ref()?;
            RgbaImage::from_raw(offscreen.size.x, offscreen.size.y, offscreen.read(graphics)?)
        })?
    }

    pub fn ask_for_picture(&mut self) {
        let Some(source) = self.source() else { return };
        let whole = video::size(&source);
        if self.pending.is_some() || whole.min_element() == 0 {
            return;
        }
        let scale = (PICTURE_SIDE_PIXELS as f32 / whole.max_element() as f32).min(1.0);
        let size = (whole.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        Graphics::enter(|graphics| {
            if self.offscreen.as_ref().is_none_or(|offscreen| offscreen.size != size) {
                self.offscreen = Offscreen::new(graphics, size);
            }
            self.offscreen.as_ref()?.draw(graphics, whole, || video::draw(&source, graphics))?;
            self.pending.replace(Fence::new(graphics))
        });
    }
}

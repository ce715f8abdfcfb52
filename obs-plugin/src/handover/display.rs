//! Shows the newest finished frame, inside OBS's graphics context.

use super::check::Check;
use super::shared::{self, Fence, Imported};
use super::{Frame, Painter, Pixels};
use crate::obs::graphics::{Graphics, Texture};
use ceetuber::render::readback::Readback;
use glam::UVec2;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Long enough for any queued frame, yet a hung GPU cannot keep OBS from closing.
const DRAIN_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Display {
    shown: Option<Frame>,
    /// Images that OBS's GPU queue may still be reading. Holding them keeps the painter from drawing into them.
    retiring: Vec<(Arc<shared::Image>, Fence)>,
    /// Kept as long as their images: Mesa's software driver unmaps a deleted import under the draws that read it.
    imports: Vec<(Weak<shared::Image>, Imported)>,
    copy: Option<Texture>,
    check: Option<Check>,
    obs_device_losses: u32,
}

impl Display {
    pub fn show(&mut self, graphics: &Graphics, painter: &Painter, source_size: UVec2) {
        let obs_device_losses = shared::obs_device_losses();
        // OBS has rebuilt its device, with every texture blank.
        if std::mem::replace(&mut self.obs_device_losses, obs_device_losses) != obs_device_losses {
            self.clear(graphics);
            self.imports.clear();
            painter.repaint();
        }
        self.tidy(graphics);
        self.run_check(graphics, painter);
        if let Some(frame) = painter.take_frame() {
            match self.receive(graphics, &frame) {
                Ok(()) => self.replace_shown(graphics, Some(frame)),
                Err(cause) => painter.conclude_check(Err(cause)),
            }
        }
        let Some(frame) = &self.shown else { return };
        let texture = match &frame.pixels {
            Pixels::Shared(image) => self.imported(image),
            Pixels::Copied(_) => self.copy.as_ref(),
        };
        if let Some(texture) = texture {
            // The frame is stretched under a render scale, and just after a resize.
            graphics.draw(texture, frame.window.origin.as_vec2(), source_size.as_vec2() / frame.picture_size.as_vec2());
        }
    }

    /// Shows nothing from now on. Each call lets go of what OBS has finished reading.
    pub fn clear(&mut self, graphics: &Graphics) {
        self.replace_shown(graphics, None);
        self.tidy(graphics);
    }

    fn replace_shown(&mut self, graphics: &Graphics, frame: Option<Frame>) {
        if let Some(Frame { pixels: Pixels::Shared(image), .. }) = std::mem::replace(&mut self.shown, frame) {
            self.retiring.push((image, Fence::new(graphics)));
        }
    }

    fn tidy(&mut self, graphics: &Graphics) {
        self.retiring.retain(|(_, fence)| !fence.has_passed(graphics));
        self.imports.retain(|(image, _)| image.strong_count() > 0);
    }

    fn receive(&mut self, graphics: &Graphics, frame: &Frame) -> Result<(), String> {
        match &frame.pixels {
            Pixels::Shared(image) => {
                self.import(graphics, image)?;
                self.copy = None;
            }
            Pixels::Copied(rows) => {
                let size = frame.window.size;
                self.copy = self
                    .copy
                    .take()
                    .filter(|texture| texture.size == size)
                    .or_else(|| Texture::for_uploads(graphics, size));
                self.copy.iter().for_each(|texture| texture.upload(graphics, rows, Readback::row_bytes(size)));
            }
        }
        Ok(())
    }

    fn import(&mut self, graphics: &Graphics, image: &Arc<shared::Image>) -> Result<&Texture, String> {
        if self.imported(image).is_none() {
            self.imports.push((Arc::downgrade(image), image.import(graphics)?));
        }
        Ok(self.imported(image).expect("it was just imported"))
    }

    fn imported(&self, image: &Arc<shared::Image>) -> Option<&Texture> {
        self.imports
            .iter()
            .find(|(known, _)| known.as_ptr() == Arc::as_ptr(image))
            .map(|(_, imported)| &imported.texture)
    }

    fn run_check(&mut self, graphics: &Graphics, painter: &Painter) {
        if let Some(image) = painter.take_check() {
            let started = self.import(graphics, &image).and_then(|texture| Check::start(graphics, texture));
            self.check = started.map_err(|cause| painter.conclude_check(Err(cause))).ok();
            self.retiring.push((image, Fence::new(graphics)));
        } else if let Some(verdict) = self.check.as_ref().and_then(|check| check.verdict(graphics)) {
            self.check = None;
            painter.conclude_check(verdict);
        }
    }
}

impl Drop for Display {
    /// Lets OBS's queued draws finish with the imports. It waits outside the graphics context, so OBS draws on.
    fn drop(&mut self) {
        let (fence, deadline) = (Graphics::enter(Fence::new), Instant::now() + DRAIN_PATIENCE);
        let is_reading = |fence: &Fence| Graphics::enter(|graphics| fence.has_passed(graphics)) == Some(false);
        while fence.as_ref().is_some_and(is_reading) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

//! Shows the newest finished frame, inside OBS's graphics context.

use super::check::Check;
use super::shared::{self, Fence, Imported};
use super::{Frame, Painter, Pixels};
use crate::obs::graphics::{Graphics, Texture};
use ceetuber::render::readback::Readback;
use glam::UVec2;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct Display {
    shown: Option<Frame>,
    /// Images that OBS's GPU queue may still be reading. Holding them keeps the painter from drawing into them.
    retiring: Vec<(Arc<shared::Image>, Fence)>,
    imports: Vec<(Weak<shared::Image>, Imported)>,
    copy: Option<Texture>,
    check: Option<Check>,
}

impl Display {
    pub fn show(&mut self, graphics: &Graphics, painter: &Painter, source_size: UVec2) {
        self.retiring.retain(|(_, fence)| !fence.has_passed(graphics));
        self.imports.retain(|(image, _)| image.strong_count() > 0);
        self.run_check(graphics, painter);
        if let Some(frame) = painter.take_frame() {
            match self.receive(graphics, &frame) {
                Ok(()) => {
                    if let Some(Frame { pixels: Pixels::Shared(image), .. }) = self.shown.replace(frame) {
                        self.retiring.push((image, Fence::new(graphics)));
                    }
                }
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

    fn receive(&mut self, graphics: &Graphics, frame: &Frame) -> Result<(), String> {
        match &frame.pixels {
            Pixels::Shared(image) => {
                if self.imported(image).is_none() {
                    self.imports.push((Arc::downgrade(image), image.import(graphics)?));
                }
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

    fn imported(&self, image: &Arc<shared::Image>) -> Option<&Texture> {
        self.imports
            .iter()
            .find(|(known, _)| known.as_ptr() == Arc::as_ptr(image))
            .map(|(_, imported)| &imported.texture)
    }

    fn run_check(&mut self, graphics: &Graphics, painter: &Painter) {
        if let Some(image) = painter.take_check() {
            self.check = Check::start(graphics, image).map_err(|cause| painter.conclude_check(Err(cause))).ok();
        } else if let Some(verdict) = self.check.as_ref().and_then(|check| check.verdict(graphics)) {
            self.check = None;
            painter.conclude_check(verdict);
        }
    }
}

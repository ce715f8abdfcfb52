//! The start-up check: a known pattern goes through the shared texture and OBS's own sRGB draw, and is read back.
//! It keeps drivers that we could never try from garbling anyone's stream.

use super::shared::{self, Fence};
use crate::obs::graphics::{Graphics, Offscreen, Texture};
use ceetuber::render::Gpu;
use glam::{UVec2, Vec2};
use std::sync::Arc;

/// Larger than a driver's tiles, and not a multiple of them.
const SIZE: UVec2 = UVec2::new(150, 70);

/// Mid-grey, half-transparent white (188 once premultiplied in linear light), and colours that tell where they are.
fn pattern() -> Vec<u8> {
    let pixel = |at: u32| match (at % SIZE.x, at / SIZE.x) {
        (0..10, _) => [128, 128, 128, 255],
        (10..20, _) => [188, 188, 188, 128],
        (x, y) => [x as u8, (y * 3) as u8, (x * 37 + y * 101) as u8, 255],
    };
    (0..SIZE.element_product()).flat_map(pixel).collect()
}

/// On the painter's thread.
pub fn send(gpu: &Arc<Gpu>) -> Result<shared::Image, String> {
    let sent = gpu.checked(|| {
        let image = shared::Image::new(gpu, SIZE)?;
        let mut pixels = pattern();
        if ceetuber::faults::lasts("garbled sharing") {
            pixels.rotate_left(4 * 8);
        }
        gpu.write_level(image.target().texture(), 0, &pixels);
        image.finish(gpu.encoder("check")).map_err(|error| error.to_string())?;
        Ok(image)
    });
    sent.map_err(|error| error.to_string())?
}

/// On OBS's graphics thread, over two frames or more.
pub struct Check {
    staged: Offscreen,
    fence: Fence,
}

impl Check {
    pub fn start(graphics: &Graphics, texture: &Texture) -> Result<Self, String> {
        let draw = |it: &Offscreen| it.draw(graphics, SIZE, || graphics.draw(texture, Vec2::ZERO, Vec2::ONE)).is_some();
        let staged = Offscreen::new(graphics, SIZE).filter(draw).ok_or("OBS could not draw the test pattern")?;
        Ok(Self { staged, fence: Fence::new(graphics) })
    }

    /// `None` until OBS's GPU work has finished.
    pub fn verdict(&self, graphics: &Graphics) -> Option<Result<(), String>> {
        let is_intact = |pixels: Vec<u8>| pixels.iter().zip(pattern()).all(|(got, sent)| got.abs_diff(sent) <= 2);
        let judge = || {
            self.staged
                .read(graphics)
                .is_some_and(is_intact)
                .then_some(())
                .ok_or("the test pattern arrived damaged".into())
        };
        self.fence.has_passed(graphics).then(judge)
    }
}

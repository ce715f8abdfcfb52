//! A decoded texture with its mip levels.

use crate::base::color::{decode_srgb, encode_srgb};
use std::sync::LazyLock;

pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// sRGB, as opposed to plain numbers such as normals.
    pub holds_color: bool,
    /// RGBA, largest first, down to one pixel. Its alpha is straight, except in a drawing.
    pub levels: Vec<Vec<u8>>,
}

/// Enough steps that the darkest sRGB values survive the round trip.
const LINEAR_STEPS: usize = 1 << 13;

static TO_LINEAR: LazyLock<[u16; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (decode_srgb(byte as u8) * (LINEAR_STEPS - 1) as f32).round() as u16));
static TO_SRGB: LazyLock<[u8; LINEAR_STEPS]> =
    LazyLock::new(|| std::array::from_fn(|step| encode_srgb(step as f32 / (LINEAR_STEPS - 1) as f32)));

impl Picture {
    pub fn with_mip_levels(image: image::RgbaImage, holds_color: bool) -> Self {
        let (width, height) = image.dimensions();
        let mut picture = Self { width, height, holds_color, levels: vec![image.into_raw()] };
        for level in 0..width.max(height).max(1).ilog2() as usize {
            picture.levels.push(halved(&picture.levels[level], picture.level_size(level), holds_color));
        }
        picture
    }

    /// For a drawing, whose transparent pixels then lend its edges no colour when it is filtered.
    pub fn premultiplied(mut image: image::RgbaImage) -> Self {
        let (to_linear, to_srgb) = (&*TO_LINEAR, &*TO_SRGB);
        for image::Rgba([color @ .., alpha]) in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
            *color = color
                .map(|byte| to_srgb[(usize::from(to_linear[usize::from(byte)]) * usize::from(*alpha) + 127) / 255]);
        }
        Self::with_mip_levels(image, true)
    }

    pub fn level_size(&self, level: usize) -> [u32; 2] {
        [self.width, self.height].map(|side| (side >> level).max(1))
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(Vec::len).sum()
    }

    /// Its mean colour, linear, if a look from some way off would show little else.
    pub fn plain_color(&self) -> Option<glam::Vec3> {
        let color = |pixel: &[u8; 4]| glam::Vec3::from([pixel[0], pixel[1], pixel[2]].map(decode_srgb));
        let pixels = self.levels[self.levels.len().saturating_sub(8)].as_chunks().0;
        let mean = pixels.iter().map(color).sum::<glam::Vec3>() / pixels.len() as f32;
        pixels
            .iter()
            .all(|pixel| pixel[3] == 255 && color(pixel).abs_diff_eq(mean, 0.2 * mean.max_element()))
            .then_some(mean)
    }

    /// The nearest pixel, with the picture repeating.
    pub fn pixel_at(&self, uv: glam::Vec2) -> [u8; 4] {
        let size = glam::UVec2::new(self.width, self.height);
        // A UV of exactly 1 means the last pixel and not the first.
        let place = ((uv * 0.999_999).fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        self.levels[0].as_chunks().0[place.y as usize * size.x as usize + place.x as usize]
    }

    pub fn is_all(&self, color: [u8; 3]) -> bool {
        self.levels[0]
            .as_chunks::<4>()
            .0
            .iter()
            .all(|pixel| pixel.iter().zip(color).all(|(own, wanted)| own.abs_diff(wanted) <= 1))
    }

    pub fn is_opaque(&self) -> bool {
        self.levels[0].as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255)
    }
}

/// Colours are averaged in linear light, or fine patterns would darken with distance.
pub(super) fn halved(bytes: &[u8], size: [u32; 2], holds_color: bool) -> Vec<u8> {
    let [width, height] = size.map(|side| side as usize);
    let (to_linear, to_srgb) = (&*TO_LINEAR, &*TO_SRGB);
    let row = |y: usize| &bytes.as_chunks::<4>().0[y.min(height - 1) * width..][..width];
    let mut half = Vec::with_capacity((width / 2).max(1) * (height / 2).max(1));
    for y in 0..(height / 2).max(1) {
        let (upper, lower) = (row(2 * y), row(2 * y + 1));
        half.extend((0..(width / 2).max(1)).map(|x| {
            let right = (2 * x + 1).min(width - 1);
            let block = [upper[2 * x], upper[right], lower[2 * x], lower[right]];
            std::array::from_fn::<u8, 4, _>(|channel| {
                let mean = |values: [u16; 4]| values.iter().fold(2u16, |sum, value| sum.wrapping_add(*value)) / 4;
                if holds_color && channel < 3 {
                    to_srgb[usize::from(mean(block.map(|pixel| to_linear[usize::from(pixel[channel])]))) % LINEAR_STEPS]
                } else {
                    mean(block.map(|pixel| pixel[channel].into())) as u8
                }
            })
        }));
    }
    half.into_flattened()
}

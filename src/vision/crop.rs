//! The square of a camera's picture that a network looks at.

use glam::{Affine2, I64Vec2, UVec2, Vec2};
use image::RgbaImage;

/// A turned square, in the picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    pub centre: Vec2,
    pub side: f32,
    /// Where its top edge points, from left to right.
    pub along: Vec2,
}

/// What lies beyond the picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Border {
    Black,
    Stretched,
}

/// Places are stepped along a row in fixed point, with this many bits of a pixel.
const PLACE_BITS: u32 = 16;
/// Red, green and blue are mixed in one 64-bit number, 21 bits apart, which leaves 6 bits for each axis's weights.
const SHARE_BITS: u32 = 6;
const CHANNEL_BITS: u32 = 21;

impl Crop {
    /// All of the picture, with bars where it is not square.
    pub fn whole(picture: &RgbaImage) -> Self {
        let size = UVec2::from(picture.dimensions()).as_vec2();
        Self { centre: size / 2.0, side: size.max_element(), along: Vec2::X }
    }

    /// The square that just holds `points` when it is turned to `along`, made `margin` times as large.
    pub fn around(points: impl Iterator<Item = Vec2>, along: Vec2, margin: f32) -> Self {
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for point in points {
            let levelled = Vec2::new(point.dot(along), point.dot(along.perp()));
            low = low.min(levelled);
            high = high.max(levelled);
        }
        Self { centre: along.rotate(low.midpoint(high)), side: (high - low).max_element() * margin, along }
    }

    /// From the pixels of a network's input, which has `side` of them each way.
    pub fn to_picture(self, side: usize) -> Affine2 {
        let across = self.along * self.side / side as f32;
        Affine2::from_cols(across, across.perp(), self.centre)
            * Affine2::from_translation(Vec2::splat(side as f32 / -2.0))
    }

    /// Fills `input` with `side` rows of red, green and blue, from `black` to 1, sampled between pixels.
    pub fn sample(self, picture: &RgbaImage, border: Border, black: f32, side: usize, input: &mut [f32]) {
        let (size, pixels) = (UVec2::from(picture.dimensions()).as_i64vec2(), picture.as_chunks::<4>().0);
        let spread = |&[red, green, blue, _]: &[u8; 4]| {
            u64::from(red) | u64::from(green) << CHANNEL_BITS | u64::from(blue) << (2 * CHANNEL_BITS)
        };
        let beyond = |place: I64Vec2| {
            let inside = place.min(size - 1).max(I64Vec2::ZERO);
            let pixel = pixels.get((inside.y * size.x + inside.x) as usize);
            if inside == place || border == Border::Stretched { pixel.map_or(0, spread) } else { 0 }
        };
        let fixed =
            |place: Vec2| (place.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)) * (1 << PLACE_BITS) as f32).as_i64vec2();
        let to_picture = self.to_picture(side);
        let (step, scale) = (fixed(to_picture.matrix2.x_axis), (1.0 - black) / (255 << (2 * SHARE_BITS)) as f32);
        for (row, input) in input.chunks_exact_mut(3 * side).enumerate() {
            let rounding = 1 << (PLACE_BITS - SHARE_BITS - 1);
            let mut place = fixed(to_picture.transform_point2(Vec2::new(0.0, row as f32))) + rounding;
            for color in input.as_chunks_mut::<3>().0 {
                let (corner, share) =
                    (place >> PLACE_BITS, (place >> (PLACE_BITS - SHARE_BITS)) & ((1 << SHARE_BITS) - 1));
                place = place.wrapping_add(step);
                let first = corner.y.wrapping_mul(size.x).wrapping_add(corner.x) as usize;
                let [a, b, c, d] = if (0..size.x - 1).contains(&corner.x)
                    && let Some([a, b, ..]) = pixels.get(first..)
                    && let Some([c, d, ..]) = pixels.get(first.wrapping_add(size.x as usize)..)
                {
                    [spread(a), spread(b), spread(c), spread(d)]
                } else {
                    [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|offset| beyond(corner + offset))
                };
                let mixed = mix(mix(a, b, share.x), mix(c, d, share.x), share.y);
                for (channel, number) in color.iter_mut().enumerate() {
                    let level = (mixed >> (channel as u32 * CHANNEL_BITS)) as i32 & ((1 << CHANNEL_BITS) - 1);
                    *number = level as f32 * scale + black;
                }
            }
        }
    }
}

fn mix(from: u64, to: u64, share: i64) -> u64 {
    (from << SHARE_BITS).wrapping_add(to.wrapping_sub(from).wrapping_mul(share as u64))
}

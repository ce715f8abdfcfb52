//! A rectangle of pixels at a place on a picture's canvas. All round it is transparent.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;

/// sRGB, with straight alpha.
pub type Pixel = [u8; 4];

/// Its top left corner, and one past its bottom right.
pub type Corners = [IVec2; 2];

#[derive(Clone, Default)]
pub struct Patch {
    pub pixels: RgbaImage,
    pub corner: IVec2,
}

/// From 0 to 1, still in sRGB.
pub fn to_color(pixel: Pixel) -> Vec4 {
    Vec4::from(pixel.map(f32::from)) / 255.0
}

pub fn to_pixel(color: Vec4) -> Pixel {
    (color * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// Over white.
pub fn brightness(color: Vec4) -> f32 {
    color.truncate().dot(Vec3::new(0.3, 0.55, 0.15)) * color.w + 1.0 - color.w
}

pub fn around_all(all: impl IntoIterator<Item = Corners>) -> Option<Corners> {
    all.into_iter().reduce(|[low, high], [from, to]| [low.min(from), high.max(to)])
}

impl Patch {
    pub fn whole(pixels: RgbaImage) -> Self {
        Self { pixels, corner: IVec2::ZERO }
    }

    pub fn clear([low, high]: Corners) -> Self {
        let size = (high - low).max(IVec2::ZERO).as_uvec2();
        Self { pixels: RgbaImage::new(size.x, size.y), corner: low }
    }

    pub fn size(&self) -> IVec2 {
        UVec2::from(self.pixels.dimensions()).as_ivec2()
    }

    pub fn corners(&self) -> Corners {
        [self.corner, self.corner + self.size()]
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Pixel]> + ExactSizeIterator {
        self.pixels.as_raw().as_chunks().0.chunks_exact(self.pixels.width().max(1) as usize)
    }

    pub fn at(&self, place: IVec2) -> Pixel {
        let own = (place - self.corner).as_uvec2();
        self.pixels.get_pixel_checked(own.x, own.y).map_or([0; 4], |pixel| pixel.0)
    }

    /// Of the nearest pixel.
    pub fn color_at(&self, point: Vec2) -> Vec4 {
        to_color(self.at(point.floor().as_ivec2()))
    }

    /// `change` is given each pixel's place on the canvas.
    pub fn edit(&mut self, mut change: impl FnMut(IVec2, &mut Pixel)) {
        for (x, y, pixel) in self.pixels.enumerate_pixels_mut() {
            change(self.corner + UVec2::new(x, y).as_ivec2(), &mut pixel.0);
        }
    }

    /// Calls `change` wherever both have a pixel.
    pub fn combine(&mut self, other: &Self, mut change: impl FnMut(&mut Pixel, Pixel)) {
        let (low, high) = (self.corner.max(other.corner), self.corners()[1].min(other.corners()[1]));
        if low.cmpge(high).any() {
            return;
        }
        let (own, others, width) = (low - self.corner, low - other.corner, (high.x - low.x) as usize);
        let own_width = self.pixels.width() as usize;
        let own_rows = self.pixels.as_chunks_mut().0.chunks_exact_mut(own_width).skip(own.y as usize);
        for (row, other_row) in own_rows.zip(other.rows().skip(others.y as usize)) {
            for (pixel, other) in row[own.x as usize..][..width].iter_mut().zip(&other_row[others.x as usize..]) {
                change(pixel, *other);
            }
        }
    }

    /// Cut down or filled up to these corners.
    pub fn cropped(&self, corners: Corners) -> Self {
        let mut cropped = Self::clear(corners);
        cropped.combine(self, |pixel, own| *pixel = own);
        cropped
    }

    /// Round the pixels whose alpha is above `faint`.
    pub fn bounds(&self, faint: u8) -> Option<Corners> {
        let shows = |pixel: &Pixel| pixel[3] > faint;
        let of_row = |(y, row): (usize, &[Pixel])| {
            // Without an early end this is vectorised, and most rows of a layer are empty.
            if row.iter().fold(0, |most, pixel| u32::from_le_bytes(*pixel).max(most)) >> 24 <= u32::from(faint) {
                return None;
            }
            let (first, last) = (row.iter().position(shows)?, row.iter().rposition(shows)?);
            Some([IVec2::new(first as i32, y as i32), IVec2::new(last as i32, y as i32) + 1])
        };
        Some(around_all(self.rows().enumerate().filter_map(of_row))?.map(|corner| corner + self.corner))
    }

    pub fn trimmed(&self) -> Self {
        self.bounds(0).map(|bounds| self.cropped(bounds)).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.pixels.is_empty()
    }

    pub fn fade(&mut self, opacity: f32) {
        if opacity < 1.0 {
            self.edit(|_, pixel| pixel[3] = (f32::from(pixel[3]) * opacity + 0.5) as u8);
        }
    }

    /// What shows of it within `canvas`, on a canvas that is `factor` times smaller.
    pub fn shrunk(&self, canvas: UVec2, factor: i32) -> Self {
        let Some([low, high]) = self.bounds(0) else { return Self::default() };
        let (low, high) = (low.max(IVec2::ZERO), high.min(canvas.as_ivec2() / factor * factor));
        if low.cmpge(high).any() {
            return Self::default();
        }
        let (low, high) = (low / factor, (high + factor - 1) / factor);
        let large = self.cropped([low * factor, high * factor]);
        if factor == 1 {
            return large;
        }
        let mut small = Self::clear([low, high]);
        let (factor, width) = (factor as usize, small.pixels.width() as usize);
        let mut rows = large.rows();
        for small_row in small.pixels.as_chunks_mut::<4>().0.chunks_exact_mut(width) {
            let band: Vec<_> = rows.by_ref().take(factor).collect();
            for (x, pixel) in small_row.iter_mut().enumerate() {
                let mut sum = Vec4::ZERO;
                for pixel in band.iter().flat_map(|row| &row[x * factor..][..factor]) {
                    sum += Vec4::from(pixel.map(f32::from)).with_w(1.0) * f32::from(pixel[3]);
                }
                let mean = (sum / sum.w.max(1.0)).with_w(sum.w / (factor * factor) as f32);
                *pixel = (mean + 0.5).to_array().map(|channel| channel as u8);
            }
        }
        small
    }
}

//! How a tensor's numbers lie in memory.

use bytemuck::{Pod, Zeroable};

/// Every tensor is taken as a picture: its last axis is channels, and the one before that columns.
///
/// Channels are split into planes, in which a pixel has `lanes` of them. Filters want as many lanes as a vector has, so
/// that a row is a plain run of vectors; spare lanes are zero. With all channels in one plane, it is the file's order.
#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    pub channels: usize,
    pub lanes: usize,
}

impl Layout {
    pub fn plain(shape: &[usize]) -> Self {
        let from_end = |place| shape.iter().rev().nth(place).copied().unwrap_or(1);
        let rows = shape.iter().rev().skip(2).product();
        Self { rows, columns: from_end(1), channels: from_end(0), lanes: from_end(0) }
    }

    pub fn planar(shape: &[usize], lanes: usize) -> Self {
        Self { lanes, ..Self::plain(shape) }
    }

    pub fn pixels(self) -> usize {
        self.rows * self.columns
    }

    pub fn planes(self) -> usize {
        self.channels.div_ceil(self.lanes)
    }

    /// From one plane to the next. Planes that lay a power of two apart would push each other out of the cache.
    pub fn plane_stride(self) -> usize {
        let gap = if self.planes() > 1 && self.pixels().is_multiple_of(16) { 6 } else { 0 };
        (self.pixels() + gap) * self.lanes
    }

    pub fn len(self) -> usize {
        self.planes() * self.plane_stride()
    }

    /// Of the number that has this place in the file's order.
    pub fn place(self, plain: usize) -> usize {
        let (pixel, channel) = (plain / self.channels, plain % self.channels);
        channel / self.lanes * self.plane_stride() + pixel * self.lanes + channel % self.lanes
    }
}

/// Numbers that start on a cache line, so that no vector straddles two.
#[derive(Default)]
pub struct Floats(Vec<Line>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; 16]);

impl Floats {
    /// There may be a few more than `count`.
    pub fn zeros(count: usize) -> Self {
        Self(vec![Line::zeroed(); count.div_ceil(16)])
    }

    pub fn new(numbers: &[f32]) -> Self {
        let mut floats = Self::zeros(numbers.len());
        floats[..numbers.len()].copy_from_slice(numbers);
        floats
    }
}

impl std::ops::Deref for Floats {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        bytemuck::must_cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Floats {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}

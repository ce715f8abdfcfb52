//! A full convolution, in tiles of a few pixels by one or two planes, whose sums fill the registers.

use super::ending::Ending;
use super::{View, lanes, load};
use crate::vision::runner::graph::{Filter, Window};
use crate::vision::runner::tensor::{Floats, Layout};
use fearless_simd::prelude::*;

/// So many pixels' inputs stay in the cache while all planes are made from them.
const RUN_PIXELS: usize = 96;

pub struct Convolution {
    window: Window,
    /// The input with zeros round it, if windows reach beyond it.
    padded: Option<Layout>,
    to: Layout,
    plane_stride: usize,
    /// From a window's first pixel to each of its pixels in each plane.
    taps: Vec<usize>,
    /// In the order that they are read: by pair of output planes, tap, input lane and output channel.
    weights: Floats,
    ending: Ending,
}

/// Some output pixels that follow each other, in the planes from `plane` on.
#[derive(Clone, Copy)]
struct Run<'a> {
    /// From the first window on.
    input: &'a [f32],
    /// With the stride of its planes.
    added: Option<(&'a [f32], usize)>,
    first_pixel: usize,
    pixels: usize,
    plane: usize,
}

impl Convolution {
    /// A network's first filter reads the picture as it is, rather than in vectors that are mostly zeros.
    pub fn takes_rgb(filter: &Filter, input: Layout) -> bool {
        input.channels == 3 && filter.window.stride == 2
    }

    pub fn weights_len(filter: &Filter, from: Layout, to: Layout) -> usize {
        let [height, width] = filter.window.size;
        height * width * from.planes() * from.lanes * to.planes() * to.lanes
    }

    pub fn new(filter: &Filter, from: Layout, to: Layout) -> Self {
        let window @ Window { size: [height, width], stride, before } = filter.window;
        let (rows, columns) = ((to.rows - 1) * stride + height, (to.columns - 1) * stride + width);
        let is_inside = before == [0, 0] && rows <= from.rows && columns <= from.columns;
        let is_flat = window.size == [1, 1] && stride == 1;
        let padded = (!is_inside || (is_flat && columns != from.columns)).then_some(Layout { rows, columns, ..from });
        let source = padded.unwrap_or(from);
        let tap = |index: usize| (index / (height * width), index / width % height, index % width);
        let taps: Vec<_> = (0..from.planes() * height * width).map(tap).collect();

        let (mut weights, mut next) = (Floats::zeros(Self::weights_len(filter, from, to)), 0);
        for first in (0..to.planes()).step_by(2) {
            for &(plane, row, column) in &taps {
                for input in plane * from.lanes..(plane + 1) * from.lanes {
                    for output in first * to.lanes..to.planes().min(first + 2) * to.lanes {
                        if input < from.channels && output < to.channels {
                            weights[next] =
                                filter.weights[((output * height + row) * width + column) * from.channels + input];
                        }
                        next += 1;
                    }
                }
            }
        }
        let offset =
            |(plane, row, column)| plane * source.plane_stride() + (row * source.columns + column) * source.lanes;
        Self {
            window,
            padded,
            to,
            plane_stride: to.plane_stride(),
            taps: taps.into_iter().map(offset).collect(),
            weights,
            ending: Ending::new(filter),
        }
    }

    pub fn scratch_len(&self) -> usize {
        self.padded.map_or(0, Layout::len)
    }

    pub fn run<S: Simd>(&self, simd: S, input: View, added: Option<View>, output: &mut [f32], scratch: &mut [f32]) {
        let mut input = input;
        if let Some(layout) = self.padded {
            pad(input, self.window.before, &mut scratch[..layout.len()], layout);
            input = View { numbers: scratch, layout };
        }
        let (from, stride) = (input.layout, self.window.stride);
        let is_flat = self.window.size == [1, 1] && stride == 1;
        let added = added.map(|added| (added.numbers, added.layout.plane_stride()));
        let run_pixels = if is_flat { RUN_PIXELS } else { self.to.columns };
        for first_pixel in (0..self.to.pixels()).step_by(run_pixels) {
            let start = if is_flat { first_pixel } else { first_pixel / run_pixels * stride * from.columns };
            let pixels = run_pixels.min(self.to.pixels() - first_pixel);
            let run = Run { input: &input.numbers[start * from.lanes..], added, first_pixel, pixels, plane: 0 };
            match (from.lanes == 3, stride) {
                (true, _) => self.all_planes::<S, 2, true>(simd, run, output),
                (false, 1) => self.all_planes::<S, 1, false>(simd, run, output),
                (false, _) => self.all_planes::<S, 2, false>(simd, run, output),
            }
        }
    }

    fn all_planes<S: Simd, const STRIDE: usize, const IS_RGB: bool>(&self, simd: S, run: Run, output: &mut [f32]) {
        let planes = self.to.planes();
        for plane in (0..planes).step_by(2) {
            let run = Run { plane, ..run };
            // AVX-512 has twice the registers, and SSE2 needs some for its products.
            match (planes - plane, lanes::<S>()) {
                (1, _) => self.tiles::<S, STRIDE, IS_RGB, 8, 1>(simd, run, output),
                (_, 16) => self.tiles::<S, STRIDE, IS_RGB, 8, 2>(simd, run, output),
                (_, 8) => self.tiles::<S, STRIDE, IS_RGB, 6, 2>(simd, run, output),
                _ => self.tiles::<S, STRIDE, IS_RGB, 4, 2>(simd, run, output),
            }
        }
    }

    fn tiles<S: Simd, const STRIDE: usize, const IS_RGB: bool, const PIXELS: usize, const PLANES: usize>(
        &self,
        simd: S,
        run: Run,
        output: &mut [f32],
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut done = 0;
                while done + PIXELS <= run.pixels {
                    self.tile::<S, STRIDE, IS_RGB, PIXELS, PLANES>(simd, run, done, output);
                    done += PIXELS;
                }
                // A small tile is slow, so the last may rather do some pixels again.
                while done + 1 < run.pixels && run.pixels >= 4 {
                    self.tile::<S, STRIDE, IS_RGB, 4, PLANES>(simd, run, done.min(run.pixels - 4), output);
                    done += 4;
                }
                for pixel in done..run.pixels {
                    self.tile::<S, STRIDE, IS_RGB, 1, PLANES>(simd, run, pixel, output);
                }
            },
        );
    }

    /// Every slice here has a constant length, so that one check of bounds serves a hundred products.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the loops are unrolled into registers")]
    fn tile<S: Simd, const STRIDE: usize, const IS_RGB: bool, const PIXELS: usize, const PLANES: usize>(
        &self,
        simd: S,
        run: Run,
        first: usize,
        output: &mut [f32],
    ) {
        let depth = if IS_RGB { 3 } else { lanes::<S>() };
        let (pitch, plane_weights) = (STRIDE * depth, depth * lanes::<S>());
        let (input, weights) =
            (&run.input[first * pitch..], &self.weights[run.plane * self.taps.len() * plane_weights..]);
        let mut sums = [[S::f32s::splat(simd, 0.0); PIXELS]; PLANES];
        for plane in 0..PLANES {
            sums[plane] = [self.ending.bias(simd, run.plane + plane); PIXELS];
        }
        for (tap, weights) in self.taps.iter().zip(weights.chunks_exact(PLANES * plane_weights)) {
            let pixels = &input[*tap..][..(PIXELS - 1) * pitch + depth];
            for lane in 0..depth {
                for pixel in 0..PIXELS {
                    let number = S::f32s::splat(simd, pixels[pixel * pitch + lane]);
                    for plane in 0..PLANES {
                        sums[plane][pixel] =
                            number.mul_add(load(simd, weights, lane * PLANES + plane), sums[plane][pixel]);
                    }
                }
            }
        }
        let start = (run.first_pixel + first) * lanes::<S>();
        for plane in 0..PLANES {
            let mut sums = sums[plane];
            let plane = run.plane + plane;
            if let Some((added, stride)) = run.added
                && let Some(added) = added.get(plane * stride + start..)
                && added.len() >= PIXELS * lanes::<S>()
            {
                for pixel in 0..PIXELS {
                    sums[pixel] += load(simd, added, pixel);
                }
            }
            self.ending.finish(simd, plane, sums, &mut output[plane * self.plane_stride + start..]);
        }
    }
}

fn pad(input: View, [top, left]: [usize; 2], padded: &mut [f32], to: Layout) {
    let from = input.layout;
    let (left, kept) = (left.min(to.columns) * to.lanes, from.columns.min(to.columns.saturating_sub(left)) * to.lanes);
    for (plane, padded) in input.planes().zip(padded.chunks_exact_mut(to.plane_stride())) {
        for (row, padded) in padded.chunks_exact_mut(to.columns * to.lanes).take(to.rows).enumerate() {
            if (top..top + from.rows).contains(&row) {
                padded[..left].fill(0.0);
                padded[left..][..kept].copy_from_slice(&plane[(row - top) * from.columns * from.lanes..][..kept]);
                padded[left + kept..].fill(0.0);
            } else {
                padded.fill(0.0);
            }
        }
    }
}

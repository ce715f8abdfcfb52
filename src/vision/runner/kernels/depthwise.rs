//! A filter for each channel alone. Each plane's rows pass through a small ring, where they have zeros at their ends.

use super::ending::Ending;
use super::{View, lanes, load};
use crate::vision::runner::graph::{Filter, Window};
use crate::vision::runner::tensor::{Floats, Layout};
use fearless_simd::prelude::*;

/// More than a window is high. After them comes a row of zeros, for what lies above and below the picture.
const RING_ROWS: usize = 8;

pub struct Depthwise {
    window: Window,
    to: Layout,
    /// A padded row's length, in numbers.
    row_len: usize,
    /// By plane, row, column and lane.
    weights: Floats,
    ending: Ending,
}

impl Depthwise {
    pub fn new(filter: &Filter, from: Layout, to: Layout) -> Self {
        let window @ Window { size: [side, _], stride, before: [_, left] } = filter.window;
        let mut weights = Floats::zeros(to.planes() * side * side * to.lanes);
        for (index, weight) in filter.weights.iter().enumerate() {
            let (tap, channel) = (index / to.channels, index % to.channels);
            weights[(channel / to.lanes * side * side + tap) * to.lanes + channel % to.lanes] = *weight;
        }
        let columns = ((to.columns - 1) * stride + side).max(left + from.columns);
        Self { window, to, row_len: columns * to.lanes, weights, ending: Ending::new(filter) }
    }

    pub fn scratch_len(&self) -> usize {
        (RING_ROWS + 1) * self.row_len
    }

    pub fn run<S: Simd>(&self, simd: S, input: View, output: &mut [f32], scratch: &mut [f32]) {
        let ring = &mut scratch[..self.scratch_len()];
        ring.fill(0.0);
        match (self.window.size[0], self.window.stride) {
            (3, 1) => self.planes::<S, 3, 1>(simd, input, output, ring),
            (3, _) => self.planes::<S, 3, 2>(simd, input, output, ring),
            (_, 1) => self.planes::<S, 5, 1>(simd, input, output, ring),
            (_, _) => self.planes::<S, 5, 2>(simd, input, output, ring),
        }
    }

    /// Takes the tile that wastes least of a row.
    fn planes<S: Simd, const SIDE: usize, const STRIDE: usize>(
        &self,
        simd: S,
        input: View,
        output: &mut [f32],
        ring: &mut [f32],
    ) {
        match self.to.columns {
            ..4 => self.tiles::<S, SIDE, STRIDE, 1>(simd, input, output, ring),
            4..7 | 12 => self.tiles::<S, SIDE, STRIDE, 4>(simd, input, output, ring),
            7 | 14 | 28 => self.tiles::<S, SIDE, STRIDE, 7>(simd, input, output, ring),
            _ => self.tiles::<S, SIDE, STRIDE, 8>(simd, input, output, ring),
        }
    }

    #[allow(clippy::needless_range_loop, reason = "the loops are unrolled into registers")]
    fn tiles<S: Simd, const SIDE: usize, const STRIDE: usize, const PIXELS: usize>(
        &self,
        simd: S,
        input: View,
        output: &mut [f32],
        ring: &mut [f32],
    ) {
        let (from, to, [top, left]) = (input.layout, self.to, self.window.before);
        let (input_len, output_len) = (from.columns * from.lanes, to.columns * to.lanes);
        simd.vectorize(
            #[inline(always)]
            || {
                let planes = input.planes().zip(output.chunks_exact_mut(to.plane_stride()));
                for (plane, (input, output)) in planes.enumerate() {
                    let weights = &self.weights[plane * SIDE * SIDE * lanes::<S>()..][..SIDE * SIDE * lanes::<S>()];
                    let (bias, mut copied) = (self.ending.bias(simd, plane), 0);
                    for row in 0..to.rows {
                        while copied < from.rows && copied + top < row * STRIDE + SIDE {
                            let start = copied % RING_ROWS * self.row_len + left * lanes::<S>();
                            ring[start..][..input_len].copy_from_slice(&input[copied * input_len..][..input_len]);
                            copied += 1;
                        }
                        let mut rows = [&ring[..0]; SIDE];
                        for down in 0..SIDE {
                            let source = (row * STRIDE + down).wrapping_sub(top);
                            let place = if source < from.rows { source % RING_ROWS } else { RING_ROWS };
                            rows[down] = &ring[place * self.row_len..][..self.row_len];
                        }
                        let output = &mut output[row * output_len..][..output_len];
                        // The last tile may do some pixels again.
                        for tile in 0..to.columns.div_ceil(PIXELS) {
                            let first = (tile * PIXELS).min(to.columns - PIXELS) * lanes::<S>();
                            let sums = sums::<S, SIDE, STRIDE, PIXELS>(simd, &rows, first * STRIDE, weights, bias);
                            self.ending.finish(simd, plane, sums, &mut output[first..]);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the loops are unrolled into registers")]
fn sums<S: Simd, const SIDE: usize, const STRIDE: usize, const PIXELS: usize>(
    simd: S,
    rows: &[&[f32]; SIDE],
    start: usize,
    weights: &[f32],
    bias: S::f32s,
) -> [S::f32s; PIXELS] {
    let mut sums = [bias; PIXELS];
    for (row, weights) in rows.iter().zip(weights.chunks_exact(SIDE * lanes::<S>())) {
        let row = &row[start..][..((PIXELS - 1) * STRIDE + SIDE) * lanes::<S>()];
        for pixel in 0..PIXELS {
            for across in 0..SIDE {
                sums[pixel] =
                    load(simd, row, pixel * STRIDE + across).mul_add(load(simd, weights, across), sums[pixel]);
            }
        }
    }
    sums
}

//! Kernels that make a picture of another size, plane by plane.

use super::{View, lanes, load, store};
use crate::vision::runner::graph::Window;
use crate::vision::runner::tensor::Layout;
use fearless_simd::prelude::*;
use glam::{Affine2, Vec2};

pub fn max_pool<S: Simd>(simd: S, window: Window, input: View, output: &mut [f32], to: Layout) {
    let (from, Window { size: [height, width], stride, before: [top, left] }) = (input.layout, window);
    simd.vectorize(
        #[inline(always)]
        || {
            for (input, output) in input.planes().zip(output.chunks_exact_mut(to.plane_stride())) {
                for (row, output) in output.chunks_exact_mut(to.columns * lanes::<S>()).take(to.rows).enumerate() {
                    output.fill(f32::NEG_INFINITY);
                    for source in (row * stride).saturating_sub(top)..from.rows.min(row * stride + height - top) {
                        let input = &input[source * from.columns * lanes::<S>()..][..from.columns * lanes::<S>()];
                        for across in 0..width {
                            let skipped = left.saturating_sub(across).div_ceil(stride);
                            let sources = input.chunks_exact(lanes::<S>()).skip(skipped * stride + across - left);
                            let largest = output.chunks_exact_mut(lanes::<S>()).skip(skipped);
                            for (largest, source) in largest.zip(sources.step_by(stride)) {
                                load(simd, largest, 0).max(load(simd, source, 0)).store_slice(largest);
                            }
                        }
                    }
                }
            }
        },
    );
}

pub fn resize<S: Simd>(simd: S, input: View, output: &mut [f32], to: Layout) {
    let scale = size(input.layout) / size(to);
    let last = size(input.layout) - 1.0;
    sample(simd, input, output, to, |centre| Some((centre * scale - 0.5).clamp(Vec2::ZERO, last)));
}

/// What lies outside the input is zero.
pub fn cut_out<S: Simd>(simd: S, input: View, to_input: Affine2, output: &mut [f32], to: Layout) {
    let last = size(input.layout) - 1.0;
    sample(simd, input, output, to, |centre| {
        Some(to_input.transform_point2(centre) - 0.5)
            .filter(|place| place.cmpge(Vec2::ZERO).all() && place.cmple(last).all())
    });
}

fn size(layout: Layout) -> Vec2 {
    Vec2::new(layout.columns as f32, layout.rows as f32)
}

/// `place` is given an output pixel's centre, and says between which of the input's pixels it lies.
fn sample<S: Simd>(simd: S, input: View, output: &mut [f32], to: Layout, place: impl Fn(Vec2) -> Option<Vec2>) {
    let (from, from_stride, to_stride) = (input.layout, input.layout.plane_stride(), to.plane_stride());
    simd.vectorize(
        #[inline(always)]
        || {
            for pixel in 0..to.pixels() {
                let found = place(Vec2::new((pixel % to.columns) as f32, (pixel / to.columns) as f32) + 0.5);
                let (place, strength) = found.map_or((Vec2::ZERO, 0.0), |place| (place, 1.0));
                let (left, top) = (place.x as usize, place.y as usize);
                let (right, bottom) = ((left + 1).min(from.columns - 1), (top + 1).min(from.rows - 1));
                let share = place - Vec2::new(left as f32, top as f32);
                let corners = [
                    (top * from.columns + left, (1.0 - share.x) * (1.0 - share.y) * strength),
                    (top * from.columns + right, share.x * (1.0 - share.y)),
                    (bottom * from.columns + left, (1.0 - share.x) * share.y),
                    (bottom * from.columns + right, share.x * share.y),
                ];
                for (input, output) in input.numbers.chunks(from_stride).zip(output.chunks_mut(to_stride)) {
                    let mut sum = S::f32s::splat(simd, 0.0);
                    for (corner, weight) in corners {
                        sum = load(simd, input, corner).mul_add(weight, sum);
                    }
                    store::<S>(sum, output, pixel);
                }
            }
        },
    );
}

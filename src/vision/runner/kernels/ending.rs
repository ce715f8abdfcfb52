//! What both kinds of filter do before and after their sums, while those are still in registers.

use super::{lanes, load};
use crate::vision::runner::graph::{Activation, Filter, Range, UNLIMITED};
use crate::vision::runner::tensor::Floats;
use fearless_simd::prelude::*;

pub struct Ending {
    biases: Floats,
    slopes: Option<Floats>,
    range: Option<Range>,
}

impl Ending {
    pub fn new(filter: &Filter) -> Self {
        let (slopes, range) = match &filter.activation {
            Activation::Clamp(UNLIMITED) => (None, None),
            Activation::Clamp(range) => (None, Some(*range)),
            Activation::Leak(slopes) => (Some(Floats::new(slopes)), None),
        };
        Self { biases: Floats::new(&filter.biases), slopes, range }
    }

    #[inline(always)]
    pub fn bias<S: Simd>(&self, simd: S, plane: usize) -> S::f32s {
        load(simd, &self.biases, plane)
    }

    /// Activates the sums of some pixels in a row, and writes them to the start of `output`.
    #[inline(always)]
    pub fn finish<S: Simd, const PIXELS: usize>(
        &self,
        simd: S,
        plane: usize,
        mut sums: [S::f32s; PIXELS],
        output: &mut [f32],
    ) {
        if let Some(slopes) = &self.slopes {
            let (slope, zero) = (load(simd, slopes, plane), S::f32s::splat(simd, 0.0));
            for sum in &mut sums {
                *sum = sum.min(zero).mul_add(slope, sum.max(zero));
            }
        } else if let Some([low, high]) = self.range {
            for sum in &mut sums {
                *sum = sum.max(low).min(high);
            }
        }
        let output = &mut output[..PIXELS * lanes::<S>()];
        for (pixel, sum) in sums.iter().enumerate() {
            super::store::<S>(*sum, output, pixel);
        }
    }
}

//! Plain arithmetic, which the compiler turns into vectors by itself.

use super::View;
use crate::vision::runner::graph::{Binary, Range, Unary};
use crate::vision::runner::tensor::Layout;
use fearless_simd::Simd;

pub fn binary<S: Simd>(simd: S, function: Binary, range: Range, sides: [View; 2], output: &mut [f32], to: Layout) {
    simd.vectorize(
        #[inline(always)]
        || match function {
            Binary::Add => broadcast(sides, output, to, |left, right| left + right),
            Binary::Subtract => broadcast(sides, output, to, |left, right| left - right),
            Binary::Multiply => broadcast(sides, output, to, |left, right| left * right),
            Binary::Divide => broadcast(sides, output, to, |left, right| left / right),
            Binary::SquaredDifference => broadcast(sides, output, to, |left, right| (left - right) * (left - right)),
            Binary::Leak => broadcast(sides, output, to, |left, slope| left.max(0.0) + left.min(0.0) * slope),
        },
    );
    if range[0].is_finite() {
        for number in output {
            *number = number.clamp(range[0], range[1]);
        }
    }
}

/// A side with one pixel serves all pixels, and one with one channel all channels.
#[inline(always)]
fn broadcast(sides: [View; 2], output: &mut [f32], to: Layout, function: impl Fn(f32, f32) -> f32) {
    let are_alike = sides.iter().all(|side| side.layout == to);
    let width = if are_alike { output.len() } else { to.channels };
    for (pixel, output) in output.chunks_exact_mut(width).enumerate() {
        let [left, right] = sides.map(|View { numbers, layout }| {
            if are_alike || layout.pixels() == 1 {
                numbers
            } else {
                &numbers[pixel * layout.channels..][..layout.channels]
            }
        });
        match (left, right) {
            ([left], _) => {
                for (number, right) in output.iter_mut().zip(right) {
                    *number = function(*left, *right);
                }
            }
            (_, [right]) => {
                for (number, left) in output.iter_mut().zip(left) {
                    *number = function(*left, *right);
                }
            }
            _ => {
                for ((number, left), right) in output.iter_mut().zip(left).zip(right) {
                    *number = function(*left, *right);
                }
            }
        }
    }
}

pub fn unary(function: Unary, input: &[f32], output: &mut [f32]) {
    for (number, input) in output.iter_mut().zip(input) {
        *number = match function {
            Unary::Clamp([low, high]) => input.clamp(low, high),
            Unary::Negate => -input,
            Unary::Root => input.sqrt(),
            Unary::InverseRoot => input.sqrt().recip(),
            Unary::Logistic => 1.0 / (1.0 + (-input).exp()),
        };
    }
}

pub fn sum(input: &[f32], count: usize, width: usize, scale: f32, output: &mut [f32]) {
    for (rows, sums) in input.chunks_exact(count * width).zip(output.chunks_exact_mut(width)) {
        if let [sum] = sums {
            *sum = rows.iter().fold(0.0, |sum, number| number.algebraic_add(sum)) * scale;
            continue;
        }
        sums.fill(0.0);
        for row in rows.chunks_exact(width) {
            for (sum, number) in sums.iter_mut().zip(row) {
                *sum += number * scale;
            }
        }
    }
}

//! The arithmetic. Each kernel is written once, for vectors of any width, and compiled for three instruction sets.
//!
//! What is generic over [`Simd`] must be inlined into a `vectorize` call, or it is compiled without the wider instructions.

mod attention;
mod convolution;
mod depthwise;
mod elementwise;
mod ending;
mod resampling;

use crate::vision::runner::graph::{Binary, Framing, Range, Unary, Window};
use crate::vision::runner::tensor::Layout;
pub use convolution::Convolution;
pub use depthwise::Depthwise;
use fearless_simd::{Level, Simd, SimdBase};

#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Token);

#[derive(Clone, Copy, Debug)]
enum Token {
    Avx512(fearless_simd::Avx512),
    Avx2(fearless_simd::Avx2),
    Sse2(fearless_simd::Sse2),
}

impl InstructionSet {
    /// Those that this processor has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let level = Level::new();
        let tokens =
            [level.as_avx512().map(Token::Avx512), level.as_avx2().map(Token::Avx2), level.as_sse2().map(Token::Sse2)];
        tokens.into_iter().flatten().map(Self)
    }

    /// The fastest, unless `CEETUBER_INSTRUCTIONS` names another, as a benchmark does.
    pub fn chosen() -> Self {
        let named = std::env::var("CEETUBER_INSTRUCTIONS").unwrap_or_default();
        let named = Self::available().find(|set| set.name().eq_ignore_ascii_case(&named));
        named.or_else(|| Self::available().next()).expect("every x86-64 processor has SSE2")
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Avx512(_) => "AVX-512",
            Token::Avx2(_) => "AVX2",
            Token::Sse2(_) => "SSE2",
        }
    }

    pub(super) fn lanes(self) -> usize {
        match self.0 {
            Token::Avx512(_) => lanes::<fearless_simd::Avx512>(),
            Token::Avx2(_) => lanes::<fearless_simd::Avx2>(),
            Token::Sse2(_) => lanes::<fearless_simd::Sse2>(),
        }
    }
}

const fn lanes<S: Simd>() -> usize {
    S::f32s::LEN
}

/// The vector that has this number in a run of them.
#[inline(always)]
fn load<S: Simd>(simd: S, numbers: &[f32], index: usize) -> S::f32s {
    S::f32s::from_slice(simd, &numbers[index * lanes::<S>()..][..lanes::<S>()])
}

#[inline(always)]
fn store<S: Simd>(vector: S::f32s, numbers: &mut [f32], index: usize) {
    vector.store_slice(&mut numbers[index * lanes::<S>()..][..lanes::<S>()]);
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub numbers: &'a [f32],
    pub layout: Layout,
}

impl<'a> View<'a> {
    fn planes(self) -> impl Iterator<Item = &'a [f32]> {
        self.numbers.chunks_exact(self.layout.plane_stride())
    }
}

/// A step's input at a place, if it has so many.
pub type Inputs<'a> = &'a dyn Fn(usize) -> Option<View<'a>>;

pub enum Kernel {
    Convolution(Convolution),
    Depthwise(Depthwise),
    MaxPool(Window),
    Resize,
    CutOut,
    /// For each input, from where to where each number goes. What is not written is zero.
    Move(Vec<Vec<[u32; 2]>>),
    Binary(Binary, Range),
    Unary(Unary),
    Sum {
        count: usize,
        width: usize,
        scale: f32,
    },
    FrameLandmarks(Framing),
    PlaceLandmarks,
}

impl Kernel {
    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Convolution(convolution) => convolution.scratch_len(),
            Self::Depthwise(depthwise) => depthwise.scratch_len(),
            _ => 0,
        }
    }

    pub fn run(
        &self,
        instructions: InstructionSet,
        inputs: Inputs,
        output: &mut [f32],
        to: Layout,
        scratch: &mut [f32],
    ) {
        match instructions.0 {
            Token::Avx512(simd) => self.run_with(simd, inputs, output, to, scratch),
            Token::Avx2(simd) => self.run_with(simd, inputs, output, to, scratch),
            Token::Sse2(simd) => self.run_with(simd, inputs, output, to, scratch),
        }
    }

    fn run_with<S: Simd>(&self, simd: S, inputs: Inputs, output: &mut [f32], to: Layout, scratch: &mut [f32]) {
        let input = |place| inputs(place).expect("operators were checked to have their inputs");
        let first = input(0);
        match self {
            Self::Convolution(convolution) => convolution.run(simd, first, inputs(1), output, scratch),
            Self::Depthwise(depthwise) => depthwise.run(simd, first, output, scratch),
            Self::MaxPool(window) => resampling::max_pool(simd, *window, first, output, to),
            Self::Resize => resampling::resize(simd, first, output, to),
            Self::CutOut => resampling::cut_out(simd, first, attention::affine(input(1).numbers), output, to),
            Self::Move(moves) => {
                output.fill(0.0);
                for (place, moves) in moves.iter().enumerate() {
                    let numbers = input(place).numbers;
                    for &[from, to] in moves {
                        output[to as usize] = numbers[from as usize];
                    }
                }
            }
            Self::Binary(function, range) => {
                elementwise::binary(simd, *function, *range, [first, input(1)], output, to)
            }
            Self::Unary(function) => elementwise::unary(*function, first.numbers, output),
            &Self::Sum { count, width, scale } => elementwise::sum(first.numbers, count, width, scale, output),
            Self::FrameLandmarks(framing) => attention::frame(framing, first.numbers, output),
            Self::PlaceLandmarks => attention::place(first.numbers, attention::affine(input(1).numbers), output),
        }
    }
}

//! A network whose shapes all agree, with nothing left of the file's format. Tensors go by their numbers.

use super::Unfit;
use super::rearranging::Piece;

pub struct Graph {
    pub shapes: Vec<Vec<usize>>,
    /// Those that nodes take as inputs. Weights are in their filters.
    pub constants: Vec<(usize, Vec<f32>)>,
    /// Each comes after those that it reads.
    pub nodes: Vec<Node>,
    pub input: usize,
    pub outputs: Vec<usize>,
    pub budget: Budget,
}

pub struct Node {
    pub operation: Operation,
    pub inputs: Vec<usize>,
    pub output: usize,
}

pub enum Operation {
    /// A second input is added before the activation. It may have fewer channels.
    Convolution(Filter),
    Depthwise(Filter),
    MaxPool(Window),
    /// Bilinear, between the pixels' centres.
    Resize,
    /// Zeros before each axis. The output's shape says how many come after.
    Pad(Vec<usize>),
    /// A piece for each input.
    Rearrange(Vec<Piece>),
    Binary(Binary, Range),
    Unary(Unary),
    /// Over `count` rows of `width` numbers, again and again.
    Sum {
        count: usize,
        width: usize,
        scale: f32,
    },
    /// The three with which MediaPipe's attention mesh takes a closer look at lips and eyes.
    FrameLandmarks(Framing),
    CutOut,
    PlaceLandmarks,
}

pub struct Filter {
    pub window: Window,
    /// By output channel, row, column and input channel. A depthwise filter lacks the first.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    pub activation: Activation,
}

/// Pairs are rows, then columns.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: usize,
    /// How far the first window starts outside the input.
    pub before: [usize; 2],
}

#[derive(PartialEq)]
pub enum Activation {
    Clamp(Range),
    /// For each channel, the slope below zero.
    Leak(Vec<f32>),
}

pub type Range = [f32; 2];
pub const UNLIMITED: Range = [f32::NEG_INFINITY, f32::INFINITY];

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquaredDifference,
    Leak,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Clamp(Range),
    Negate,
    Root,
    InverseRoot,
    Logistic,
}

/// A turned box round some landmarks.
#[derive(Clone)]
pub struct Framing {
    pub landmarks: Vec<usize>,
    /// The line through these two has the angle `radians` in the box.
    pub level: [usize; 2],
    pub radians: f32,
    pub margin: glam::Vec2,
    pub pixels: glam::Vec2,
}

/// What a file may still ask for, so that a small one cannot take all memory, or minutes for a picture.
pub struct Budget {
    numbers: usize,
    products: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { numbers: 1 << 26, products: 1 << 34 }
    }
}

impl Budget {
    pub fn store(&mut self, numbers: usize) -> Result<(), Unfit> {
        self.numbers = self.numbers.checked_sub(numbers).ok_or(Unfit::TooLarge)?;
        Ok(())
    }

    pub fn compute(&mut self, numbers: usize, products_each: usize) -> Result<(), Unfit> {
        self.products = self.products.checked_sub(numbers.saturating_mul(products_each)).ok_or(Unfit::TooLarge)?;
        Ok(())
    }
}

impl Graph {
    /// For each tensor, how many nodes read it. Being an output counts too.
    pub fn readers(&self) -> Vec<usize> {
        let mut readers = vec![0; self.shapes.len()];
        for tensor in self.nodes.iter().flat_map(|node| &node.inputs).chain(&self.outputs) {
            readers[*tensor] += 1;
        }
        readers
    }

    pub fn drop_unread(&mut self) {
        let mut readers = self.readers();
        for node in self.nodes.iter().rev() {
            if readers[node.output] == 0 {
                for input in &node.inputs {
                    readers[*input] -= 1;
                }
            }
        }
        self.nodes.retain(|node| readers[node.output] > 0);
        self.constants.retain(|(tensor, _)| readers[*tensor] > 0);
    }
}

//! Runs a TensorFlow Lite network on one core. All checking and all allocating is done while loading.
//!
//! [`tflite`] reads the file, [`operators`] checks each operator and makes a [`graph`] of them, [`fusing`] joins
//! neighbours, and [`plan`] gives each tensor its memory and each node one of the [`kernels`].

mod flex_map;
mod fusing;
mod graph;
mod kernels;
mod operators;
mod plan;
mod rearranging;
mod tensor;
mod tflite;

pub use kernels::InstructionSet;
use plan::Plan;

/// Why a file cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("it is not a TensorFlow Lite network")]
    NotTflite,
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("it uses {0}, which is not supported")]
    Unsupported(String),
    #[error("it is far larger than a tracking network")]
    TooLarge,
}

fn check(is_sound: bool, otherwise: &'static str) -> Result<(), Unfit> {
    if is_sound { Ok(()) } else { Err(Unfit::Damaged(otherwise)) }
}

fn support(is_supported: bool, feature: &str) -> Result<(), Unfit> {
    if is_supported { Ok(()) } else { Err(Unfit::Unsupported(feature.into())) }
}

/// Fill [`Self::input`], call [`Self::run`], and read [`Self::output`]. Numbers lie as in the file: channels last.
pub struct Runner {
    plan: Plan,
    input_shape: Vec<usize>,
}

impl Runner {
    /// `outputs` are the places, among the file's, of those that will be read. What only others need is not computed.
    pub fn new(tflite: &[u8], outputs: &[usize], instructions: InstructionSet) -> Result<Self, Unfit> {
        let mut graph = operators::read(&tflite::File::read(tflite)?, outputs)?;
        fusing::fuse(&mut graph);
        let input_shape = graph.shapes[graph.input].clone();
        Ok(Self { plan: Plan::new(graph, instructions)?, input_shape })
    }

    pub fn input_shape(&self) -> &[usize] {
        &self.input_shape
    }

    pub fn input(&mut self) -> &mut [f32] {
        self.plan.input()
    }

    pub fn run(&mut self) {
        self.plan.run();
    }

    /// `index` counts the outputs that were asked for.
    pub fn output(&self, index: usize) -> &[f32] {
        self.plan.output(index)
    }
}

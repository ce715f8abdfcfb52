//! Chooses each tensor's layout and buffer, and each node's kernel. Running is then a walk down a list.

use super::Unfit;
use super::graph::{Binary, Graph, Node, Operation};
use super::kernels::{Convolution, Depthwise, InstructionSet, Kernel, View};
use super::rearranging::Piece;
use super::tensor::{Floats, Layout};

pub struct Plan {
    instructions: InstructionSet,
    steps: Vec<Step>,
    values: Vec<Value>,
    buffers: Vec<Floats>,
    /// For a filter's padded copy of its input.
    scratch: Floats,
    outputs: Vec<usize>,
}

/// One tensor in one layout. The first is the network's input.
struct Value {
    tensor: usize,
    layout: Layout,
    buffer: usize,
}

struct Step {
    kernel: Kernel,
    inputs: Vec<usize>,
    output: usize,
}

impl Plan {
    pub fn new(mut graph: Graph, instructions: InstructionSet) -> Result<Self, Unfit> {
        let mut plan = Self {
            instructions,
            steps: Vec::new(),
            values: Vec::new(),
            buffers: Vec::new(),
            scratch: Floats::default(),
            outputs: Vec::new(),
        };
        let constants = std::mem::take(&mut graph.constants);
        for tensor in [graph.input].into_iter().chain(constants.iter().map(|(tensor, _)| *tensor)) {
            plan.values.push(Value { tensor, layout: Layout::plain(&graph.shapes[tensor]), buffer: 0 });
        }
        let nodes = std::mem::take(&mut graph.nodes);
        for (index, node) in nodes.iter().enumerate() {
            plan.add_node(&mut graph, node, &nodes[index + 1..])?;
        }
        for tensor in graph.outputs.clone() {
            let layout = Layout::plain(&graph.shapes[tensor]);
            let value = plan.converted(&mut graph, tensor, layout)?;
            plan.outputs.push(value);
        }

        let sizes = plan.share_buffers();
        let scratch = plan.steps.iter().map(|step| step.kernel.scratch_len()).max().unwrap_or(0);
        graph.budget.store(sizes.iter().sum::<usize>() + scratch)?;
        plan.buffers = sizes.into_iter().map(Floats::zeros).collect();
        plan.scratch = Floats::zeros(scratch);
        for (value, (_, numbers)) in plan.values[1..].iter().zip(&constants) {
            plan.buffers[value.buffer][..numbers.len()].copy_from_slice(numbers);
        }
        Ok(plan)
    }

    /// As its node wrote it.
    fn original(&self, tensor: usize) -> usize {
        self.values.iter().position(|value| value.tensor == tensor).expect("operators were checked to be in order")
    }

    /// The layout in which `node` must have its input at `place`, if it minds.
    fn wanted(&self, graph: &Graph, node: &Node, place: usize) -> Option<Layout> {
        let shape = &graph.shapes[node.inputs[place]];
        let (plain, planar) = (Layout::plain(shape), Layout::planar(shape, self.instructions.lanes()));
        Some(match &node.operation {
            Operation::Pad(_) | Operation::Rearrange(_) => return None,
            Operation::Convolution(filter) if place == 0 && Convolution::takes_rgb(filter, plain) => plain,
            Operation::Convolution(_) | Operation::Depthwise(_) | Operation::MaxPool(_) | Operation::Resize => planar,
            Operation::CutOut if place == 0 => planar,
            // A sum of two large pictures stays as the filters round it have them.
            Operation::Binary(Binary::Add, _) if plain.rows > 1 => {
                if node.inputs.iter().all(|input| graph.shapes[*input] == *shape) { planar } else { plain }
            }
            _ => plain,
        })
    }

    fn add_node(&mut self, graph: &mut Graph, node: &Node, later: &[Node]) -> Result<(), Unfit> {
        let mut inputs = Vec::new();
        for (place, &tensor) in node.inputs.iter().enumerate() {
            inputs.push(match self.wanted(graph, node, place) {
                Some(layout) => self.converted(graph, tensor, layout)?,
                None => self.original(tensor),
            });
        }
        let (from, shape) = (self.values[inputs[0]].layout, graph.shapes[node.output].clone());
        let (plain, planar) = (Layout::plain(&shape), Layout::planar(&shape, self.instructions.lanes()));
        // Moving numbers costs the same whatever their layout, so they go straight to where they are wanted next.
        let next = later
            .iter()
            .find_map(|next| self.wanted(graph, next, next.inputs.iter().position(|input| *input == node.output)?));
        let next = next.unwrap_or(plain);
        let (kernel, layout) = match &node.operation {
            Operation::Convolution(filter) => {
                graph.budget.store(Convolution::weights_len(filter, from, planar))?;
                (Kernel::Convolution(Convolution::new(filter, from, planar)), planar)
            }
            Operation::Depthwise(filter) => (Kernel::Depthwise(Depthwise::new(filter, from, planar)), planar),
            Operation::MaxPool(window) => (Kernel::MaxPool(*window), planar),
            Operation::Resize => (Kernel::Resize, planar),
            Operation::CutOut => (Kernel::CutOut, planar),
            Operation::Pad(before) => {
                let piece = Piece::placed(&graph.shapes[node.inputs[0]], &shape, before);
                (self.mover(graph, &[piece], &inputs, next)?, next)
            }
            Operation::Rearrange(pieces) => (self.mover(graph, pieces, &inputs, next)?, next),
            Operation::Binary(function, range) => {
                (Kernel::Binary(*function, *range), if from.lanes == from.channels { plain } else { planar })
            }
            Operation::Unary(function) => (Kernel::Unary(*function), plain),
            &Operation::Sum { count, width, scale } => (Kernel::Sum { count, width, scale }, plain),
            Operation::FrameLandmarks(framing) => (Kernel::FrameLandmarks(framing.clone()), plain),
            Operation::PlaceLandmarks => (Kernel::PlaceLandmarks, plain),
        };
        self.add_step(kernel, inputs, node.output, layout);
        Ok(())
    }

    fn add_step(&mut self, kernel: Kernel, inputs: Vec<usize>, tensor: usize, layout: Layout) {
        self.steps.push(Step { kernel, inputs, output: self.values.len() });
        self.values.push(Value { tensor, layout, buffer: 0 });
    }

    fn converted(&mut self, graph: &mut Graph, tensor: usize, layout: Layout) -> Result<usize, Unfit> {
        if let Some(known) = self.values.iter().position(|value| value.tensor == tensor && value.layout == layout) {
            return Ok(known);
        }
        let (inputs, whole) = (vec![self.original(tensor)], Piece::whole(&graph.shapes[tensor]));
        let kernel = self.mover(graph, &[whole], &inputs, layout)?;
        self.add_step(kernel, inputs, tensor, layout);
        Ok(self.values.len() - 1)
    }

    fn mover(&self, graph: &mut Graph, pieces: &[Piece], inputs: &[usize], to: Layout) -> Result<Kernel, Unfit> {
        let mut moves = Vec::new();
        for (piece, input) in pieces.iter().zip(inputs) {
            graph.budget.store(2 * piece.count())?;
            let from = self.values[*input].layout;
            moves.push(piece.places().map(|[source, end]| [from.place(source) as u32, to.place(end) as u32]).collect());
        }
        Ok(Kernel::Move(moves))
    }

    /// Gives each buffer's length. A step takes the buffer that was freed last, which is likeliest to be in the cache.
    fn share_buffers(&mut self) -> Vec<usize> {
        let given = self.values.len() - self.steps.len();
        let mut last_reader = vec![0; self.values.len()];
        for (index, step) in self.steps.iter().enumerate() {
            for input in &step.inputs {
                last_reader[*input] = index;
            }
        }
        for kept in (0..given).chain(self.outputs.iter().copied()) {
            last_reader[kept] = usize::MAX;
        }
        let (mut sizes, mut free) = (Vec::new(), Vec::new());
        for value in 0..self.values.len() {
            let buffer = free.pop().unwrap_or(sizes.len());
            sizes.resize(sizes.len().max(buffer + 1), 0);
            sizes[buffer] = self.values[value].layout.len().max(sizes[buffer]);
            self.values[value].buffer = buffer;
            let Some(step) = value.checked_sub(given) else { continue };
            for &input in &self.steps[step].inputs {
                if last_reader[input] == step && !free.contains(&self.values[input].buffer) {
                    free.push(self.values[input].buffer);
                }
            }
        }
        sizes
    }

    pub fn input(&mut self) -> &mut [f32] {
        let Value { layout, buffer, .. } = self.values[0];
        &mut self.buffers[buffer][..layout.len()]
    }

    pub fn output(&self, index: usize) -> &[f32] {
        self.view(self.outputs[index]).numbers
    }

    fn view(&self, value: usize) -> View<'_> {
        let Value { layout, buffer, .. } = self.values[value];
        View { numbers: &self.buffers[buffer][..layout.len()], layout }
    }

    pub fn run(&mut self) {
        let mut scratch = std::mem::take(&mut self.scratch);
        for step in &self.steps {
            let Value { layout, buffer, .. } = self.values[step.output];
            let mut output = std::mem::take(&mut self.buffers[buffer]);
            let input = |place: usize| step.inputs.get(place).map(|value| self.view(*value));
            step.kernel.run(self.instructions, &input, &mut output[..layout.len()], layout, &mut scratch);
            self.buffers[buffer] = output;
        }
        self.scratch = scratch;
    }
}

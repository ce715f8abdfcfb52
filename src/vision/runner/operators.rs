//! Checks each operator of a file against its tensors' shapes, and makes a node of it. Kernels rely on these checks.

use super::graph::{
    Activation, Binary, Budget, Filter, Framing, Graph, Node, Operation, Range, UNLIMITED, Unary, Window,
};
use super::rearranging::Piece;
use super::tflite::{File, Operator, Tensor};
use super::{Unfit, check, flex_map, support};
use glam::Vec2;

/// `BuiltinOperator` in the schema.
#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(i32)]
enum Code {
    Add = 0,
    Concatenation = 2,
    Convolution = 3,
    Depthwise = 4,
    DepthToSpace = 5,
    Dequantize = 6,
    FullyConnected = 9,
    Logistic = 14,
    MaxPool = 17,
    Multiply = 18,
    Relu = 19,
    Relu6 = 21,
    Reshape = 22,
    ResizeBilinear = 23,
    Custom = 32,
    Pad = 34,
    Transpose = 39,
    Mean = 40,
    Subtract = 41,
    Divide = 42,
    StridedSlice = 45,
    Prelu = 54,
    Negate = 59,
    Sum = 74,
    Root = 75,
    InverseRoot = 76,
    SquaredDifference = 99,
    Densify = 124,
}

const RELU: Range = [0.0, f32::INFINITY];
const RELU6: Range = [0.0, 6.0];
const MISMATCH: &str = "an operator does not fit its tensors";
const MAX_WINDOW: i32 = 16;

/// An operation, how many of the operator's inputs it reads while running, and the shape that it makes.
type Checked = (Operation, usize, Vec<usize>);

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Unwritten,
    Computed,
    /// In this tensor of the file, which may be packed.
    Stored(usize),
}

struct Reader<'a> {
    file: &'a File<'a>,
    origins: Vec<Origin>,
    budget: Budget,
}

pub fn read(file: &File, outputs: &[usize]) -> Result<Graph, Unfit> {
    let [input] = file.inputs[..] else { return Err(Unfit::Unsupported("several inputs".into())) };
    support(file.tensors[input].is_float32(), "a quantised input")?;
    let stored = |(index, tensor): (usize, &Tensor)| {
        if tensor.data.is_empty() { Origin::Unwritten } else { Origin::Stored(index) }
    };
    let origins = file.tensors.iter().enumerate().map(stored).collect();
    let mut reader = Reader { file, origins, budget: Budget::default() };
    reader.origins[input] = Origin::Computed;

    let (mut nodes, mut constants) = (Vec::new(), Vec::<(usize, Vec<f32>)>::new());
    for operator in &file.operators {
        let Some(node) = reader.node(operator)? else { continue };
        for &input in &node.inputs {
            if reader.origins[input] != Origin::Computed && constants.iter().all(|(known, _)| *known != input) {
                constants.push((input, reader.floats(input)?));
            }
        }
        nodes.push(node);
    }
    let computed =
        |place: &usize| file.outputs.get(*place).filter(|tensor| reader.origins[**tensor] == Origin::Computed);
    let outputs = outputs.iter().map(|place| computed(place).copied()).collect::<Option<_>>();
    let outputs = outputs.ok_or(Unfit::Damaged("an output is missing"))?;
    let shapes = file.tensors.iter().map(|tensor| tensor.shape.clone()).collect();
    Ok(Graph { shapes, constants, nodes, input, outputs, budget: reader.budget })
}

impl<'a> Reader<'a> {
    fn shape(&self, tensor: usize) -> &'a [usize] {
        &self.file.tensors[tensor].shape
    }

    fn floats(&mut self, tensor: usize) -> Result<Vec<f32>, Unfit> {
        let Origin::Stored(stored) = self.origins[tensor] else { return Err(Unfit::Damaged("weights are missing")) };
        self.budget.store(self.file.tensors[stored].count())?;
        self.file.tensors[stored].floats()
    }

    fn integers(&self, operator: &Operator, place: usize) -> Result<Vec<i32>, Unfit> {
        self.file.tensors[input(operator, place)?].integers()
    }

    /// `None` for an operator that only unpacks weights.
    fn node(&mut self, operator: &Operator) -> Result<Option<Node>, Unfit> {
        let code = Code::from_repr(operator.code).ok_or(Unfit::Unsupported(format!("operator {}", operator.code)))?;
        let (first, output) = (input(operator, 0)?, operator.output);
        let is_in_order = operator.inputs.iter().all(|input| self.origins[*input] != Origin::Unwritten);
        check(is_in_order && self.origins[output] == Origin::Unwritten, "its operators are out of order")?;
        if matches!(code, Code::Dequantize | Code::Densify) {
            support(self.origins[first] != Origin::Computed, "quantised arithmetic")?;
            check(self.shape(first) == self.shape(output), MISMATCH)?;
            self.origins[output] = self.origins[first];
            return Ok(None);
        }
        support(self.file.tensors[output].is_float32(), "quantised arithmetic")?;
        let (operation, read, shape) = self.checked(code, operator, self.shape(first))?;
        check(shape == self.shape(output), MISMATCH)?;
        // The slowest kernels take about as long for a number as the fastest for this many products.
        self.budget.compute(shape.iter().product(), 64)?;
        self.origins[output] = Origin::Computed;
        Ok(Some(Node { operation, inputs: operator.inputs[..read].into(), output }))
    }

    fn checked(&mut self, code: Code, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        let unary = |function| (Operation::Unary(function), 1, shape.to_vec());
        let moved = |(piece, made)| (Operation::Rearrange(vec![piece]), 1, made);
        Ok(match code {
            Code::Convolution | Code::Depthwise => self.convolution(code, operator, shape)?,
            Code::FullyConnected => self.fully_connected(operator, shape)?,
            Code::MaxPool => {
                support(operator.choice(5)? == 0, "an activation after pooling")?;
                let (window, [rows, columns]) = window(operator, shape, [side(operator, 4)?, side(operator, 3)?])?;
                self.budget.compute(rows * columns * shape[3], 4 * window.size[0] * window.size[1])?;
                (Operation::MaxPool(window), 1, vec![1, rows, columns, shape[3]])
            }
            Code::ResizeBilinear => {
                support(operator.choice(2)? == 0 && operator.choice(3)? != 0, "resizing between corners")?;
                let [rows, columns] = self.integers(operator, 1)?[..] else { return Err(Unfit::Damaged(MISMATCH)) };
                (Operation::Resize, 1, vec![1, rows as usize, columns as usize, picture(shape)?[2]])
            }
            Code::Add => self.binary(Binary::Add, fused_range(operator, 0)?, operator)?,
            Code::Subtract => self.binary(Binary::Subtract, fused_range(operator, 0)?, operator)?,
            Code::Multiply => self.binary(Binary::Multiply, fused_range(operator, 0)?, operator)?,
            Code::Divide => self.binary(Binary::Divide, fused_range(operator, 0)?, operator)?,
            Code::SquaredDifference => self.binary(Binary::SquaredDifference, UNLIMITED, operator)?,
            Code::Prelu => self.binary(Binary::Leak, UNLIMITED, operator)?,
            Code::Relu => unary(Unary::Clamp(RELU)),
            Code::Relu6 => unary(Unary::Clamp(RELU6)),
            Code::Negate => unary(Unary::Negate),
            Code::Root => unary(Unary::Root),
            Code::InverseRoot => unary(Unary::InverseRoot),
            Code::Logistic => unary(Unary::Logistic),
            Code::Mean | Code::Sum => self.sum(code, operator, shape)?,
            Code::Pad => self.pad(operator, shape)?,
            Code::Concatenation => self.concatenation(operator, shape)?,
            Code::Reshape => {
                let made = &self.file.tensors[operator.output];
                check(made.count() == self.file.tensors[operator.inputs[0]].count(), MISMATCH)?;
                moved((Piece::whole(shape), made.shape.clone()))
            }
            Code::Transpose => moved(Piece::transposed(shape, &self.integers(operator, 1)?)?),
            Code::DepthToSpace => moved(Piece::depth_to_space(shape, side(operator, 0)?)?),
            Code::StridedSlice => {
                let bounds = [self.integers(operator, 1)?, self.integers(operator, 2)?, self.integers(operator, 3)?];
                moved(Piece::sliced(shape, bounds, operator)?)
            }
            Code::Custom => self.custom(operator, shape)?,
            Code::Dequantize | Code::Densify => return Err(Unfit::Damaged(MISMATCH)),
        })
    }

    fn filter(&mut self, operator: &Operator, window: Window, channels: usize, range: Range) -> Result<Filter, Unfit> {
        let weights = self.floats(input(operator, 1)?)?;
        let biases = operator.inputs.get(2).map_or(Ok(vec![0.0; channels]), |biases| self.floats(*biases))?;
        check(biases.len() == channels, MISMATCH)?;
        self.budget.compute(self.file.tensors[operator.output].count(), weights.len() / channels)?;
        Ok(Filter { window, weights, biases, activation: Activation::Clamp(range) })
    }

    fn convolution(&mut self, code: Code, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        let &[count, height, width, depth] = self.shape(input(operator, 1)?) else {
            return Err(Unfit::Damaged(MISMATCH));
        };
        let (window, [rows, columns]) = window(operator, shape, [height, width])?;
        support(depth == shape[3], "channels in groups")?;
        // A depthwise filter's options have one more field before these.
        let field = if code == Code::Depthwise { 4 } else { 3 };
        support(operator.number(field + 1, 1)? == 1 && operator.number(field + 2, 1)? == 1, "a dilated filter")?;
        let range = fused_range(operator, field)?;
        if code == Code::Depthwise {
            let is_usual = count == 1 && matches!(window.size, [3, 3] | [5, 5]) && window.stride <= 2;
            support(is_usual, "a depthwise filter of an unusual size")?;
            let filter = self.filter(operator, window, depth, range)?;
            return Ok((Operation::Depthwise(filter), 1, vec![1, rows, columns, depth]));
        }
        support(window.stride <= 2 || columns == 1, "a filter with long strides")?;
        Ok((Operation::Convolution(self.filter(operator, window, count, range)?), 1, vec![1, rows, columns, count]))
    }

    fn fully_connected(&mut self, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        let &[count, depth] = self.shape(input(operator, 1)?) else { return Err(Unfit::Damaged(MISMATCH)) };
        support(shape == [1, depth] && operator.choice(1)? == 0, "a dense layer on several rows")?;
        let window = Window { size: [1, 1], stride: 1, before: [0, 0] };
        Ok((
            Operation::Convolution(self.filter(operator, window, count, fused_range(operator, 0)?)?),
            1,
            vec![1, count],
        ))
    }

    /// Each side is a matrix, one row of it, one column or one number, once the axes before the last are taken as one.
    fn binary(&self, function: Binary, range: Range, operator: &Operator) -> Result<Checked, Unfit> {
        let sides = [self.shape(input(operator, 0)?), self.shape(input(operator, 1)?)];
        let rank = sides[0].len().max(sides[1].len());
        let [left, right] = sides.map(|shape| [&vec![1; rank - shape.len()], shape].concat());
        let made: Vec<_> = left.iter().zip(&right).map(|(left, right)| *left.max(right)).collect();
        let outer = rank.saturating_sub(1);
        for shape in [left, right] {
            check(shape.iter().zip(&made).all(|(side, whole)| side == whole || *side == 1), MISMATCH)?;
            let is_simple = shape[..outer] == made[..outer] || shape[..outer].iter().all(|side| *side == 1);
            support(is_simple, "broadcasting between middle axes")?;
        }
        Ok((Operation::Binary(function, range), 2, made))
    }

    fn sum(&mut self, code: Code, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        let axes = self.integers(operator, 1)?.into_iter().map(|number| axis(number, shape));
        let mut axes = axes.collect::<Result<Vec<_>, _>>()?;
        axes.sort();
        support(axes.array_windows().all(|[one, next]| one + 1 == *next), "a sum over axes that lie apart")?;
        let summed = axes[0]..axes[0] + axes.len();
        let (count, width): (usize, _) = (shape[summed.clone()].iter().product(), shape[summed.end..].iter().product());
        self.budget.compute(shape.iter().product(), 16)?;
        let mut made = shape.to_vec();
        if operator.choice(0)? == 0 {
            made.drain(summed);
        } else {
            made[summed].fill(1);
        }
        let scale = if code == Code::Mean { 1.0 / count as f32 } else { 1.0 };
        Ok((Operation::Sum { count, width, scale }, 1, made))
    }

    fn pad(&self, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        let amounts = self.integers(operator, 1)?;
        check(amounts.len() == 2 * shape.len() && amounts.iter().all(|amount| *amount >= 0), MISMATCH)?;
        let amounts = amounts.as_chunks().0;
        let made = shape.iter().zip(amounts).map(|(side, &[before, after])| side + before as usize + after as usize);
        Ok((Operation::Pad(amounts.iter().map(|[before, _]| *before as usize).collect()), 1, made.collect()))
    }

    fn concatenation(&self, operator: &Operator, first: &[usize]) -> Result<Checked, Unfit> {
        support(operator.choice(1)? == 0, "an activation after joining")?;
        let (along, made) = (axis(operator.number(0, 0)?, first)?, self.shape(operator.output));
        let (mut pieces, mut corner) = (Vec::new(), vec![0; first.len()]);
        for shape in operator.inputs.iter().map(|input| self.shape(*input)) {
            let fits = |axis: usize| axis == along || shape[axis] == made[axis];
            check(shape.len() == first.len() && made.len() == first.len() && (0..made.len()).all(fits), MISMATCH)?;
            pieces.push(Piece::placed(shape, made, &corner));
            corner[along] += shape[along];
        }
        check(corner[along] == made[along], MISMATCH)?;
        Ok((Operation::Rearrange(pieces), operator.inputs.len(), made.into()))
    }

    /// MediaPipe's own, in their second versions.
    fn custom(&self, operator: &Operator, shape: &[usize]) -> Result<Checked, Unfit> {
        const MATRIX: [usize; 3] = [1, 4, 4];
        let has_matrix = || check(self.shape(input(operator, 1)?) == MATRIX, MISMATCH);
        match (operator.custom_name, shape) {
            ("Landmarks2TransformMatrix", &[1, count, 3]) => {
                let framing =
                    framing(operator.custom_options).ok_or(Unfit::Damaged("an operator lacks its options"))?;
                check(framing.landmarks.iter().chain(&framing.level).all(|landmark| *landmark < count), MISMATCH)?;
                Ok((Operation::FrameLandmarks(framing), 1, MATRIX.into()))
            }
            ("TransformTensorBilinear", &[1, _, _, channels]) => {
                has_matrix()?;
                let [rows, columns, _] = picture(self.shape(operator.output))?;
                Ok((Operation::CutOut, 2, vec![1, rows, columns, channels]))
            }
            ("TransformLandmarks", [1, _, 2]) => {
                has_matrix()?;
                Ok((Operation::PlaceLandmarks, 2, shape.into()))
            }
            _ => Err(Unfit::Unsupported("a custom operator".into())),
        }
    }
}

fn input(operator: &Operator, place: usize) -> Result<usize, Unfit> {
    operator.inputs.get(place).copied().ok_or(Unfit::Damaged("an operator lacks an input"))
}

fn picture(shape: &[usize]) -> Result<[usize; 3], Unfit> {
    let &[1, rows, columns, channels] = shape else { return Err(Unfit::Damaged("a picture is not one")) };
    Ok([rows, columns, channels])
}

/// Negative numbers count from the end.
fn axis(number: i32, shape: &[usize]) -> Result<usize, Unfit> {
    let rank = shape.len() as i32;
    check((-rank..rank).contains(&number), "an operator names the wrong axis")?;
    Ok(number.rem_euclid(rank) as usize)
}

fn side(operator: &Operator, field: usize) -> Result<usize, Unfit> {
    let side = operator.number(field, 0)?;
    check((1..=MAX_WINDOW).contains(&side), "a window has no sensible size")?;
    Ok(side as usize)
}

fn fused_range(operator: &Operator, field: usize) -> Result<Range, Unfit> {
    match operator.choice(field)? {
        0 => Ok(UNLIMITED),
        1 => Ok(RELU),
        3 => Ok(RELU6),
        other => Err(Unfit::Unsupported(format!("activation {other}"))),
    }
}

/// With the rows and columns that it makes. Filters and pools start their options alike.
fn window(operator: &Operator, shape: &[usize], size: [usize; 2]) -> Result<(Window, [usize; 2]), Unfit> {
    let (sides, stride, keeps_size) = (picture(shape)?, side(operator, 1)?, operator.choice(0)? == 0);
    support(stride == side(operator, 2)?, "strides that differ")?;
    let (mut window, mut made) = (Window { size, stride, before: [0, 0] }, [0, 0]);
    for axis in 0..2 {
        if keeps_size {
            made[axis] = sides[axis].div_ceil(stride);
            window.before[axis] = ((made[axis] - 1) * stride + size[axis]).saturating_sub(sides[axis]) / 2;
        } else {
            made[axis] = sides[axis].checked_sub(size[axis]).ok_or(Unfit::Damaged(MISMATCH))? / stride + 1;
        }
    }
    Ok((window, made))
}

fn framing(options: &[u8]) -> Option<Framing> {
    let map = flex_map::Value::root(options)?;
    let number = |key| map.get(key)?.number();
    let listed = map.get("subset_idxs")?.elements()?;
    Some(Framing {
        landmarks: listed.into_iter().map(flex_map::Value::whole_number).collect::<Option<_>>()?,
        level: [map.get("left_rotation_idx")?.whole_number()?, map.get("right_rotation_idx")?.whole_number()?],
        radians: number("target_rotation_radians")?,
        margin: Vec2::new(number("scale_x")?, number("scale_y")?),
        pixels: Vec2::new(number("output_width")?, number("output_height")?),
    })
}

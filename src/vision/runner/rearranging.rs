//! Operators that only move numbers. All come down to pieces, so one kernel does them all.

use super::tflite::Operator;
use super::{Unfit, check, support};

/// A block of numbers, and where it lies in the input and in the output, counted with channels last.
pub struct Piece {
    extents: Vec<usize>,
    from: Walk,
    to: Walk,
}

struct Walk {
    start: usize,
    strides: Vec<usize>,
}

impl Walk {
    fn through(shape: &[usize]) -> Self {
        Self { start: 0, strides: (1..=shape.len()).map(|axis| shape[axis..].iter().product()).collect() }
    }

    fn starting_at(shape: &[usize], corner: &[usize]) -> Self {
        let strides = Self::through(shape).strides;
        Self { start: strides.iter().zip(corner).map(|(stride, steps)| stride * steps).sum(), strides }
    }
}

impl Piece {
    pub fn whole(shape: &[usize]) -> Self {
        Self::placed(shape, shape, &[])
    }

    pub fn placed(shape: &[usize], within: &[usize], corner: &[usize]) -> Self {
        Self { extents: shape.into(), from: Walk::through(shape), to: Walk::starting_at(within, corner) }
    }

    /// With the output's shape, as in those below.
    pub fn transposed(shape: &[usize], order: &[i32]) -> Result<(Self, Vec<usize>), Unfit> {
        let is_order = order.len() == shape.len() && (0..shape.len() as i32).all(|axis| order.contains(&axis));
        check(is_order, "a transposition names the wrong axes")?;
        let reordered = |numbers: &[usize]| order.iter().map(|axis| numbers[*axis as usize]).collect::<Vec<_>>();
        let (extents, strides) = (reordered(shape), reordered(&Walk::through(shape).strides));
        Ok((Self { from: Walk { start: 0, strides }, ..Self::whole(&extents) }, extents))
    }

    pub fn depth_to_space(shape: &[usize], block: usize) -> Result<(Self, Vec<usize>), Unfit> {
        let &[1, rows, columns, channels] = shape else { return Err(Unfit::Damaged("a picture is not one")) };
        check(block > 0 && channels.is_multiple_of(block * block), "channels do not divide into blocks")?;
        let left = channels / (block * block);
        let (piece, _) = Self::transposed(&[rows, columns, block, block, left], &[0, 2, 1, 3, 4])?;
        Ok((piece, vec![1, rows * block, columns * block, left]))
    }

    pub fn sliced(shape: &[usize], bounds: [Vec<i32>; 3], operator: &Operator) -> Result<(Self, Vec<usize>), Unfit> {
        check(bounds.iter().all(|list| list.len() == shape.len()), "a slice names the wrong axes")?;
        let [begins, ends, steps] = bounds;
        let is_plain = operator.number(2, 0)? == 0 && operator.number(3, 0)? == 0 && operator.choice(5)? == 0;
        support(is_plain && steps.iter().all(|step| *step == 1), "a slice with steps or new axes")?;
        let (mut corner, mut extents, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for (axis, side) in shape.iter().map(|side| *side as i32).enumerate() {
            let is_set = |mask| Ok(operator.number(mask, 0)? & (1 << axis) != 0);
            let inside = |bound: i32| (if bound < 0 { bound + side } else { bound }).clamp(0, side);
            let begin = if is_set(0)? { 0 } else { inside(begins[axis]) };
            let mut end = if is_set(1)? { side } else { inside(ends[axis]) };
            if is_set(4)? {
                end = side.min(begin + 1);
            } else {
                kept.push((end - begin).max(0) as usize);
            }
            check(begin < end, "a slice is empty")?;
            corner.push(begin as usize);
            extents.push((end - begin) as usize);
        }
        Ok((Self { from: Walk::starting_at(shape, &corner), ..Self::whole(&extents) }, kept))
    }

    pub fn count(&self) -> usize {
        self.extents.iter().product()
    }

    /// For each number, its place in the input and in the output.
    pub fn places(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.count()).map(|mut rest| {
            let mut places = [self.from.start, self.to.start];
            for (axis, extent) in self.extents.iter().enumerate().rev() {
                places[0] += rest % extent * self.from.strides[axis];
                places[1] += rest % extent * self.to.strides[axis];
                rest /= extent;
            }
            places
        })
    }
}

//! Folds padding, additions and activations into the filters beside them. A pass over memory costs about as much as a
//! narrow filter does, so this halves a network's time.

use super::graph::{Activation, Binary, Graph, Node, Operation, UNLIMITED, Unary};

pub fn fuse(graph: &mut Graph) {
    graph.drop_unread();
    let readers = graph.readers();
    for node in std::mem::take(&mut graph.nodes) {
        // Moved to the end, as what it adds may be computed after it.
        let fused = node.inputs.iter().enumerate().find_map(|(place, input)| {
            let filter = graph.nodes.iter().rposition(|earlier| earlier.output == *input && readers[*input] == 1)?;
            Some((filter, ending(graph, &graph.nodes[filter], &node, place)?))
        });
        let Some((filter, (added, activation))) = fused else {
            graph.nodes.push(node);
            continue;
        };
        let mut fused = graph.nodes.remove(filter);
        if let Operation::Convolution(filter) | Operation::Depthwise(filter) = &mut fused.operation {
            filter.activation = activation;
        }
        fused.inputs.extend(added);
        fused.output = node.output;
        graph.nodes.push(fused);
    }
    for index in 0..graph.nodes.len() {
        skip_padding(graph, index);
    }
    graph.drop_unread();
}

/// What `filter` must add, and then do, to take over from `next`, whose input at `place` it makes.
fn ending(graph: &Graph, filter: &Node, next: &Node, place: usize) -> Option<(Option<usize>, Activation)> {
    let (Operation::Convolution(weights) | Operation::Depthwise(weights)) = &filter.operation else { return None };
    let shape = &graph.shapes[filter.output];
    if weights.activation != Activation::Clamp(UNLIMITED) || *shape != graph.shapes[next.output] {
        return None;
    }
    match next.operation {
        Operation::Unary(Unary::Clamp(range)) => Some((None, Activation::Clamp(range))),
        Operation::Binary(Binary::Leak, _) if place == 0 => {
            let (_, slopes) = graph.constants.iter().find(|(tensor, _)| *tensor == next.inputs[1])?;
            let is_by_channel =
                graph.shapes[next.inputs[1]].last() == shape.last() && slopes.len() == weights.biases.len();
            is_by_channel.then(|| (None, Activation::Leak(slopes.clone())))
        }
        Operation::Binary(Binary::Add, range) => {
            let other = next.inputs[1 - place];
            let can_add = matches!(filter.operation, Operation::Convolution(_)) && filter.inputs.len() == 1;
            (can_add && graph.shapes[other] == *shape).then_some((Some(other), Activation::Clamp(range)))
        }
        _ => None,
    }
}

/// A filter takes what lies beyond its input's edges, and the channels that its addend lacks, as zeros anyway.
fn skip_padding(graph: &mut Graph, index: usize) {
    let (earlier, [node, ..]) = graph.nodes.split_at_mut(index) else { return };
    let (Operation::Convolution(filter) | Operation::Depthwise(filter)) = &mut node.operation else { return };
    for (place, input) in node.inputs.iter_mut().enumerate() {
        let Some(pad) = earlier.iter().find(|earlier| earlier.output == *input) else { continue };
        let Operation::Pad(before) = &pad.operation else { continue };
        let (&[0, top, left, 0], small, large) = (&before[..], &graph.shapes[pad.inputs[0]], &graph.shapes[*input])
        else {
            continue;
        };
        let is_within_reach = top < filter.window.size[0] && left < filter.window.size[1];
        if place == 0 && small[3] == large[3] && is_within_reach {
            filter.window.before[0] += top;
            filter.window.before[1] += left;
            *input = pad.inputs[0];
        } else if place == 1 && small[..3] == large[..3] {
            *input = pad.inputs[0];
        }
    }
}

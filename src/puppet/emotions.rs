//! Tells emotions, which replace each other, from extras such as a blush, which add.

use crate::model::Model;
use crate::model::character::Expression;
use crate::pose::drivers::{Driver, Group};

/// VRM's presets in both versions, and their usual kin.
const NAMES: [&str; 16] = [
    "happy",
    "joy",
    "fun",
    "smile",
    "laugh",
    "relaxed",
    "angry",
    "anger",
    "cross",
    "sad",
    "sorrow",
    "surprised",
    "surprise",
    "shocked",
    "scared",
    "sleepy",
];

/// For each expression: whether it has an emotion's name, or reshapes both the eyelids and the mouth.
pub fn among(expressions: &[Expression], model: &Model) -> Vec<bool> {
    // A picture's cues show layers, and say for themselves which they replace.
    let has_name = |expression: &Expression| {
        !expression.does_nothing() && NAMES.iter().any(|name| expression.name.trim().eq_ignore_ascii_case(name))
    };
    let mut found: Vec<_> = expressions.iter().map(has_name).collect();
    if expressions.iter().zip(&found).any(|(expression, has_name)| expression.driver.is_none() && !has_name) {
        let [moves_lids, moves_mouth] = [Group::Blinks, Group::Mouth].map(|group| sharing(group, expressions, model));
        for (is_emotion, expression) in found.iter_mut().zip(expressions) {
            let moves = |morphs: &[bool]| expression.morphs.iter().any(|(morph, _)| morphs[*morph]);
            *is_emotion |= moves(&moves_lids) && moves(&moves_mouth);
        }
    }
    found
}

/// For each morph, whether it moves a vertex that the group moves far.
fn sharing(group: Group, expressions: &[Expression], model: &Model) -> Vec<bool> {
    let mut is_in_group = vec![false; model.morphs.len()];
    for expression in expressions.iter().filter(|expression| expression.driver.and_then(Driver::group) == Some(group)) {
        for (morph, _) in &expression.morphs {
            is_in_group[*morph] = true;
        }
    }
    // Sculpted morphs stir much of the face a little, which does not count.
    let far_moved = |morph: usize| {
        let deltas = &model.morphs[morph].deltas;
        let furthest = deltas.iter().map(|delta| delta.position.length_squared()).fold(0.0, f32::max);
        deltas
            .iter()
            .filter(move |delta| delta.position.length_squared() > furthest / 25.0)
            .map(|delta| delta.vertex as usize)
    };
    let mut is_moved = vec![false; model.vertices.len()];
    for vertex in (0..model.morphs.len()).filter(|morph| is_in_group[*morph]).flat_map(far_moved) {
        is_moved[vertex] = true;
    }
    (0..model.morphs.len()).map(|morph| far_moved(morph).any(|vertex| is_moved[vertex])).collect()
}

//! Expressions: named sets of morph weights, driven by the pose or by the expression slots.

use super::drivers::{self, Driver, Mouth};
use super::file::{RigError, RigFile};
use super::names::{self, Names};
use crate::model::Model;
use crate::pose::{EXPRESSION_SLOTS, Pose, Shape};
use crate::scene::Scene;
use crate::settings::Settings;

#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub name: String,
    /// `None` for one that the slots can choose.
    pub driver: Option<Driver>,
    pub morphs: Vec<(usize, f32)>,
    pub stops_blinks: bool,
}

pub struct Face {
    expressions: Vec<Expression>,
    mouth: Mouth,
    slots: [Option<usize>; EXPRESSION_SLOTS],
    weights: Vec<f32>,
    /// Each morph that an expression moves, with its weight at rest.
    resting: Vec<(usize, f32)>,
}

pub fn from_rig(file: &RigFile, model: &Model) -> Result<Vec<Expression>, RigError> {
    let driven = file.face.iter().map(|(name, morphs)| {
        let driver = Driver::all().find(|driver| driver.name().eq_ignore_ascii_case(name));
        let driver = driver.ok_or_else(|| {
            names::unknown("face shape", name, Driver::all().map(Driver::name).map(|it| -> &str { it }))
        })?;
        Ok(Expression {
            name: name.clone(),
            driver: Some(driver),
            morphs: Names(model).morphs(morphs)?,
            ..Default::default()
        })
    });
    let chosen = file.expressions.iter().map(|json| {
        let morphs = Names(model).morphs(&json.morphs)?;
        Ok(Expression { name: json.name.clone(), morphs, stops_blinks: json.stops_blinks, ..Default::default() })
    });
    driven.chain(chosen).collect()
}

impl Face {
    pub fn new(expressions: Vec<Expression>, model: &Model) -> Self {
        let has = |wanted| expressions.iter().any(|expression| expression.driver == Some(wanted));
        let mut moved: Vec<_> = expressions.iter().flat_map(|it| &it.morphs).map(|(morph, _)| *morph).collect();
        moved.sort_unstable();
        moved.dedup();
        Self {
            mouth: Mouth { has_shapes: has(Driver::Shape(Shape::JawOpen)), has_vowels: has(Driver::Vowel(0)) },
            slots: [None; EXPRESSION_SLOTS],
            weights: vec![0.0; expressions.len()],
            resting: moved.into_iter().map(|morph| (morph, model.morphs[morph].default_weight)).collect(),
            expressions,
        }
    }

    pub fn expressions(&self) -> &[Expression] {
        &self.expressions
    }

    /// The expressions that a slot can hold, with their indices.
    pub fn choices(&self) -> impl Iterator<Item = (usize, &str)> {
        let all = self.expressions.iter().enumerate();
        all.filter(|(_, expression)| expression.driver.is_none()).map(|(index, expression)| (index, &*expression.name))
    }

    /// A slot with no name chosen takes the avatar's expression of its own number.
    pub fn assign_slots(&mut self, settings: &Settings) {
        let names = settings.expression_slots();
        self.slots = std::array::from_fn(|slot| {
            let chosen = match names[slot].0 {
                "" => self.choices().nth(slot),
                name => self.choices().find(|(_, known)| known.eq_ignore_ascii_case(name)),
            };
            chosen.map(|(index, _)| index)
        });
    }

    pub fn apply(&mut self, pose: &Pose, scene: &mut Scene) {
        let values = drivers::values(pose, self.mouth);
        for (weight, expression) in self.weights.iter_mut().zip(&self.expressions) {
            *weight = expression.driver.map_or(0.0, |driver| values[driver.index()]);
        }
        // Expressions are whole faces, so several at once share one between them.
        let slots =
            || self.slots.into_iter().zip(pose.expressions).filter_map(|(index, weight)| Some((index?, weight)));
        let total = slots().map(|(_, weight)| weight).sum::<f32>().max(1.0);
        let mut blinks_left = 1.0;
        for (index, weight) in slots() {
            self.weights[index] += weight / total;
            blinks_left -= f32::from(self.expressions[index].stops_blinks) * weight / total;
        }

        self.resting.iter().for_each(|&(morph, weight)| scene.morph_weights[morph] = weight);
        for (expression, weight) in self.expressions.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.0) {
            let is_blink = matches!(expression.driver, Some(Driver::Shape(Shape::EyeBlinkLeft | Shape::EyeBlinkRight)));
            let weight = if is_blink { weight * blinks_left } else { *weight };
            expression.morphs.iter().for_each(|&(morph, share)| scene.morph_weights[morph] += share * weight);
        }
        for &(morph, _) in &self.resting {
            scene.morph_weights[morph] = scene.morph_weights[morph].clamp(-1.0, 1.0);
        }
    }
}

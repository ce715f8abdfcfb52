//! Finds what a `rig.json` names, or says which name was probably meant.

use super::file::{RigError, Weights, require};
use crate::model::Model;

#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a Model);

pub fn unknown<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> RigError {
    let nearest = crate::text::nearest(name, known.filter(|known| !known.is_empty()));
    RigError::UnknownName { kind, name: name.into(), nearest: nearest.into() }
}

impl Names<'_> {
    pub fn bone(self, name: &str) -> Result<usize, RigError> {
        let names = || self.0.nodes.iter().map(|node| node.name.as_str());
        names().position(|known| known == name && !name.is_empty()).ok_or_else(|| unknown("bone", name, names()))
    }

    /// Bones whose weights add up to 1.
    pub fn blend(self, weights: &Weights) -> Result<Vec<(usize, f32)>, RigError> {
        require(weights.values().all(|weight| *weight > 0.0), || {
            "each weight under \"attach\" must be above 0".into()
        })?;
        let total: f32 = weights.values().sum();
        weights.iter().map(|(name, weight)| Ok((self.bone(name)?, weight / total))).collect()
    }

    /// A name stands for its target in every mesh that has one.
    pub fn morphs(self, weights: &Weights) -> Result<Vec<(usize, f32)>, RigError> {
        let names = || self.0.morphs.iter().map(|morph| morph.name.as_str());
        let mut morphs = Vec::new();
        for (name, weight) in weights {
            let before = morphs.len();
            morphs.extend(names().enumerate().filter(|(_, known)| known == name).map(|(index, _)| (index, *weight)));
            if morphs.len() == before {
                return Err(unknown("morph target", name, names()));
            }
        }
        Ok(morphs)
    }
}

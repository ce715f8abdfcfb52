//! Morphing, on the render thread. Only the vertices of active morphs are touched, and only when a weight changes.

use super::skinning::BoundVertex;
use crate::model::{Morph, MorphDelta};
use std::ops::Range;

pub struct MorphedMesh {
    /// The run of the model's vertices that its morphs can move, and those vertices at rest.
    first_vertex: usize,
    rest: Vec<BoundVertex>,
    first_morph: usize,
    morphs: Vec<Vec<MorphDelta>>,
}

impl MorphedMesh {
    pub fn group(morphs: Vec<Morph>, vertices: &[BoundVertex]) -> Vec<Self> {
        let mut meshes: Vec<(Range<u32>, Self)> = Vec::new();
        for (index, morph) in morphs.into_iter().enumerate() {
            match meshes.last_mut().filter(|(span, _)| *span == morph.span) {
                Some((_, mesh)) => mesh.morphs.push(morph.deltas),
                None => meshes.push((
                    morph.span,
                    Self { first_vertex: 0, rest: Vec::new(), first_morph: index, morphs: vec![morph.deltas] },
                )),
            }
        }
        let with_rest = |(_, mut mesh): (_, Self)| {
            let moved = || mesh.morphs.iter().flatten().map(|delta| delta.vertex as usize);
            (mesh.first_vertex, mesh.rest) = (moved().min()?, vertices[moved().min()?..=moved().max()?].to_vec());
            Some(mesh)
        };
        meshes.into_iter().filter_map(with_rest).collect()
    }
}

pub struct MorphState {
    vertices: Vec<BoundVertex>,
    weights: Vec<f32>,
    /// The furthest that any vertex is from its rest, in bind space.
    pub reach: f32,
}

impl MorphState {
    pub fn new(mesh: &MorphedMesh) -> Self {
        // Weights that equal none have every vertex written once: an earlier renderer may have left its morphs there.
        Self { vertices: mesh.rest.clone(), weights: vec![f32::NAN; mesh.morphs.len()], reach: 0.0 }
    }

    /// The vertices that changed, with the model's index of the first.
    pub fn update(&mut self, mesh: &MorphedMesh, all_weights: &[f32]) -> Option<(usize, &[BoundVertex])> {
        let weights = &all_weights[mesh.first_morph..][..mesh.morphs.len()];
        if weights == self.weights {
            return None;
        }
        let (mut first, mut last) = (usize::MAX, 0);
        for (deltas, _) in mesh.morphs.iter().zip(&self.weights).filter(|(_, weight)| **weight != 0.0) {
            for at in deltas.iter().map(|delta| delta.vertex as usize - mesh.first_vertex) {
                self.vertices[at] = mesh.rest[at];
                (first, last) = (first.min(at), last.max(at));
            }
        }
        let mut reach_squared = 0.0f32;
        for (deltas, weight) in mesh.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for delta in deltas {
                let at = delta.vertex as usize - mesh.first_vertex;
                let vertex = &mut self.vertices[at];
                vertex.position += delta.position * *weight;
                vertex.normal += delta.normal * *weight;
                reach_squared = reach_squared.max(vertex.position.distance_squared(mesh.rest[at].position));
                (first, last) = (first.min(at), last.max(at));
            }
        }
        self.reach = reach_squared.sqrt();
        self.weights.copy_from_slice(weights);
        (first <= last).then(|| (mesh.first_vertex + first, &self.vertices[first..=last]))
    }
}

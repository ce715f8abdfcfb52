//! Morph targets, kept only for the vertices that they move.

use super::accessors::Accessor;
use super::container::Document;
use super::geometry::Block;
use super::repair::Json;
use crate::model::{ModelError, Morph, MorphDelta, limits};
use glam::Vec3;
use std::ops::Range;

/// Exporters leave rounding noise in the normals of vertices that do not move.
const NORMAL_NOISE: f32 = 2e-3;

/// Primitives may disagree on how many targets there are, and a target may be empty; each keeps its number.
pub fn read(
    document: &Document,
    node: usize,
    [node_json, mesh]: [Json; 2],
    blocks: &[Block],
    span: Range<u32>,
    deltas_so_far: &mut usize,
) -> Result<Vec<Morph>, ModelError> {
    let count = blocks.iter().map(|block| block.primitive.get("targets").len()).max().unwrap_or(0);
    // Where each of the mesh's vertices stands in the morph being read.
    let mut places = vec![usize::MAX; if count > 0 { span.len() } else { 0 }];
    let mut morphs = Vec::with_capacity(limits::MORPHS.check(count)?);
    for target in 0..count {
        let mut deltas: Vec<MorphDelta> = Vec::new();
        for block in blocks {
            for (attribute, noise) in [("POSITION", 0.0), ("NORMAL", NORMAL_NOISE)] {
                let Some(accessor) =
                    Accessor::open(document, block.primitive.get("targets").at(target).get(attribute))?
                else {
                    continue;
                };
                accessor.for_each(|source, value| {
                    let value = Vec3::from(value);
                    for vertex in block.copies(source) {
                        let place = &mut places[vertex - span.start as usize];
                        if *place == usize::MAX && value.abs().max_element() > noise {
                            *place = deltas.len();
                            deltas.push(MorphDelta { vertex: vertex as u32, position: Vec3::ZERO, normal: Vec3::ZERO });
                        }
                        if let Some(delta) = deltas.get_mut(*place) {
                            *if attribute == "POSITION" { &mut delta.position } else { &mut delta.normal } = value;
                        }
                    }
                });
            }
        }
        deltas.iter().for_each(|delta| places[(delta.vertex - span.start) as usize] = usize::MAX);
        deltas.shrink_to_fit();
        *deltas_so_far = limits::MORPH_DELTAS.check(*deltas_so_far + deltas.len())?;
        let default_weight = node_json.get("weights").or(mesh.get("weights")).at(target).number_or(0.0);
        morphs.push(Morph { name: name(mesh, blocks, target), node, default_weight, span: span.clone(), deltas });
    }
    Ok(morphs)
}

/// Exporters have kept the names in three places over the years.
fn name(mesh: Json, blocks: &[Block], target: usize) -> String {
    let listed = |owner: Json<'_>| owner.get("extras").get("targetNames").at(target).text().map(String::from);
    let own = |primitive: Json| {
        let target = primitive.get("targets").at(target);
        target.get("extra").or(target.get("extras")).get("targetName").text().map(String::from)
    };
    let in_primitives = || blocks.iter().find_map(|block| listed(block.primitive).or_else(|| own(block.primitive)));
    listed(mesh).or_else(in_primitives).unwrap_or_else(|| target.to_string())
}

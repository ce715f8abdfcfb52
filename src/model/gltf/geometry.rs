//! Meshes and skins into one vertex list. Primitives that share a vertex buffer share it here too.

use super::accessors::Accessor;
use super::container::Document;
use super::morphs;
use super::nodes::Tree;
use super::repair::Json;
use crate::model::{Joint, Model, ModelError, Primitive, Vertex, limits, rest_transforms};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::ops::Range;

const NONE: u32 = u32::MAX;

/// One vertex buffer of the file, and where its vertices went. Unused ones are left out.
pub struct Block<'a> {
    pub primitive: Json<'a>,
    /// For each of the file's vertices, one of ours; `next` chains to its other copies.
    first: Vec<u32>,
    next: HashMap<u32, u32>,
    /// With no normals the specification asks for flat faces, so each corner needs a vertex of its own.
    is_flat: bool,
}

impl Block<'_> {
    /// Our vertices that were made from the file's vertex `source`.
    pub fn copies(&self, source: usize) -> impl Iterator<Item = usize> {
        let first = self.first.get(source).copied().filter(|vertex| *vertex != NONE);
        std::iter::successors(first, |vertex| self.is_flat.then(|| self.next.get(vertex).copied())?)
            .map(|it| it as usize)
    }
}

pub fn read(document: &Document, tree: &Tree, model: &mut Model) -> Result<(), ModelError> {
    let root = document.root();
    let rest = rest_transforms(&model.nodes);
    let mut reader = Reader { document, tree, model, skins: HashMap::new(), triangles: 0, morph_deltas: 0 };
    for &(node, file_index) in &tree.shown {
        let json = root.get("nodes").at(file_index);
        let mesh = json.get("mesh").item_of(root.get("meshes"));
        if mesh.exists() {
            reader.read_mesh(node, json, mesh, &rest)?;
        }
    }
    if reader.triangles == 0 { Err(ModelError::NothingToDraw) } else { Ok(()) }
}

struct Reader<'a, 'file> {
    document: &'a Document<'file>,
    tree: &'a Tree,
    model: &'a mut Model,
    /// Each skin's place among the model's joints.
    skins: HashMap<usize, Range<usize>>,
    triangles: usize,
    morph_deltas: usize,
}

impl<'a> Reader<'a, '_> {
    fn read_mesh(&mut self, node: usize, node_json: Json, mesh: Json<'a>, rest: &[Affine3A]) -> Result<(), ModelError> {
        let skin = self.skin(node_json.get("skin"))?;
        let own_joint = self.add_joints([Joint { node, inverse_bind: Affine3A::IDENTITY }])?.start as u16;
        let (first_vertex, first_primitive) = (self.model.vertices.len(), self.model.primitives.len());

        let mut blocks: Vec<Block> = Vec::new();
        let mut block_by_accessors = HashMap::new();
        for primitive in mesh.get("primitives").items() {
            let accessors = (primitive.get("attributes").0, primitive.get("targets").0);
            let index = *block_by_accessors.entry(accessors).or_insert(blocks.len());
            if index == blocks.len() {
                blocks.push(self.open_block(primitive)?);
            }
            self.read_primitive(node, primitive, &mut blocks[index], own_joint)?;
        }
        for block in &blocks {
            self.read_attributes(block, &skin)?;
        }
        self.model.vertices[first_vertex..].iter_mut().for_each(|vertex| normalise_weights(vertex, own_joint));
        self.orient(first_primitive, rest);

        let span = first_vertex as u32..self.model.vertices.len() as u32;
        let morphs = morphs::read(self.document, node, [node_json, mesh], &blocks, span, &mut self.morph_deltas)?;
        self.model.morphs.extend(morphs);
        limits::MORPHS.check(self.model.morphs.len()).map(drop)
    }

    fn add_joints(&mut self, joints: impl IntoIterator<Item = Joint>) -> Result<Range<usize>, ModelError> {
        let start = self.model.joints.len();
        self.model.joints.extend(joints);
        Ok(start..limits::JOINTS.check(self.model.joints.len())?)
    }

    fn skin(&mut self, index: Json) -> Result<Range<usize>, ModelError> {
        let skins = self.document.root().get("skins");
        let Some(index) = index.index_in(skins) else { return Ok(0..0) };
        if let Some(known) = self.skins.get(&index) {
            return Ok(known.clone());
        }
        let tree = self.tree;
        let joint = |node| Joint { node: tree.node(node).unwrap_or(0), inverse_bind: Affine3A::IDENTITY };
        let range = self.add_joints(skins.at(index).get("joints").items().map(joint))?;
        if let Some(matrices) = Accessor::open(self.document, skins.at(index).get("inverseBindMatrices"))? {
            matrices.for_each(|at, columns| {
                if let Some(joint) = self.model.joints[range.clone()].get_mut(at) {
                    joint.inverse_bind = Affine3A::from_mat4(Mat4::from_cols_array(&columns));
                }
            });
        }
        self.skins.insert(index, range.clone());
        Ok(range)
    }

    fn open_block(&self, primitive: Json<'a>) -> Result<Block<'a>, ModelError> {
        let attributes = primitive.get("attributes");
        let count = Accessor::open(self.document, attributes.get("POSITION"))?.map_or(0, |positions| positions.count);
        let elements = &self.document.elements_read;
        elements.set(limits::ELEMENTS_READ.check(elements.get() + limits::VERTICES.check(count)?)?);
        let is_flat = attributes.get("NORMAL").index_in(self.document.root().get("accessors")).is_none();
        Ok(Block { primitive, first: vec![NONE; count], next: HashMap::new(), is_flat })
    }

    fn read_primitive(&mut self, node: usize, json: Json, block: &mut Block, own_joint: u16) -> Result<(), ModelError> {
        let mode = json.get("mode").whole().unwrap_or(4);
        if !(4..=6).contains(&mode) || block.first.is_empty() {
            self.model.notes.push("points, lines and primitives without positions are not drawn".into());
            return Ok(());
        }
        let accessor = Accessor::open(self.document, json.get("indices"))?;
        let count = accessor.as_ref().map_or(block.first.len(), |indices| indices.count);
        let triangle_count = if mode == 4 { count / 3 } else { count.saturating_sub(2) };
        self.triangles = limits::TRIANGLES.check(self.triangles + triangle_count)?;
        let sources = accessor.map_or_else(|| (0..count as u32).collect(), |indices| indices.integers());

        let mut indices = Vec::with_capacity(triangle_count * 3);
        for triangle in 0..triangle_count {
            let corners = match mode {
                4 => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
                5 => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
                _ => [triangle + 1, triangle + 2, 0],
            };
            let corners = corners.map(|corner| sources[corner] as usize);
            if corners.iter().all(|source| *source < block.first.len()) {
                for source in corners {
                    indices.push(self.vertex_for(block, source, own_joint)?);
                }
            }
        }
        if indices.len() < triangle_count * 3 {
            self.model.notes.push("triangles that name missing vertices are not drawn".into());
        }
        // The last material is the default one.
        let material = json.get("material").index_in(self.document.root().get("materials"));
        self.model.primitives.push(Primitive {
            node,
            material: material.unwrap_or(self.model.materials.len() - 1),
            indices,
        });
        limits::PRIMITIVES.check(self.model.primitives.len()).map(drop)
    }

    /// Vertices are numbered in the order of their first use, which suits the GPU's fetch.
    fn vertex_for(&mut self, block: &mut Block, source: usize, own_joint: u16) -> Result<u32, ModelError> {
        let known = block.first[source];
        if known == NONE || block.is_flat {
            let vertex = limits::VERTICES.check(self.model.vertices.len() + 1)? as u32 - 1;
            self.model.vertices.push(Vertex::rigid(Vec3::ZERO, Vec3::ZERO, own_joint));
            block.next.extend((known != NONE).then_some((vertex, known)));
            block.first[source] = vertex;
        }
        Ok(block.first[source])
    }

    fn read_attributes(&mut self, block: &Block, skin: &Range<usize>) -> Result<(), ModelError> {
        let open = |name: &str| Accessor::open(self.document, block.primitive.get("attributes").get(name));
        let vertices = &mut self.model.vertices;
        let mut fill = |accessor: Option<Accessor>, set: &dyn Fn(&mut Vertex, Vec4)| {
            accessor.inspect(|it| {
                it.for_each(|at, value| block.copies(at).for_each(|to| set(&mut vertices[to], value.into())))
            });
        };
        fill(open("POSITION")?, &|vertex, value| vertex.position = value.truncate());
        fill(open("NORMAL")?, &|vertex, value| vertex.normal = value.truncate());
        fill(open("TEXCOORD_0")?, &|vertex, value| vertex.uvs = [Vec2::new(value.x, value.y); 2]);
        fill(open("TEXCOORD_1")?, &|vertex, value| vertex.uvs[1] = Vec2::new(value.x, value.y));
        let colors = open("COLOR_0")?.map(Accessor::normalized);
        let has_alpha = colors.as_ref().is_some_and(|colors| colors.width == 4);
        fill(colors, &|vertex, value| vertex.color = if has_alpha { value } else { value.with_w(1.0) });

        if let (Some(joints), Some(weights), false) = (open("JOINTS_0")?, open("WEIGHTS_0")?, skin.is_empty()) {
            fill(Some(weights.normalized()), &|vertex, value| vertex.weights = value.max(Vec4::ZERO).into());
            fill(Some(joints), &|vertex, value| {
                for (lane, joint) in value.to_array().into_iter().enumerate() {
                    match skin.clone().nth(joint as usize) {
                        Some(joint) => vertex.joints[lane] = joint as u16,
                        None => vertex.weights[lane] = 0.0,
                    }
                }
            });
            if block.primitive.get("attributes").get("JOINTS_1").exists() {
                self.model.notes.push("only the first four joints of each vertex are used".into());
            }
        }
        Ok(())
    }

    /// Gives faces their missing normals, then turns those of mirrored nodes to face outwards.
    fn orient(&mut self, first_primitive: usize, rest: &[Affine3A]) {
        let Model { primitives, vertices, joints, .. } = &mut *self.model;
        for primitive in &mut primitives[first_primitive..] {
            let is_mirrored = primitive.indices.first().is_some_and(|vertex| {
                let joint = joints[usize::from(vertices[*vertex as usize].joints[0])];
                (rest[joint.node] * joint.inverse_bind).matrix3.determinant() < 0.0
            });
            for corners in primitive.indices.as_chunks_mut::<3>().0 {
                for corner in *corners {
                    if vertices[corner as usize].normal == Vec3::ZERO {
                        let [a, b, c] = corners.map(|corner| vertices[corner as usize].position);
                        vertices[corner as usize].normal = (b - a).cross(c - a).normalize_or(Vec3::Z);
                    }
                }
                if is_mirrored {
                    corners.swap(1, 2);
                }
            }
        }
    }
}

/// The heaviest joint goes first. A vertex that nothing pulls on stays with its node.
fn normalise_weights(vertex: &mut Vertex, own_joint: u16) {
    let total: f32 = vertex.weights.iter().sum();
    if !total.is_normal() {
        (vertex.joints, vertex.weights) = ([own_joint; 4], [1.0, 0.0, 0.0, 0.0]);
        return;
    }
    let mut pulls: [_; 4] = std::array::from_fn(|lane| (vertex.joints[lane], vertex.weights[lane] / total));
    pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
    (vertex.joints, vertex.weights) = (pulls.map(|pull| pull.0), pulls.map(|pull| pull.1));
}

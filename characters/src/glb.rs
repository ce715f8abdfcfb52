//! Writes binary glTF.

use crate::mesh::{Mesh, Vertex};
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;
const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
    /// Each node's place in model space. Nodes here are moved, and never turned or scaled.
    places: Vec<Vec3>,
}

/// One material's share of a mesh.
pub struct Part {
    pub material: usize,
    pub mesh: Mesh,
    /// The same mesh in each of its morphed shapes.
    pub targets: Vec<Mesh>,
}

impl Part {
    pub fn new(material: usize, mesh: Mesh) -> Self {
        Self { material, mesh, targets: Vec::new() }
    }
}

impl Default for Glb {
    fn default() -> Self {
        let json = json!({ "asset": { "version": "2.0", "generator": "Ceetuber Avatar" }, "scene": 0, "scenes": [{ "nodes": [] }] });
        Self { json, binary: Vec::new(), places: Vec::new() }
    }
}

/// Appends to a list that may not exist yet, and returns the new item's index.
pub fn push(list: &mut Value, item: impl Into<Value>) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item.into());
    let index = items.len() - 1;
    *list = items.into();
    index
}

impl Glb {
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    pub fn node(&mut self, name: &str, parent: Option<usize>, place: Vec3) -> usize {
        let translation = place - parent.map_or(Vec3::ZERO, |parent| self.places[parent]);
        let node = self.add("nodes", json!({ "name": name, "translation": translation }));
        self.places.push(place);
        match parent {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], node),
            None => push(&mut self.json["scenes"][0]["nodes"], node),
        };
        node
    }

    pub fn skin(&mut self, joints: &[usize]) -> usize {
        let matrices: Vec<_> = joints.iter().map(|joint| Mat4::from_translation(-self.places[*joint])).collect();
        let matrices = self.accessor(&matrices, F32, "MAT4", None);
        self.add("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
    }

    pub fn texture(&mut self, picture: &image::DynamicImage) -> usize {
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, image::ImageFormat::Png).expect("writing to memory cannot fail");
        let view = self.view(png.get_ref(), None);
        let source = self.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        self.add("textures", json!({ "source": source }))
    }

    /// Gives `node` a mesh. The parts are in model space, whether or not they have a skin.
    pub fn mesh(&mut self, node: usize, skin: Option<usize>, parts: &[Part], target_names: &[&str]) {
        let primitives: Vec<_> =
            parts.iter().map(|part| self.primitive(part, self.places[node], skin.is_some())).collect();
        let mut mesh = json!({ "primitives": primitives });
        if !target_names.is_empty() {
            mesh["extras"] = json!({ "targetNames": target_names });
        }
        self.json["nodes"][node]["mesh"] = self.add("meshes", mesh).into();
        if let Some(skin) = skin {
            self.json["nodes"][node]["skin"] = skin.into();
        }
    }

    pub fn primitive(&mut self, Part { material, mesh, targets }: &Part, origin: Vec3, is_skinned: bool) -> Value {
        fn each<T>(mesh: &Mesh, field: impl Fn(&Vertex) -> T) -> Vec<T> {
            mesh.vertices.iter().map(field).collect()
        }
        let colors = each(mesh, |vertex| vertex.color.to_array().map(|it| (it * 65535.0).round() as u16));
        let colors = self.accessor(&colors, U16, "VEC4", Some(VERTEX_DATA));
        self.json["accessors"][colors]["normalized"] = true.into();
        let mut attributes = json!({
            "POSITION": self.vectors(&each(mesh, |vertex| vertex.position - origin)),
            "NORMAL": self.vectors(&each(mesh, |vertex| vertex.normal)),
            "COLOR_0": colors,
        });
        if mesh.vertices.iter().any(|vertex| vertex.uv != glam::Vec2::ZERO) {
            attributes["TEXCOORD_0"] =
                self.accessor(&each(mesh, |vertex| vertex.uv), F32, "VEC2", Some(VERTEX_DATA)).into();
        }
        if self.json["materials"][*material].get("normalTexture").is_some() {
            attributes["TANGENT"] =
                self.accessor(&each(mesh, |vertex| vertex.tangent.extend(1.0)), F32, "VEC4", Some(VERTEX_DATA)).into();
        }
        if is_skinned {
            let weights = each(mesh, |vertex| [1.0 - vertex.binding.share, vertex.binding.share, 0.0, 0.0]);
            // The specification wants joint 0 wherever a weight is 0.
            let used = |(vertex, weights): (&Vertex, &[f32; 4])| {
                [0, 1, 2, 3].map(|lane| if weights[lane] > 0.0 { vertex.binding.joints[lane] } else { 0 })
            };
            let joints: Vec<_> = mesh.vertices.iter().zip(&weights).map(used).collect();
            attributes["JOINTS_0"] = self.accessor(&joints, U16, "VEC4", Some(VERTEX_DATA)).into();
            attributes["WEIGHTS_0"] = self.accessor(&weights, F32, "VEC4", Some(VERTEX_DATA)).into();
        }
        let mut primitive =
            json!({ "attributes": attributes, "indices": self.indices(&mesh.indices), "material": material });
        for target in targets {
            let mut change = |field: fn(&Vertex) -> Vec3| {
                self.vectors(
                    &target
                        .vertices
                        .iter()
                        .zip(&mesh.vertices)
                        .map(|(to, from)| field(to) - field(from))
                        .collect::<Vec<_>>(),
                )
            };
            push(
                &mut primitive["targets"],
                json!({ "POSITION": change(|it| it.position), "NORMAL": change(|it| it.normal) }),
            );
        }
        primitive
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        self.accessor(indices, U32, "SCALAR", Some(INDEX_DATA))
    }

    pub fn vectors(&mut self, vectors: &[Vec3]) -> usize {
        let accessor = self.accessor(vectors, F32, "VEC3", Some(VERTEX_DATA));
        self.json["accessors"][accessor]["min"] = json!(vectors.iter().copied().reduce(Vec3::min));
        self.json["accessors"][accessor]["max"] = json!(vectors.iter().copied().reduce(Vec3::max));
        accessor
    }

    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        items: &[T],
        component: u32,
        kind: &str,
        target: Option<u32>,
    ) -> usize {
        let view = self.view(bytemuck::cast_slice(items), target);
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": kind }),
        )
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |length: usize| (length as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        [
            b"glTF",
            &word(2)[..],
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }
}

//! Loads glTF 2.0, binary or text and with or without VRM, into a [`Model`].
//!
//! The `gltf` crate refuses or panics on many ordinary exports, so the document is read through [`repair::Json`].

mod accessors;
mod container;
mod geometry;
mod materials;
mod meshopt;
mod morphs;
pub(super) mod nodes;
pub(super) mod pictures;
pub(super) mod repair;

use super::{Model, ModelError, bone_names, face_names, limits, vrm};
use crate::pose::body::Bone;
use container::Document;
use std::path::Path;

/// The extensions that are read. Any other is passed over, with a note.
const UNDERSTOOD: [&str; 13] = [
    "VRM",
    "VRMC_vrm",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_sheen",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

const KTX2: (&str, &str) = ("KHR_texture_basisu", "export it again with PNG, JPEG or WebP textures in place of KTX2");

/// Without these there is nothing to draw, if the file lists them as required.
const REFUSED: [(&str, &str); 4] = [
    ("KHR_meshopt_compression", "export it again without compression, or with EXT_meshopt_compression"),
    ("EXT_texture_avif", "export it again with PNG, JPEG or WebP textures in place of AVIF"),
    ("KHR_draco_mesh_compression", "export it again with Draco mesh compression turned off"),
    KTX2,
];

pub fn load_file(path: &Path) -> Result<Model, ModelError> {
    let bytes = crate::files::read(path, (limits::FILE_MEGABYTES.most as u64) << 20)?;
    load(&bytes, path.parent())
}

/// `folder` is where the files that it refers to may be.
pub fn load(bytes: &[u8], folder: Option<&Path>) -> Result<Model, ModelError> {
    let document = Document::open(bytes, folder)?;
    let root = document.root();
    let mut model = Model::default();
    for (name, advice) in REFUSED {
        if root.get("extensionsRequired").items().any(|required| required.text() == Some(name)) {
            return Err(ModelError::Extension { name: name.into(), advice });
        }
    }
    let ignored =
        root.get("extensionsUsed").items().filter_map(|name| name.text()).filter(|name| !UNDERSTOOD.contains(name));
    model.notes.extend(ignored.map(|name| format!("the extension {name} is ignored")));

    let tree = nodes::read(root, &mut model)?;
    let mut wanted = pictures::Wanted::default();
    model.materials = materials::read(root, &mut wanted)?;
    geometry::read(&document, &tree, &mut model)?;
    vrm::read(root, &tree, &mut model)?;
    if model.character.bones.node(Bone::HEAD).is_none() {
        model.character.bones = bone_names::guess(&model);
    }
    face_names::assign(&mut model);
    pictures::decode(&document, &wanted, &mut model)?;
    if root.get("animations").len() > 0 {
        model.notes.push("its animations are not played".into());
    }
    model.notes.sort();
    model.notes.dedup();
    Ok(model)
}

//! A picture as a prop: a flat card in the picture's own colours.

use super::PictureError;
use super::files::frames::{PictureFile, scale_to_fit};
use super::mesh::{material_of, texture_of};
use super::patch::Patch;
use crate::model::memory::Memory;
use crate::model::picture::Picture;
use crate::model::{Model, Primitive, Vertex};
use glam::{Affine2, Vec2, Vec3};
use std::path::Path;

const KEPT_SIDE_PIXELS: u32 = 1536;

pub fn card(path: &Path) -> Result<Model, PictureError> {
    let memory = Memory::default();
    let file = PictureFile::open(path, &memory)?;
    let whole = Patch::whole(file.still(scale_to_fit(file.size, KEPT_SIDE_PIXELS), &memory)?);
    // Empty margins would make it float above where it is put. A thin one is added, so that its edge is smooth.
    let [low, high] = whole.bounds(16).ok_or(PictureError::Empty)?;
    let margin = ((high - low).max_element() / 100).max(2);
    let picture = whole.cropped([low - margin, high + margin]);
    let size = picture.size().as_vec2();
    let vertex =
        |uv: Vec2| Vertex { uvs: [uv; 2], ..Vertex::rigid((uv * size * Vec2::new(1.0, -1.0)).extend(0.0), Vec3::Z, 0) };
    Ok(Model {
        vertices: [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(vertex).into(),
        primitives: vec![Primitive { node: 0, material: 0, indices: vec![0, 1, 2, 0, 2, 3] }],
        materials: vec![material_of(Some(texture_of(0, Affine2::IDENTITY)), 0)],
        pictures: vec![Picture::premultiplied(picture.pixels)],
        ..Model::blank(1)
    })
}

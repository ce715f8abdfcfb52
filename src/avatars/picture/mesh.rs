//! Builds a picture's model out of grids that all bend alike, so that no seam opens between them.
//!
//! Points are in the canvas's pixels. Parts are drawn in the order that they are added.

use super::patch::Patch;
use super::showing::When;
use super::warp::{Binding, JOINTS, Layout};
use crate::base::parallel;
use crate::model::character::Expression;
use crate::model::material::{Alpha, Channel, Sampling, Shading, Slot, Texture, Wrap};
use crate::model::picture::Picture;
use crate::model::{Material, Model, Morph, MorphDelta, Primitive, Vertex};
use crate::pose::drivers::Driver;
use glam::{Affine2, IVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use parking_lot::Mutex;
use std::ops::Range;

/// Textures start and end on multiples of this, so that the smaller levels of two layers still lie on each other.
const TEXTURE_STEP_PIXELS: i32 = 16;

pub struct Mesh {
    pub layout: Layout,
    /// For the grids, parts and textures that are added from now on.
    pub binding: Binding,
    pub when: Vec<When>,
    pub is_pixelated: bool,
    model: Model,
    images: Vec<Mutex<RgbaImage>>,
    /// For each part.
    showings: Vec<Vec<When>>,
}

pub struct Grid {
    pub vertices: Range<u32>,
    columns: usize,
}

pub fn texture_of(picture: usize, transform: Affine2) -> Texture {
    let sampling = Sampling { wrap: [Wrap::Clamp; 2], pixelated: false };
    Texture { picture, sampling, second_uv_set: false, transform }
}

pub fn material_of(texture: Option<Texture>, queue: usize) -> Material {
    let mut material = Material {
        shading: Shading::Drawn,
        alpha: Alpha::Blend { writes_depth: false, queue: queue as i32 },
        double_sided: true,
        ..Material::unlit("picture", Vec4::ONE)
    };
    material.textures[Slot::Base as usize] = texture;
    material
}

impl Mesh {
    pub fn new(layout: Layout, binding: Binding, own_joints: usize) -> Self {
        let blank = Model::blank(JOINTS + own_joints);
        Self {
            layout,
            binding,
            when: Vec::new(),
            is_pixelated: false,
            model: Model { vertices: Vec::new(), primitives: Vec::new(), materials: Vec::new(), ..blank },
            images: Vec::new(),
            showings: Vec::new(),
        }
    }

    /// With a transparent border, except where it meets the canvas's edge.
    pub fn texture(&mut self, patch: &Patch) -> Texture {
        let ([low, high], step) = (patch.corners(), IVec2::splat(TEXTURE_STEP_PIXELS));
        let low = ((low - step / 2).div_euclid(step) * step).max(IVec2::ZERO);
        let high = ((high + step * 3 / 2).div_euclid(step) * step).min(self.layout.size.as_ivec2()).max(low + 1);
        self.images.push(Mutex::new(patch.cropped([low, high]).pixels));
        let transform = Affine2::from_scale((high - low).as_vec2().recip()) * Affine2::from_translation(-low.as_vec2());
        let mut texture = texture_of(self.images.len() - 1, transform);
        texture.sampling.pixelated = self.is_pixelated;
        texture
    }

    /// `corner` gives each vertex's place and its linear colour, by column and row.
    pub fn grid(&mut self, [columns, rows]: [usize; 2], corner: impl Fn(usize, usize) -> (Vec2, Vec4)) -> Grid {
        let first = self.model.vertices.len() as u32;
        for number in 0..columns * rows {
            let (point, color) = corner(number % columns, number / columns);
            let vertex = self.layout.vertex(point / self.layout.size, self.binding);
            self.model.vertices.push(Vertex { color, uvs: [point; 2], ..vertex });
        }
        Grid { vertices: first..self.model.vertices.len() as u32, columns }
    }

    /// Draws the whole of `grid`, when `also` holds as well as [`Self::when`]. Returns the part's number.
    pub fn part(&mut self, grid: &Grid, texture: Option<Texture>, also: &[When]) -> usize {
        self.part_of_cells(grid, texture, also, |_, _| true)
    }

    pub fn part_of_cells(
        &mut self,
        Grid { vertices, columns }: &Grid,
        texture: Option<Texture>,
        also: &[When],
        is_drawn: impl Fn(usize, usize) -> bool,
    ) -> usize {
        let mut indices = Vec::new();
        for number in 0..vertices.len() - columns {
            if number % columns < columns - 1 && is_drawn(number % columns, number / columns) {
                let steps = [0, *columns, 1, 1, *columns, columns + 1];
                indices.extend(steps.map(|step| vertices.start + (number + step) as u32));
            }
        }
        let part = self.model.materials.len();
        self.model.materials.push(material_of(texture, part));
        self.model.primitives.push(Primitive { node: 0, material: part, indices });
        self.showings.push([&self.when, also].concat());
        part
    }

    /// The part shows only where `mask` does, even when [`Self::slide`] moves its texture.
    pub fn mask(&mut self, part: usize, grid: &Grid, mask: Texture) {
        for vertex in self.vertices_mut(grid) {
            vertex.uvs[1] = mask.transform.transform_point2(vertex.uvs[0]);
        }
        let mask = Texture { second_uv_set: true, transform: Affine2::IDENTITY, ..mask };
        self.model.materials[part].textures[Slot::UvMask as usize] = Some(mask);
    }

    /// Has `driver` make each point of a part show the texture at `scale` times that point, plus `shift`.
    pub fn slide(&mut self, driver: Driver, part: usize, scale: Vec2, shift: Vec2) {
        let Some(Texture { transform, .. }) = self.model.materials[part].textures[Slot::Base as usize] else { return };
        let change = Vec4::from((transform.transform_vector2(scale - 1.0), transform.transform_vector2(shift)));
        self.add_driven(driver, Expression { tints: vec![(part, Channel::Uv, change)], ..Default::default() });
    }

    fn vertices_mut(&mut self, grid: &Grid) -> &mut [Vertex] {
        &mut self.model.vertices[grid.vertices.start as usize..grid.vertices.end as usize]
    }

    /// Has each vertex bend as another point does, so that those that a morph brings together stay together.
    pub fn bind_as(&mut self, grid: &Grid, other: impl Fn(Vec2) -> Vec2) {
        let (layout, binding) = (self.layout, self.binding);
        for vertex in self.vertices_mut(grid) {
            let Vertex { joints, weights, .. } = layout.vertex(other(vertex.uvs[0]) / layout.size, binding);
            vertex.joints = joints;
            vertex.weights = weights;
        }
    }

    /// A morph that nothing drives yet. `shift` is given each vertex's number in the grid, and its place.
    pub fn morph(&mut self, grid: &Grid, shift: impl Fn(usize, Vec2) -> Vec2) -> usize {
        let delta = |(number, vertex): (usize, u32)| {
            let shift = shift(number, self.model.vertices[vertex as usize].uvs[0]);
            let position = (shift * Vec2::new(1.0, -1.0) / self.layout.size.y).extend(0.0);
            (position.length() > 1e-6).then_some(MorphDelta { vertex, position, normal: Vec3::ZERO })
        };
        let deltas = grid.vertices.clone().enumerate().filter_map(delta).collect();
        let span = grid.vertices.clone();
        self.model.morphs.push(Morph { name: String::new(), node: 0, default_weight: 0.0, span, deltas });
        self.model.morphs.len() - 1
    }

    pub fn drive(&mut self, driver: Driver, grid: &Grid, shift: impl Fn(usize, Vec2) -> Vec2) {
        let morph = self.morph(grid, shift);
        self.add_driven(driver, Expression { morphs: vec![(morph, 1.0)], ..Default::default() });
    }

    /// At rest the grid is shifted, and `driver` takes it `share` of the way back.
    pub fn drive_from(&mut self, driver: Driver, share: f32, grid: &Grid, shift: impl Fn(usize, Vec2) -> Vec2) {
        let morph = self.morph(grid, shift);
        for delta in &mut self.model.morphs[morph].deltas {
            self.model.vertices[delta.vertex as usize].position += delta.position;
            delta.position *= -share;
        }
        self.add_driven(driver, Expression { morphs: vec![(morph, 1.0)], ..Default::default() });
    }

    fn add_driven(&mut self, driver: Driver, expression: Expression) {
        let name = driver.name().into();
        self.model.character.expressions.push(Expression { name, driver: Some(driver), ..expression });
    }

    /// Returns its number, for [`When`].
    pub fn cue(&mut self, expression: Expression) -> usize {
        self.model.character.expressions.push(expression);
        self.model.character.expressions.len() - 1
    }

    /// With what each part's showing depends on.
    pub fn finish(mut self) -> (Model, Vec<Vec<When>>) {
        let prepared = |image: &Mutex<RgbaImage>| Picture::premultiplied(std::mem::take(&mut image.lock()));
        self.model.pictures = parallel::map(&self.images, prepared);
        (self.model, self.showings)
    }
}

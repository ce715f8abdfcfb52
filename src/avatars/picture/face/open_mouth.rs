//! A mouth that is drawn open. It is squeezed to a line at rest, and speech lets it out again.

use super::ink::Ink;
use super::lips;
use super::outline::{Outline, stroke};
use crate::avatars::picture::mesh::Mesh;
use crate::avatars::picture::patch::Patch;
use crate::avatars::picture::showing::When;
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use glam::{Affine2, Vec2};

/// Speech seldom opens a jaw fully, and should still reach the mouth as it was drawn.
const WIDEST: f32 = 1.2;

/// `mouth` has only the mouth on it. With `lips`, the outline of its opening, what is round that stays.
pub fn add(mesh: &mut Mesh, mouth: &Patch, frame: Affine2, outline: &Outline, lips: Option<&Outline>, ink: &Ink) {
    let opening = lips.unwrap_or(outline);
    let shut = opening.shut_mouth();
    let grid = opening.grid(mesh, mouth.corners().map(|corner| corner.as_vec2()), &shut);
    let texture = mesh.texture(mouth);
    mesh.part(&grid, Some(texture), &[]);
    let kept = f32::from(lips.is_some());
    mesh.drive_from(Driver::Shape(Shape::JawOpen), WIDEST, &grid, |_, point| opening.closing(&shut, kept, point));
    lips::shape(mesh, &grid, frame);

    let eye_distance = mesh.layout.face_pixels() / 2.5;
    let thickest = ink.thickness_pixels.clamp(0.018 * eye_distance, 0.04 * eye_distance);
    let path = |along: f32| {
        let x = opening.x_at(along);
        opening.to_picture.transform_point2(Vec2::new(x, shut.at(x)))
    };
    let line = stroke(mesh, path, |along| thickest * (1.0 - along * along).max(0.0).powf(0.3), ink.color);
    mesh.part(&line, None, &[When::Opening([0.16, 0.04])]);
    lips::shape(mesh, &line, frame);
}

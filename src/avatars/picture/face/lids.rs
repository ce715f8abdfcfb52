//! Lids for an eye that is part of a picture. They lie over it only during a blink, so at rest it is the artist's.

use super::outline::{Outline, STEPS, across, stroke};
use super::region::Region;
use crate::avatars::picture::mesh::{Grid, Mesh};
use crate::avatars::picture::showing::When;
use crate::base::ramp;
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use glam::{Affine2, FloatExt, Vec2, Vec4};

/// Where a glance goes for each of [`Driver::Look`]'s ways.
pub const LOOKS: [Vec2; 4] = [Vec2::X, Vec2::NEG_X, Vec2::new(0.0, 0.6), Vec2::new(0.0, -0.6)];

/// Bends the middle of the eye in `frame`, and leaves its edge.
pub fn glance(mesh: &mut Mesh, grid: &Grid, frame: Affine2) {
    let to_own = frame.inverse();
    for (look, toward) in LOOKS.into_iter().enumerate() {
        mesh.drive(Driver::Look(look), grid, |_, point| {
            frame.transform_vector2(toward) * 0.3 * ramp(1.12, 0.25, to_own.transform_point2(point).length())
        });
    }
}

/// `outward` is 1 for the eye whose outer corner is on its right.
pub fn add(mesh: &mut Mesh, region: &Region, blink: Shape, outward: f32) {
    let Region { outline, covered, ink, .. } = region;
    let (shut, shown) = (outline.shut_eye(), When::Blink(blink, [0.04, 0.2]));
    let place = |x: f32, y: f32| outline.to_picture.transform_point2(Vec2::new(x, y));
    let skin = mesh.texture(&region.skin);
    let smooth = Outline::clone(covered).smoothed().smoothed();
    let lid_edge = Outline::clone(outline).smoothed().smoothed();
    let open = |x: f32| smooth.edges_at(x).x.lerp(lid_edge.edges_at(x).x, 0.6).min(shut.at(x));
    // The upper lid comes down over the eye. The lower one hardly moves, so it only fades in.
    for (lid, shown) in [shown.clone(), When::Blink(blink, [0.55, 0.9])].into_iter().enumerate() {
        let x_of = |number: usize| covered.x_at(across(number % STEPS));
        let down = |number: usize| (number / STEPS) as f32 / 3.0;
        let edge =
            |x: f32| if lid == 0 { covered.edges_at(x).x.min(open(x)) } else { covered.edges_at(x).y.max(shut.at(x)) };
        let point = |number: usize| place(x_of(number), edge(x_of(number)).lerp(shut.at(x_of(number)), down(number)));
        let grid = mesh.grid([STEPS, 4], |column, row| (point(row * STEPS + column), Vec4::ONE));
        mesh.part(&grid, Some(skin), &[shown]);
        if lid == 0 {
            let lifted =
                |number| outline.to_picture.y_axis * (open(x_of(number)) - shut.at(x_of(number))) * down(number);
            mesh.drive_from(Driver::Shape(blink), 1.0, &grid, |number, _| lifted(number));
        }
    }

    let thickest = (1.15 * ink.thickness_pixels).clamp(0.055 * outline.width(), 0.13 * outline.width());
    let thickness = |along: f32| thickest * (1.0 - along * along).max(0.0).powf(0.4) * (1.0 + 0.3 * along * outward);
    let x_of = |along: f32| outline.x_at(0.97 * along);
    let lash = stroke(mesh, |along| place(x_of(along), shut.at(x_of(along))), thickness, ink.color);
    mesh.part(&lash, None, &[shown]);
    mesh.drive_from(Driver::Shape(blink), 1.0, &lash, |number, _| {
        let x = x_of(across(number % STEPS));
        outline.to_picture.y_axis * (open(x) - shut.at(x))
    });

    let front = region.front.trimmed();
    if !front.is_empty() {
        let [low, high] = front.corners().map(|corner| corner.as_vec2());
        let corner = |column, row| low + (high - low) * Vec2::new(column as f32, row as f32) / 16.0;
        let (grid, texture) =
            (mesh.grid([17, 17], |column, row| (corner(column, row), Vec4::ONE)), mesh.texture(&front));
        mesh.part(&grid, Some(texture), &[When::Blink(blink, [0.04, 0.1])]);
    }
}

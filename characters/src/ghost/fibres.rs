//! Fibres as thin see-through ribbons that face the camera. Each is about a pixel wide and faint, which keeps it from
//! sparkling, and is lit as the cloth that it grows from.

use crate::mesh::{Mesh, Vertex};
use glam::{Vec2, Vec3, Vec4};

pub struct Fuzz {
    pub count: usize,
    pub length_metres: f32,
    pub width_metres: f32,
    pub opacity: f32,
    /// 0 stands straight up from the cloth.
    pub curl: f32,
}

/// `path(0..1)` gives the offset from the root, the width and the colour.
pub fn ribbon(root: Vertex, segments: u32, path: impl Fn(f32) -> (Vec3, f32, Vec4)) -> Mesh {
    let mesh = Mesh::grid(1, segments, |across, along| {
        let (offset, width, color) = path(along);
        let side = Vec3::Z.cross(path(along + 0.05).0 - path(along - 0.05).0).normalize_or(Vec3::X);
        Vertex { position: root.position + offset + side * width * (across - 0.5), color, uv: Vec2::ZERO, ..root }
    });
    mesh.mapped(|vertex| Vertex { normal: root.normal, ..vertex })
}

pub fn random_direction(random: &mut fastrand::Rng) -> Vec3 {
    let z = random.f32() * 2.0 - 1.0;
    (Vec2::from_angle(random.f32() * std::f32::consts::TAU) * (1.0 - z * z).sqrt()).extend(z)
}

/// Fuzz where the surface is near its outline, now or after a turn of the head; elsewhere it would not be seen.
pub fn on_outline(fuzz: &Fuzz, seed: u64, surface: impl Fn(f32, f32) -> Vertex) -> Mesh {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut strands = Vec::new();
    while strands.len() < fuzz.count {
        let root = surface(random.f32(), random.f32());
        if root.normal.z.abs() > 0.65 * random.f32().sqrt() {
            continue;
        }
        let length = fuzz.length_metres * (0.45 + random.f32().powi(2));
        let (lean, bend) = (random_direction(&mut random) * fuzz.curl, random_direction(&mut random) * fuzz.curl);
        strands.push(ribbon(root, if fuzz.length_metres > 0.02 { 4 } else { 1 }, |along| {
            let offset = ((root.normal + lean * 0.7).normalize() + bend * 0.3 * along) * length * along;
            (offset, fuzz.width_metres * (1.0 - 0.4 * along), root.color.with_w(fuzz.opacity * (1.0 - 0.8 * along)))
        }));
    }
    strands.into_iter().collect()
}

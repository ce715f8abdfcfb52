//! The face: eyes, blush, stitched brows and a stitched mouth. Each is a function of a few numbers, and each morph
//! target is that function with one of them changed.

use super::Materials;
use super::eyes::Eye;
use super::sheet::face_depth;
use crate::glb::{Glb, Part};
use crate::mesh::{Mesh, Vertex};
use crate::rounded;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};

const EYE: Vec2 = Vec2::new(0.118, 0.668);
const BROW: Vec2 = Vec2::new(0.125, 0.764);
const CHEEK: Vec2 = Vec2::new(0.185, 0.588);
const MOUTH: Vec2 = Vec2::new(0.0, 0.592);

/// `point` is x and y on the face, and the height above the cloth.
pub fn on_face(point: Vec3, color: Vec4) -> Vertex {
    Vertex { color, ..Vertex::at(point + Vec3::Z * face_depth(point.truncate())) }
}

/// A line of twisted thread with rounded ends.
pub fn satin_stitch(radius: f32, segments: u32, path: impl Fn(f32) -> Vec3) -> Mesh {
    let mut mesh = Mesh::tube(6, segments, Vec3::Z, |along| {
        let along = (1.0 - (along * PI).cos()) / 4.0 + along / 2.0;
        (on_face(path(along), Vec4::ONE), radius * (1.0 - (2.0 * along - 1.0).powi(10)).max(0.0).sqrt())
    });
    for (index, vertex) in mesh.vertices.iter_mut().enumerate() {
        let twist = (TAU * ((index % 7) as f32 / 6.0 + (index / 7) as f32 / 3.0)).sin();
        vertex.position += vertex.normal * radius * 0.14 * twist;
        *vertex = vertex.shaded(0.56 + 0.44 * twist);
    }
    mesh
}

/// `raised` is how far the inner and the outer end are lifted.
fn brow(side: f32, [inner, outer]: [f32; 2]) -> Mesh {
    satin_stitch(0.0038, 14, |along| {
        let height = inner + (outer - 0.007 - inner) * along + 0.006 * (along * PI).sin();
        Vec3::new(side * (BROW.x + (along - 0.5) * 0.048), BROW.y + height, 0.0042)
    })
}

/// Powder, which lets the weave show through.
fn blush(side: f32) -> Mesh {
    Mesh::grid(14, 4, |around, out| {
        let point = CHEEK * Vec2::new(side, 1.0) + Vec2::from_angle(around * TAU) * Vec2::new(0.068, 0.056) * out;
        let weave = super::sheet::on_face(point).uv;
        Vertex { uv: weave, ..on_face(point.extend(0.002), Vec4::ONE.with_w(0.6 * (1.0 - out * out).powi(3))) }
    })
}

#[derive(Clone, Copy)]
struct Mouth {
    half_width: f32,
    /// How far the left and right corners rise above the middle.
    corners: [f32; 2],
    open: f32,
    shift: f32,
}

impl Mouth {
    /// `across` runs from -1 to 1, and `down` from the upper lip to the lower.
    fn point(self, across: f32, down: f32) -> Vec2 {
        let corner = self.corners[usize::from(across < 0.0)];
        let gape = self.open * (1.0 - across * across).max(0.0).sqrt() * (0.2 - 1.2 * down);
        MOUTH
            + Vec2::new(
                across * self.half_width + self.shift,
                corner * across * across - (self.corners[0] + self.corners[1]) * 0.25 + gape,
            )
    }

    /// Dark felt, with a tongue laid on it.
    fn inside(self) -> Mesh {
        let across = |share: f32| -(share * PI).cos();
        let felted = |x: f32, down: f32, height: f32, color: Vec4| Vertex {
            uv: Vec2::new(x, down) * 0.11,
            ..on_face(self.point(x, down).extend(height), color)
        };
        // It is darkest under the upper lip.
        let felt = Mesh::grid(14, 2, |share, down| {
            felted(across(share), down, 0.003, Vec4::new(0.2, 0.02, 0.035, 1.0)).shaded(0.12 + 0.88 * down)
        });
        let tongue = Mesh::grid(10, 3, |share, down| {
            let top = 1.0 - 0.44 * (share * PI).sin() + 0.05 * crate::bell(share - 0.5, 0.06);
            let plump = (share * PI).sin().max(0.0).sqrt() * (0.35 + 0.65 * (down * PI).sin());
            felted(across(share) * 0.74, top + (1.0 - top) * down, 0.0042, Vec4::new(1.0, 0.24, 0.27, 1.0))
                .shaded(0.5 + 0.5 * plump)
        });
        [felt, tongue].into_iter().collect::<Mesh>().mapped(|vertex| Vertex {
            normal: Vec3::Z,
            tangent: Vec3::X,
            ..vertex
        })
    }

    fn lips(self) -> Mesh {
        let lip = |down| satin_stitch(0.0036, 26, move |share| self.point(-(share * PI).cos(), down).extend(0.0052));
        let corner = |across| {
            Mesh::sphere(2, 0.0038).placed(glam::Affine3A::from_translation(
                on_face(self.point(across, 0.0).extend(0.0052), Vec4::ONE).position,
            ))
        };
        [lip(0.0), lip(1.0), corner(-1.0), corner(1.0)].into_iter().collect()
    }
}

fn morphed<T: Copy>(material: usize, rest: T, targets: &[(&str, T)], build: impl Fn(T) -> Mesh) -> Part {
    Part { material, mesh: build(rest), targets: targets.iter().map(|(_, target)| build(*target)).collect() }
}

fn names<'a, T>(targets: &[(&'a str, T)]) -> Vec<&'a str> {
    targets.iter().map(|(name, _)| *name).collect()
}

pub fn add(glb: &mut Glb, materials: &Materials, head: usize, rig: &mut Value) {
    for (side, letter) in [(1.0, "L"), (-1.0, "R")] {
        let [blink, happy, wide, up, down] =
            ["Blink", "Happy", "Wide", "BrowUp", "BrowDown"].map(|name| format!("{name}_{letter}"));
        let centre = EYE * Vec2::new(side, 1.0);
        let open = Eye { centre, scale: 1.0, shut_arch: None };
        let targets = [
            (&*blink, Eye { shut_arch: Some(-0.5), ..open }),
            (&*happy, Eye { shut_arch: Some(0.62), ..open }),
            (&*wide, Eye { scale: 1.2, ..open }),
        ];
        let parts = [
            morphed(materials.button, open, &targets, Eye::button),
            morphed(materials.thread, open, &targets, Eye::sewing),
            morphed(materials.cotton, open, &targets, Eye::lid),
            morphed(materials.embroidery, open, &targets, Eye::lashes),
            morphed(materials.shade, open, &targets, Eye::dimple),
        ];
        let node = glb.node(&format!("eye_{letter}"), Some(head), centre.extend(face_depth(centre)));
        glb.mesh(node, None, &parts, &names(&targets));

        let targets = [("BrowInnerUp", [0.02, 0.002]), (&*up, [0.008, 0.016]), (&*down, [-0.02, 0.006])];
        let node = glb.node(&format!("brow_{letter}"), Some(head), Vec3::ZERO);
        glb.mesh(
            node,
            None,
            &[morphed(materials.embroidery, [0.0; 2], &targets, |raised| brow(side, raised))],
            &names(&targets),
        );
    }

    let rest = Mouth { half_width: 0.036, corners: [0.017; 2], open: 0.0, shift: 0.0 };
    let targets = [
        ("Open", Mouth { open: 0.052, corners: [0.009; 2], half_width: 0.04, ..rest }),
        ("Smile_L", Mouth { corners: [0.031, 0.017], half_width: 0.043, ..rest }),
        ("Smile_R", Mouth { corners: [0.017, 0.031], half_width: 0.043, ..rest }),
        ("Frown_L", Mouth { corners: [-0.015, 0.017], ..rest }),
        ("Frown_R", Mouth { corners: [0.017, -0.015], ..rest }),
        ("Round", Mouth { half_width: 0.02, corners: [0.002; 2], open: 0.02, ..rest }),
        ("Stretch", Mouth { half_width: 0.052, ..rest }),
        ("Shift", Mouth { shift: 0.02, ..rest }),
    ];
    let node = glb.node("mouth", Some(head), Vec3::ZERO);
    glb.mesh(
        node,
        None,
        &[
            morphed(materials.mouth_felt, rest, &targets, Mouth::inside),
            morphed(materials.embroidery, rest, &targets, Mouth::lips),
        ],
        &names(&targets),
    );
    let node = glb.node("cheeks", Some(head), Vec3::ZERO);
    glb.mesh(node, None, &[Part::new(materials.blush, [1.0, -1.0].map(blush).into_iter().collect())], &[]);
    describe(rig);
}

fn describe(rig: &mut Value) {
    let (min, max) = (Vec2::new(-0.18, 0.62), Vec2::new(0.18, 0.72));
    let row = |y: u8| {
        (0..13u8)
            .map(|x| rounded(face_depth(min + (max - min) * Vec2::new(f32::from(x) / 12.0, f32::from(y) / 4.0))))
            .collect()
    };
    let rows: Vec<Vec<f64>> = (0..5).map(row).collect();
    rig["eyes"] = json!({
        "bones": ["eye_L", "eye_R"],
        "travel_metres": [0.027, 0.02],
        "depth_grid": { "min": min.to_array().map(rounded), "max": max.to_array().map(rounded), "rows": rows },
    });
    rig["face"] = json!({
        "eyeBlinkLeft": { "Blink_L": 1 }, "eyeBlinkRight": { "Blink_R": 1 },
        "eyeWideLeft": { "Wide_L": 0.6 }, "eyeWideRight": { "Wide_R": 0.6 },
        "browInnerUp": { "BrowInnerUp": 1 },
        "browOuterUpLeft": { "BrowUp_L": 1 }, "browOuterUpRight": { "BrowUp_R": 1 },
        "browDownLeft": { "BrowDown_L": 1 }, "browDownRight": { "BrowDown_R": 1 },
        "jawOpen": { "Open": 1.25 },
        "mouthSmileLeft": { "Smile_L": 1 }, "mouthSmileRight": { "Smile_R": 1 },
        "mouthFrownLeft": { "Frown_L": 1 }, "mouthFrownRight": { "Frown_R": 1 },
        "mouthPucker": { "Round": 0.9 }, "mouthFunnel": { "Round": 0.7 },
        "mouthStretchLeft": { "Stretch": 0.5 }, "mouthStretchRight": { "Stretch": 0.5 },
        "mouthLeft": { "Shift": 1 }, "mouthRight": { "Shift": -1 },
    });
    rig["expressions"] = json!([
        { "name": "happy", "stops_blinks": true,
          "morphs": { "Happy_L": 1, "Happy_R": 1, "Smile_L": 1, "Smile_R": 1, "Open": 0.6, "BrowUp_L": 0.4, "BrowUp_R": 0.4 } },
        { "name": "sleepy", "stops_blinks": true, "morphs": { "Blink_L": 0.68, "Blink_R": 0.68, "Round": 0.8, "BrowInnerUp": 0.3 } },
        { "name": "surprised", "morphs": { "Wide_L": 1, "Wide_R": 1, "Round": 0.85, "Open": 0.65, "BrowUp_L": 1, "BrowUp_R": 1, "BrowInnerUp": 0.4 } },
        { "name": "sad", "morphs": { "Frown_L": 1, "Frown_R": 1, "BrowInnerUp": 1, "BrowUp_L": -0.6, "BrowUp_R": -0.6 } },
        { "name": "cross", "morphs": { "Frown_L": 0.85, "Frown_R": 0.85, "BrowDown_L": 1, "BrowDown_R": 1, "Blink_L": 0.35, "Blink_R": 0.35 } },
        { "name": "wink", "stops_blinks": true, "morphs": { "Happy_L": 1, "Smile_L": 1, "Smile_R": 0.3, "BrowUp_R": 0.6 } },
    ]);
}

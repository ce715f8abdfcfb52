//! The face: two buttons, stitched brows and a stitched mouth. Each is a function of a few numbers, and each morph
//! target is that function with one of them changed.

use super::Materials;
use super::sheet::face_depth;
use crate::glb::{Glb, Part};
use crate::mesh::{Mesh, Vertex, curve};
use crate::{ramp, rounded};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};

const EYE: Vec2 = Vec2::new(0.118, 0.668);
const BUTTON_RADIUS: f32 = 0.052;
const BROW: Vec2 = Vec2::new(0.125, 0.762);
const MOUTH: Vec2 = Vec2::new(0.0, 0.592);

const DARK_THREAD: Vec4 = Vec4::new(0.03, 0.012, 0.008, 1.0);

/// `point` is x and y on the face, and the height above the cloth.
fn on_face(point: Vec3, color: Vec4) -> Vertex {
    Vertex { color, ..Vertex::at(point + Vec3::Z * face_depth(point.truncate())) }
}

#[derive(Clone, Copy)]
struct Eye {
    scale: f32,
    /// 1 squashes the button into a line, which arches up or down by `arch`.
    shut: f32,
    arch: f32,
}

impl Eye {
    /// `local` is in button radii, with z above the button's back.
    fn place(self, centre: Vec2, local: Vec3, color: Vec4) -> Vertex {
        let line =
            Vec3::new(local.x * 1.04, local.y * 0.17 + self.arch * (0.62 - local.x * local.x) - 0.1, local.z * 0.55);
        on_face(centre.extend(0.005) + local.lerp(line, self.shut) * BUTTON_RADIUS * self.scale, color)
    }

    fn button(self, centre: Vec2) -> Mesh {
        // A domed middle, a groove, and a rounded rim.
        let profile = [
            (0.0, 0.21),
            (0.3, 0.19),
            (0.56, 0.115),
            (0.7, 0.035),
            (0.76, 0.13),
            (0.87, 0.185),
            (0.97, 0.12),
            (1.0, 0.0),
            (0.9, -0.14),
        ];
        let body = Mesh::grid(32, 12, |around, out| {
            let point = curve(&profile.map(|(radius, height)| Vec3::new(radius, height, 0.0)), out);
            self.place(centre, (Vec2::from_angle(around * TAU) * point.x).extend(point.y), Vec4::ONE)
        });
        let lips = Self::holes().map(|hole| {
            Mesh::grid(7, 2, move |around, out| {
                let point = hole + Vec2::from_angle(around * TAU) * (0.085 + 0.075 * out);
                self.place(centre, point.extend(0.165 + 0.05 * (out * PI).sin() - 0.15 * self.shut), Vec4::ONE)
            })
        });
        [body].into_iter().chain(lips).collect()
    }

    fn holes() -> [Vec2; 4] {
        [0.0, 1.0, 2.0, 3.0].map(|quarter| Vec2::from_angle((quarter + 0.5) * TAU / 4.0) * 0.235)
    }

    /// The dark of the holes, a cross of thread, and a glint. All of it sinks into the button as the eye shuts.
    fn sewing(self, centre: Vec2) -> Mesh {
        let sunk = 0.3 * self.shut;
        let holes = Self::holes();
        let dark = holes.map(|hole| {
            Mesh::grid(8, 1, move |around, out| {
                self.place(centre, (hole + Vec2::from_angle(around * TAU) * 0.11 * out).extend(0.202 - sunk), Vec4::W)
            })
        });
        let stitches = [(0, 2, 0.05), (1, 3, 0.1)].map(|(from, to, rise)| {
            Mesh::tube(5, 4, Vec3::X, |along| {
                let arch = (along * PI).sin().max(0.0).sqrt();
                let point = holes[from].lerp(holes[to], along).extend(0.19 + rise * arch - sunk);
                (
                    self.place(centre, point, Vec4::new(0.3, 0.17, 0.1, 1.0)),
                    (0.0018 + 0.001 * arch) * (1.0 - 0.8 * self.shut),
                )
            })
        });
        // A dab of white paint, as toymakers add, so that the eye is alive under any light.
        let glint = Mesh::grid(12, 1, |around, out| {
            let point = Vec2::new(-0.3, 0.44) + Vec2::from_angle(around * TAU) * 0.15 * out * (1.0 - self.shut);
            self.place(centre, point.extend(0.2 - sunk), Vec4::ONE)
        });
        dark.into_iter().chain(stitches).chain([glint]).collect()
    }
}

/// A line of backstitch: plump stitches that pinch where the needle went in.
fn backstitch(stitches: u32, radius: f32, path: impl Fn(f32) -> Vec2) -> Mesh {
    Mesh::tube(6, stitches * 4, Vec3::Z, |along| {
        let plump = (along * stitches as f32 * PI).sin().abs().sqrt();
        let ends = ramp(-0.01, 0.03, along.min(1.0 - along));
        (on_face(path(along).extend(0.0022 + 0.001 * plump), DARK_THREAD), radius * (0.62 + 0.38 * plump) * ends)
    })
}

/// `raised` is how far the inner and the outer end are lifted.
fn brow(side: f32, [inner, outer]: [f32; 2]) -> Mesh {
    backstitch(2, 0.0036, |along| {
        let height = inner + (outer - 0.007 - inner) * along + 0.006 * (along * PI).sin();
        Vec2::new(side * (BROW.x + (along - 0.5) * 0.046), BROW.y + height)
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

    fn mesh(self) -> Mesh {
        let across = |share: f32| -(share * PI).cos();
        let inside = Mesh::grid(14, 8, |share, down| {
            let tongue = ramp(0.62, 0.42, (across(share) * 0.72).hypot(1.0 - down));
            on_face(
                self.point(across(share), down).extend(0.0024),
                Vec4::new(0.075, 0.008, 0.014, 1.0).lerp(Vec4::new(0.78, 0.17, 0.2, 1.0), tongue),
            )
        });
        let inside = inside.mapped(|vertex| Vertex { normal: Vec3::Z, ..vertex });
        let lips = [0.0, 1.0]
            .map(|down| backstitch(6, 0.0042, |share| self.point((across(share) + 2.0 * share - 1.0) / 2.0, down)));
        [inside].into_iter().chain(lips).collect()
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
        let open = Eye { scale: 1.0, shut: 0.0, arch: 0.0 };
        let targets = [
            (&*blink, Eye { shut: 1.0, arch: -0.42, ..open }),
            (&*happy, Eye { shut: 1.0, arch: 0.62, ..open }),
            (&*wide, Eye { scale: 1.2, ..open }),
        ];
        let parts = [
            morphed(materials.button, open, &targets, |eye| eye.button(centre)),
            morphed(materials.thread, open, &targets, |eye| eye.sewing(centre)),
        ];
        let node = glb.node(&format!("eye_{letter}"), Some(head), centre.extend(face_depth(centre)));
        glb.mesh(node, None, &parts, &names(&targets));

        let targets = [("BrowInnerUp", [0.02, 0.002]), (&*up, [0.008, 0.016]), (&*down, [-0.02, 0.006])];
        let node = glb.node(&format!("brow_{letter}"), Some(head), Vec3::ZERO);
        glb.mesh(
            node,
            None,
            &[morphed(materials.thread, [0.0; 2], &targets, |raised| brow(side, raised))],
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
        ("Round", Mouth { half_width: 0.018, corners: [0.003; 2], open: 0.014, ..rest }),
        ("Stretch", Mouth { half_width: 0.052, ..rest }),
        ("Shift", Mouth { shift: 0.02, ..rest }),
    ];
    let node = glb.node("mouth", Some(head), Vec3::ZERO);
    glb.mesh(node, None, &[morphed(materials.thread, rest, &targets, Mouth::mesh)], &names(&targets));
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
        { "name": "sleepy", "stops_blinks": true, "morphs": { "Blink_L": 0.88, "Blink_R": 0.88, "Round": 0.8, "BrowInnerUp": 0.3 } },
        { "name": "surprised", "morphs": { "Wide_L": 1, "Wide_R": 1, "Round": 0.85, "Open": 0.65, "BrowUp_L": 1, "BrowUp_R": 1, "BrowInnerUp": 0.4 } },
        { "name": "sad", "morphs": { "Frown_L": 1, "Frown_R": 1, "BrowInnerUp": 1, "BrowUp_L": -0.6, "BrowUp_R": -0.6 } },
        { "name": "cross", "morphs": { "Frown_L": 0.85, "Frown_R": 0.85, "BrowDown_L": 1, "BrowDown_R": 1, "Blink_L": 0.25, "Blink_R": 0.25 } },
        { "name": "wink", "stops_blinks": true, "morphs": { "Happy_L": 1, "Smile_L": 1, "Smile_R": 0.3, "BrowUp_R": 0.6 } },
    ]);
}

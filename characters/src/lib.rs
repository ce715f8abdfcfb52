//! Generates characters as ordinary glTF files with a `rig.json`. Nothing here runs inside OBS.

mod cloth;
pub mod ghost;
pub mod glb;
pub mod mannequin;
pub mod mesh;
mod noise;

use std::path::Path;

pub struct Character {
    pub glb: Vec<u8>,
    pub rig: serde_json::Value,
}

impl Character {
    pub fn write(&self, folder: &Path, model_name: &str) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(model_name), &self.glb)?;
        std::fs::write(folder.join("rig.json"), format!("{:#}\n", self.rig))
    }
}

/// A tenth of a millimetre is enough, and keeps `rig.json` readable.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

fn rounded_point(point: glam::Vec3) -> [f64; 3] {
    point.to_array().map(rounded)
}

/// From 0 at `from` to 1 at `to`, easing at both ends. `from` may be the larger.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// 1 at 0, falling to about a third at `width`.
fn bell(value: f32, width: f32) -> f32 {
    (-(value / width).powi(2)).exp()
}

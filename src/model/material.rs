//! How a surface looks.

use glam::{Affine2, Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub shading: Shading,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub tint: Tint,
    pub normal_scale: f32,
    /// Indexed by [`Slot`].
    pub textures: [Option<Texture>; SLOT_COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    Unlit,
    Physical(Physical),
}

/// glTF's metallic-roughness model, with sheen for cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physical {
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion_strength: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    Mask { cutoff: f32 },
    Blend { writes_depth: bool, queue: i32 },
}

/// The part of a material that can change from frame to frame. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tint {
    pub base: Vec4,
    pub emissive: Vec4,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Base,
    Normal,
    Emissive,
    MetallicRoughness,
    Occlusion,
}

pub const SLOT_COUNT: usize = 5;

impl Slot {
    pub fn holds_color(self) -> bool {
        matches!(self, Self::Base | Self::Emissive)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Texture {
    pub picture: usize,
    pub sampling: Sampling,
    pub second_uv_set: bool,
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub wrap: [Wrap; 2],
    pub pixelated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

impl Material {
    pub fn unlit(name: &str, base: Vec4) -> Self {
        Self {
            name: name.into(),
            shading: Shading::Unlit,
            alpha: Alpha::Opaque,
            double_sided: false,
            tint: Tint { base, ..bytemuck::Zeroable::zeroed() },
            normal_scale: 1.0,
            textures: [None; SLOT_COUNT],
        }
    }
}

impl Alpha {
    /// Lower is drawn first.
    pub fn draw_order(self) -> (u8, i32) {
        match self {
            Self::Opaque => (0, 0),
            Self::Mask { .. } => (1, 0),
            Self::Blend { writes_depth, queue } => (if writes_depth { 2 } else { 3 }, queue),
        }
    }
}

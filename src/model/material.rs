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
    /// An expression can shift its textures.
    pub has_moving_uvs: bool,
    /// Indexed by [`Slot`].
    pub textures: [Option<Texture>; SLOT_COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    Unlit,
    /// Unlit, with a texture that is premultiplied. The alpha of the one in [`Slot::UvMask`] cuts it out.
    Drawn,
    Physical(Physical),
    Toon(Toon),
}

/// glTF's metallic-roughness model, with sheen for cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physical {
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion_strength: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub is_tone_mapped: bool,
}

/// MToon, in VRM 1.0's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Toon {
    pub shading_shift: f32,
    pub shading_shift_scale: f32,
    pub toony: f32,
    pub ambient_evenness: f32,
    pub rim_power: f32,
    pub rim_lift: f32,
    pub rim_lighting_mix: f32,
    pub outline: Option<Outline>,
    pub outline_lighting_mix: f32,
    /// U and V, and radians, each second.
    pub uv_speeds: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Metres, or a share of the picture's half height.
    pub width: f32,
    pub on_screen: bool,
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
pub struct Tint([Vec4; 7]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Base,
    Emissive,
    Shade,
    Matcap,
    Rim,
    Outline,
    /// Added to the textures' scale (xy) and offset (zw).
    Uv,
}

impl std::ops::Index<Channel> for Tint {
    type Output = Vec4;

    fn index(&self, channel: Channel) -> &Vec4 {
        &self.0[channel as usize]
    }
}

impl std::ops::IndexMut<Channel> for Tint {
    fn index_mut(&mut self, channel: Channel) -> &mut Vec4 {
        &mut self.0[channel as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Base,
    Normal,
    Emissive,
    MetallicRoughness,
    Occlusion,
    Shade,
    ShadingShift,
    Matcap,
    Rim,
    UvMask,
    /// Last, as it is read while loading and shaders never see it.
    OutlineWidth,
}

pub const SLOT_COUNT: usize = 11;
pub const SHADER_SLOT_COUNT: usize = Slot::OutlineWidth as usize;

impl Slot {
    pub fn holds_color(self) -> bool {
        matches!(self, Self::Base | Self::Emissive | Self::Shade | Self::Matcap | Self::Rim)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub fn toon(&self) -> Option<Toon> {
        if let Shading::Toon(toon) = self.shading { Some(toon) } else { None }
    }

    pub fn outline(&self) -> Option<Outline> {
        self.toon()?.outline
    }

    pub fn unlit(name: &str, base: Vec4) -> Self {
        Self {
            name: name.into(),
            shading: Shading::Unlit,
            alpha: Alpha::Opaque,
            double_sided: false,
            tint: Tint(std::array::from_fn(
                |channel| if channel == Channel::Base as usize { base } else { Vec4::ZERO },
            )),
            has_moving_uvs: false,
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

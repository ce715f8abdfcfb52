//! A material on the GPU: its numbers, its textures, and which pipeline suits it.

use super::Gpu;
use super::gpu::view;
use super::pipelines::Surface;
use crate::model::Material;
use crate::model::material::{Alpha, Channel, SHADER_SLOT_COUNT, Sampling, Shading, Slot, Texture, Tint, Wrap};
use crate::model::picture::Picture;
use crate::scene::Stage;
use crate::settings::Quality;
use glam::{Affine2, UVec2, Vec3, Vec4};
use std::collections::HashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

/// Rougher than this, highlights and reflections are too broad to tell from a glow.
const MATT_ROUGHNESS: f32 = 0.75;

/// A surface that is not metal mirrors 4 % of the light. Rougher than this, the studio's shapes cannot be made out in it.
const SATIN_ROUGHNESS: f32 = 0.33;

const SHADOW_TAPS: u32 = 12;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct MaterialUniform {
    /// First, so that it can be rewritten alone.
    tint: Tint,
    sheen: Vec4,
    metallic: f32,
    roughness: f32,
    occlusion_strength: f32,
    normal_scale: f32,
    plain_color: Vec3,
    cutoff: f32,
    /// From `shading_shift` to `outline_lighting_mix`.
    toon: [f32; 8],
    uv_speeds: Vec3,
    padding: f32,
    uv_transforms: [[Vec4; 2]; SHADER_SLOT_COUNT],
}

/// What allows a cheaper way to draw it.
#[derive(Clone, Copy)]
pub struct Traits {
    /// Its triangles are small against the model, so that light varies little across one.
    pub is_finely_divided: bool,
    /// The mean of its colour map, if that is nearly plain.
    pub plain_color: Option<Vec3>,
    /// An expression can light its rim.
    pub has_changing_rim: bool,
}

pub struct GpuMaterial {
    pub source: Material,
    traits: Traits,
    /// For each of the shaders' slots.
    textures: Vec<(wgpu::TextureView, wgpu::Sampler)>,
}

/// One instance's use of a material, with a tint of its own.
pub struct MaterialBinding {
    tint: Tint,
    uniform: wgpu::Buffer,
    pub bind_group: wgpu::BindGroup,
}

impl MaterialBinding {
    pub fn set_tint(&mut self, gpu: &Gpu, tint: &Tint) {
        if self.tint != *tint {
            self.tint = *tint;
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(tint));
        }
    }
}

/// A picture that is larger than the GPU allows starts at a smaller level.
pub fn upload_picture(gpu: &Gpu, picture: &Picture) -> wgpu::Texture {
    let most = gpu.device.limits().max_texture_dimension_2d;
    let first = (0..picture.levels.len())
        .find(|level| picture.level_size(*level).iter().all(|side| *side <= most))
        .unwrap_or(0);
    let format = if picture.holds_color { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: (picture.levels.len() - first) as u32,
        ..Gpu::texture_descriptor("picture", UVec2::from(picture.level_size(first)), format, usage)
    });
    for (bytes, level) in picture.levels[first..].iter().zip(0..) {
        gpu.write_level(&texture, level, bytes);
    }
    texture
}

pub fn upload(
    gpu: &Gpu,
    materials: Vec<Material>,
    traits: Vec<Traits>,
    pictures: &[wgpu::Texture],
) -> Vec<GpuMaterial> {
    let views: Vec<_> = pictures.iter().map(|picture| view(picture, wgpu::TextureViewDimension::D2)).collect();
    let samplings = materials.iter().flat_map(|material| material.textures).flatten().map(|texture| texture.sampling);
    let mut samplers = HashMap::new();
    for sampling in samplings {
        samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling));
    }
    let slot = |texture: &Option<Texture>| match texture {
        Some(texture) => (views[texture.picture].clone(), samplers[&texture.sampling].clone()),
        None => (gpu.fixtures.no_picture.clone(), gpu.fixtures.smooth_sampler.clone()),
    };
    let upload = |(source, traits): (Material, Traits)| {
        let textures = source.textures[..SHADER_SLOT_COUNT].iter().map(slot).collect();
        GpuMaterial { source, traits, textures }
    };
    materials.into_iter().zip(traits).map(upload).collect()
}

fn sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if sampling.pixelated { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

fn uniform(material: &Material, traits: Traits) -> MaterialUniform {
    let rows = |texture: Option<Texture>| {
        let matrix = glam::Mat3::from(texture.map_or(Affine2::IDENTITY, |texture| texture.transform));
        [0, 1].map(|row| matrix.row(row).extend(0.0))
    };
    let mut uniform = MaterialUniform {
        tint: material.tint,
        normal_scale: material.normal_scale,
        plain_color: traits.plain_color.unwrap_or(Vec3::ONE),
        cutoff: if let Alpha::Mask { cutoff } = material.alpha { cutoff } else { 0.0 },
        uv_transforms: std::array::from_fn(|slot| rows(material.textures[slot])),
        ..bytemuck::Zeroable::zeroed()
    };
    if let Shading::Physical(physical) = material.shading {
        uniform.sheen = physical.sheen_color.extend(physical.sheen_roughness);
        uniform.metallic = physical.metallic;
        uniform.roughness = physical.roughness;
        uniform.occlusion_strength = physical.occlusion_strength;
    }
    if let Some(toon) = material.toon() {
        uniform.toon = [
            toon.shading_shift,
            toon.shading_shift_scale,
            toon.toony,
            toon.ambient_evenness,
            toon.rim_power,
            toon.rim_lift,
            toon.rim_lighting_mix,
            toon.outline_lighting_mix,
        ];
        uniform.uv_speeds = toon.uv_speeds;
    }
    uniform
}

impl GpuMaterial {
    pub fn bind(&self, gpu: &Gpu) -> MaterialBinding {
        let uniform = gpu.buffer("material", BufferUsages::UNIFORM, &[uniform(&self.source, self.traits)]);
        let textures = self
            .textures
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        let resources = [uniform.as_entire_binding()].into_iter().chain(textures);
        let bind_group = gpu.bind_group(&self.source.name, &gpu.pipelines.material_layout, resources);
        MaterialBinding { tint: self.source.tint, uniform, bind_group }
    }

    fn is_glossy(&self) -> bool {
        let Shading::Physical(physical) = self.source.shading else { return false };
        let may_vary = self.source.textures[Slot::MetallicRoughness as usize].is_some();
        physical.sheen_color == Vec3::ZERO && (physical.roughness < MATT_ROUGHNESS || may_vary)
    }

    /// Whether it shows the studio, which costs a cube map.
    pub fn is_mirror(&self) -> bool {
        let Shading::Physical(physical) = self.source.shading else { return false };
        self.is_glossy() && (physical.metallic > 0.25 || physical.roughness < SATIN_ROUGHNESS)
    }

    /// For the picture itself. `has_probe` is whether the primitive has a reflection probe of its own.
    pub fn surface(&self, stage: &Stage, samples: u32, has_probe: bool) -> Surface {
        let mask = |holds: fn(&Texture) -> bool| {
            let slots = self.source.textures.iter().enumerate();
            slots.filter(|(_, texture)| texture.as_ref().is_some_and(holds)).map(|(slot, _)| 1 << slot).sum::<u32>()
        };
        let mut surface = Surface {
            fragment: if self.source.shading == Shading::Drawn { "drawn" } else { "unlit" },
            samples,
            textures: mask(|_| true),
            transformed: if self.source.has_moving_uvs {
                mask(|_| true)
            } else {
                mask(|texture| texture.transform != Affine2::IDENTITY)
            },
            second_uv_set: mask(|texture| texture.second_uv_set),
            masked: matches!(self.source.alpha, Alpha::Mask { .. }),
            blended: matches!(self.source.alpha, Alpha::Blend { .. }),
            writes_depth: !matches!(self.source.alpha, Alpha::Blend { writes_depth: false, .. }),
            double_sided: self.source.double_sided,
            ..Surface::default()
        };
        if let Some(toon) = self.source.toon() {
            let texture = |slot: Slot| self.source.textures[slot as usize];
            surface.fragment = "toon";
            surface.shade_is_base = texture(Slot::Shade) == texture(Slot::Base);
            surface.has_rim = texture(Slot::Matcap).is_some()
                || self.source.tint[Channel::Rim].truncate() != Vec3::ZERO
                || self.traits.has_changing_rim;
            surface.animated = toon.uv_speeds != Vec3::ZERO;
        }
        if let Shading::Physical(physical) = self.source.shading {
            surface.fragment = "physical";
            surface.tone_mapped = physical.is_tone_mapped;
            surface.glossy = self.is_glossy();
            surface.mirror = self.is_mirror();
            surface.probed = surface.mirror && has_probe;
            surface.has_highlights = stage.quality != Quality::Low;
            surface.cloth = physical.sheen_color != Vec3::ZERO;
            let may_simplify = self.traits.is_finely_divided && !surface.double_sided;
            surface.shadowed_at_vertices = may_simplify && stage.quality != Quality::High;
            surface.shadow_taps = if stage.self_shadows { SHADOW_TAPS } else { 0 };
            if surface.cloth {
                // Its roughness map changes only the sheen, and slightly.
                let kept = [Slot::Base, Slot::Emissive, Slot::Normal, Slot::Occlusion, Slot::MetallicRoughness];
                let count = match stage.quality {
                    Quality::Low => 2,
                    Quality::Medium => 4,
                    Quality::High => 5,
                };
                surface.textures &= kept[..count].iter().map(|slot| 1 << *slot as u32).sum::<u32>();
            }
            let color_map = 1 << Slot::Base as u32;
            let needs_no_pixels =
                surface.textures == 0 || (surface.textures == color_map && stage.quality == Quality::Low);
            if may_simplify && needs_no_pixels && !surface.glossy {
                surface.fragment = "lit";
                surface.textures &= if self.traits.plain_color.is_some() { 0 } else { color_map };
            }
        }
        surface
    }

    /// From this material's own surface.
    pub fn outline_surface(&self, surface: Surface) -> Surface {
        let outline_is_flat = self.source.toon().is_some_and(|toon| toon.outline_lighting_mix == 0.0);
        // Of a flat, solid outline the shader needs nothing but its colour.
        let is_plain = outline_is_flat && !surface.masked && !surface.blended;
        let surface = if is_plain {
            Surface { fragment: "plain_outline", samples: surface.samples, writes_depth: true, ..Surface::default() }
        } else {
            surface
        };
        Surface { outline: true, double_sided: false, outline_is_flat, ..surface }
    }

    /// For a reflection, where fine detail would not be seen.
    pub fn reflected_surface(&self, stage: &Stage) -> Surface {
        let surface = self.surface(stage, 1, false);
        Surface {
            shadow_taps: 0,
            glossy: false,
            mirror: false,
            textures: surface.textures & 1 << Slot::Base as u32,
            ..surface
        }
    }
}

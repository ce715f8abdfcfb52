// What all shading models share: the material, its textures, the vertex stage and alpha.
// Each pipeline sets the overrides, so a material pays only for what it uses.

// Bit masks, by texture slot.
override TEXTURES: u32 = 0u;
override TRANSFORMED: u32 = 0u;
override SECOND_UV_SET: u32 = 0u;
override MASKED: bool = false;
override BLENDED: bool = false;
override DOUBLE_SIDED: bool = false;

const BASE = 0u;
const NORMAL = 1u;
const EMISSIVE = 2u;
const METALLIC_ROUGHNESS = 3u;
const OCCLUSION = 4u;
const SHADE = 5u;
const SHADING_SHIFT = 6u;
const MATCAP = 7u;
const RIM = 8u;
const UV_MASK = 9u;

// `MaterialUniform` in render/materials.rs has the same layout.
struct Material {
    base: vec4f,
    emissive: vec4f,
    shade: vec4f,
    matcap: vec4f,
    rim: vec4f,
    outline: vec4f,
    // Added to every texture's scale (xy) and offset (zw).
    uv_change: vec4f,
    sheen: vec4f,
    metallic: f32,
    roughness: f32,
    occlusion_strength: f32,
    normal_scale: f32,
    // Stands in for a colour map that is left out.
    plain_color: vec3f,
    cutoff: f32,
    shading_shift: f32,
    shading_shift_scale: f32,
    toony: f32,
    ambient_evenness: f32,
    rim_power: f32,
    rim_lift: f32,
    rim_lighting_mix: f32,
    outline_lighting_mix: f32,
    uv_speeds: vec3f,
    uv_transforms: array<mat2x4f, 10>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var texture_0: texture_2d<f32>;
@group(1) @binding(2) var sampler_0: sampler;
@group(1) @binding(3) var texture_1: texture_2d<f32>;
@group(1) @binding(4) var sampler_1: sampler;
@group(1) @binding(5) var texture_2: texture_2d<f32>;
@group(1) @binding(6) var sampler_2: sampler;
@group(1) @binding(7) var texture_3: texture_2d<f32>;
@group(1) @binding(8) var sampler_3: sampler;
@group(1) @binding(9) var texture_4: texture_2d<f32>;
@group(1) @binding(10) var sampler_4: sampler;
@group(1) @binding(11) var texture_5: texture_2d<f32>;
@group(1) @binding(12) var sampler_5: sampler;
@group(1) @binding(13) var texture_6: texture_2d<f32>;
@group(1) @binding(14) var sampler_6: sampler;
@group(1) @binding(15) var texture_7: texture_2d<f32>;
@group(1) @binding(16) var sampler_7: sampler;
@group(1) @binding(17) var texture_8: texture_2d<f32>;
@group(1) @binding(18) var sampler_8: sampler;
@group(1) @binding(19) var texture_9: texture_2d<f32>;
@group(1) @binding(20) var sampler_9: sampler;

struct Vertex {
    @location(0) position: vec4f,
    // w: the outline's width, as in skin.wgsl.
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    // w: the share of the surroundings that no ball hides.
    @location(0) position: vec4f,
    // w: the share of the key light that reaches it.
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat) probe: u32,
}

fn surface_at(in: Vertex, probe: u32) -> Surface {
    let clip = frame.clip_from_model * vec4f(in.position.xyz, 1.0);
    return Surface(clip, in.position, vec4f(in.normal.xyz, 1.0), in.uvs, in.color, probe);
}

@vertex
fn unlit_vertex(in: Vertex) -> Surface {
    return surface_at(in, 0u);
}

@vertex
fn depth_only(@location(0) position: vec4f) -> @builtin(position) vec4f {
    return frame.clip_from_model * vec4f(position.xyz, 1.0);
}

fn has(mask: u32, slot: u32) -> bool {
    return (mask & (1u << slot)) != 0u;
}

fn uv_for(slot: u32, uvs: vec4f) -> vec2f {
    let uv = select(uvs.xy, uvs.zw, has(SECOND_UV_SET, slot));
    if has(TRANSFORMED, slot) {
        return vec4f(uv, 1.0, 0.0) * material.uv_transforms[slot] + uv * material.uv_change.xy + material.uv_change.zw;
    }
    return uv;
}

fn texel_or_white(slot: u32, picture: texture_2d<f32>, sampling: sampler, uvs: vec4f) -> vec4f {
    if has(TEXTURES, slot) {
        return textureSample(picture, sampling, uv_for(slot, uvs));
    }
    return vec4f(1.0);
}

fn base_color(in: Surface) -> vec4f {
    // Multisampling shades at pixel centres outside a thin triangle, where its colours run past their range.
    return material.base * saturate(in.color) * texel_or_white(BASE, texture_0, sampler_0, in.uvs);
}

fn emitted(in: Surface) -> vec3f {
    return material.emissive.rgb * texel_or_white(EMISSIVE, texture_2, sampler_2, in.uvs).rgb;
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn facing_normal(in: Surface, is_front: bool) -> vec3f {
    return unit(select(in.normal.xyz, -in.normal.xyz, DOUBLE_SIDED && !is_front));
}

// The tangents come from how position and UV change across the screen, so meshes need not carry them.
fn mapped_normal(in: Surface, normal: vec3f, is_front: bool) -> vec3f {
    if !has(TEXTURES, NORMAL) {
        return normal;
    }
    let uv = uv_for(NORMAL, in.uvs);
    let bump = textureSample(texture_1, sampler_1, uv).xyz * 2.0 - 1.0;
    let across = cross(normal, dpdx(in.position.xyz));
    let down = cross(dpdy(in.position.xyz), normal);
    // The screen's y runs down, and a glTF normal map's green points against V.
    let along_u = unit(-(down * dpdx(uv).x + across * dpdy(uv).x));
    let against_v = unit(down * dpdx(uv).y + across * dpdy(uv).y);
    let side = select(1.0, -1.0, DOUBLE_SIDED && !is_front);
    return unit((along_u * bump.x + against_v * bump.y) * material.normal_scale * side + normal * bump.z);
}

// Premultiplied in linear light; the target stores it as sRGB.
fn finish(color: vec3f, alpha: f32) -> vec4f {
    if MASKED && alpha < material.cutoff {
        discard;
    }
    let coverage = select(1.0, saturate(alpha), BLENDED);
    return vec4f(saturate(color) * coverage, coverage);
}

@fragment
fn unlit(in: Surface) -> @location(0) vec4f {
    let base = base_color(in);
    return finish(base.rgb, base.a);
}

@vertex
fn drawn_vertex(in: Vertex) -> Surface {
    return surface_at(in, 0u);
}

// Its texture is premultiplied already.
@fragment
fn drawn(in: Surface) -> @location(0) vec4f {
    let tint = material.base * saturate(in.color);
    let mask = texel_or_white(UV_MASK, texture_9, sampler_9, in.uvs).a;
    return texel_or_white(BASE, texture_0, sampler_0, in.uvs) * vec4f(tint.rgb, 1.0) * tint.a * mask;
}

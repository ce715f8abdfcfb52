// What every draw of a pass shares. `FrameUniform` in render/frame.rs has the same layout.

struct Frame {
    clip_from_model: mat4x4f,
    shadow_from_model: mat4x4f,
    eye: vec3f,
    ambient: f32,
    // Key, fill and rim.
    light_toward: array<vec4f, 3>,
    light_color: array<vec4f, 3>,
    // The studio's light on a matt surface, for red, green and blue: dot(normal, xyz) + w.
    irradiance: mat3x4f,
    // xyz: the centre of the contact shadow; w: its radius.
    ground: vec4f,
    shadow_texel_metres: f32,
    clock_seconds: f32,
    // Half the picture's height, at a distance of one metre.
    metres_per_screen_at_one_metre: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var studio: texture_cube<f32>;
@group(0) @binding(4) var probes: texture_cube_array<f32>;
@group(0) @binding(5) var smooth_sampler: sampler;

fn studio_irradiance(normal: vec3f) -> vec3f {
    return max(vec4f(normal, 1.0) * frame.irradiance, vec3f(0.0)) * frame.ambient;
}

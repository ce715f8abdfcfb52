// Draws the next mip level from the one before.

@group(0) @binding(0) var larger: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn halve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let first = vec2i(pixel.xy) * 2;
    return (textureLoad(larger, first, 0) + textureLoad(larger, first + vec2i(1, 0), 0)
        + textureLoad(larger, first + vec2i(0, 1), 0) + textureLoad(larger, first + vec2i(1, 1), 0)) / 4.0;
}

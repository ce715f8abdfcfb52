// A soft shadow on the floor under the avatar, carried in alpha alone.

struct Floor {
    @builtin(position) clip: vec4f,
    @location(0) from_centre: vec2f,
}

@vertex
fn floor_corner(@builtin(vertex_index) index: u32) -> Floor {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let position = frame.ground.xyz + vec3f(corner.x, 0.0, corner.y * 0.8) * frame.ground.w;
    return Floor(frame.clip_from_model * vec4f(position, 1.0), corner);
}

@fragment
fn floor_shadow(in: Floor) -> @location(0) vec4f {
    let within = saturate(1.0 - dot(in.from_centre, in.from_centre));
    return vec4f(0.0, 0.0, 0.0, 0.7 * within * within);
}

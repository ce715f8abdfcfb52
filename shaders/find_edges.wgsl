// Lists the edges where the picture may jump this frame: outlines of shapes, and the borders of meshes and seams.

struct View {
    clip_from_model: mat4x4f,
    eye: vec3f,
    edge_count: u32,
    size_pixels: vec2f,
    metres_per_screen_at_one_metre: f32,
}

struct Posed {
    position: vec4f,
    // w: the outline's width, as in skin.wgsl.
    normal: vec4f,
}

struct Found {
    corner_count: u32,
    count: atomic<u32>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> posed: array<Posed>;
// Its two ends, then the far corners of its two triangles. A border has the same corner twice.
@group(0) @binding(2) var<storage, read> edges: array<vec4u>;
// Both ends: x and y in pixels, depth, and for the first end whether the line is steep.
@group(0) @binding(3) var<storage, read_write> lines: array<mat2x4f>;
@group(0) @binding(4) var<storage, read_write> found: Found;

// An edge may lie this share of its distance behind the pixels beside it and still count as seen.
const DEPTH_ALLOWANCE = 0.002;

fn on_screen(from_eye: vec3f) -> vec4f {
    let clip = view.clip_from_model * vec4f(view.eye + from_eye * (1.0 - DEPTH_ALLOWANCE), 1.0);
    return vec4f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size_pixels, clip.z / clip.w, clip.z);
}

fn swollen(from_eye: vec3f, normal: vec4f) -> vec3f {
    return from_eye + normal.xyz * normal.w * select(1.0, from_eye.z * view.metres_per_screen_at_one_metre, normal.w < 0.0);
}

fn add_line(a: vec3f, b: vec3f) {
    let start = on_screen(a);
    let end = on_screen(b);
    let is_steep = abs(end.y - start.y) > abs(end.x - start.x);
    let crosses_centres = round(start.xy) != round(end.xy);
    if select(crosses_centres.x, crosses_centres.y, is_steep) && min(start.w, end.w) > 0.0 {
        lines[atomicAdd(&found.count, 1u)] = mat2x4f(vec4f(start.xyz, f32(is_steep)), end);
    }
}

@compute @workgroup_size(64)
fn find_edges(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= view.edge_count {
        return;
    }
    let edge = edges[id.x];
    let a = posed[edge.x].position.xyz - view.eye;
    let b = posed[edge.y].position.xyz - view.eye;
    // Where the surface carries on past the edge, its two triangles lie on opposite sides as seen from the eye.
    let across = cross(a, b - a);
    if dot(across, posed[edge.z].position.xyz - view.eye - a) * dot(across, posed[edge.w].position.xyz - view.eye - a) <= 0.0 {
        return;
    }
    add_line(a, b);
    let normal_a = posed[edge.x].normal;
    let normal_b = posed[edge.y].normal;
    if normal_a.w != 0.0 || normal_b.w != 0.0 {
        add_line(swollen(a, normal_a), swollen(b, normal_b));
    }
}

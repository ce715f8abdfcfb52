// Vines and flowers between joints. All their geometry comes from the vertex and instance numbers.

// These two have the layout of their namesakes in bloom/garden.rs.
struct Limb {
    ends: vec4f,
    // The growth at which the vine reaches each end.
    reached_at: vec2f,
    // The unit for all sizes on it.
    size: f32,
    // From 0 to 1, as its person is found and lost.
    presence: f32,
}

struct Garden {
    // The vines', then the flowers' two.
    colors: array<vec4f, 3>,
    growth: f32,
    // Whole multiples of it repeat with it.
    phase_radians: f32,
    sprig_scale: f32,
    limb_count: u32,
    limbs: array<Limb, 48>,
}

@group(0) @binding(1) var<uniform> garden: Garden;

// As in render/overlay.rs.
const SEGMENTS = 14u;
const STRANDS = 2u;
const PI = 3.14159265;

// Stacked sines under an envelope that is zero at the joints, so that one limb's vines meet the next one's.
fn vine_point(index: u32, strand: u32, along: f32) -> vec2f {
    let limb = garden.limbs[index];
    let offset = f32(index) * 2.4;
    let wave = sin(along * 7.0 + offset + f32(strand) * PI + garden.phase_radians * 3.0)
        + 0.3 * sin(along * 13.0 + offset * 1.7 + f32(strand) - garden.phase_radians * 5.0);
    let line = limb.ends.zw - limb.ends.xy;
    let across = vec2f(-line.y, line.x) / max(length(line), 5.0 * limb.size);
    return mix(limb.ends.xy, limb.ends.zw, along) + across * wave * sin(along * PI) * limb.size * 0.75;
}

// How long ago the vine's tip passed this place, in growth.
fn age(limb: Limb, along: f32) -> f32 {
    return garden.growth * limb.presence * 1.5 - mix(limb.reached_at.x, limb.reached_at.y, along);
}

// First every segment wide and dark, then every one again, narrower, which outlines them.
@vertex
fn vine(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Stroke {
    let count = garden.limb_count * STRANDS * SEGMENTS;
    let is_outline = instance < count;
    let segment = instance % count;
    let index = segment / (STRANDS * SEGMENTS);
    let strand = segment / SEGMENTS % STRANDS;
    let limb = garden.limbs[index];
    let alongs = (f32(segment % SEGMENTS) + vec2f(0.0, 1.0)) / f32(SEGMENTS);
    let thickness = select(0.16, 0.11, strand == 1u) + select(0.0, 0.06, is_outline);
    let radii = sqrt(saturate(vec2f(age(limb, alongs.x), age(limb, alongs.y)) * 8.0)) * thickness * limb.size;
    let shade = select(select(1.0, 1.45, strand == 1u), 0.22, is_outline);
    let color = vec4f(saturate(garden.colors[0].rgb * shade), 1.0);
    return stroke_corner(vertex, vine_point(index, strand, alongs.x), vine_point(index, strand, alongs.y), radii, color);
}

struct Sprig {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the sprite.
    @location(0) local: vec2f,
    // Its radius in pixels, how far it has opened, and its petals; a leaf has none.
    @location(1) @interpolate(flat) shape: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
}

fn sprig_corner(vertex: u32, instance: u32, place: vec4f, look: vec4f, is_leaf: bool) -> Sprig {
    let index = instance % garden.limb_count;
    let limb = garden.limbs[index];
    let opening = smoothstep(0.0, 0.22, age(limb, place.x) - select(0.06 + 0.2 * place.w, 0.02, is_leaf));
    let sway = sin(garden.phase_radians * 4.0 + place.w * 40.0);
    let size = limb.size * garden.sprig_scale;
    let radius = size * opening * select(mix(0.5, 1.25, look.x * look.x), mix(0.65, 1.0, look.x), is_leaf);
    let angle = look.y * 2.0 * PI + 0.12 * sway + opening - 1.0;
    let turn = vec2f(cos(angle), sin(angle));
    // A leaf has its stalk on the vine. Flowers stand off from it, the further the more there are.
    let offset = turn * select(place.z * limb.size * (1.9 - 1.2 * garden.sprig_scale), radius * 0.95, is_leaf);
    let centre = vine_point(index, u32(place.y > 0.5), place.x) + offset;
    let corner = quad_corner(vertex);
    let clip = to_clip(to_pixels(centre + (turn * corner.x + vec2f(-turn.y, turn.x) * corner.y) * radius));
    let petal = mix(garden.colors[1].rgb, garden.colors[2].rgb, smoothstep(0.45, 0.75, look.z));
    let color = select(petal, garden.colors[0].rgb * mix(0.9, 1.9, look.z), is_leaf);
    let shape = vec3f(radius * view.pixels_from_picture.x, opening * (0.94 + 0.06 * sway), select(5.0 + floor(look.w * look.w * 4.0), 0.0, is_leaf));
    return Sprig(clip, corner, shape, saturate(color));
}

// Each instance has eight random numbers that never change. `place`: how far along, which strand, how far off it and
// how late. `look`: its size, turn, colour and petals.
@vertex
fn leaf(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32, @location(0) place: vec4f, @location(1) look: vec4f) -> Sprig {
    return sprig_corner(vertex, instance, vec4f(fract(place.x + 0.37), place.wzy), look.wzyx, true);
}

@vertex
fn flower(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32, @location(0) place: vec4f, @location(1) look: vec4f) -> Sprig {
    return sprig_corner(vertex, instance, place, look, false);
}

// `inside` is in the sprite's radii.
fn outlined(in: Sprig, inside: f32, color: vec3f) -> vec4f {
    let rim = saturate((inside - 0.06) * in.shape.x + 0.5);
    return vec4f(mix(in.color * in.color * 0.45 + in.color * 0.05, color, rim), 1.0) * saturate(inside * in.shape.x + 0.5);
}

@fragment
fn leaf_blade(in: Sprig) -> @location(0) vec4f {
    let inside = 0.44 * (0.92 - in.local.x * in.local.x) * (1.0 - 0.25 * in.local.x) - abs(in.local.y);
    return outlined(in, inside * 0.85, in.color * mix(0.72, 1.0, saturate(in.local.y * in.shape.x + 0.5)));
}

@fragment
fn petals(in: Sprig) -> @location(0) vec4f {
    let radius = length(in.local);
    // 0 between two petals and 1 on a petal's midrib. A bud's petals have not parted yet.
    let on_petal = abs(sin(atan2(in.local.y, in.local.x + 1e-6) * in.shape.z * 0.5));
    let edge = mix(0.7, 0.42 + 0.53 * pow(on_petal + 1e-6, 0.55), in.shape.y);
    let crease = saturate(on_petal * radius * 2.0 / in.shape.z * in.shape.x - 0.012 * in.shape.x + 0.3);
    let petal = mix(in.color * in.color * 0.9, mix(in.color, vec3f(1.0), 0.25), smoothstep(0.1, 0.8, radius)) * mix(0.6, 1.0, crease);
    let heart = saturate((0.22 * in.shape.y - radius) * in.shape.x + 0.5);
    return outlined(in, (edge - radius) * mix(0.45, 1.0, on_petal), mix(petal, mix(vec3f(1.0, 0.72, 0.1), vec3f(0.8, 0.33, 0.03), radius * 4.0), heart));
}

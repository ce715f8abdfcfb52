// Each pixel that an edge runs through takes on its neighbour across the edge, by the area that lies over there.

@group(0) @binding(0) var jagged: texture_2d<f32>;
@group(0) @binding(1) var depths: texture_depth_2d;

struct Crossing {
    @builtin(position) pixel: vec4f,
    // How far the pixel's centre is from the edge, from -0.5 to 0.5 pixels, and the edge's depth.
    @location(0) offset_and_depth: vec2f,
    @location(1) @interpolate(flat) across: vec2i,
}

struct Smoothed {
    @location(0) color: vec4f,
    // Of several edges through one pixel the closest wins, whatever their order.
    @builtin(frag_depth) distance: f32,
}

@vertex
fn edge_corner(@builtin(vertex_index) corner: u32, @location(0) start: vec4f, @location(1) end: vec4f) -> Crossing {
    let across = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), start.w > 0.5);
    let offset = f32(corner & 1u) - 0.5;
    let place = select(start.xyz, end.xyz, corner > 1u);
    let clip = (place.xy + across * offset) / vec2f(textureDimensions(jagged)) * 2.0 - 1.0;
    return Crossing(vec4f(clip.x, -clip.y, 0.0, 1.0), vec2f(offset, place.z), vec2i(across));
}

@fragment
fn smooth_edge(in: Crossing) -> Smoothed {
    let offset = in.offset_and_depth.x;
    let last = vec2i(textureDimensions(jagged)) - 1;
    let toward = select(in.across, -in.across, offset > 0.0);
    // Right on the edge, rounding decides which side a centre was drawn as, so its other neighbour stands in for it.
    let own = clamp(vec2i(in.pixel.xy) - select(vec2i(0), toward, abs(offset) < 0.02), vec2i(0), last);
    let other = clamp(vec2i(in.pixel.xy) + toward, vec2i(0), last);
    if in.offset_and_depth.y > max(textureLoad(depths, own, 0), textureLoad(depths, other, 0)) {
        discard;
    }
    return Smoothed(mix(textureLoad(jagged, own, 0), textureLoad(jagged, other, 0), 0.5 - abs(offset)), abs(offset));
}

// glTF's metallic-roughness model, with sheen for cloth, lit by three lamps and the studio.

override SHADOW_TAPS: u32 = 0u;
// A rough surface blurs every light to a glow. A glossy one has the key light's highlight, and a mirror shows the
// studio and all three lamps.
override GLOSSY: bool = true;
override MIRROR: bool = true;
// Without them, the studio's soft boxes still show in a glossy surface.
override HAS_HIGHLIGHTS: bool = true;
override CLOTH: bool = false;
override TONE_MAPPED: bool = true;
override PROBED: bool = false;
// Where triangles are only a few pixels across, their corners are enough to carry soft shadows.
override SHADOWED_AT_VERTICES: bool = false;

// The levels that are blurred most; render/studio.rs and render/probes.rs have the same numbers.
const STUDIO_LAST_LEVEL = 7.0;
const PROBE_LAST_LEVEL = 4.0;
const SHADOW_SOFTNESS_TEXELS = 2.4;

fn key_light_reaching(position: vec3f, normal: vec3f) -> f32 {
    if SHADOW_TAPS == 0u {
        return 1.0;
    }
    // Lifted off the surface, so that the wide filter does not find the surface itself.
    let lifted = position + normal * frame.shadow_texel_metres * (SHADOW_SOFTNESS_TEXELS + 0.6);
    let place = (frame.shadow_from_model * vec4f(lifted, 1.0)).xyz;
    let radius = SHADOW_SOFTNESS_TEXELS / f32(textureDimensions(shadow_map).x);
    var reaching = 0.0;
    var toward = vec2f(1.0, 0.0);
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        // A golden-angle spiral covers the disc evenly with any number of taps.
        let offset = toward * (radius * sqrt((f32(tap) + 0.5) / f32(SHADOW_TAPS)));
        reaching += textureSampleCompareLevel(shadow_map, shadow_sampler, place.xy + offset, place.z);
        toward = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374) * toward;
    }
    return reaching / f32(SHADOW_TAPS);
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

// GGX with the height-correlated Smith term, times pi, as the lamps' colours are irradiance over pi.
fn highlight(normal: vec3f, view: vec3f, light: vec3f, roughness: f32, head_on: vec3f) -> vec3f {
    let halfway = unit(view + light);
    let n_l = saturate(dot(normal, light));
    let n_v = saturate(dot(normal, view));
    let n_h = saturate(dot(normal, halfway));
    let alpha = roughness * roughness;
    let spread = n_h * n_h * (alpha * alpha - 1.0) + 1.0;
    let visibility = 0.5 / max(mix(2.0 * n_l * n_v, n_l + n_v, alpha), 1e-4);
    let fresnel = head_on + (1.0 - head_on) * fifth_power(1.0 - saturate(dot(view, halfway)));
    return fresnel * (alpha * alpha / (spread * spread) * visibility * n_l);
}

fn mirrored(in: Surface, normal: vec3f, view: vec3f, roughness: f32) -> vec3f {
    let ray = reflect(-view, normal);
    // Cube maps are left-handed.
    let lookup = ray * vec3f(1.0, 1.0, -1.0);
    // Each level doubles the blur. On a small ball one pixel spans many texels, which blurs as roughness does.
    let level = STUDIO_LAST_LEVEL + log2(max(1.15 * roughness * roughness, 0.3 * length(fwidth(ray))));
    // The glow stands in for the light that the avatar itself throws on the surface and on the room.
    let far = textureSampleLevel(studio, smooth_sampler, lookup, level).rgb * frame.ambient + studio_irradiance(vec3f(0.0, 0.0, 1.0)) * 0.3;
    if !PROBED {
        return far;
    }
    let near = textureSampleLevel(probes, smooth_sampler, lookup, in.probe, clamp(level - 0.5, 0.0, PROBE_LAST_LEVEL));
    return near.rgb + far * (1.0 - near.a);
}

// Khronos PBR Neutral: colours stay as authored, and only highlights are compressed.
fn tone_mapped(radiance: vec3f) -> vec3f {
    if !TONE_MAPPED {
        return radiance;
    }
    let darkest = min(radiance.r, min(radiance.g, radiance.b));
    let color = radiance - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(max(color.r, max(color.g, color.b)), 0.76);
    let compressed = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(compressed), color * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

struct Point {
    position: vec3f,
    normal: vec3f,
    base: vec3f,
    metallic: f32,
    roughness: f32,
    // The shares of the surroundings and of the key light that reach it.
    openness: f32,
    key_light: f32,
}

// `reflection` is what a glossy surface sees in the mirror direction.
fn radiance(point: Point, view: vec3f, reflection: vec3f) -> vec3f {
    let normal = point.normal;
    let grazing = 1.0 - saturate(dot(normal, view));
    // The lamps are broad and stand close, so what hides the surroundings hides part of them too.
    let lamps = mat3x3f(
        frame.light_color[0].rgb * point.key_light * mix(point.openness, 1.0, 0.6),
        frame.light_color[1].rgb * point.openness,
        frame.light_color[2].rgb * point.openness,
    );
    let toward = mat3x3f(frame.light_toward[0].xyz, frame.light_toward[1].xyz, frame.light_toward[2].xyz);
    let surroundings = studio_irradiance(normal) * point.openness;
    if CLOTH {
        // Light scatters among the fibres and carries on past the edge of the lit side.
        let wrapped = saturate((normal * toward + 0.3) / 1.3);
        let arriving = lamps * (wrapped * mix(wrapped, vec3f(1.0), 0.5)) + surroundings;
        // Fibres that stand up catch light where the surface turns away. Rougher cloth spreads that further in.
        let sheen = material.sheen.rgb * mix(fifth_power(grazing), grazing * grazing, material.sheen.w * point.roughness);
        return arriving * (mix(point.base, point.base * 0.9 + 0.12, sheen) + 0.03);
    }

    // How much of the surroundings is mirrored: Karis's fit of the split-sum table.
    let head_on = mix(vec3f(0.04), point.base, point.metallic);
    let fit = point.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * (1.0 - grazing))) * fit.x + fit.y;
    // Light that bounces more than once among the facets. Without it, rough metal loses over half of its brightness.
    let rebounds = 1.0 + head_on * (1.0 / (fit.z + fit.w) - 1.0);
    let reflectance = (head_on * (fit.z - 1.04 * edge) + (fit.w + 1.04 * edge)) * rebounds;
    let arriving = lamps * saturate(normal * toward) + surroundings;
    let diffuse = point.base * (1.0 - point.metallic) * arriving;
    // No lamp is a point, so no highlight is smaller than this.
    let widened = max(point.roughness, 0.22);
    if !GLOSSY || (!MIRROR && !HAS_HIGHLIGHTS) {
        return diffuse + arriving * reflectance;
    }
    if !MIRROR {
        let others = arriving - lamps[0] * saturate(dot(normal, toward[0]));
        return diffuse + others * reflectance + lamps[0] * highlight(normal, view, toward[0], widened, head_on) * rebounds;
    }
    if !HAS_HIGHLIGHTS {
        return diffuse + reflection * reflectance * point.openness;
    }
    let highlights = lamps[0] * highlight(normal, view, toward[0], widened, head_on)
        + lamps[1] * highlight(normal, view, toward[1], widened, head_on)
        + lamps[2] * highlight(normal, view, toward[2], widened, head_on);
    return diffuse + reflection * reflectance * point.openness + highlights * rebounds;
}

@vertex
fn physical_vertex(in: Vertex, @builtin(instance_index) probe: u32) -> Surface {
    var out = surface_at(in, probe);
    if SHADOWED_AT_VERTICES {
        out.normal.w = key_light_reaching(in.position.xyz, in.normal.xyz);
    }
    return out;
}

@fragment
fn physical(in: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    let measured = texel_or_white(METALLIC_ROUGHNESS, texture_3, sampler_3, in.uvs);
    let baked = mix(1.0, texel_or_white(OCCLUSION, texture_4, sampler_4, in.uvs).r, material.occlusion_strength);
    let smooth_normal = facing_normal(in, is_front);
    var point = Point(
        in.position.xyz,
        mapped_normal(in, smooth_normal, is_front),
        base.rgb,
        material.metallic * measured.b,
        max(material.roughness * measured.g, 0.05),
        saturate(in.position.w) * baked,
        saturate(in.normal.w),
    );
    if !SHADOWED_AT_VERTICES {
        point.key_light = key_light_reaching(point.position, smooth_normal);
    }
    let view = unit(frame.eye - point.position);
    var reflection = vec3f(0.0);
    if MIRROR {
        reflection = mirrored(in, point.normal, view, point.roughness);
    }
    return finish(tone_mapped(radiance(point, view, reflection) + emitted(in)), base.a);
}

struct Lit {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uvs: vec4f,
}

// For matt, finely divided surfaces with no relief, such as thread and fibres. A GPU shades whole blocks of pixels
// for even the smallest triangle, so for these the vertices are far cheaper.
@vertex
fn lit_vertex(in: Vertex) -> Lit {
    let base = material.base * in.color * vec4f(select(material.plain_color, vec3f(1.0), has(TEXTURES, BASE)), 1.0);
    let key_light = key_light_reaching(in.position.xyz, in.normal.xyz);
    let point = Point(in.position.xyz, in.normal.xyz, base.rgb, material.metallic, material.roughness, in.position.w, key_light);
    let color = tone_mapped(radiance(point, unit(frame.eye - point.position), vec3f(0.0)) + material.emissive.rgb);
    return Lit(surface_at(in, 0u).clip, vec4f(color, base.a), in.uvs);
}

@fragment
fn lit(in: Lit) -> @location(0) vec4f {
    let color = in.color * texel_or_white(BASE, texture_0, sampler_0, in.uvs);
    return finish(color.rgb, color.a);
}

// glTF's metallic-roughness model, with sheen for cloth, lit by three lamps and the studio.

override SHADOW_TAPS: u32 = 0u;
// A rough surface blurs the studio to a glow, which needs no cube map and no highlights.
override GLOSSY: bool = true;
override CLOTH: bool = false;
override PROBED: bool = false;

const PI = 3.14159265;
// The levels that stand for roughness 1; the same numbers are in render/studio.rs and render/probes.rs.
const STUDIO_ROUGHEST_LEVEL = 6.0;
const PROBE_ROUGHEST_LEVEL = 4.0;
const SHADOW_SOFTNESS_TEXELS = 2.6;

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
    // On a small ball one pixel spans many texels, which blurs as roughness does.
    let pixel_level = log2(max(length(fwidth(ray)) * 200.0, 1.0));
    let level = min(max(sqrt(roughness) * STUDIO_ROUGHEST_LEVEL, pixel_level), STUDIO_ROUGHEST_LEVEL);
    let far = textureSampleLevel(studio, smooth_sampler, lookup, level).rgb * frame.ambient;
    if !PROBED {
        return far;
    }
    let near = textureSampleLevel(probes, smooth_sampler, lookup, in.probe, clamp(level - 1.0, 0.0, PROBE_ROUGHEST_LEVEL));
    return near.rgb + far * (1.0 - near.a);
}

// Khronos PBR Neutral: colours stay as authored, and only highlights are compressed.
fn tone_mapped(radiance: vec3f) -> vec3f {
    let darkest = min(radiance.r, min(radiance.g, radiance.b));
    let color = radiance - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(max(color.r, max(color.g, color.b)), 0.76);
    let compressed = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(compressed), color * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

@fragment
fn physical(in: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    let measured = texel_or_white(METALLIC_ROUGHNESS, texture_3, sampler_3, in.uvs);
    let metallic = material.metallic * measured.b;
    let roughness = max(material.roughness * measured.g, 0.07);
    let baked = mix(1.0, texel_or_white(OCCLUSION, texture_4, sampler_4, in.uvs).r, material.occlusion_strength);
    let openness = saturate(in.position.w) * baked;
    let smooth_normal = facing_normal(in, is_front);
    let normal = mapped_normal(in, smooth_normal, is_front);
    let view = unit(frame.eye - in.position.xyz);
    let grazing = 1.0 - saturate(dot(normal, view));
    let head_on = mix(vec3f(0.04), base.rgb, metallic);

    // The lamps are broad and stand close, so what hides the surroundings hides part of them too.
    let lamps = mat3x3f(
        frame.light_color[0].rgb * key_light_reaching(in.position.xyz, smooth_normal) * mix(openness, 1.0, 0.6),
        frame.light_color[1].rgb * openness,
        frame.light_color[2].rgb * openness,
    );
    let toward = mat3x3f(frame.light_toward[0].xyz, frame.light_toward[1].xyz, frame.light_toward[2].xyz);
    var lit = saturate(normal * toward);
    if CLOTH {
        // Light scatters among the fibres and carries on past the edge of the lit side.
        let wrapped = saturate((normal * toward + 0.45) / 1.45);
        lit = wrapped * mix(wrapped, vec3f(1.0), 0.45);
    }
    let surroundings = studio_irradiance(normal) * openness;
    let arriving = lamps * lit + surroundings;
    var color = base.rgb * (1.0 - metallic) * arriving;

    // How much of the surroundings is mirrored: Karis's fit of the split-sum table.
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * (1.0 - grazing))) * fit.x + fit.y;
    let reflectance = head_on * (fit.z - 1.04 * edge) + (fit.w + 1.04 * edge);
    if GLOSSY {
        color += mirrored(in, normal, view, roughness) * reflectance * openness;
        // No lamp is a point, so no highlight is smaller than this.
        let widened = max(roughness, 0.2);
        color += lamps[0] * highlight(normal, view, toward[0], widened, head_on)
            + lamps[1] * highlight(normal, view, toward[1], widened, head_on)
            + lamps[2] * highlight(normal, view, toward[2], widened, head_on);
    } else {
        color += arriving * reflectance;
    }
    if CLOTH {
        // Fibres that stand up catch light where the surface turns away. Rougher cloth spreads that further in.
        let sheen = mix(fifth_power(grazing), grazing * grazing, material.sheen.w);
        color = mix(color, arriving * mix(base.rgb, vec3f(1.0), 0.22) * 1.35, material.sheen.rgb * sheen);
    }
    return finish(tone_mapped(color + emitted(in)), base.a);
}

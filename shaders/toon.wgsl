// MToon, from the VRMC_materials_mtoon specification.

// The shade texture is the base texture, as it nearly always is, and is not read twice.
override SHADE_IS_BASE: bool = false;
override HAS_RIM: bool = false;
override ANIMATED: bool = false;
override OUTLINE: bool = false;
// An outline in its own colour needs no lighting.
override OUTLINE_IS_FLAT: bool = false;

// Toon textures have their light painted in, so the studio gets a smaller part than it has on real materials.
const TOON_AMBIENT = 0.7;

fn swollen(position: vec3f, normal: vec4f) -> vec4f {
    let per_screen = (position.z - frame.eye.z) * frame.metres_per_screen_at_one_metre;
    let clip = frame.clip_from_model * vec4f(position + normal.xyz * normal.w * select(1.0, per_screen, normal.w < 0.0), 1.0);
    // Where the width is zero, the outline must lose to the surface.
    return clip + vec4f(0.0, 0.0, 1e-6 * clip.w, 0.0);
}

@vertex
fn plain_outline_vertex(@location(0) position: vec4f, @location(1) normal: vec4f) -> @builtin(position) vec4f {
    return swollen(position.xyz, normal);
}

@fragment
fn plain_outline() -> @location(0) vec4f {
    return finish(material.outline.rgb, 1.0);
}

@vertex
fn toon_vertex(in: Vertex) -> Surface {
    var out = surface_at(in, 0u);
    if OUTLINE {
        out.clip = swollen(in.position.xyz, in.normal);
    }
    return out;
}

fn animated_uvs(uvs: vec4f) -> vec4f {
    if !ANIMATED {
        return uvs;
    }
    let moved = material.uv_speeds * frame.clock_seconds * texel_or_white(UV_MASK, texture_9, sampler_9, uvs).b;
    let turn = mat2x2f(cos(moved.z), -sin(moved.z), sin(moved.z), cos(moved.z));
    return vec4f(turn * (uvs.xy - 0.5), turn * (uvs.zw - 0.5)) + 0.5 + moved.xyxy;
}

fn rim_color(in: Surface, normal: vec3f, view: vec3f) -> vec3f {
    var rim = material.rim.rgb * pow(clamp(1.0 - dot(normal, view) + material.rim_lift, 1e-6, 1.0), max(material.rim_power, 1e-4));
    if has(TEXTURES, MATCAP) {
        let right = unit(vec3f(view.z, 0.0, -view.x));
        let uv = 0.5 + 0.495 * vec2f(dot(right, normal), -dot(cross(view, right), normal));
        rim += material.matcap.rgb * textureSample(texture_7, sampler_7, vec4f(uv, 1.0, 0.0) * material.uv_transforms[MATCAP]).rgb;
    }
    return rim * texel_or_white(RIM, texture_8, sampler_8, in.uvs).rgb;
}

@fragment
fn toon(interpolated: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var in = interpolated;
    in.uvs = animated_uvs(in.uvs);
    let texel = texel_or_white(BASE, texture_0, sampler_0, in.uvs);
    let base = material.base * texel;
    if OUTLINE && OUTLINE_IS_FLAT {
        return finish(material.outline.rgb, base.a);
    }
    var shade = material.shade.rgb * texel.rgb;
    if !SHADE_IS_BASE {
        shade = material.shade.rgb * texel_or_white(SHADE, texture_5, sampler_5, in.uvs).rgb;
    }
    var shift = material.shading_shift;
    if has(TEXTURES, SHADING_SHIFT) {
        shift += texel_or_white(SHADING_SHIFT, texture_6, sampler_6, in.uvs).r * material.shading_shift_scale;
    }
    let normal = mapped_normal(in, facing_normal(in, is_front), is_front);
    let view = unit(frame.eye - in.position.xyz);
    let facing = normal * mat3x3f(frame.light_toward[0].xyz, frame.light_toward[1].xyz, frame.light_toward[2].xyz);
    let lit = saturate((facing.xy + shift) / max(2.0 - 2.0 * material.toony, 1e-4) + 0.5);
    let ambient = studio_irradiance(normal * (1.0 - material.ambient_evenness)) * TOON_AMBIENT;
    // As a full lamp, the rim light would add its shade colour everywhere, so it only brushes the edge.
    let grazing = saturate(1.0 - dot(normal, view));
    let brushed = frame.light_color[2].rgb * (saturate(facing.z) * grazing * grazing * 0.5);

    let key = frame.light_color[0].rgb;
    let fill = frame.light_color[1].rgb;
    var color = key * mix(shade, base.rgb, lit.x) + fill * mix(shade, base.rgb, lit.y) + (ambient + brushed) * base.rgb + emitted(in);
    if HAS_RIM {
        color += rim_color(in, normal, view) * mix(vec3f(1.0), key + fill + ambient, material.rim_lighting_mix);
    }
    if OUTLINE {
        color = material.outline.rgb * mix(vec3f(1.0), color, material.outline_lighting_mix);
    }
    return finish(color, base.a);
}

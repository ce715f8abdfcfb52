//! What `ceetuber inspect` says of a model.

use super::{Rows, Sections, listed};
use ceetuber::model::Model;
use ceetuber::model::character::Format;
use ceetuber::model::material::{Alpha, Shading};
use ceetuber::pose::bone::Bone;
use ceetuber::pose::drivers::{Driver, Group};
use ceetuber::puppet::Puppet;
use ceetuber::puppet::cues::CueKind;

pub fn sections(model: &Model, puppet: &Puppet) -> Sections {
    let ignored = model.notes.iter().map(|note| ("Note", note.clone())).collect();
    vec![("Found", found(model)), ("Mapped", mapped(model, puppet)), ("Ignored", ignored), ("Heavy", heavy(model))]
}

fn found(model: &Model) -> Rows {
    let character = &model.character;
    let format = match character.format {
        Format::Gltf => "glTF 2.0",
        Format::Vrm0 => "VRM 0.x",
        Format::Vrm1 => "VRM 1.0",
    };
    let mut rows = vec![("Format", format.into())];
    if let Some(credit) = character.credit.clone() {
        rows.extend([("Title", credit.title), ("Author", credit.author), ("Licence", credit.licence)]);
    }
    let toon = used_materials(model).filter(|material| matches!(material.shading, Shading::Toon(_))).count();
    rows.extend([
        (
            "Geometry",
            format!(
                "{} triangles, {} vertices, {} primitives",
                model.triangle_count(),
                model.vertices.len(),
                model.primitives.len()
            ),
        ),
        (
            "Materials",
            format!("{}, of which {toon} MToon; {} textures", used_materials(model).count(), model.pictures.len()),
        ),
        ("Skeleton", format!("{} nodes, {} constraints", model.nodes.len() - 1, character.constraints.len())),
        ("Morph targets", model.morphs.len().to_string()),
        ("Springs", format!("{} joints, {} colliders", character.spring_joints.len(), character.colliders.len())),
    ]);
    rows
}

fn used_materials(model: &Model) -> impl Iterator<Item = &ceetuber::model::Material> {
    let used: std::collections::BTreeSet<_> = model.primitives.iter().map(|primitive| primitive.material).collect();
    used.into_iter().map(|index| &model.materials[index])
}

fn mapped(model: &Model, puppet: &Puppet) -> Rows {
    let (character, expressions) = (&model.character, puppet.face.expressions());
    let driven = |group| {
        listed(
            expressions
                .iter()
                .filter(|expression| expression.driver.is_some_and(|driver| driver.group() == Some(group)))
                .map(|expression| &*expression.name)
                .collect(),
        )
    };
    let bones = match character.bones.node(Bone::Head) {
        _ if puppet.deformer.abilities().has_rig => "as rig.json says".into(),
        Some(head) => format!(
            "{} humanoid bones; the head is {:?}",
            character.bones.0.values().flatten().count(),
            model.nodes[head].name
        ),
        None => "no head was found, so the whole model turns".into(),
    };
    let cues = puppet.cues.list();
    let of_kind = |kind| listed(cues.iter().filter(|cue| cue.kind == kind).map(|cue| &*cue.name).collect());
    let shapes = expressions.iter().filter(|expression| matches!(expression.driver, Some(Driver::Shape(_)))).count();
    vec![
        ("Bones", bones),
        ("ARKit shapes", format!("{shapes} of 52")),
        ("Blinks", driven(Group::Blinks)),
        (
            "Gaze",
            if character.look_at.by_bones && !puppet.deformer.abilities().has_rig {
                "eye bones".into()
            } else {
                driven(Group::Gaze)
            },
        ),
        ("Mouth", driven(Group::Mouth)),
        ("Expressions", of_kind(CueKind::Expression)),
        ("Emotes", of_kind(CueKind::Emote)),
        ("Animations", of_kind(CueKind::Clip)),
        ("Parts", of_kind(CueKind::Part)),
    ]
}

/// Each threshold is about twice what a VRoid Studio export has.
fn heavy(model: &Model) -> Rows {
    let triangles = |is_counted: fn(&ceetuber::model::Material) -> bool| {
        model
            .primitives
            .iter()
            .filter(|primitive| is_counted(&model.materials[primitive.material]))
            .map(|primitive| primitive.indices.len() / 3)
            .sum::<usize>()
    };
    let springs = &model.character.spring_joints;
    [
        ("Triangles", model.triangle_count(), 150_000, "triangles; reduce polygons when you export"),
        (
            "Textures",
            model.pictures.iter().map(|picture| picture.bytes()).sum::<usize>() >> 20,
            400,
            "MB of GPU memory; 2048 pixels a side is enough",
        ),
        ("Materials", used_materials(model).count(), 40, "materials; merge them when you export"),
        (
            "Outlines",
            triangles(|material| material.outline().is_some()),
            100_000,
            "triangles are drawn a second time for their outline",
        ),
        (
            "Transparency",
            triangles(|material| matches!(material.alpha, Alpha::Blend { .. })),
            30_000,
            "triangles are blended; cut-outs cost less",
        ),
        (
            "Springs",
            springs.iter().map(|joint| 1 + joint.colliders.len()).sum(),
            8000,
            "joint and collider checks in each step",
        ),
    ]
    .into_iter()
    .filter(|(_, count, usual, _)| count > usual)
    .map(|(label, count, _, advice)| (label, format!("{count} {advice}")))
    .collect()
}

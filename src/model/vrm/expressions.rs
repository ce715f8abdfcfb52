//! VRM 1.0's expressions and 0.x's blend shape groups.

use super::mtoon::{unity_color, unity_uv_transform};
use crate::model::character::{Expression, Format, Override};
use crate::model::gltf::json::Json;
use crate::model::gltf::nodes::Tree;
use crate::model::material::{Channel, Slot};
use crate::model::{Model, ModelError, limits};
use crate::pose::Shape;
use crate::pose::drivers::{Driver, Part};
use glam::{Vec2, Vec4};
use std::collections::HashMap;

/// The 1.0 name, the 0.x name, and what drives it. Those with no driver come first in the slots, in this order.
const PRESETS: [(&str, &str, Option<Driver>); 17] = [
    ("happy", "joy", None),
    ("angry", "angry", None),
    ("sad", "sorrow", None),
    ("relaxed", "fun", None),
    ("surprised", "surprised", None),
    ("aa", "a", Some(Driver::Vowel(0))),
    ("ih", "i", Some(Driver::Vowel(1))),
    ("ou", "u", Some(Driver::Vowel(2))),
    ("ee", "e", Some(Driver::Vowel(3))),
    ("oh", "o", Some(Driver::Vowel(4))),
    ("blink", "blink", Some(Driver::Blink)),
    ("blinkLeft", "blink_l", Some(Driver::Shape(Shape::EyeBlinkLeft))),
    ("blinkRight", "blink_r", Some(Driver::Shape(Shape::EyeBlinkRight))),
    ("lookLeft", "lookleft", Some(Driver::Look(0))),
    ("lookRight", "lookright", Some(Driver::Look(1))),
    ("lookDown", "lookdown", Some(Driver::Look(2))),
    ("lookUp", "lookup", Some(Driver::Look(3))),
];

/// The 1.0 name and the 0.x name.
const COLORS: [(&str, &str, Channel); 6] = [
    ("color", "_Color", Channel::Base),
    ("emissionColor", "_EmissionColor", Channel::Emissive),
    ("shadeColor", "_ShadeColor", Channel::Shade),
    ("matcapColor", "", Channel::Matcap),
    ("rimColor", "_RimColor", Channel::Rim),
    ("outlineColor", "_OutlineColor", Channel::Outline),
];

struct Reader<'a> {
    root: Json<'a>,
    tree: &'a Tree<'a>,
    model: &'a Model,
    /// Each node's morphs, in the file's order.
    morphs_of_node: HashMap<usize, Vec<usize>>,
    nodes_of_mesh: HashMap<usize, Vec<usize>>,
}

pub fn check_count(vrm: Json) -> Result<usize, ModelError> {
    let named = ["preset", "custom"].map(|kind| vrm.get("expressions").get(kind).entries().count());
    Ok(limits::EXPRESSIONS.check(vrm.get("blendShapeMaster").get("blendShapeGroups").len() + named[0] + named[1])?)
}

pub fn read(root: Json, tree: &Tree, model: &mut Model) -> Vec<Expression> {
    let mut reader = Reader { root, tree, model, morphs_of_node: HashMap::new(), nodes_of_mesh: HashMap::new() };
    for (index, morph) in model.morphs.iter().enumerate() {
        reader.morphs_of_node.entry(morph.node).or_default().push(index);
    }
    for (node, shown) in &tree.shown {
        if let Some(mesh) = shown.mesh() {
            reader.nodes_of_mesh.entry(mesh.index()).or_default().push(*node);
        }
    }
    let (format, vrm) = super::extension(root);
    let mut expressions: Vec<_> = if format == Format::Vrm0 {
        vrm.get("blendShapeMaster").get("blendShapeGroups").items().map(|group| reader.group(group)).collect()
    } else {
        let named = ["preset", "custom"].into_iter().flat_map(|kind| vrm.get("expressions").get(kind).entries());
        named.map(|(name, json)| reader.expression(name, json)).collect()
    };
    let preset = |expression: &Expression| PRESETS.iter().position(|(name, ..)| *name == expression.name);
    expressions.sort_by_key(|expression| preset(expression).unwrap_or(usize::MAX));
    for expression in &mut expressions {
        expression.driver = preset(expression).and_then(|index| PRESETS[index].2);
        if expression.name.eq_ignore_ascii_case("neutral") {
            expression.driver = Some(Driver::Part(Part::Neutral));
        }
        for (material, channel, _) in &expression.tints {
            model.materials[*material].has_moving_uvs |= *channel == Channel::Uv;
        }
    }
    expressions
}

impl Reader<'_> {
    fn expression(&self, name: &str, json: Json) -> Expression {
        let material = |bind: Json| bind.get("material").index_in(self.root.get("materials"));
        let morph = |bind: Json| self.morph(self.tree.node(bind.get("node"))?, bind, 1.0);
        let color = |bind: Json| {
            let channel = COLORS.iter().find(|(name, ..)| bind.get("type").text() == Some(name))?.2;
            Some(self.color(material(bind)?, channel, bind.get("targetValue").color_or(Vec4::ONE)))
        };
        let uv = |bind: Json| {
            Some(self.uv(material(bind)?, bind.get("scale").vec2_or(Vec2::ONE), bind.get("offset").vec2_or(Vec2::ZERO)))
        };
        let colors = json.get("materialColorBinds").items().filter_map(color);
        Expression {
            switching: Default::default(),
            name: name.into(),
            driver: None,
            morphs: json.get("morphTargetBinds").items().filter_map(morph).collect(),
            tints: colors.chain(json.get("textureTransformBinds").items().filter_map(uv)).collect(),
            is_binary: json.get("isBinary").flag(),
            overrides: ["overrideBlink", "overrideLookAt", "overrideMouth"].map(|key| match json.get(key).text() {
                Some("block") => Override::Block,
                Some("blend") => Override::Blend,
                _ => Override::None,
            }),
        }
    }

    fn group(&self, json: Json) -> Expression {
        let own_name = json.get("name").text().unwrap_or_default();
        let preset_name =
            json.get("presetName").text().filter(|name| !matches!(*name, "" | "unknown")).unwrap_or(own_name);
        let name =
            PRESETS.iter().find(|(_, old, _)| old.eq_ignore_ascii_case(preset_name)).map_or(own_name, |(new, ..)| new);
        let morphs = json.get("binds").items().flat_map(|bind| {
            let nodes = bind.get("mesh").whole().and_then(|mesh| self.nodes_of_mesh.get(&mesh));
            nodes.into_iter().flatten().take(16).filter_map(move |node| self.morph(*node, bind, 100.0))
        });
        let tint = |bind: Json| {
            let material = self
                .model
                .materials
                .iter()
                .position(|material| bind.get("materialName").text() == Some(&material.name))?;
            let (property, target) = (bind.get("propertyName").text()?, bind.get("targetValue"));
            if property.starts_with("_MainTex_ST") {
                let [scale_x, scale_y, x, y] = target.numbers()?;
                let (scale, offset) = unity_uv_transform([x, y, scale_x, scale_y]);
                return Some(self.uv(material, scale, offset));
            }
            Some(self.color(
                material,
                COLORS.iter().find(|(_, old, _)| *old == property)?.2,
                unity_color(target, Vec4::ONE),
            ))
        };
        let tints: Vec<_> = json.get("materialValues").items().filter_map(tint).collect();
        // 0.x has no overrides, and its joy nearly always shuts the eyes. Where a texture does that, no morph tells of it.
        let slides_texture = tints.iter().any(|(_, channel, _)| *channel == Channel::Uv);
        let blinks = if name == "happy" && slides_texture { Override::Blend } else { Override::None };
        Expression {
            switching: Default::default(),
            name: name.into(),
            driver: None,
            morphs: morphs.collect(),
            tints,
            is_binary: json.get("isBinary").flag(),
            overrides: [blinks, Override::None, Override::None],
        }
    }

    fn morph(&self, node: usize, bind: Json, full_weight: f32) -> Option<(usize, f32)> {
        Some((
            *self.morphs_of_node.get(&node)?.get(bind.get("index").whole()?)?,
            bind.get("weight").number_or(full_weight) / full_weight,
        ))
    }

    fn color(&self, material: usize, channel: Channel, target: Vec4) -> (usize, Channel, Vec4) {
        (material, channel, target - self.model.materials[material].tint[channel])
    }

    fn uv(&self, material: usize, scale: Vec2, offset: Vec2) -> (usize, Channel, Vec4) {
        let own = self.model.materials[material].textures[Slot::Base as usize]
            .map(|texture| texture.transform)
            .unwrap_or_default();
        let (scale, offset) = (scale - own.matrix2.diagonal(), offset - own.translation);
        (material, Channel::Uv, Vec4::new(scale.x, scale.y, offset.x, offset.y))
    }
}

//! The node tree, renumbered depth first under one root of our own.

use super::repair::Json;
use crate::model::{Model, ModelError, Node, limits};
use glam::{Mat4, Quat, Vec3, Vec4};

pub struct Tree {
    /// Our index for each of the file's nodes.
    ours: Vec<Option<usize>>,
    /// Our index and the file's, for each node of the scene that is shown.
    pub shown: Vec<(usize, usize)>,
}

impl Tree {
    pub fn node(&self, file_index: Json) -> Option<usize> {
        self.node_at(file_index.whole()?)
    }

    pub fn node_at(&self, file_index: usize) -> Option<usize> {
        *self.ours.get(file_index)?
    }
}

pub fn read(root: Json, model: &mut Model) -> Result<Tree, ModelError> {
    let nodes = root.get("nodes");
    let mut tree = Tree { ours: vec![None; limits::NODES.check(nodes.len())?], shown: Vec::new() };
    let children = |node: usize| nodes.at(node).get("children").items().filter_map(move |child| child.index_in(nodes));
    let mut is_child = vec![false; nodes.len()];
    (0..nodes.len()).flat_map(children).for_each(|child| is_child[child] = true);

    let scene = root.get("scene").item_of(root.get("scenes")).or(root.get("scenes").at(0));
    let listed: Vec<_> = scene.get("nodes").items().filter_map(|node| node.index_in(nodes)).collect();
    // Nodes outside the scene are kept, because a skin may use them, but are not drawn.
    let roots = (0..nodes.len()).filter(|node| !is_child[*node]).map(|node| (node, listed.is_empty()));
    let (listed_roots, listed_children): (Vec<_>, Vec<_>) =
        listed.iter().map(|node| (*node, true)).partition(|(it, _)| !is_child[*it]);

    model.nodes.push(Node::new("", None, 1));
    for (top, is_shown) in listed_roots.into_iter().chain(listed_children).chain(roots) {
        let mut waiting = vec![(top, 0)];
        while let Some((file_index, parent)) = waiting.pop() {
            // A node reached twice (a cycle, or two parents) keeps its first place.
            if tree.ours[file_index].is_some() {
                continue;
            }
            let index = model.nodes.len();
            tree.ours[file_index] = Some(index);
            tree.shown.extend(is_shown.then_some((index, file_index)));
            model.nodes.push(node(nodes.at(file_index), parent, index));
            waiting.extend(children(file_index).rev().map(|child| (child, index)));
        }
    }
    for index in (1..model.nodes.len()).rev() {
        let (parent, end) = (model.nodes[index].parent.unwrap_or(0), model.nodes[index].subtree_end);
        model.nodes[parent].subtree_end = model.nodes[parent].subtree_end.max(end);
    }
    Ok(tree)
}

fn node(json: Json, parent: usize, index: usize) -> Node {
    let (scale, rotation, translation) = match json.get("matrix").numbers().map(|it| Mat4::from_cols_array(&it)) {
        Some(matrix) if matrix != Mat4::IDENTITY => matrix.to_scale_rotation_translation(),
        _ => (
            json.get("scale").vec3_or(Vec3::ONE),
            json.get("rotation").numbers().map_or(Quat::IDENTITY, Quat::from_array),
            json.get("translation").vec3_or(Vec3::ZERO),
        ),
    };
    let rotation = Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    Node {
        translation,
        rotation,
        scale,
        ..Node::new(json.get("name").text().unwrap_or_default(), Some(parent), index + 1)
    }
}

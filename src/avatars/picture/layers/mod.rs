//! Art with layers. [`psd`] or [`open_raster`] reads a [`document`], whose layers become [`pieces`]. Each gets one of the
//! [`roles`] from its name or from [`places`], [`baking`] makes them look as in the paint program, and [`parts`] has
//! them move.

mod baking;
pub mod blend;
pub(super) mod document;
mod eyes;
mod mouths;
pub(super) mod open_raster;
mod parts;
mod pieces;
mod places;
pub(super) mod psd;
mod psd_paring;
pub mod roles;
pub(super) mod swing;

use super::PictureError;
use super::error::PAINTED_MEGAPIXELS;
use super::mesh::Mesh;
use super::patch::around_all;
use super::portrait::{self, Facts, Traits};
use super::rig::boxes::Boxes;
use super::rig::{Rig, visible_area};
use super::warp::{Binding, Layout};
use crate::base::text::Message;
use crate::model::Model;
use crate::model::memory::Memory;
use crate::puppet::Puppet;
use blend::Blend;
use document::Document;
use pieces::{Piece, Stack};
use roles::{Corrections, Role};

/// What a layer or a group was taken for.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerReport {
    /// With the groups that it is in, as `Face/Eyes/Iris`.
    pub path: String,
    /// `None` for one that only colours those under it, and for a group that leaves it to its layers.
    pub role: Option<Role>,
    pub is_group: bool,
    pub is_cue: bool,
    pub is_corrected: bool,
}

impl LayerReport {
    pub fn words(&self) -> Message {
        self.role.map_or(Message::new(if self.is_group { "role.group" } else { "role.shading" }), Role::words)
    }
}

pub(super) fn load(
    document: Document,
    own_boxes: Option<Boxes>,
    corrections: &Corrections,
) -> Result<(Model, Puppet), PictureError> {
    let Stack { mut pieces, mut reports, cues, .. } = Stack::new(&document.layers, document.patches, corrections);
    let picture = baking::at_rest(&mut pieces, document.size.as_ivec2());
    let visible = match (visible_area(&picture), document.notes.first()) {
        (Err(_), Some(note)) => return Err(PictureError::NothingLeft(note.clone())),
        (visible, _) => visible?,
    };
    let named = places::named_face(&pieces, visible, document.size.as_vec2());
    let mut rig = Rig::new(&picture, own_boxes.or(if named.is_whole { named.boxes } else { None }))?;
    let has_head = rig.is_sure() || named.boxes.is_some();
    if !rig.is_sure()
        && let Some(boxes) = named.boxes
    {
        rig.layout = Layout::new(&picture, visible, boxes);
    }
    if has_head {
        places::settle(&mut pieces, &rig.layout);
    }
    for piece in &pieces {
        reports[piece.report].role = piece.role.or(Some(Role::Figure));
    }
    reports.reverse();

    let mut pieces = merged(pieces)?;
    baking::bake(&mut pieces, picture.size());
    let mut mesh = Mesh::new(rig.layout, if has_head { Binding::Figure } else { Binding::Whole }, 0);
    mesh.is_pixelated = super::set::reels::is_pixel_art(&picture);
    let figure = parts::Figure { pieces: &pieces, cues: &cues, picture: &picture, rig: &rig, has_head };
    let swings = figure.add_to(&mut mesh);
    let has_mouth = pieces.iter().any(|piece| piece.cue.is_none() && piece.is(Role::is_mouth));
    let talks = has_mouth || figure.paints().is_some();
    let facts = Facts {
        sureness: rig.sureness,
        wants_boxes: !talks,
        greys: Some(rig.greys),
        layers: reports,
        notes: document.notes,
    };
    Ok(portrait::assemble(mesh, Traits { facts, bounces: !talks, swings, ..Traits::default() }))
}

/// Neighbours that move alike become one, which costs one draw.
fn merged(pieces: Vec<Piece>) -> Result<Vec<Piece>, PictureError> {
    let mut runs: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        match runs.last_mut() {
            Some(run) if moves_with(&piece, &run[0]) => run.push(piece),
            _ => runs.push(vec![piece]),
        }
    }
    // Small layers that lie far apart make a large piece.
    let corners = runs.iter().filter_map(|run| around_all(run.iter().map(|piece| piece.patch.corners())));
    let pixels: u64 = corners.map(|[low, high]| (high - low).as_u64vec2().element_product()).sum();
    PAINTED_MEGAPIXELS.check_pixels(pixels)?;
    Memory::default().ensure(12 * pixels as usize)?;
    let merge = |mut run: Vec<Piece>| {
        let patch = (run.len() > 1).then(|| pieces::flattened(run.iter()));
        let windows = run.iter().filter_map(|piece| Some((piece.window.as_ref()?, Blend::Normal)));
        let window = run[0].window.is_some().then(|| blend::flattened(windows));
        let first = run.swap_remove(0);
        Piece { patch: patch.unwrap_or(first.patch), window, ..first }
    };
    Ok(runs.into_iter().map(merge).collect())
}

fn moves_with(piece: &Piece, under: &Piece) -> bool {
    let traits = |piece: &Piece| (piece.role, piece.cue, piece.usual_of, piece.window.is_some(), piece.blend);
    let swings_alone = matches!(piece.role, Some(Role::Dangling | Role::Ear));
    traits(piece) == traits(under)
        && piece.blend == Blend::Normal
        && (!swings_alone || places::are_one(&under.patch, &piece.patch))
}

//! Turns a file's tree of layers into a flat stack of pieces that can move.
//!
//! Masks and opacities go into the pieces' alpha. A layer that is clipped or has a blend mode only colours what is under
//! it, so it is painted onto those pieces, and moves with each.

use super::LayerReport;
use super::blend::{self, Blend};
use super::document::{Clipping, Content, Layer, Mask};
use super::roles::{self, Corrections, Role};
use crate::avatars::picture::patch::{Patch, around_all};
use crate::avatars::picture::words::{Word, words};

pub struct Piece {
    pub patch: Patch,
    /// `None` until it is known from where it lies.
    pub role: Option<Role>,
    /// Among [`Stack::cues`], if it is hidden in the file.
    pub cue: Option<usize>,
    /// The bits of the choices that it is the usual pick of.
    pub usual_of: u64,
    pub blend: Blend,
    /// For an iris that is clipped: what it shows within.
    pub window: Option<Patch>,
    /// Its layer's place in [`Stack::reports`].
    pub report: usize,
}

impl Piece {
    /// What it is shown by. All that shows at rest has the default.
    pub fn owner(&self) -> (Option<usize>, Option<Role>) {
        (self.cue, self.role.filter(|role| role.is_alternative()))
    }

    pub fn shows_at_rest(&self) -> bool {
        self.owner() == (None, None)
    }

    pub fn is(&self, test: impl Fn(Role) -> bool) -> bool {
        self.role.is_some_and(test)
    }
}

pub struct Cue {
    pub name: String,
    /// The bit of the choice that it is a pick of, among those that switch each other off.
    pub choice: u64,
}

/// The lower bits are for states and for parts of the face.
const CHOICE_BITS: std::ops::Range<usize> = 8..64;

pub struct Stack<'a> {
    /// The lowest first.
    pub pieces: Vec<Piece>,
    pub reports: Vec<LayerReport>,
    pub cues: Vec<Cue>,
    /// The paths of the groups whose layers are a choice.
    choices: Vec<String>,
    patches: Vec<Patch>,
    corrections: &'a Corrections,
}

/// What a layer has from the groups that it is in.
#[derive(Clone)]
struct Inherited {
    path: String,
    role: Option<Role>,
    cue: Option<usize>,
    usual_of: u64,
    opacity: f32,
    masks: Vec<Mask>,
    /// The first of the pieces that its blend mode reaches.
    reach: usize,
}

pub fn flattened<'a>(pieces: impl Iterator<Item = &'a Piece> + Clone) -> Patch {
    blend::flattened(pieces.map(|piece| (&piece.patch, piece.blend)))
}

impl<'a> Stack<'a> {
    pub fn new(layers: &[Layer], patches: Vec<Patch>, corrections: &'a Corrections) -> Self {
        let mut stack = Self {
            pieces: Vec::new(),
            reports: Vec::new(),
            cues: Vec::new(),
            choices: Vec::new(),
            patches,
            corrections,
        };
        stack.add_all(
            layers,
            &Inherited {
                path: String::new(),
                role: None,
                cue: None,
                usual_of: 0,
                opacity: 1.0,
                masks: Vec::new(),
                reach: 0,
            },
        );
        stack.patches.clear();
        stack.pieces.retain(|piece| !piece.patch.is_empty());
        stack.promote(Role::is_mouth, Word::Shut);
        stack.promote(Role::is_eye, Word::Open);
        // A paint program's first layer is called Background, whatever is painted on it.
        if stack.pieces.iter().all(|piece| !piece.shows_at_rest() || piece.role == Some(Role::Backdrop)) {
            for piece in stack.pieces.iter_mut().filter(|piece| piece.shows_at_rest()) {
                piece.role = None;
            }
        }
        stack
    }

    /// For a file that was saved talking or blinking: the hidden mouth or eyes named `at_rest` are the usual ones.
    fn promote(&mut self, is_feature: fn(Role) -> bool, at_rest: Word) {
        let own = || self.pieces.iter().filter(|piece| piece.is(is_feature));
        let is_named =
            |cue: &usize| words(&self.cues[*cue].name).iter().any(|word| [at_rest, Word::Usual].contains(word));
        if !own().any(Piece::shows_at_rest)
            && let Some(cue) = own().filter_map(|piece| piece.cue).find(is_named)
        {
            for piece in self.pieces.iter_mut().filter(|piece| piece.cue == Some(cue)) {
                piece.cue = None;
                self.reports[piece.report].is_cue = false;
            }
        }
    }

    /// As in PSDTool, of the layers in a group whose names start with a star, one shows at a time.
    fn choice_of(&mut self, layer: &Layer, group: &Inherited) -> u64 {
        if !layer.name.starts_with('*') {
            return 0;
        }
        if !self.choices.contains(&group.path) {
            self.choices.push(group.path.clone());
        }
        CHOICE_BITS.zip(&self.choices).find(|(_, path)| **path == group.path).map_or(0, |(bit, _)| 1 << bit)
    }

    fn add_all(&mut self, layers: &[Layer], group: &Inherited) {
        for chain in layers.chunk_by(|_, next| next.clipping == Clipping::ToLayerUnder) {
            let (base, under) = (self.add(&chain[0], group), self.pieces.len());
            // The base's own pieces are the last, but for any that was put under all others.
            let first = self.pieces.iter().rposition(|piece| piece.report < base.reach).map_or(0, |other| other + 1);
            for clipped in &chain[1..] {
                let reach = self.pieces.len();
                let inherited = Inherited {
                    cue: base.cue,
                    usual_of: base.usual_of,
                    opacity: 1.0,
                    masks: Vec::new(),
                    reach,
                    ..group.clone()
                };
                self.add(clipped, &inherited);
                for piece in self.pieces.split_off(reach) {
                    self.clip(piece, first..under, base.cue);
                }
            }
            let is_clipped = chain[0].clipping == Clipping::ToAllUnder;
            if is_clipped || chain[0].blend != Blend::Normal {
                for piece in self.pieces.split_off(first) {
                    self.colour(piece, group.reach.min(first), is_clipped);
                }
            }
        }
    }

    /// Returns what its own layers inherit, with its place among the reports as `reach`.
    fn add(&mut self, layer: &Layer, group: &Inherited) -> Inherited {
        let (path, report) = (self.path_of(layer, group), self.reports.len());
        let corrected = self.corrections.get(&path).copied();
        let mut role = corrected.or_else(|| roles::of_name(&layer.name, group.role, layer.is_hidden));
        if layer.is_hidden && corrected.is_none() {
            role = role.map(|role| self.unless_taken(role, layer, group.cue));
        }
        // Eyes and mouths replace each other by their roles.
        let choice =
            if role.is_some_and(|role| role.is_eye() || role.is_mouth()) { 0 } else { self.choice_of(layer, group) };
        let usual_of = group.usual_of | if layer.is_hidden { 0 } else { choice };
        let mut cue = group.cue;
        if layer.is_hidden && !role.is_some_and(|role| role.is_alternative() || role == Role::LeftOut) {
            cue = Some(self.cues.len());
            let name = layer.name.trim_start_matches(['*', '!']);
            self.cues.push(Cue { name: if name.is_empty() { "layer" } else { name }.into(), choice });
        }
        let is_group = matches!(layer.content, Content::Group { .. });
        self.reports.push(LayerReport {
            path: path.clone(),
            role,
            is_group,
            is_cue: cue.is_some(),
            is_corrected: corrected.is_some(),
        });
        let masks = [&group.masks[..], &layer.masks].concat();
        let own =
            Inherited { path, role, cue, usual_of, opacity: group.opacity * layer.opacity, masks, reach: group.reach };
        let piece = |patch| Piece { patch, role, cue, usual_of, blend: layer.blend, window: None, report };
        match &layer.content {
            Content::Patch(_) if role == Some(Role::LeftOut) => {}
            Content::Patch(index) => {
                let mut patch = std::mem::take(&mut self.patches[*index]);
                patch.fade(own.opacity);
                for mask in &own.masks {
                    mask.apply(&self.patches, &mut patch);
                }
                self.pieces.push(piece(if own.masks.is_empty() { patch } else { patch.trimmed() }));
            }
            // Its layers must be one before its opacity or its mode can apply.
            Content::Group { layers, is_isolated }
                if layer.blend != Blend::Normal || (*is_isolated && layer.opacity < 1.0) =>
            {
                let reach = self.pieces.len();
                self.add_all(layers, &Inherited { opacity: 1.0, reach, ..own.clone() });
                let owner = piece(Patch::default()).owner();
                // A face must keep its parts, though they then show through each other a little.
                let has_features =
                    self.pieces[reach..].iter().any(|piece| piece.role != role && piece.is(Role::is_on_face));
                let stays_apart = has_features && layer.blend == Blend::Normal;
                let (shown, mut others): (Vec<_>, Vec<_>) =
                    self.pieces.drain(reach..).partition(|piece| piece.owner() == owner && !stays_apart);
                for own in &shown {
                    self.reports[own.report].role = role;
                }
                others.insert(0, piece(flattened(shown.iter())));
                for mut piece in others {
                    piece.patch.fade(own.opacity);
                    self.pieces.push(piece);
                }
            }
            Content::Group { layers, is_isolated } => {
                let reach = if *is_isolated { self.pieces.len() } else { group.reach };
                self.add_all(layers, &Inherited { reach, ..own.clone() });
            }
        }
        Inherited { reach: report, ..own }
    }

    /// As `group/layer`, with a number if that is taken.
    fn path_of(&self, layer: &Layer, group: &Inherited) -> String {
        let plain = if group.path.is_empty() { layer.name.clone() } else { format!("{}/{}", group.path, layer.name) };
        let is_namesake = |path: &str| {
            path.strip_prefix(&plain)
                .is_some_and(|rest| rest.is_empty() || (rest.starts_with(" #") && !rest.contains('/')))
        };
        let namesakes = self.reports.iter().filter(|report| is_namesake(&report.path)).count();
        if namesakes == 0 && !plain.is_empty() { plain } else { format!("{plain} #{}", namesakes + 1) }
    }

    /// A second shut eye or open mouth in the same place is another expression.
    fn unless_taken(&self, role: Role, layer: &Layer, cue: Option<usize>) -> Role {
        let Some([low, high]) = self.corners_of(layer) else { return role };
        let overlaps =
            |piece: &Piece| low.cmplt(piece.patch.corners()[1]).all() && high.cmpgt(piece.patch.corner).all();
        if !self.pieces.iter().any(|piece| piece.owner() == (cue, Some(role)) && overlaps(piece)) {
            role
        } else if role.is_eye() {
            Role::Eye
        } else {
            Role::Mouth
        }
    }

    fn corners_of(&self, layer: &Layer) -> Option<[glam::IVec2; 2]> {
        match &layer.content {
            Content::Patch(index) => Some(&self.patches[*index]).filter(|patch| !patch.is_empty()).map(Patch::corners),
            Content::Group { layers, .. } => around_all(layers.iter().filter_map(|layer| self.corners_of(layer))),
        }
    }

    /// A feature or a cue stays a piece of its own, cut to the base. Anything else is painted onto the base.
    fn clip(&mut self, mut piece: Piece, base: std::ops::Range<usize>, base_cue: Option<usize>) {
        let is_new_feature =
            piece.is(Role::is_on_face) && self.pieces[base.start..].iter().all(|own| own.role != piece.role);
        let is_part_of_base =
            piece.role == Some(Role::Eye) && self.pieces[base.clone()].iter().any(|own| own.is(Role::is_eye));
        if piece.cue != base_cue
            || (is_new_feature && !is_part_of_base)
            || piece.owner().1.is_some_and(|role| self.pieces[base.clone()].iter().all(|own| own.role != Some(role)))
        {
            let window = flattened(self.pieces[base].iter().filter(|own| own.cue == base_cue));
            if piece.role == Some(Role::Iris) {
                piece.window = Some(window);
            } else {
                blend::keep_inside(&mut piece.patch, &window);
            }
            self.pieces.push(piece);
        } else if piece.role == Some(Role::Iris) && self.pieces[base.end..].iter().any(|own| own.role == piece.role) {
            let window = self.pieces[base.end..].iter().find_map(|own| own.window.clone());
            self.pieces.push(Piece { window, ..piece });
        } else {
            for own in &mut self.pieces[base.start..] {
                blend::paint_atop(&mut own.patch, &piece.patch, piece.blend);
            }
            self.reports[piece.report].role = None;
        }
    }

    /// Paints a piece that has a blend mode, or `is_clipped`, onto those from `reach` on that it belongs to.
    fn colour(&mut self, mut piece: Piece, reach: usize, is_clipped: bool) {
        let only_cuts = matches!(piece.blend, Blend::Erase | Blend::KeepInside);
        let is_choosy = !piece.shows_at_rest() || (piece.is(Role::is_on_face) && !only_cuts);
        let is_target = |own: &Piece| {
            !is_choosy || (own.owner() == piece.owner() && (own.role == piece.role || !piece.is(Role::is_on_face)))
        };
        let targets: Vec<_> = (reach..self.pieces.len()).filter(|at| is_target(&self.pieces[*at])).collect();
        let mut uncovered = piece.patch.clone();
        for own in &targets {
            let own = &mut self.pieces[*own];
            if own.owner() == piece.owner() {
                let rest = |alpha: u8, under: u8| {
                    if is_choosy || under == 255 {
                        (u32::from(alpha) * u32::from(255 - under) / 255) as u8
                    } else {
                        alpha
                    }
                };
                uncovered.combine(&own.patch, |pixel, under| pixel[3] = rest(pixel[3], under[3]));
            }
            blend::paint_atop(&mut own.patch, &piece.patch, piece.blend);
        }
        if is_clipped && is_choosy {
            let under = self.pieces[reach..].iter().filter(|own| own.shows_at_rest() || own.cue == piece.cue);
            let window = flattened(under.filter(|own| own.window.is_none()));
            if piece.role == Some(Role::Iris) {
                piece.window = Some(window);
            } else {
                blend::keep_inside(&mut uncovered, &window);
            }
        }
        piece.patch = if only_cuts || (is_clipped && !is_choosy) { Patch::default() } else { uncovered.trimmed() };
        if piece.patch.is_empty() {
            self.reports[piece.report].role = None;
        } else if is_choosy {
            self.pieces.push(piece);
        } else {
            // Where nothing is under a layer, it shows as it is.
            self.pieces.insert(reach, Piece { blend: Blend::Normal, ..piece });
        }
    }
}

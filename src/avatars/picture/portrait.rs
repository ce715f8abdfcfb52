//! Moves a picture of any kind, and chooses which of its parts are shown.

use super::layers::LayerReport;
use super::layers::swing::Swings;
use super::mesh::Mesh;
use super::plus::motion::Sprites;
use super::rig::Sureness;
use super::showing::{Now, When};
use super::staging;
use super::voice::{Voice, mouth_opening};
use super::warp::{JOINTS, Layout, WHOLE, Warp};
use crate::base::text::Message;
use crate::model::Model;
use crate::model::material::Channel;
use crate::pose::drivers;
use crate::puppet::skeleton::Skeleton;
use crate::puppet::{Deformer, Puppet, Step};
use crate::scene::Scene;
use crate::settings::Abilities;
use crate::vision::drawn_face::Greys;
use glam::Vec3;
use std::sync::Arc;

/// The cues that replace each other as a set's states and as costumes do.
pub const STATES: u64 = 1;

pub struct Portrait {
    pub layout: Layout,
    pub facts: Arc<Facts>,
    warp: Warp,
    voice: Voice,
    swings: Swings,
    sprites: Sprites,
    /// For each part.
    showings: Vec<Vec<When>>,
    states: Vec<usize>,
    state: Option<usize>,
    seconds_in_state: f64,
}

/// What the dialog, the editor and the command tell of it.
#[derive(Default)]
pub struct Facts {
    pub sureness: Sureness,
    /// Something could be painted on it, if it were known where.
    pub wants_boxes: bool,
    /// For the editor to fit boxes on. A picture that has no use for boxes has none.
    pub greys: Option<Greys>,
    /// From the top one down.
    pub layers: Vec<LayerReport>,
    /// What its file has that is left out.
    pub notes: Vec<Message>,
}

/// What a kind of picture adds to its mesh.
#[derive(Default)]
pub struct Traits {
    pub facts: Facts,
    pub bounces: bool,
    pub swings: Swings,
    pub sprites: Sprites,
}

pub fn assemble(mesh: Mesh, traits: Traits) -> (Model, Puppet) {
    let (layout, binding) = (mesh.layout, mesh.binding);
    let warp = Warp::new(layout, !mesh.is_pixelated);
    let (model, showings) = mesh.finish();
    let cues = model.character.expressions.iter().enumerate();
    let portrait = Portrait {
        layout,
        facts: Arc::new(traits.facts),
        warp,
        voice: Voice::new(traits.bounces),
        swings: traits.swings,
        sprites: traits.sprites,
        showings,
        states: cues.filter(|(_, cue)| cue.switching.rivals == STATES).map(|(index, _)| index).collect(),
        state: None,
        seconds_in_state: 0.0,
    };
    let puppet = Puppet::new(&model, staging::of(&layout, binding), portrait);
    (model, puppet)
}

impl Portrait {
    /// Whether its layout's boxes are more than a stand-in.
    pub fn has_rig(&self) -> bool {
        self.facts.sureness.is_enough() && self.facts.greys.is_some()
    }

    /// A state does not fade: it takes over when its cue is half way in.
    fn follow_state(&mut self, cues: &[(usize, f32)], elapsed_seconds: f32) {
        let states = || cues.iter().filter(|(cue, _)| self.states.contains(cue));
        let is_in_one = states().map(|(_, weight)| weight).sum::<f32>() >= 0.5;
        let strongest = states().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cue, _)| *cue);
        let state = if is_in_one { strongest } else { None };
        self.seconds_in_state =
            if state == self.state { self.seconds_in_state + f64::from(elapsed_seconds) } else { 0.0 };
        self.state = state;
    }
}

impl Deformer for Portrait {
    fn deform(&mut self, step: Step, skeleton: &mut Skeleton, scene: &mut Scene) {
        let Step { pose, acting, settings, elapsed_seconds, .. } = step;
        self.voice.step(pose, settings, elapsed_seconds);
        // Its lower edge stays put, so any more of an emote would shear it.
        let shift_faces = 0.5 * acting.carriage.flat_shift_heads() + self.voice.shift_faces;
        let joints = self.warp.joints(pose, shift_faces, settings.body_follow / 100.0, elapsed_seconds);
        let (shared, own) = skeleton.world.split_at_mut(JOINTS);
        shared.copy_from_slice(&joints);
        let hop_metres = self.voice.shift_faces.y * self.layout.face_metres();
        self.sprites.step(joints[WHOLE], hop_metres, elapsed_seconds, own);
        self.swings.step(&joints, settings, elapsed_seconds, &mut scene.avatar.morph_weights);

        self.follow_state(&acting.expressions, elapsed_seconds);
        let now = Now {
            pose,
            is_talking: self.voice.is_talking,
            opening: mouth_opening(pose),
            vowels: drivers::vowels(pose),
            cues: &acting.expressions,
            state: self.state,
            seconds_in_state: self.seconds_in_state,
        };
        let parts = scene.avatar.parts.iter_mut().zip(&mut scene.avatar.tints);
        for ((part, tint), conditions) in parts.zip(&self.showings) {
            let strength = now.strength(conditions);
            part.is_hidden = strength == 0.0;
            if !part.is_hidden {
                tint[Channel::Base] = Vec3::splat(self.voice.brightness).extend(strength);
            }
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            has_boxes: self.facts.greys.is_some(),
            bounces: self.voice.bounces,
            has_swinging_layers: !self.swings.is_empty(),
            ..Abilities::default()
        }
    }
}

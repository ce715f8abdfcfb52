//! The second half of a tick: from a pose to a scene, by deforming a model. It needs no GPU.

pub mod bloom;
pub mod cues;
mod deformer;
mod emotions;
pub mod face;
pub mod humanoid;
mod mood;
pub mod mounts;
mod overlaps;
pub mod props;
mod reframing;
pub mod rig;
pub mod skeleton;

use crate::model::clip::Clip;
use crate::model::{Joint, Model};
use crate::pose::Pose;
use crate::pose::emote::Emote;
use crate::scene::camera::Shots;
use crate::scene::{Instance, Scene, Stage};
use crate::settings::{Abilities, Settings};
use bloom::Bloom;
use bloom::trellis::Trellis;
use cues::acting::Acting;
use cues::{Cues, FittedClip, Motion, Outfit, Target};
pub use deformer::{Deformer, Solved, Step};
use face::Face;
use glam::{Affine3A, Quat};
use mood::{Moment, Mood};
use mounts::Mounts;
use props::throws::{Aim, Item, Throws};
use props::toys::Toy;
use props::worn::Worn;
use props::{Rigid, held_pad};
use reframing::{Reframing, Sight};
use skeleton::{Skeleton, turn_about};
use std::any::Any;
use std::sync::Arc;
use strum::VariantArray;

/// How an avatar is framed, where its props sit, and where vines grow on it.
pub struct Staging {
    pub shots: Shots,
    pub mounts: Mounts,
    /// With none, vines grow on the people in the webcam.
    pub trellis: Option<Trellis>,
}

pub struct Puppet {
    pub scene: Scene,
    pub face: Face,
    pub skeleton: Skeleton,
    pub bloom: Bloom,
    pub deformer: Box<dyn Deformer>,
    pub cues: Cues,
    pub throws: Throws,
    pub mounts: Mounts,
    /// The last step's, with all that the cues and knocks added.
    pub pose: Pose,
    pub acting: Acting,
    mood: Mood,
    outfit: Outfit,
    /// The scene's props are these, the gamepad at its place, and then what is thrown.
    worn: Vec<Worn>,
    pad: Option<usize>,
    reframing: Reframing,
    turn: Affine3A,
    joints: Vec<Joint>,
    shots: Shots,
}

impl Puppet {
    pub fn new(model: &Model, staging: Staging, deformer: impl Deformer) -> Self {
        Self::with_face(model, Face::new(model.character.expressions.clone(), model), staging, deformer)
    }

    pub fn with_face(model: &Model, face: Face, staging: Staging, deformer: impl Deformer) -> Self {
        let mut cues = Cues::default();
        for (index, name) in face.choices() {
            let switching = face.expressions()[index].switching;
            cues.add(name, Target::Expression { index, is_emotion: face.is_emotion(index), switching });
        }
        for emote in Emote::VARIANTS.iter().filter(|emote| deformer.abilities().has_hands || !emote.needs_hands()) {
            cues.add(emote.into(), Target::Motion(Motion::Emote(*emote)));
        }
        for animation in &model.animations {
            cues.add(&animation.name, Target::Motion(Motion::Animation(animation.clone())));
        }
        Self {
            scene: Scene::at_rest(model),
            mood: Mood::new(&face),
            face,
            skeleton: Skeleton::new(&model.nodes),
            bloom: Bloom::new(staging.trellis),
            deformer: Box::new(deformer),
            cues,
            throws: Throws::default(),
            mounts: staging.mounts,
            pose: Pose::default(),
            acting: Acting::default(),
            outfit: Outfit::default(),
            worn: Vec::new(),
            pad: None,
            reframing: Reframing::default(),
            turn: Affine3A::IDENTITY,
            joints: model.joints.clone(),
            shots: staging.shots,
        }
    }

    /// For this and those below, `place` is the model's among those that are drawn.
    pub fn add_pad(&mut self, model: &Model, place: usize) {
        self.pad = Some(self.scene.props.len());
        self.scene.props.push(Instance::at_rest(model, place));
    }

    /// `index` is its place in the settings.
    pub fn add_prop(&mut self, name: &str, index: usize, model: &Model, place: usize) {
        let rigid = Rigid::new(model, place);
        self.cues.add(name, Target::Prop(index));
        self.throws.add_item(Item::Prop(index), rigid.clone());
        self.worn.push(Worn::new(index, self.scene.props.len(), rigid));
        self.scene.props.push(Instance::at_rest(model, place));
    }

    pub fn add_toy(&mut self, toy: Toy, model: &Model, place: usize) {
        self.throws.add_item(Item::Toy(toy), Rigid::new(model, place));
    }

    pub fn add_clip(&mut self, name: &str, clip: Clip) {
        self.cues.add(name, Target::Motion(Motion::Clip(Arc::new(FittedClip::new(clip, &self.face)))));
    }

    /// Its deformer, if that is of this kind.
    pub fn deformer_as<Kind: Deformer>(&self) -> Option<&Kind> {
        (&*self.deformer as &dyn Any).downcast_ref()
    }

    pub fn abilities(&self) -> Abilities {
        Abilities { expression_count: self.cues.expression_count(), ..self.deformer.abilities() }
    }

    /// Call it before the first step, and when the settings change.
    pub fn apply(&mut self, settings: &Settings) {
        self.scene.stage = Stage::new(settings, self.shots.camera(settings));
        self.cues.apply(settings);
        self.face.follows_parts = settings.face_emotions;
        self.reframing.start_again();
        self.outfit.put_back(&mut self.scene.avatar);
        self.deformer.apply(settings, &mut self.scene);
        let radians = if self.scene.stage.is_first_person { 0.0 } else { settings.turn_radians() };
        self.turn = turn_about(self.mounts.pivot.into(), Quat::from_rotation_y(radians));
        let shot = self.shots.chosen(settings);
        self.throws.apply(settings, shot);
        for worn in &mut self.worn {
            worn.apply(&settings.props[worn.index], &self.mounts, &self.shots, shot);
        }
    }

    /// In place of a step, while nobody sees it. Timed cues still end.
    pub fn pass_time(&mut self, settings: &Settings, elapsed_seconds: f32) {
        self.cues.advance(settings, elapsed_seconds, &mut self.acting);
        self.throws.drop_all();
    }

    pub fn step(&mut self, tracked: &Pose, settings: &Settings, elapsed_seconds: f32) {
        self.scene.clock_seconds += f64::from(elapsed_seconds);
        self.follow_cues(tracked, settings, elapsed_seconds);
        let Self { pose, acting, mounts, skeleton, scene, .. } = self;
        let gaze_share = self.face.apply(pose, acting, &mut scene.avatar);
        let step = Step { pose, acting, mounts, gaze_share, settings, elapsed_seconds };
        skeleton.forget_tracks();
        self.deformer.deform(step, skeleton, scene);
        for (matrix, joint) in scene.avatar.palette.iter_mut().zip(&self.joints) {
            *matrix = skeleton.world[joint.node] * joint.inverse_bind;
        }
        if let Some(pad) = self.pad {
            held_pad::place(pose, self.deformer.wrists(), &mut scene.props[pad]);
        }
        self.turn_and_place_props(elapsed_seconds);
        self.deformer.finish(&self.skeleton, &mut self.scene);
        self.bloom.step(&self.pose, settings, elapsed_seconds, (&self.skeleton, self.turn), &mut self.scene);
    }

    fn follow_cues(&mut self, tracked: &Pose, settings: &Settings, elapsed_seconds: f32) {
        self.cues.advance(settings, elapsed_seconds, &mut self.acting);
        let has_cued_emotion = self.cues.has_emotion();
        let now = Moment { pose: tracked, face: &self.face, has_cued_emotion, settings, elapsed_seconds };
        self.mood.add_to(&mut self.acting.expressions, now);
        self.outfit.follow(&self.cues, &mut self.scene.avatar);
        for worn in &self.worn {
            if let Some(side) = worn.hand() {
                self.acting.grips[side] = self.acting.grips[side].max(self.acting.props[worn.index]);
            }
        }
        self.pose = *tracked;
        self.pose.head_degrees += self.turn.matrix3.transpose() * self.throws.knock_degrees();
        if self.acting.is_moving() {
            self.acting.add_to_face(&mut self.pose);
            // A head that has no spine to bend shows some of that itself.
            let torso_share = if self.deformer.abilities().is_humanoid { 0.0 } else { 0.4 };
            self.pose.head_degrees +=
                self.acting.carriage.head_degrees + self.acting.carriage.torso_degrees * torso_share;
        }
    }

    fn turn_and_place_props(&mut self, elapsed_seconds: f32) {
        let Self { scene, skeleton, mounts, turn, acting, .. } = self;
        if *turn != Affine3A::IDENTITY {
            let pad = self.pad.and_then(|pad| scene.props.get_mut(pad));
            for matrix in pad.into_iter().chain([&mut scene.avatar]).flat_map(|instance| &mut instance.palette) {
                *matrix = *turn * *matrix;
            }
            for ball in &mut scene.balls {
                ball.centre = turn.transform_point3(ball.centre);
            }
        }
        for worn in &self.worn {
            worn.place(acting.props[worn.index], *turn, skeleton, mounts, &mut scene.props[worn.instance]);
        }
        if !self.throws.is_at_rest() {
            let head = turn.transform_point3(mounts.head.place_now(skeleton));
            self.throws.advance(Aim { head, radius_metres: 0.52 * mounts.head_width_metres }, elapsed_seconds);
        }
        self.throws.show(&mut scene.props, self.worn.len() + usize::from(self.pad.is_some()));

        if !scene.stage.is_first_person {
            let shown = self.worn.iter().filter(|worn| acting.props[worn.index] > 0.0);
            let worn_top = shown.filter_map(Worn::top).max_by(|a, b| a.y.total_cmp(&b.y));
            let clip_from_model = scene.stage.camera.clip_from_model * *turn;
            let rise_metres = if self.deformer.abilities().is_humanoid { self.pose.head_metres.y } else { 0.0 };
            let sight = Sight {
                clip_from_model,
                mounts,
                skeleton,
                rise_metres,
                may_step_back: self.shots.cut_metres.is_none(),
            };
            scene.stage.reframe = self.reframing.follow(&sight, acting, worn_top, elapsed_seconds);
        }
    }
}

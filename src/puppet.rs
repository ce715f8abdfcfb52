//! The second half of a tick: from a pose to a scene, by deforming a model. It needs no GPU.

use crate::avatars::Dress;
use crate::avatars::picture::Portrait;
use crate::camera::{Shot, Shots};
use crate::humanoid::{self, Humanoid};
use crate::model::{Joint, Model};
use crate::pose::Pose;
use crate::rig::Rig;
use crate::rig::face::{self, Face};
use crate::rig::file::{self, RigError, RigFile};
use crate::rig::skeleton::Skeleton;
use crate::scene::{Scene, Stage};
use crate::settings::Settings;

pub struct Puppet {
    pub scene: Scene,
    pub face: Face,
    pub skeleton: Skeleton,
    /// How the look settings apply, for a built-in character.
    pub dress: Dress,
    joints: Vec<Joint>,
    mover: Mover,
    shots: Shots,
}

pub enum Mover {
    Picture(Box<Portrait>),
    Rig(Rig),
    Humanoid(Box<Humanoid>),
}

impl Puppet {
    pub fn new(model: &Model, shots: Shots, mover: Mover) -> Self {
        Self {
            scene: Scene::at_rest(model),
            face: Face::new(model.character.expressions.clone(), model),
            skeleton: Skeleton::new(&model.nodes),
            dress: Dress::default(),
            joints: model.joints.clone(),
            shots,
            mover,
        }
    }

    pub fn with_rig(model: &Model, file: &RigFile) -> Result<Self, RigError> {
        let skeleton = Skeleton::new(&model.nodes);
        let rig = Rig::bind(file, model, &skeleton)?;
        let described = face::from_rig(file, model)?;
        let expressions = if described.is_empty() { model.character.expressions.clone() } else { described };
        let guessed = Shots::around(model.bounds(&skeleton.rest));
        let shot = |given: Option<file::Shot>, guess| {
            given.map_or(guess, |it| Shot { centre: it.centre, size_metres: it.size_metres })
        };
        let shots = Shots {
            whole: shot(file.framing.whole, guessed.whole),
            bust: shot(file.framing.bust, guessed.bust),
            face: shot(file.framing.face, guessed.face),
            ..guessed
        };
        Ok(Self {
            scene: Scene { parts: rig.parts(model), ..Scene::at_rest(model) },
            face: Face::new(expressions, model),
            ..Self::new(model, shots, Mover::Rig(rig))
        })
    }

    /// For a model with no `rig.json`: it moves by what it knows of itself.
    pub fn for_character(model: &Model) -> Self {
        let mut skeleton = Skeleton::new(&model.nodes);
        let humanoid = Humanoid::bind(model, &mut skeleton);
        let shots = humanoid::framing::shots(model, &skeleton);
        Self { skeleton, ..Self::new(model, shots, Mover::Humanoid(Box::new(humanoid))) }
    }

    pub fn portrait(&self) -> Option<&Portrait> {
        if let Mover::Picture(portrait) = &self.mover { Some(portrait) } else { None }
    }

    pub fn has_rig(&self) -> bool {
        matches!(self.mover, Mover::Rig(_))
    }

    /// Call it before the first step, and when the settings change.
    pub fn apply(&mut self, settings: &Settings) {
        self.scene.stage = Stage::new(settings, self.shots.camera(settings), self.has_rig());
        self.face.assign_slots(settings);
        self.dress.apply(settings, &mut self.scene);
    }

    pub fn step(&mut self, pose: &Pose, settings: &Settings, elapsed_seconds: f32) {
        self.scene.clock_seconds += f64::from(elapsed_seconds);
        let gaze_share = self.face.apply(pose, &mut self.scene);
        match &mut self.mover {
            Mover::Picture(portrait) => {
                portrait.deform(pose, settings, elapsed_seconds, &mut self.skeleton, &mut self.scene)
            }
            Mover::Rig(rig) => rig.deform(pose, settings, elapsed_seconds, &mut self.skeleton, &mut self.scene),
            Mover::Humanoid(humanoid) => {
                humanoid.deform(pose, gaze_share, settings, elapsed_seconds, &mut self.skeleton)
            }
        }
        for (matrix, joint) in self.scene.palette.iter_mut().zip(&self.joints) {
            *matrix = self.skeleton.world[joint.node] * joint.inverse_bind;
        }
    }
}

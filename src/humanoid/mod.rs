//! Moves a model that has no `rig.json`, in this order: bones, eyes, constraints, springs.

mod bones;
mod constraints;
pub mod framing;
pub mod springs;

use crate::model::Model;
use crate::pose::Pose;
use crate::rig::skeleton::Skeleton;
use crate::settings::Settings;

pub struct Humanoid {
    poser: bones::Poser,
    constraints: constraints::Constraints,
    springs: springs::Springs,
}

impl Humanoid {
    /// Leaves the skeleton standing at ease, so that springs start from there and not from a T-pose.
    pub fn bind(model: &Model, skeleton: &mut Skeleton) -> Self {
        let (mut poser, constraints) = (bones::Poser::new(model, skeleton), constraints::Constraints::new(model));
        poser.pose(&Pose::default(), 1.0, 1.0, skeleton);
        constraints.apply(skeleton);
        Self { poser, constraints, springs: springs::Springs::new(&model.character, skeleton) }
    }

    /// `gaze_share` is how much of the gaze the expressions leave.
    pub fn deform(
        &mut self,
        pose: &Pose,
        gaze_share: f32,
        settings: &Settings,
        elapsed_seconds: f32,
        skeleton: &mut Skeleton,
    ) {
        self.poser.pose(pose, gaze_share, settings.body_follow / 100.0, skeleton);
        self.constraints.apply(skeleton);
        self.springs.advance(settings, elapsed_seconds, skeleton);
    }
}

//! Moves a model that has no `rig.json`, in this order: bones, eyes, constraints, springs.

mod arms;
mod binding;
mod bones;
mod clearance;
mod constraints;
mod figure;
mod first_person;
mod framing;
mod girth;
mod half_body;
mod legs;
mod life;
mod limb;
mod own_arms;
mod postures;
mod seats;
pub mod springs;
mod stance;
mod torso;

use super::bloom::trellis::Trellis;
use super::mounts::Mounts;
use super::skeleton::{Skeleton, turn_about};
use super::{Deformer, Puppet, Solved, Staging, Step};
use crate::base::text::Message;
use crate::model::Model;
use crate::pose::bone::{Bone, BoneMap, Side};
use crate::pose::mapping::MAX_TURN_DEGREES;
use crate::pose::{rotation_from_degrees, t_pose};
use crate::scene::{Scene, camera};
use crate::settings::{Abilities, Settings, View};
use binding::Binding;
use bones::Poser;
use figure::Figure;
use first_person::FirstPerson;
use girth::{Girth, Surface};
use glam::{Affine3A, Vec3, Vec3A};
use own_arms::OwnArms;

struct Humanoid {
    poser: Poser,
    constraints: constraints::Constraints,
    springs: springs::Springs,
    first_person: Option<FirstPerson>,
    /// For a model with no head, which turns as a whole about this.
    centre: Option<Vec3A>,
}

/// For a model with no `rig.json`: it moves by what it knows of itself.
pub fn puppet(model: &Model) -> Puppet {
    let mut skeleton = Skeleton::new(&model.nodes);
    let surface = Surface::new(model, model.positions(&skeleton.rest));
    let (mut poser, mounts) = measure(model, &surface, &skeleton);
    let constraints = constraints::Constraints::new(model);
    poser.stand_stiff(&mut skeleton);
    constraints.apply(&mut skeleton);
    let bounds = || surface.points.iter().copied().collect::<crate::model::Bounds>();
    let humanoid = Humanoid {
        springs: springs::Springs::new(&model.character, &skeleton),
        first_person: FirstPerson::new(model, &skeleton),
        centre: model.character.bones.node(Bone::Head).is_none().then(|| bounds().centre().into()),
        poser,
        constraints,
    };
    let shots = framing::shots(model, &skeleton);
    let trellis = Trellis::on_humanoid(model, &skeleton).unwrap_or_else(|| Trellis::round(model));
    Puppet { skeleton, ..Puppet::new(model, Staging { shots, mounts, trellis: Some(trellis) }, humanoid) }
}

fn measure(model: &Model, surface: &Surface, skeleton: &Skeleton) -> (Poser, Mounts) {
    let bones = &model.character.bones;
    let mut places = BoneMap::from_fn(|bone| Some(Vec3::from(skeleton.rest[bones.node(bone)?].translation)));
    let wrist = places[Bone::Hand(Side::Left)];
    half_body::add_arms(bones, skeleton, &mut places);
    let to_t_pose = t_pose::corrections(&places);
    let (figure, binding) = (Figure::new(places, &to_t_pose), Binding::new(model, skeleton, &to_t_pose));

    let mut mounts = seats::on_head(surface, &figure, &binding);
    let mut own_arms = None;
    if let Some(girth) = wrist.and_then(|wrist| Girth::new(model, surface, &figure, wrist)) {
        seats::on_body(&mut mounts, &girth, (&figure, &binding), skeleton, &to_t_pose);
        own_arms = postures::fitted(&figure, &girth, &mounts).map(|postures| OwnArms::new(girth, postures));
    }
    let mut poser = Poser::new(figure, binding, model.character.look_at);
    poser.own_arms = own_arms;
    (poser, mounts)
}

impl Humanoid {
    /// What moves a model that has no spine to do it with.
    fn whole_motion(&self, Step { pose, acting, mounts, .. }: Step) -> Affine3A {
        if self.poser.figure.is_upright() {
            return Affine3A::IDENTITY;
        }
        let degrees = pose.head_degrees.clamp(-MAX_TURN_DEGREES, MAX_TURN_DEGREES);
        let turn = rotation_from_degrees(degrees + Vec3::X * pose.breath * torso::BREATH_DEGREES);
        mounts.carried(&acting.carriage) * self.centre.map_or(Affine3A::IDENTITY, |centre| turn_about(centre, turn))
    }

    /// A model's own animation may hold its head, which must still follow the tracker.
    fn play_own_animations(&self, step: Step, skeleton: &mut Skeleton) {
        let head = self.poser.binding.node(Bone::Head).map(|node| (node, skeleton.rotation(node)));
        step.acting.animate_nodes(skeleton);
        skeleton.place(0, self.whole_motion(step) * skeleton.local[0]);
        if let Some((node, tracked)) = head
            && skeleton.rotation(node) != tracked
        {
            let degrees =
                step.pose.head_degrees.clamp(-MAX_TURN_DEGREES, MAX_TURN_DEGREES) * step.acting.animation_weight();
            let turn = turn_about(skeleton.rest[node].translation, rotation_from_degrees(degrees));
            skeleton.move_from_rest(node, skeleton.motion(node) * turn);
        }
    }

    /// If the scene is seen through its eyes.
    fn eyes(&self, scene: &Scene) -> Option<&FirstPerson> {
        if scene.stage.is_first_person { self.first_person.as_ref() } else { None }
    }
}

impl Deformer for Humanoid {
    fn deform(&mut self, step: Step, skeleton: &mut Skeleton, scene: &mut Scene) {
        let raised = self.eyes(scene).map(|eyes| eyes.with_hands_in_view(step.pose));
        let step = Step { pose: raised.as_ref().unwrap_or(step.pose), ..step };
        if self.centre.is_none() {
            self.poser.pose(step, skeleton);
        }
        self.play_own_animations(step, skeleton);
        self.poser.float_hands(skeleton);
        self.constraints.apply(skeleton);
        self.springs.advance(step.settings, step.elapsed_seconds, skeleton);
    }

    fn apply(&mut self, settings: &Settings, scene: &mut Scene) {
        if settings.view == View::FirstPerson
            && let Some(eyes) = &self.first_person
        {
            scene.stage.camera = eyes.camera(settings.width as f32 / settings.height as f32, camera::crop(settings));
            scene.stage.is_first_person = true;
            scene.stage.contact_shadow = false;
        }
    }

    fn finish(&self, skeleton: &Skeleton, scene: &mut Scene) {
        if let Some(eyes) = self.eyes(scene) {
            eyes.seat(skeleton, scene);
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            has_first_person_view: self.first_person.is_some(),
            is_humanoid: self.poser.figure.is_upright(),
            has_hands: self.poser.own_arms.is_some(),
            ..Abilities::default()
        }
    }

    fn solved_bones(&self) -> Option<Solved> {
        self.poser.figure.is_upright().then(|| self.poser.solved())
    }

    fn wrists(&self) -> Option<[Vec3; 2]> {
        self.poser.wrists
    }

    fn bones_status(&self) -> Option<Message> {
        let places = BoneMap::from_fn(|bone| self.poser.binding.node(bone));
        let limbs = [Side::BOTH.map(Bone::arm), Side::BOTH.map(Bone::leg)].into_iter().flatten().flatten();
        let needed = [Bone::Hips, Bone::Head].into_iter().chain(limbs);
        let missing: Vec<_> = needed.filter(|bone| places[*bone].is_none()).map(Bone::name).collect();
        let count = places.values().flatten().count();
        let key = match count {
            0 => "status.no_bones",
            _ if missing.is_empty() => "status.bones",
            _ => "status.some_bones",
        };
        Some(Message::new(key).with("count", count).with("missing", missing.join(", ")))
    }
}

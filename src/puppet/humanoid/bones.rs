//! From a pose and the cues to the humanoid bones. Rotations here are normalised: in the pose's axes, and zero in a T-pose.
//!
//! Each layer is blended over those before it: the body's own, the resting clip, what is tracked, emotes, then clips.

use super::binding::Binding;
use super::clearance::Obstacles;
use super::figure::{Figure, Rotations};
use super::life::Life;
use super::own_arms::{Carrier, OwnArms};
use super::postures::Posture;
use super::stance::Stance;
use super::torso::{Bearing, small_rotation};
use super::{arms, legs};
use crate::model::character::LookAt;
use crate::pose::bone::{Bone, BoneMap, Finger, Side};
use crate::pose::emote::Carriage;
use crate::pose::mapping::MAX_TURN_DEGREES;
use crate::pose::rotation_from_degrees;
use crate::pose::targets::Placed;
use crate::puppet::cues::Motion;
use crate::puppet::cues::acting::{Acting, Played};
use crate::puppet::skeleton::Skeleton;
use crate::puppet::{Solved, Step};
use crate::settings::{Framing, RestPose};
use glam::{Quat, Vec2, Vec3};

const ARMS_DOWN_RADIANS: f32 = 1.2;
const FINGER_CURL_RADIANS: f32 = 0.22;
const NECK_SHARE: f32 = 0.35;
const DESK_LEAN_DEGREES: f32 = 6.0;

/// When a tracked body turns away, the head goes with it.
const MAX_NECK_RADIANS: f32 = 1.3;

/// Beyond this, the head goes on without the torso.
const MAX_FOLLOWED_DEGREES: Vec3 = Vec3::new(30.0, 90.0, 20.0);
const CLOSE_TILT_SHARE: f32 = 0.3;

pub struct Poser {
    pub figure: Figure,
    pub binding: Binding,
    /// `None` without arms.
    pub own_arms: Option<OwnArms>,
    pub wrists: Option<[Vec3; 2]>,
    life: Life,
    stance: Stance,
    look_at: LookAt,
    /// The body's own layer, which is kept from frame to frame.
    own: Rotations,
    was_stiff: bool,
    solved: Layers,
}

#[derive(Clone, Copy, Default)]
struct Layers {
    rotations: Rotations,
    hips_shift: Vec3,
    /// How the head is turned before what is tracked is added.
    carried_head: Quat,
}

impl Poser {
    pub fn new(figure: Figure, binding: Binding, look_at: LookAt) -> Self {
        Self {
            figure,
            binding,
            own_arms: None,
            wrists: None,
            life: Life::default(),
            stance: Stance::default(),
            look_at,
            own: BoneMap::from_fn(stiff),
            was_stiff: true,
            solved: Layers::default(),
        }
    }

    /// With its arms down, which is how it is framed and where its springs start from.
    pub fn stand_stiff(&mut self, skeleton: &mut Skeleton) {
        self.solved.rotations = BoneMap::from_fn(stiff);
        self.binding.apply(&self.solved.rotations, Vec3::ZERO, skeleton);
        skeleton.place(0, skeleton.local[0]);
        self.binding.float_hands(&self.figure, &self.solved.rotations, Vec3::ZERO, skeleton);
    }

    pub fn pose(&mut self, step: Step, skeleton: &mut Skeleton) {
        let Step { pose, acting, settings, .. } = step;
        let head_degrees = pose.head_degrees.clamp(-MAX_TURN_DEGREES, MAX_TURN_DEGREES);
        let mut layers = self.own_layer(step, head_degrees);
        // A tracked body may turn right round, and its head with it.
        let free_degrees = if pose.body.is_some() && pose.fitted.is_some() { pose.head_degrees } else { head_degrees };
        let mut head = rotation_from_degrees(free_degrees + self.life.nod_degrees.position);
        self.play(&acting.resting, acting, &mut layers);

        if let Some(body) = &pose.body {
            // A tracker that moves an arm means the bones that it leaves out to be straight.
            for side in Side::BOTH {
                let arm = [Bone::Shoulder(side), Bone::LowerArm(side), Bone::Hand(side)];
                for bone in arm.into_iter().filter(|bone| body.is_known[Bone::UpperArm(side)] && !body.is_known[*bone])
                {
                    layers.rotations[bone] = layers.rotations[bone].lerp(Quat::IDENTITY, body.weight);
                }
            }
            for (bone, tracked) in body.known().filter(|(bone, _)| !matches!(bone, Bone::Neck | Bone::Head)) {
                layers.rotations[bone] = layers.rotations[bone].lerp(tracked, body.weight);
            }
            let shift = body.hips_shift_heights * self.figure.hips_height_metres();
            layers.hips_shift = layers.hips_shift.lerp(shift, body.weight);
        }
        self.follow_targets(step, &mut head, &mut layers);
        if pose.body.is_some() || pose.targets.is_some() || !acting.resting.is_empty() {
            self.bring_emotes_to_the_top(acting, &mut layers.rotations);
        }
        self.play(&acting.playing, acting, &mut layers);
        self.turn_head(layers.carried_head * head, settings.body_follow / 100.0, &mut layers.rotations);
        let is_angle = pose.fitted.is_some_and(|fitted| fitted.has_eye_angles);
        self.turn_eyes(pose.gaze * step.gaze_share, is_angle, &mut layers.rotations);

        self.binding.apply(&layers.rotations, layers.hips_shift, skeleton);
        self.solved = layers;
    }

    /// Once the nodes have been placed.
    pub fn float_hands(&self, skeleton: &mut Skeleton) {
        self.binding.float_hands(&self.figure, &self.solved.rotations, self.solved.hips_shift, skeleton);
    }

    fn own_layer(&mut self, step: Step, head_degrees: Vec3) -> Layers {
        let Step { pose, acting, mounts, settings, elapsed_seconds, .. } = step;
        let is_stiff = settings.rest_pose == RestPose::Stiff;
        // Tilting swings the head out of a picture, and soonest out of a close one.
        let tilt_share = if settings.framing == Framing::Face { CLOSE_TILT_SHARE } else { 1.0 };
        let followed_degrees =
            head_degrees.clamp(-MAX_FOLLOWED_DEGREES, MAX_FOLLOWED_DEGREES) * Vec3::new(1.0, 1.0, tilt_share);
        self.life.advance(pose, followed_degrees, settings.idle_motion && !is_stiff, elapsed_seconds);
        let is_stiff = is_stiff && !acting.is_moving() && acting.grips.values().all(|grip| *grip == 0.0);
        if std::mem::replace(&mut self.was_stiff, is_stiff) != is_stiff {
            self.own = BoneMap::from_fn(stiff);
            if let Some(own_arms) = &mut self.own_arms {
                own_arms.forget();
            }
        }

        let mut carriage = if self.figure.is_upright() { acting.carriage } else { Carriage::default() };
        let carried_head = small_rotation(carriage.torso_degrees);
        if settings.rest_pose == RestPose::Desk {
            carriage.torso_degrees.x += DESK_LEAN_DEGREES;
        }
        let bearing = Bearing {
            pose,
            head_degrees: followed_degrees,
            body_follow: settings.body_follow / 100.0,
            life: (!is_stiff).then_some(&self.life),
            carriage,
            head_width_metres: mounts.head_width_metres,
        };
        let mut hips_shift = bearing.spread(&self.figure, &mut self.own);
        if !is_stiff {
            hips_shift = legs::stand(&self.figure, hips_shift, &mut self.own).unwrap_or(hips_shift);
        }
        if !is_stiff && let Some(own_arms) = &mut self.own_arms {
            let hips =
                self.figure.motion(Placed { position: hips_shift, ..Placed::default() }, [Bone::Hips], &self.own);
            let chest = self.figure.motion(hips, [Bone::Spine, Bone::Chest, Bone::UpperChest], &self.own);
            let carrier = Carrier {
                hips,
                chest,
                head: self.figure.head(chest, carried_head * small_rotation(head_degrees)),
                swing: bearing.arm_swing(chest.rotation),
                explaining: self.life.explaining(),
                beat: (0.6 - 0.25 * self.life.nod_degrees.position.x).clamp(0.0, 1.0),
            };
            own_arms.rest_in(posture(settings.rest_pose), elapsed_seconds);
            own_arms.pose(&self.figure, acting, &carrier, &mut self.own);
        }
        Layers { rotations: self.own, hips_shift, carried_head }
    }

    /// A worn head outranks the face tracker's.
    fn follow_targets(&mut self, step: Step, head: &mut Quat, layers: &mut Layers) {
        let (targets, elapsed_seconds) = (step.pose.targets.as_ref(), step.elapsed_seconds);
        let Layers { rotations, hips_shift, carried_head } = layers;
        match targets.and_then(|targets| Some((targets.head?, targets.weight))) {
            Some((worn, weight)) => {
                let mut standing = *rotations;
                let shift = self.stance.follow(&self.figure, worn, elapsed_seconds, &mut standing).unwrap_or_default();
                *hips_shift = hips_shift.lerp(shift, weight);
                for (own, standing) in rotations.values_mut().zip(standing.into_values()) {
                    if *own != standing {
                        *own = own.lerp(standing, weight);
                    }
                }
                *head = head.lerp(worn.rotation, weight);
            }
            None => self.stance = Stance::default(),
        }
        self.wrists = targets.and_then(|targets| {
            let chest = self.figure.chest(*hips_shift, rotations);
            let obstacles = self.own_arms.as_ref().map(|OwnArms { girth, .. }| Obstacles {
                girth,
                chest,
                head: self.figure.head(chest, *carried_head * *head),
                neck_top: self.figure.place(Bone::Head).unwrap_or_default(),
                head_width_metres: step.mounts.head_width_metres,
            });
            arms::reach(&self.figure, chest, obstacles, targets, rotations)
        });
    }

    /// An emote takes what it needs back from the tracker and from the resting clip. A hand stays shut on its prop.
    fn bring_emotes_to_the_top(&self, acting: &Acting, rotations: &mut Rotations) {
        let emotes = acting.playing.iter().filter(|played| matches!(played.motion, Motion::Emote(_)));
        let torso_weight = emotes.map(|played| played.weight).sum::<f32>();
        let arm_weights = enum_map::EnumMap::from_fn(|side| acting.hands[side].iter().map(|(_, weight)| weight).sum());
        for (bone, rotation) in rotations.iter_mut() {
            let weight: f32 = match bone {
                Bone::Finger(side, ..) => acting.grips[side].max(arm_weights[side]),
                Bone::Shoulder(side) | Bone::UpperArm(side) | Bone::LowerArm(side) | Bone::Hand(side) => {
                    arm_weights[side]
                }
                Bone::Spine | Bone::Chest | Bone::UpperChest => torso_weight,
                _ => 0.0,
            };
            if weight > 0.0 {
                *rotation = rotation.lerp(self.own[bone], weight.min(1.0));
            }
        }
    }

    fn play(&self, all: &[Played], acting: &Acting, layers: &mut Layers) {
        for Played { motion, seconds, weight } in all {
            let Motion::Clip(fitted) = motion else { continue };
            let mut played = Rotations::default();
            for (bone, rotation) in fitted.clip.rotations_at(*seconds) {
                played[bone] = rotation;
            }
            let head = Bone::Head.ancestors().fold(played[Bone::Head], |above, bone| played[bone] * above);
            self.figure.pass_on_missing(&mut played);
            for &bone in &fitted.clip.bones {
                // The back still leans and breathes, and a hand stays shut on its prop.
                let rotation = match bone {
                    Bone::Spine | Bone::Chest | Bone::UpperChest => played[bone] * self.own[bone],
                    Bone::Finger(side, ..) if acting.grips[side] > 0.0 => continue,
                    _ => played[bone],
                };
                layers.rotations[bone] = layers.rotations[bone].lerp(rotation, *weight);
            }
            layers.carried_head = layers.carried_head.lerp(head * layers.carried_head, *weight);
            if fitted.clip.bones.contains(&Bone::Hips) {
                let shift = fitted.clip.hips_shift_heights_at(*seconds) * self.figure.hips_height_metres();
                layers.hips_shift = layers.hips_shift.lerp(shift, *weight);
            }
        }
    }

    /// Neck and head make up what the torso has left, so that the head ends where the tracker says.
    fn turn_head(&self, head: Quat, body_follow: f32, rotations: &mut Rotations) {
        let present = Bone::TORSO.into_iter().filter(|bone| self.figure.place(*bone).is_some());
        let wanted = present.fold(Quat::IDENTITY, |torso, bone| torso * rotations[bone]).inverse() * head;
        let own = rotations[Bone::Neck] * rotations[Bone::Head];
        let mut left = wanted * own.inverse();
        if left.w.abs() < (MAX_NECK_RADIANS / 2.0).cos() {
            left = Quat::IDENTITY.rotate_towards(left, MAX_NECK_RADIANS);
        }
        if self.figure.place(Bone::Neck).is_some() {
            rotations[Bone::Neck] = Quat::IDENTITY.lerp(left, NECK_SHARE * body_follow) * rotations[Bone::Neck];
        }
        rotations[Bone::Head] = rotations[Bone::Neck].inverse() * left * own;
    }

    /// With `is_angle`, the gaze is how far the bones turn, and not a share of their range.
    fn turn_eyes(&self, gaze: Vec2, is_angle: bool, rotations: &mut Rotations) {
        let gaze = if self.look_at.by_bones { gaze.clamp(Vec2::NEG_ONE, Vec2::ONE) } else { Vec2::ZERO };
        let [inner, outer, down, up] = self.look_at.ranges;
        for side in Side::BOTH {
            let ranges =
                Vec2::new(if gaze.x * side.sign() > 0.0 { outer } else { inner }, if gaze.y > 0.0 { up } else { down });
            let degrees = if is_angle { (gaze * 30.0).min(ranges.abs()).max(-ranges.abs()) } else { gaze * ranges };
            rotations[Bone::Eye(side)] = small_rotation(Vec3::new(-degrees.y, degrees.x, 0.0));
        }
    }

    pub fn solved(&self) -> Solved {
        BoneMap::from_fn(|bone| {
            let shift = if bone == Bone::Hips { self.solved.hips_shift } else { Vec3::ZERO };
            Some(Placed { position: self.figure.offsets[bone]? + shift, rotation: self.solved.rotations[bone] })
        })
    }
}

fn posture(rest_pose: RestPose) -> Posture {
    match rest_pose {
        RestPose::Relaxed | RestPose::Clip | RestPose::Stiff => Posture::Hanging,
        RestPose::Hips => Posture::OnHips,
        RestPose::Behind => Posture::Behind,
        RestPose::Crossed => Posture::Crossed,
        RestPose::Desk => Posture::OnDesk,
    }
}

fn stiff(bone: Bone) -> Quat {
    match bone {
        Bone::UpperArm(side) => Quat::from_rotation_z(-side.sign() * ARMS_DOWN_RADIANS),
        Bone::Finger(side, finger, _) if finger != Finger::Thumb => {
            Quat::from_rotation_z(-side.sign() * FINGER_CURL_RADIANS)
        }
        _ => Quat::IDENTITY,
    }
}

//! The arms that nothing tracks: at rest, holding a prop, talking along, or acting out an emote.

use super::arms::{curl_fingers, wrist};
use super::figure::{Figure, Rotations};
use super::girth::Girth;
use super::postures::{ArmPose, Posture, Postures};
use crate::base::ramp;
use crate::pose::bone::{Bone, Side};
use crate::pose::targets::Placed;
use crate::puppet::cues::acting::Acting;
use enum_map::EnumMap;
use glam::{Quat, Vec3};

const CHANGE_OF_POSE_SECONDS: f32 = 0.8;

pub struct OwnArms {
    pub girth: Girth,
    postures: Postures,
    /// The resting posture that it is leaving and the one that it is taking, with how far it has come.
    resting: Option<([Posture; 2], f32)>,
    /// The curls that the fingers were last given, so that those that stay cost nothing.
    curled: EnumMap<Side, Option<Vec3>>,
}

/// What the rest of the body does in this frame. Motions are from rest.
pub struct Carrier {
    pub hips: Placed,
    pub chest: Placed,
    pub head: Placed,
    /// How a free arm swings, in the chest's space.
    pub swing: Quat,
    pub explaining: EnumMap<Side, f32>,
    /// Of the hands that explain, from 0 to 1.
    pub beat: f32,
}

impl OwnArms {
    pub fn new(girth: Girth, postures: Postures) -> Self {
        Self { girth, postures, resting: None, curled: EnumMap::default() }
    }

    pub fn rest_in(&mut self, posture: Posture, elapsed_seconds: f32) {
        let (postures, progress) = self.resting.get_or_insert(([posture; 2], 1.0));
        *progress = (*progress + elapsed_seconds / CHANGE_OF_POSE_SECONDS).min(1.0);
        if postures[1] != posture && *progress == 1.0 {
            *postures = [postures[1], posture];
            *progress = 0.0;
        }
    }

    /// After something else has been in the rotations that [`Self::pose`] is given.
    pub fn forget(&mut self) {
        self.curled = EnumMap::default();
    }

    fn chosen(&self, side: Side, acting: &Acting, carrier: &Carrier, arm_metres: f32) -> ArmPose {
        let postures = &self.postures[side];
        let ([leaving, taking], progress) = self.resting.unwrap_or(([Posture::Hanging; 2], 1.0));
        let mut pose = postures[if progress == 1.0 { taking } else { leaving }][0];
        let mut go_to = |posture: Posture, swing: f32, weight: f32| {
            if weight > 0.0 {
                let to = postures[posture][0].lerp(&postures[posture][1], swing);
                // A hand travels in an arc: forwards, or round the side from behind the back.
                let is_behind = pose.reach.z.min(to.reach.z) < -0.15 * arm_metres;
                let aside = if is_behind {
                    Vec3::new(0.5 * side.sign(), -0.15, 0.0)
                } else {
                    Vec3::new(0.05 * side.sign(), 0.0, 0.25)
                };
                let arc_metres = pose.reach.distance(to.reach) * 4.0 * weight * (1.0 - weight);
                pose = pose.lerp(&to, weight);
                pose.reach += aside * arc_metres;
                // Its elbow stays low on the way.
                pose.elbow.y -= arc_metres / arm_metres;
            }
        };
        if progress < 1.0 {
            go_to(taking, 0.0, ramp(0.0, 1.0, progress));
        }
        if matches!(taking, Posture::Hanging | Posture::OnDesk) {
            go_to(Posture::Explaining, carrier.beat, carrier.explaining[side]);
        }
        go_to(Posture::Holding, 0.0, acting.grips[side]);
        for (gesture, weight) in &acting.hands[side] {
            go_to(Posture::Signing(gesture.sign), 0.5 + 0.5 * gesture.swing, *weight);
        }
        pose.curls = pose.curls.lerp(postures[Posture::Holding][0].curls, acting.grips[side]);
        pose
    }

    /// Sets the arms, and any fingers that have changed since the last time.
    pub fn pose(&mut self, figure: &Figure, acting: &Acting, carrier: &Carrier, rotations: &mut Rotations) {
        for side in Side::BOTH {
            let (Some(limb), Some(socket)) = (figure.arms[side], figure.place(Bone::UpperArm(side))) else { continue };
            let pose = self.chosen(side, acting, carrier, limb.length());
            let collar = figure.motion(Placed::default(), [Bone::Shoulder(side)], rotations);
            let shoulder = collar.carry(socket);

            // All in the chest's space at rest.
            let at_rest = socket + pose.reach;
            let riding =
                |part: Placed| carrier.chest.rotation.inverse() * (part.carry(at_rest) - carrier.chest.position);
            let mut wrist_at = (shoulder + pose.reach).lerp(shoulder + carrier.swing * pose.reach, pose.freedom);
            wrist_at = wrist_at.lerp(riding(carrier.hips), pose.on_hips).lerp(riding(carrier.head), pose.on_head);
            wrist_at += self.girth.way_out(wrist_at, 0.5 * self.girth.forearm_radius_metres) * (1.0 - pose.on_hips);

            let [upper_arm, forearm] =
                limb.solve((wrist_at - shoulder).clamp_length_max(0.992 * limb.length()), pose.elbow);
            let (mut twist, mut bend) = (Quat::IDENTITY, Quat::IDENTITY);
            if pose.aim > 0.0 {
                let (full_twist, full_bend) = wrist(forearm.inverse() * pose.hand, limb.end_direction());
                twist = twist.lerp(full_twist, pose.aim);
                bend = bend.lerp(full_bend, pose.aim);
            }
            rotations[Bone::UpperArm(side)] = collar.rotation.inverse() * upper_arm;
            rotations[Bone::LowerArm(side)] = upper_arm.inverse() * forearm * twist;
            rotations[Bone::Hand(side)] = bend;
            if self.curled[side].replace(pose.curls) != Some(pose.curls) {
                curl_fingers(pose.curls, side, rotations);
            }
        }
    }
}

//! Arms that reach for the hands' targets, and fingers that curl.

use super::clearance::Obstacles;
use super::figure::{Figure, Rotations};
use crate::pose::bone::{Bone, Finger, Knuckle, Side};
use crate::pose::fingers::{FIST_RADIANS, Fingers};
use crate::pose::targets::{Hand, Placed, Targets};
use glam::{Quat, Vec3};

/// For a left arm that reaches this way, the elbow points that way. Every other reach turns both together by the
/// shortest arc, so the elbow could flip only with the hand inside the back of the neck.
const USUAL_REACH: Vec3 = Vec3::new(0.3, -0.3, 1.0);
const USUAL_ELBOW: Vec3 = Vec3::new(0.6, -1.0, -0.48);

/// Of an arm's length. A hand at the very end of its reach falls short by a third of this.
const SOFT_SHARE: f32 = 0.03;
const MAX_WRIST_RADIANS: f32 = 1.3;
const MAX_THUMB_RADIANS: [f32; 3] = [0.8, 1.1, 1.2];
/// How far a collarbone rises under a hand that is an arm's length above it.
const SHRUG_RADIANS: f32 = 0.3;

/// Returns where the wrists are wanted, in model space.
pub fn reach(
    figure: &Figure,
    chest: Placed,
    obstacles: Option<Obstacles>,
    targets: &Targets,
    rotations: &mut Rotations,
) -> Option<[Vec3; 2]> {
    let [left, right] = Side::BOTH.map(|side| figure.place(Bone::UpperArm(side)));
    let between_shoulders = chest.carry(left?.midpoint(right?));
    let mut wrists = [Vec3::ZERO; 2];
    for ((side, hand), wanted) in Side::BOTH.into_iter().zip(&targets.hands).zip(&mut wrists) {
        let limb = figure.arms[side]?;
        *wanted = between_shoulders + hand.position_arms * limb.length();
        // A pad is as large as the hands that hold it.
        if targets.pad.is_some()
            && let Some(wrist) = figure.place(Bone::Hand(Side::Left))
            && let Some(knuckle) = figure.place(Bone::Finger(Side::Left, Finger::Index, Knuckle::First))
        {
            wanted.x = between_shoulders.x
                + side.sign() * (1.15 * wrist.distance(knuckle)).clamp(0.17 * limb.length(), 0.45 * limb.length());
        }
        if hand.weight == 0.0 {
            continue;
        }
        let raised = (chest.rotation.inverse() * hand.position_arms).y.clamp(0.0, 1.0) * hand.weight;
        rotations[Bone::Shoulder(side)] *= Quat::from_rotation_z(side.sign() * SHRUG_RADIANS * raised);
        let shoulder = figure.motion(chest, [Bone::Shoulder(side)], rotations);
        let socket = shoulder.carry(figure.place(Bone::UpperArm(side))?);
        // A camera measured it against the performer's body, and not against this one.
        if let (Some(obstacles), Some(rotation), Some(_)) = (obstacles, hand.rotation, hand.fingers) {
            *wanted = obstacles.cleared(*wanted, rotation * Vec3::X * side.sign(), socket, limb.length());
        }
        let reach = *wanted - socket;

        let [usual, elbow] =
            [USUAL_REACH, USUAL_ELBOW].map(|way| chest.rotation * (way * Vec3::new(side.sign(), 1.0, 1.0)).normalize());
        let [upper_arm, forearm] = limb
            .solve(softened(reach, limb.length()), Quat::from_rotation_arc(usual, reach.normalize_or(usual)) * elbow);
        let (twist, wrist) = match hand.rotation {
            Some(rotation) => wrist(forearm.inverse() * rotation, limb.end_direction()),
            None => (Quat::IDENTITY, Quat::IDENTITY),
        };
        let solved = [shoulder.rotation.inverse() * upper_arm, upper_arm.inverse() * forearm * twist, wrist];
        for (bone, solved) in Bone::arm(side).into_iter().zip(solved) {
            rotations[bone] = rotations[bone].lerp(solved, hand.weight);
        }
        match &hand.fingers {
            Some(fingers) => follow_fingers(figure, fingers, side, hand.weight, rotations),
            None => curl(hand, side, rotations),
        }
    }
    Some(wrists)
}

/// An elbow would otherwise snap straight over the last millimetres.
fn softened(reach: Vec3, arm_metres: f32) -> Vec3 {
    let soft_metres = SOFT_SHARE * arm_metres;
    let into_soft = (reach.length() - (arm_metres - soft_metres)) / soft_metres;
    if into_soft > 0.0 { reach.normalize() * (arm_metres - soft_metres * (-into_soft).exp()) } else { reach }
}

/// Splits a hand's turn into the forearm's share of the twist, and what the wrist can do of the rest.
pub fn wrist(turn: Quat, along: Vec3) -> (Quat, Quat) {
    let twist = Quat::from_vec4(turn.xyz().project_onto_normalized(along).extend(turn.w).normalize_or(glam::Vec4::W));
    // The sine of the angle is about the angle, yet it passes half a turn without a jump.
    let of_forearm = Quat::from_axis_angle(along, 0.7 * 2.0 * twist.xyz().dot(along) * twist.w);
    let bend = Quat::IDENTITY.rotate_towards(turn * twist.inverse(), MAX_WRIST_RADIANS);
    (of_forearm, of_forearm.inverse() * bend * twist)
}

/// `curls` are of the index finger, the other three and the thumb, from 0 for flat to 1 for a fist.
pub fn curl_fingers(curls: Vec3, side: Side, rotations: &mut Rotations) {
    // Half shut, each finger is a little further in than the one before. Flat, they fan out.
    let others = |ahead: f32| curls.y + ahead * curls.y * (1.0 - curls.y);
    let fingers = [
        (Finger::Index, curls.x, -0.1),
        (Finger::Middle, others(0.0), 0.0),
        (Finger::Ring, others(0.25), 0.08),
        (Finger::Little, others(0.5), 0.2),
    ];
    for (finger, curl, fan_radians) in fingers {
        let bones = Bone::finger(side, finger);
        for (bone, radians) in bones.into_iter().zip(FIST_RADIANS) {
            rotations[bone] = Quat::from_rotation_z(-side.sign() * radians * curl);
        }
        rotations[bones[0]] *= Quat::from_rotation_y(side.sign() * fan_radians * (1.0 - 3.0 * curl).max(0.0));
    }
    let [root, middle, tip] = Bone::finger(side, Finger::Thumb);
    rotations[root] = Quat::from_rotation_y(side.sign() * 0.2 * curls.z) * Quat::from_rotation_x(0.6 * curls.z);
    rotations[middle] = Quat::from_rotation_y(side.sign() * 0.5 * curls.z);
    rotations[tip] = Quat::from_rotation_y(side.sign() * 0.7 * curls.z);
}

fn follow_fingers(figure: &Figure, fingers: &Fingers, side: Side, weight: f32, rotations: &mut Rotations) {
    let mut set = |bone: Bone, rotation: Quat| rotations[bone] = rotations[bone].lerp(rotation, weight);
    let bent = |radians: f32| Quat::from_rotation_z(-side.sign() * radians);
    for (finger, bend) in [Finger::Index, Finger::Middle, Finger::Ring, Finger::Little].into_iter().zip(fingers.bends) {
        let [first, second, third] = Bone::finger(side, finger);
        set(first, Quat::from_rotation_y(-side.sign() * bend.z) * bent(bend.x));
        set(second, bent(bend.y));
        set(third, bent(bend.y * FIST_RADIANS[2] / FIST_RADIANS[1]));
    }
    let (bones, mut parent) = (Bone::finger(side, Finger::Thumb), Quat::IDENTITY);
    for (index, (bone, wanted)) in bones.into_iter().zip(fingers.thumb).enumerate() {
        // Nothing tells where the last bone points, so it is taken to go on from the one before.
        let at_rest = figure.offsets[bones[2.min(index + 1)]].and_then(Vec3::try_normalize);
        let (Some(at_rest), Some(_)) = (at_rest, figure.place(bone)) else { continue };
        let turn = Quat::from_rotation_arc(at_rest, parent.inverse() * wanted.with_x(wanted.x * side.sign()));
        let turn = Quat::IDENTITY.rotate_towards(turn, MAX_THUMB_RADIANS[index]);
        set(bone, turn);
        parent *= turn;
    }
}

fn curl(hand: &Hand, side: Side, rotations: &mut Rotations) {
    let [index, others] = hand.curls.map(|curl| curl * hand.weight);
    let curls = [(Finger::Index, index), (Finger::Middle, others), (Finger::Ring, others), (Finger::Little, others)];
    for (finger, curl) in curls {
        if curl > 0.0 {
            for (bone, radians) in Bone::finger(side, finger).into_iter().zip(FIST_RADIANS) {
                rotations[bone] = rotations[bone].lerp(Quat::from_rotation_z(-side.sign() * radians), curl);
            }
        }
    }
    let [across, down] = (hand.thumb * hand.weight).to_array();
    let [root, middle, tip] = Bone::finger(side, Finger::Thumb);
    for bone in [root, middle, tip] {
        rotations[bone] = rotations[bone].lerp(Quat::IDENTITY, hand.weight);
    }
    rotations[root] *= Quat::from_rotation_y(side.sign() * 0.35 * across) * Quat::from_rotation_x(0.45 * down);
    for bone in [middle, tip] {
        rotations[bone] *= Quat::from_rotation_y(side.sign() * 0.35 * down.max(0.0));
    }
}

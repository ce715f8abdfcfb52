//! The VMC protocol: bones and blend values over OSC, with a frame spread over any number of datagrams.

use super::vmc_devices::{Devices, Kind};
use super::{Face, Order, Packet, Protocol, Reject, is_plausible, unit_rotation};
use crate::input::osc::{self, Message};
use crate::pose::body::Body;
use crate::pose::bone::{Bone, Side};
use crate::pose::fitted::Fitted;
use crate::pose::sample::{gaze_radians_along, gaze_radians_from_shapes};
use crate::pose::targets::Placed;
use crate::pose::{FULL_GAZE_RADIANS, Sample, Shape, Shapes};
use glam::{Vec2, Vec3};

const HIPS_TO_HEAD: [Bone; 6] = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head];

/// The ankle and the hip joint add to the thigh and the shin.
const HIPS_HEIGHT_LEGS: f32 = 1.17;

const RAW_BONES: Reject = Reject::Unsupported(
    "VMC: the bones would fit only the sender's own model; turn on its option to send normalized bones",
);

/// The VRM presets that we read, in their 0.x and 1.0 spellings.
const PRESETS: [[&str; 2]; 12] = [
    ["A", "aa"],
    ["I", "ih"],
    ["U", "ou"],
    ["E", "ee"],
    ["O", "oh"],
    ["Blink", "blink"],
    ["Blink_L", "blinkLeft"],
    ["Blink_R", "blinkRight"],
    ["LookLeft", "lookLeft"],
    ["LookRight", "lookRight"],
    ["LookUp", "lookUp"],
    ["LookDown", "lookDown"],
];

#[derive(Clone, Copy, Default)]
struct Weights {
    shapes: Shapes,
    presets: [f32; PRESETS.len()],
    named: Fitted,
    has_blinks: bool,
}

/// Everything keeps its value until it is sent again.
#[derive(Clone, Copy, Default)]
pub struct Stream {
    body: Body,
    /// For each of [`HIPS_TO_HEAD`], from its parent: as it first came, and now.
    spine_offsets: [Option<(Vec3, Vec3)>; HIPS_TO_HEAD.len()],
    root: Placed,
    /// The left thigh's and shin's.
    leg_metres: [f32; 2],
    devices: Devices,
    received: Weights,
    applied: Weights,
    has_raw_bones: bool,
}

/// What one datagram brought.
#[derive(Default)]
struct News {
    is_vmc: bool,
    pose_changed: bool,
    head_arrived: bool,
    bone_arrived: bool,
}

impl Stream {
    pub fn decode(&mut self, datagram: &[u8]) -> Result<Packet, Reject> {
        let mut next = *self;
        let mut news = News::default();
        osc::for_each_message(datagram, &mut |message| next.receive(message, &mut news))
            .ok_or(Reject::Malformed(Protocol::Vmc, "the OSC data is broken or holds a bad number"))?;
        // The reference sender's bundles can be empty.
        if !news.is_vmc && datagram.contains(&b'/') {
            return Err(Reject::UnknownFormat);
        }
        *self = next;
        // A first frame is taken as the centre, so its spine must have arrived up to the head.
        let whole =
            news.head_arrived || (news.pose_changed && (self.body.get(Bone::Head).is_some() || !news.bone_arrived));
        if self.has_raw_bones {
            return Err(RAW_BONES);
        }
        // `OK` is passed over: its tracking status is 0 when any one device is lost, while the rest goes on.
        let face = if whole { Face::Tracked(self.sample()) } else { Face::Unchanged };
        Ok(Packet { protocol: Protocol::Vmc, order: Order::Unknown, face })
    }

    pub fn center(&mut self) {
        self.devices.assign();
    }

    /// `None` rejects the datagram. A message with too few or wrong arguments is only passed over.
    fn receive(&mut self, mut message: Message, news: &mut News) -> Option<()> {
        let Some(address) = message.address.strip_prefix(b"/VMC/") else { return Some(()) };
        news.is_vmc = true;
        match address {
            b"Ext/Bone/Pos" => {
                if let Some((name, numbers)) = message.text().zip(message.floats::<7>()) {
                    self.set_bone(name, numbers, news)?;
                }
            }
            b"Ext/Hmd/Pos" | b"Ext/Con/Pos" | b"Ext/Tra/Pos" => {
                // One device that is not tracked must not cost the rest of the frame.
                if let Some((serial, placed)) = message.text().zip(message.floats().and_then(from_unity)) {
                    let kind = match address[4] {
                        b'H' => Kind::Headset,
                        b'C' => Kind::Controller,
                        _ => Kind::Tracker,
                    };
                    self.devices.place(kind, serial, placed);
                    news.pose_changed |= self.devices.worn().is_some();
                }
            }
            b"Ext/Con" => {
                let event = (message.integers(), message.text(), message.integers(), message.floats());
                if let (Some([action]), Some(name), Some([is_left, 0, is_axis]), Some([travel])) = event {
                    let travel =
                        if is_axis == 1 { is_plausible(travel).then_some(travel)? } else { f32::from(action == 1) };
                    self.devices.press(is_left == 1, name, travel);
                }
            }
            b"Ext/Blend/Val" => {
                if let Some((name, [weight])) = message.text().zip(message.floats()) {
                    self.received.set(name, is_plausible(weight).then(|| weight.clamp(0.0, 1.0))?);
                }
            }
            b"Ext/Blend/Apply" => {
                self.applied = self.received;
                news.pose_changed = true;
            }
            b"Ext/Root/Pos" => {
                if let Some((_, numbers)) = message.text().zip(message.floats()) {
                    self.root = from_unity(numbers).unwrap_or_default();
                }
            }
            _ => {}
        }
        Some(())
    }

    fn set_bone(&mut self, name: &str, numbers: [f32; 7], news: &mut News) -> Option<()> {
        let Some(bone) = Bone::from_unity_name(name) else { return Some(()) };
        let Placed { position, rotation } = from_unity(numbers)?;
        self.body.set(bone, rotation);
        if let Some(place) = HIPS_TO_HEAD.iter().position(|known| *known == bone) {
            self.spine_offsets[place].get_or_insert((position, position)).1 = position;
        }
        match bone {
            Bone::LowerLeg(Side::Left) => self.leg_metres[0] = position.length(),
            Bone::Foot(Side::Left) => self.leg_metres[1] = position.length(),
            // In a T-pose an arm lies along X. Raw bones mostly lie along their own Y.
            Bone::LowerArm(Side::Left) => {
                self.has_raw_bones = position.length() > 0.01 && position.x < 0.3 * position.length()
            }
            _ => {}
        }
        news.head_arrived |= bone == Bone::Head;
        news.bone_arrived = true;
        news.pose_changed = true;
        Some(())
    }

    fn sample(&self) -> Sample {
        let Placed { rotation: mut head, position: mut head_metres } = self.root;
        for (bone, offsets) in HIPS_TO_HEAD.into_iter().zip(self.spine_offsets) {
            // Less where it rests, so that a bone that comes in a later datagram does not read as a rise.
            head_metres += offsets.map_or(Vec3::ZERO, |(first, now)| head * now - first);
            head *= self.body.rotations[bone];
        }
        let [a, i, u, e, o, blink, blink_left, blink_right, left, right, up, down] = self.applied.presets;
        let mut shapes = self.applied.shapes;
        let [own_left, own_right] = shapes.blinks();
        shapes.set_blinks([own_left.max(blink_left).max(blink), own_right.max(blink_right).max(blink)]);

        // Senders give gaze in any of three ways. The presets come first, as eye bones turn only as far as a model allows.
        let looking: Vec3 =
            Side::BOTH.into_iter().filter_map(|side| Some(self.body.get(Bone::Eye(side))? * Vec3::Z)).sum();
        let gazes = [
            Vec2::new(left - right, up - down) * FULL_GAZE_RADIANS,
            gaze_radians_along(looking),
            gaze_radians_from_shapes(&shapes),
        ];
        // A face app sends the head alone, and the avatar keeps its own way of following that.
        let body =
            Side::BOTH.into_iter().any(|side| self.body.is_known[Bone::UpperArm(side)]).then(|| self.placed_body());
        let mut fitted = self.applied.named;
        fitted.has_eye_angles = gazes[0].length() <= 1e-4 && gazes[1].length() > 1e-4;
        // A sender of bones has solved the body from its devices already.
        let worn = if body.is_none() { self.devices.worn() } else { None };
        let headset = if self.body.is_known[Bone::Head] { None } else { worn.map(|worn| worn.head) };
        Sample {
            head: headset.map_or(head.normalize(), |headset| headset.rotation),
            head_metres: headset.map_or(head_metres, |headset| headset.position),
            gaze_radians: gazes.into_iter().find(|gaze| gaze.length() > 1e-4).unwrap_or_default(),
            shapes,
            vowels: [a, i, u, e, o],
            body,
            worn,
            fitted: Some(fitted),
            pressed_slot: None,
            has_blinks: self.applied.has_blinks,
        }
    }

    /// With the root's place and turn given to the hips.
    fn placed_body(&self) -> Body {
        let mut body = self.body;
        body.set(Bone::Hips, self.root.rotation * body.rotations[Bone::Hips]);
        let (first, now) = self.spine_offsets[0].unwrap_or_default();
        // Hips that first come lower than the legs are long belong to someone who sits or crouches.
        let leg_metres: f32 = self.leg_metres.iter().sum();
        let standing_metres = if first.y >= leg_metres { first.y } else { HIPS_HEIGHT_LEGS * leg_metres };
        if standing_metres > 0.01 {
            body.hips_shift_heights = (self.root.carry(now) / standing_metres - Vec3::Y).clamp_length_max(100.0);
        }
        body
    }
}

/// Unity is left-handed, with +X to the avatar's right.
fn from_unity(numbers @ [px, py, pz, x, y, z, w]: [f32; 7]) -> Option<Placed> {
    if !numbers.into_iter().all(is_plausible) {
        return None;
    }
    let rotation = unit_rotation([x, -y, -z, w])?;
    Some(Placed { position: Vec3::new(-px, py, pz), rotation })
}

impl Weights {
    fn set(&mut self, name: &str, weight: f32) {
        let is_named = |spellings: &[&str; 2]| spellings.iter().any(|known| known.eq_ignore_ascii_case(name));
        if let Some(shape) = Shape::from_name(name) {
            self.shapes[shape] = weight;
            self.has_blinks |= shape == Shape::EyeBlinkLeft || shape == Shape::EyeBlinkRight;
        } else if let Some(index) = PRESETS.iter().position(is_named) {
            self.presets[index] = weight;
            self.has_blinks |= PRESETS[index][0].starts_with("Blink");
        } else {
            self.named.set(name, weight);
        }
    }
}

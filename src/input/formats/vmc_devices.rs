//! The headset, controllers and trackers that a VMC sender reports, and which of them are the head and hands.

use crate::pose::targets::{Placed, Worn, WornHand};
use glam::Vec3;
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_DEVICES: usize = 12;

/// A device that is left out of this many of the head's reports is switched off or out of sight.
const LOST_AFTER_REPORTS: u8 = 30;

/// A tracker nearer than this to the head's centre line is on the waist or chest, and a lower one on a leg.
const HAND_ASIDE_METRES: f32 = 0.17;
const HAND_BELOW_METRES: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Headset,
    Controller,
    Tracker,
}

#[derive(Clone, Copy)]
struct Device {
    kind: Kind,
    serial_hash: u64,
    placed: Placed,
    /// Where it stood from the head when both were first seen, which says what it is worn on.
    first_seen: Option<Vec3>,
    missed_reports: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Devices {
    devices: [Option<Device>; MAX_DEVICES],
    /// For each hand, the trigger and the grip.
    curls: [[f32; 2]; 2],
}

impl Devices {
    /// Returns whether it is the head.
    pub fn place(&mut self, kind: Kind, serial: &str, placed: Placed) -> bool {
        let mut hasher = DefaultHasher::new();
        serial.hash(&mut hasher);
        let serial_hash = hasher.finish();
        let is_it =
            |slot: &Option<Device>| slot.is_none_or(|known| known.kind == kind && known.serial_hash == serial_hash);
        let Some(index) = self.devices.iter().position(is_it) else { return false };
        let first_seen = self.devices[index].and_then(|known| known.first_seen);
        self.devices[index] = Some(Device { kind, serial_hash, placed, first_seen, missed_reports: 0 });

        let Some(head) = self.head().filter(|head| head.kind == kind && head.serial_hash == serial_hash) else {
            return false;
        };
        for device in self.devices.iter_mut().flatten() {
            device
                .first_seen
                .get_or_insert(head.placed.heading().inverse() * (device.placed.position - head.placed.position));
            device.missed_reports = device.missed_reports.saturating_add(1);
        }
        true
    }

    /// `name` is that of an action of the controller's, such as `ClickTrigger`.
    pub fn press(&mut self, is_left: bool, name: &str, travel: f32) {
        let mentions =
            |word: &str| name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
        if let Some(finger) = ["trigger", "grip"].into_iter().position(mentions) {
            self.curls[usize::from(!is_left)][finger] = travel.clamp(0.0, 1.0);
        }
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Device> + Clone {
        self.devices.iter().flatten().copied().filter(move |device| device.kind == kind)
    }

    /// The headset, or else the highest of at least three trackers and controllers.
    fn head(&self) -> Option<Device> {
        let highest = self.of_kind(Kind::Tracker).max_by(|a, b| {
            let height =
                |device: &Device| device.first_seen.map_or(device.placed.position.y - 10.0, |from_head| from_head.y);
            height(a).total_cmp(&height(b))
        });
        self.of_kind(Kind::Headset).next().or(highest.filter(|_| self.devices[2].is_some()))
    }

    pub fn worn(&self) -> Option<Worn> {
        let kind = if self.of_kind(Kind::Controller).next().is_some() { Kind::Controller } else { Kind::Tracker };
        let may_be_hand =
            |at: &Vec3| kind == Kind::Controller || (at.x.abs() > HAND_ASIDE_METRES && at.y > -HAND_BELOW_METRES);
        let candidates =
            self.of_kind(kind).filter_map(|device| Some((device, device.first_seen.filter(may_be_hand)?.x)));
        let is_alone = candidates.clone().count() == 1;
        let hand = |(index, side): (usize, f32)| {
            let (device, aside) = candidates.clone().max_by(|a, b| (a.1 * side).total_cmp(&(b.1 * side)))?;
            let is_there = device.missed_reports <= LOST_AFTER_REPORTS && (!is_alone || aside.signum() == side);
            is_there.then_some(WornHand { placed: device.placed, curls: self.curls[index] })
        };
        Some(Worn { head: self.head()?.placed, hands: [(0, 1.0), (1, -1.0)].map(hand) })
    }
}

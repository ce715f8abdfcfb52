//! Where an avatar's head, chest and hands are, whatever its kind: for props to sit on and thrown things to hit.

use super::skeleton::{Skeleton, about};
use crate::base::percentile;
use crate::model::{Bounds, rotation_of};
use crate::pose::bone::Side;
use crate::pose::emote::Carriage;
use crate::pose::rotation_from_degrees;
use enum_map::EnumMap;
use glam::{Affine3A, FloatExt, Mat3A, Quat, Vec3};

/// A place that rides on a node. Both of these are in model space, at rest.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub node: usize,
    pub place: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Debug)]
pub struct Mounts {
    /// Its centre.
    pub head: Seat,
    /// Without ears and tails of hair. Props are sized by it.
    pub head_width_metres: f32,
    /// The top of the skull, and the highest point of all that is on it.
    pub crown: Seat,
    pub top: Seat,
    /// Between the eyes, and on the breastbone.
    pub face: Seat,
    pub chest: Seat,
    pub hands: EnumMap<Side, Seat>,
    pub hand_radius_metres: f32,
    /// The feet, or whatever else a whole picture stands on.
    pub soles: Vec<Seat>,
    /// The point on the floor that it turns about.
    pub pivot: Vec3,
}

impl Seat {
    pub fn new(node: usize, place: Vec3) -> Self {
        Self { node, place, rotation: Quat::IDENTITY }
    }

    pub fn place_now(&self, skeleton: &Skeleton) -> Vec3 {
        skeleton.motion(self.node).transform_point3(self.place)
    }

    /// Without any scale, so that a prop does not breathe with its wearer.
    pub fn frame_now(&self, skeleton: &Skeleton) -> Affine3A {
        let motion = skeleton.motion(self.node);
        Affine3A::from_rotation_translation(rotation_of(&motion) * self.rotation, motion.transform_point3(self.place))
    }
}

impl Mounts {
    /// For a head that is about a ball. The chest and the hands are put below it, on `body_node`.
    pub fn round_head(head: Seat, width_metres: f32, depth_metres: f32, body_node: usize) -> Self {
        let at = |node, x: f32, y: f32| {
            Seat::new(node, head.place + Vec3::new(x * width_metres, y * width_metres, depth_metres / 2.0))
        };
        let crown = Seat { place: head.place + Vec3::Y * 0.55 * width_metres, ..head };
        Self {
            head,
            head_width_metres: width_metres,
            crown,
            top: crown,
            face: at(head.node, 0.0, 0.0),
            chest: at(body_node, 0.0, -1.0),
            hands: EnumMap::from_fn(|side: Side| at(body_node, 0.62 * side.sign(), -0.8)),
            hand_radius_metres: 0.1 * width_metres,
            soles: Vec::new(),
            pivot: Vec3::ZERO,
        }
    }

    /// From a model's `points`, arms aside. Its head is what lies above `neck`, or else its upper part.
    pub fn measured(points: &[Vec3], neck: Option<(usize, Vec3)>) -> Self {
        let bounds: Bounds = points.iter().copied().collect();
        let neck = neck.filter(|(_, place)| place.y < bounds.max.y - 0.02 * bounds.size().y);
        let (node, neck) = neck.unwrap_or((0, bounds.centre()));
        let skull: Vec<_> = points.iter().copied().filter(|point| point.y >= neck.y).collect();
        let extent: Bounds = skull.iter().copied().collect();
        // Most vertices are in the face, so the width is held near to what the height suggests.
        let across = percentile(skull.iter().map(|point| 2.1 * (point.x - neck.x).abs()), 0.9).unwrap_or(0.0);
        let width = across.max(0.7 * extent.size().min_element()).max(1e-4);
        let middle = || skull.iter().filter(|point| (point.x - neck.x).abs() < 0.3 * width);
        let crown_y = percentile(middle().map(|point| point.y), 0.995).unwrap_or(extent.max.y);
        let centre_y = neck.y.lerp(crown_y, 0.42);
        let level = middle().filter(|point| (point.y - centre_y).abs() < 0.3 * width);
        let front = percentile(level.map(|point| point.z), 0.98).unwrap_or(extent.max.z);
        let centre = Vec3::new(neck.x, centre_y, (front - 0.55 * width).max(neck.z.min(front)));

        let mut mounts = Self::round_head(Seat::new(node, centre), width, 2.0 * (front - centre.z), 0);
        mounts.crown.place.y = crown_y;
        mounts.top.place.y = extent.max.y;
        mounts.pivot = bounds.centre().with_y(bounds.min.y);
        mounts.soles.push(Seat::new(0, mounts.pivot));
        for seat in mounts.hands.values_mut().chain([&mut mounts.chest]) {
            seat.place.y = seat.place.y.max(bounds.min.y.lerp(neck.y, 0.6));
            seat.place.z = bounds.max.z;
        }
        mounts
    }

    /// An emote's carriage, for a body that moves all in one piece. It squashes where another would bend its knees.
    pub fn carried(&self, carriage: &Carriage) -> Affine3A {
        if *carriage == Carriage::default() {
            return Affine3A::IDENTITY;
        }
        // A mascot's head is most of its body, and a hop of half that would be a leap.
        let height = (self.top.place.y - self.pivot.y).max(1e-4);
        let shift = carriage.shift_heads * self.head_width_metres.min(0.3 * height);
        let stretch = 1.0 + 1.2 * shift.y.min(0.0) / height + 0.05 * carriage.shoulders;
        let squash = Mat3A::from_diagonal(Vec3::new(stretch.sqrt().recip(), stretch, stretch.sqrt().recip()));
        let lean = Mat3A::from_quat(rotation_from_degrees(carriage.torso_degrees * Vec3::new(0.3, 0.6, 0.6)));
        Affine3A::from_translation(Vec3::new(0.6 * shift.x, shift.y.max(0.0), 0.0))
            * about(self.pivot.into(), lean * squash)
    }
}

//! The head's surface, and the one place where it is turned and projected. Features get a [`Field`] from here, and know
//! nothing of rotation.

use super::genes::Genes;
use glam::{Mat3, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

const FOCAL_LENGTH: f32 = 4.2;
const EYE: Vec3 = Vec3::new(0.0, 0.0, FOCAL_LENGTH);
const STEP: f32 = 0.01;

/// An eye that faces the camera less than this would be a sliver.
pub const MIN_FACING: f32 = 0.42;
pub const RIM_POINTS: usize = 72;

/// A place on the skull: radians towards the head's own left, and up.
pub type Anchor = Vec2;

pub struct Skull {
    genes: Genes,
    turn: Mat3,
    /// Where the head's centre is in the picture.
    shift: Vec2,
}

/// A point of the surface and its outward normal, both turned.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    point: Vec3,
    pub normal: Vec3,
}

/// An anchor, resolved for one view.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub position: Vec2,
    /// In the picture: towards the head's left, and up. Both are of length 1.
    pub axes: [Vec2; 2],
    /// Along each, against the bridge of the nose seen from the front.
    pub squash: Vec2,
    /// It points out of the head, so a z below 0 is turned away.
    pub normal: Vec3,
    /// Where a lift of 1 off the skin goes in the picture.
    pub lift: Vec2,
}

impl Field {
    /// y is up, so a smile's corners have the higher y.
    pub fn to(&self, local: Vec2, lift: f32) -> Vec2 {
        self.position
            + self.axes[0] * local.x * self.squash.x
            + self.axes[1] * local.y * self.squash.y
            + self.lift * lift
    }
}

impl Spot {
    /// Whether the camera sees it, were nothing else in the way.
    pub fn is_seen(&self) -> bool {
        self.normal.dot(EYE - self.point) > 0.0
    }
}

fn direction(anchor: Anchor) -> Vec3 {
    let (around, up) = (Vec2::from_angle(anchor.x), Vec2::from_angle(anchor.y));
    Vec3::new(around.y * up.x, up.y, around.x * up.x)
}

/// The last value from `inside` towards `outside` for which `holds` does.
fn bisect(mut inside: f32, mut outside: f32, holds: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..8 {
        let middle = inside.midpoint(outside);
        *if holds(middle) { &mut inside } else { &mut outside } = middle;
    }
    inside
}

impl Skull {
    /// Pitch, yaw and roll.
    pub fn new(genes: Genes, radians: Vec3, shift: Vec2) -> Self {
        Self { genes, turn: Mat3::from_quat(crate::pose::rotation_from_degrees(radians.map(f32::to_degrees))), shift }
    }

    /// In head space: an ellipsoid, made boxy, tapered to the chin, raised at the crown and bulged at the back.
    fn surface(&self, direction: Vec3) -> Vec3 {
        let (genes, squared) = (&self.genes, direction * direction);
        let round = direction * (1.0 + genes.boxiness * (1.0 - squared.length_squared()));
        let girth = 1.0 + genes.taper * direction.y;
        Vec3::new(
            round.x * genes.width * girth,
            round.y * genes.height + genes.crown * direction.y.max(0.0) * squared.y,
            round.z * 0.9 * girth - genes.bump * direction.z.min(0.0).powi(2) + 0.14 * direction.y.min(0.0).powi(2),
        )
    }

    pub fn point(&self, anchor: Anchor) -> Vec3 {
        self.surface(direction(anchor))
    }

    fn flatten(&self, turned: Vec3) -> Vec2 {
        turned.truncate() * FOCAL_LENGTH / (FOCAL_LENGTH - turned.z) + self.shift
    }

    /// For rigid things in head space.
    pub fn project(&self, point: Vec3) -> Vec2 {
        self.flatten(self.turn * point)
    }

    pub fn lifted(&self, spot: Spot, lift: f32) -> Vec2 {
        self.flatten(spot.point + spot.normal * lift)
    }

    fn spot_toward(&self, direction: Vec3) -> Spot {
        let (point, (a, b)) = (self.surface(direction), direction.any_orthonormal_pair());
        let normal =
            (self.surface(direction + a * STEP) - point).cross(self.surface(direction + b * STEP) - point).normalize();
        Spot { point: self.turn * point, normal: self.turn * normal * normal.dot(point).signum() }
    }

    pub fn spot(&self, anchor: Anchor) -> Spot {
        self.spot_toward(direction(anchor))
    }

    pub fn field(&self, anchor: Anchor) -> Field {
        let (spot, steps) = (self.spot(anchor), [Vec2::X * STEP / anchor.y.cos(), Vec2::Y * STEP]);
        let position = self.flatten(spot.point);
        let [across, along] = steps.map(|step| self.project(self.point(anchor + step)) - position);
        let frontal = Vec2::new(self.genes.width, self.genes.height) * STEP * FOCAL_LENGTH / (FOCAL_LENGTH - 0.9);
        Field {
            position,
            axes: [across, along].map(Vec2::normalize_or_zero),
            squash: Vec2::new(across.length(), along.length()) / frontal,
            normal: spot.normal,
            lift: (self.lifted(spot, STEP) - position) / STEP,
        }
    }

    /// Pulled towards the middle of the face, a tenth at a time, until it faces the camera enough.
    pub fn visible_field(&self, anchor: Anchor) -> Field {
        let mut pulled = (0..10).map(|tenths| self.field(anchor.with_x(anchor.x * (1.0 - 0.1 * tenths as f32))));
        pulled.find(|field| field.normal.z >= MIN_FACING).unwrap_or_else(|| self.field(anchor.with_x(0.0)))
    }

    /// The silhouette, anticlockwise from the picture's right.
    pub fn rim(&self) -> [Spot; RIM_POINTS] {
        std::array::from_fn(|index| {
            let outward = Vec2::from_angle(index as f32 / RIM_POINTS as f32 * TAU);
            let spot = |depth: f32| self.spot_toward(self.turn.transpose() * outward.extend(depth).normalize());
            spot(bisect(0.9, -0.4, |depth| spot(depth).is_seen()))
        })
    }

    /// The part that shows of a line round the head, from the picture's left to its right, with both ends on the
    /// silhouette. `height` gives its anchors' y by their x.
    pub fn round_line(&self, height: impl Fn(f32) -> f32) -> impl DoubleEndedIterator<Item = (f32, Spot)> + Clone {
        const SPACING: f32 = 0.05;
        let spot = |around: f32| self.spot(Vec2::new(around, height(around)));
        let mut line = [(0.0, Spot::default()); 2 * (PI / SPACING) as usize + 3];
        let (middle, mut ends) = (line.len() / 2, [0; 2]);
        line[middle] = (0.0, spot(0.0));
        for (end, side) in ends.iter_mut().zip([-1, 1]) {
            for step in 1..middle as isize {
                let around = (step * side) as f32 * SPACING;
                *end = middle.saturating_add_signed(step * side);
                line[*end] = (around, spot(around));
                if !line[*end].1.is_seen() {
                    let edge = bisect(around - side as f32 * SPACING, around, |around| spot(around).is_seen());
                    line[*end] = (edge, spot(edge));
                    break;
                }
            }
        }
        line.into_iter().take(ends[1] + 1).skip(ends[0])
    }

    /// Which of the rim's points a spot on the silhouette lies at, with a fraction.
    pub fn rim_index(&self, spot: Spot) -> f32 {
        let head_space = self.turn.transpose() * spot.point / Vec3::new(self.genes.width, self.genes.height, 0.9);
        (self.turn * head_space).truncate().to_angle().rem_euclid(TAU) / TAU * RIM_POINTS as f32
    }
}

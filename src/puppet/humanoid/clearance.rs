//! Keeps a hand that a camera sees out of the avatar's head and body, which are seldom shaped like its performer's.

use super::girth::Girth;
use crate::base::ramp;
use crate::pose::targets::Placed;
use glam::Vec3;

const TRIES: usize = 8;
/// Half an adult's head and a third of their hand.
const USUAL_CLEARANCE_ARMS: f32 = 0.24;

/// The body as it stands in this frame. Motions are from rest.
#[derive(Clone, Copy)]
pub struct Obstacles<'a> {
    pub girth: &'a Girth,
    pub chest: Placed,
    pub head: Placed,
    /// At rest. Above it, flesh moves with the head.
    pub neck_top: Vec3,
    pub head_width_metres: f32,
}

impl Obstacles<'_> {
    /// The nearest place to `wrist` that the arm reaches and where the whole hand is outside. `along` is where it points.
    pub fn cleared(&self, mut wrist: Vec3, along: Vec3, shoulder: Vec3, arm_metres: f32) -> Vec3 {
        let reachable = |wrist: Vec3| shoulder + (wrist - shoulder).clamp_length_max(0.97 * arm_metres);
        wrist = reachable(wrist + self.beside_head(wrist, along, arm_metres));
        for _ in 0..TRIES {
            let points = [0.0, 0.35, 0.7, 1.0].map(|share| wrist + along * share * self.girth.hand_metres);
            let ways = points.into_iter().flat_map(|point| self.ways_out(point));
            let way = ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
            // An arm that is too short to get round a large head gets under it.
            let shortfall_metres = (wrist + way).distance(reachable(wrist + way));
            wrist = reachable(wrist + way - Vec3::Y * shortfall_metres);
        }
        wrist
    }

    /// A sign that is held beside the performer's face would cover a larger one, where it could not be read.
    fn beside_head(&self, wrist: Vec3, along: Vec3, arm_metres: f32) -> Vec3 {
        let at_rest = |point: Vec3| self.chest.rotation.inverse() * (point - self.chest.position);
        let (wrist, hand_metres) = (at_rest(wrist), self.girth.hand_metres);
        let aside_metres = wrist.x - self.neck_top.x;
        // One that is further out needs less, and still moves as the performer's does.
        let usual_metres = USUAL_CLEARANCE_ARMS * arm_metres;
        let counted_metres = usual_metres + 0.6 * (aside_metres.abs() - usual_metres).max(0.0);
        let wider_metres = (self.head_width_metres / 2.0 + 0.3 * hand_metres - counted_metres).max(0.0);
        let top_metres = wrist.y + hand_metres * along.y.max(0.5) - self.neck_top.y;
        let share = ramp(0.05, 0.35, aside_metres.abs() / arm_metres) * ramp(-0.4, 0.0, top_metres / arm_metres);
        self.chest.rotation * Vec3::X * wider_metres.copysign(aside_metres) * share
    }

    fn ways_out(&self, point: Vec3) -> [Vec3; 2] {
        let radius_metres = self.girth.forearm_radius_metres.max(0.22 * self.girth.hand_metres);
        let way = |part: Placed, upwards: f32| {
            let at_rest = part.rotation.inverse() * (point - part.position);
            // Each part's claim fades past the neck, so that a hand does not jump there.
            let claim = (1.0 + upwards * (at_rest.y - self.neck_top.y) / self.girth.hand_metres).clamp(0.0, 1.0);
            part.rotation * self.girth.way_out(at_rest, radius_metres) * claim
        };
        [way(self.chest, -1.0), way(self.head, 1.0)]
    }
}

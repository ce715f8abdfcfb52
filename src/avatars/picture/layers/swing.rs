//! Hair, ears and ribbons swing behind the head's motion. Each swing is a [`Strand`], and morphs that bend a layer as it
//! bends.

use super::places::samples;
use crate::avatars::picture::mesh::{Grid, Mesh};
use crate::avatars::picture::patch::Patch;
use crate::base::ramp;
use crate::model::Vertex;
use crate::physics::strand::{BEND_AT, Strand};
use crate::settings::Settings;
use glam::{Affine3A, Vec2};

/// The head of a picture moves little, so its hair moves by more than its lag.
const LIVELINESS: f32 = 1.5;

/// Of its length, the furthest that a tip goes.
const MAX_SWING: f32 = 0.3;

#[derive(Default)]
pub struct Swings {
    swings: Vec<Swing>,
    clock_seconds: f64,
}

struct Swing {
    /// Its root and its tip, in the picture's pixels and as they are bound.
    ends: [Vec2; 2],
    bound: [Vertex; 2],
    /// How much it keeps pointing as it did at rest, when the head tilts.
    hang: f32,
    strand: Strand,
    /// For each grid: sideways at the bend, sideways at the tip, and lengthways.
    morphs: Vec<[usize; 3]>,
}

impl Swings {
    pub fn is_empty(&self) -> bool {
        self.swings.is_empty()
    }

    /// Hair hangs from the first height to the second. Its two sides swing apart.
    pub fn add_hair(&mut self, mesh: &mut Mesh, grid: &Grid, [root, tip]: [f32; 2]) {
        let (middle, face) = (mesh.layout.face.between_eyes.x * mesh.layout.size.x, mesh.layout.face_pixels());
        for (side, stiffness) in [(-1.0, 0.92), (1.0, 1.08)] {
            let ends = [root, tip].map(|y| Vec2::new(middle + 0.4 * side * face, y));
            let share = |point: Vec2| ramp(-0.5, 0.5, side * (point.x - middle) / face);
            self.add(mesh, grid, ends, 0.7, stiffness, &|point| ((point.y - root) / (tip - root), share(point)));
        }
    }

    /// It is fixed where it is nearest to `anchor`.
    pub fn add_dangling(&mut self, mesh: &mut Mesh, grid: &Grid, patch: &Patch, anchor: Vec2, stiffness: f32) {
        let points = samples(patch);
        let Some(root) = points.iter().copied().min_by(|a, b| a.distance(anchor).total_cmp(&b.distance(anchor))) else {
            return;
        };
        let tip = points.iter().copied().max_by(|a, b| a.distance(root).total_cmp(&b.distance(root))).unwrap_or(root);
        if root.distance(tip) > 1.0 {
            let hang = 0.7 * (tip - root).normalize().y.max(0.0);
            self.add(mesh, grid, [root, tip], hang, stiffness, &|point| {
                (point.distance(root) / tip.distance(root), 1.0)
            });
        }
    }

    /// `place` gives how far along it a point is, and how much of this swing it takes.
    fn add(
        &mut self,
        mesh: &mut Mesh,
        grid: &Grid,
        ends: [Vec2; 2],
        hang: f32,
        stiffness: f32,
        place: &dyn Fn(Vec2) -> (f32, f32),
    ) {
        let length = ends[1] - ends[0];
        // A quarter turn anticlockwise, as it is in model space, where y is up.
        let sideways = -length.perp();
        let shapes: [&dyn Fn(f32) -> Vec2; 3] = [
            &|along| sideways * along * along * (1.0 - along) / (BEND_AT * BEND_AT * (1.0 - BEND_AT)),
            &|along| sideways * along.powi(3),
            &|along| length * along * along,
        ];
        let morphs =
            shapes.map(|shape| mesh.morph(grid, |_, point| shape(place(point).0.clamp(0.0, 1.0)) * place(point).1));
        if let Some(known) = self.swings.iter_mut().find(|swing| swing.ends == ends) {
            return known.morphs.push(morphs);
        }
        // As a pendulum, a longer one is slower.
        let swings_per_second =
            stiffness * (1.7 * (mesh.layout.face_pixels() / length.length()).sqrt()).clamp(0.9, 2.4);
        let bound = ends.map(|end| mesh.layout.vertex(end / mesh.layout.size, mesh.binding));
        self.swings.push(Swing { ends, bound, hang, strand: Strand::new(swings_per_second), morphs: vec![morphs] });
    }

    pub fn step(&mut self, joints: &[Affine3A], settings: &Settings, elapsed_seconds: f32, morph_weights: &mut [f32]) {
        self.clock_seconds += f64::from(elapsed_seconds);
        for (number, swing) in self.swings.iter_mut().enumerate() {
            let at_rest = (swing.bound[1].position - swing.bound[0].position).truncate();
            let [root, tip] = swing.bound.map(|end| end.skinned_position(joints).truncate());
            let gust = |period: f64| {
                ((self.clock_seconds / period + 0.13 * number as f64) * std::f64::consts::TAU).sin() as f32
            };
            let wind = -settings.wind_around.to_radians().sin() * settings.wind / 100.0
                * (0.1 + 0.05 * gust(2.9) + 0.03 * gust(1.1));
            let pull = (root + at_rest - tip) * swing.hang + Vec2::X * wind * at_rest.length();
            let lags = swing.strand.follow([root.lerp(tip, BEND_AT), tip], elapsed_seconds);
            let [bend, tip] =
                [lags[0] * LIVELINESS + pull * BEND_AT * BEND_AT, lags[1] * LIVELINESS + pull].map(|shift| {
                    let own = Vec2::new(at_rest.perp_dot(shift), at_rest.dot(shift)) / at_rest.length_squared();
                    (own * settings.spring_strength / 100.0 / MAX_SWING).map(f32::tanh) * MAX_SWING
                });
            let weights = [bend.x - tip.x * BEND_AT.powi(3), tip.x, 0.5 * tip.y];
            for morphs in &swing.morphs {
                for (morph, weight) in morphs.iter().zip(weights) {
                    morph_weights[*morph] = if weight.abs() < 1e-5 { 0.0 } else { weight };
                }
            }
        }
    }
}

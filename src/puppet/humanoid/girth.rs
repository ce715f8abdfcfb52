//! How thick a humanoid is, measured from its mesh, so that arms can lie close to the body without entering it.

use super::figure::Figure;
use crate::base::percentile;
use crate::model::Model;
use crate::pose::bone::{Bone, Side};
use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

const LEVELS: usize = 40;
const SECTORS: usize = 16;
/// Above and below the shoulders, in arm lengths.
const SPAN_ARMS: f32 = 1.45;
/// A denser mesh is sampled.
const MAX_TRIANGLES: usize = 60_000;

/// What a vertex mostly moves with.
#[derive(Clone, Copy, PartialEq)]
pub enum Flesh {
    /// The torso, the legs, the skull, and what they wear.
    Body,
    /// It swings from the head, and gives way.
    Hair,
    UpperArm,
    Forearm,
    Hand,
}

/// The model's vertices at rest, each with its flesh.
pub struct Surface {
    pub points: Vec<Vec3>,
    pub flesh: Vec<Flesh>,
}

impl Surface {
    pub fn new(model: &Model, points: Vec<Vec3>) -> Self {
        let mut of_node = vec![Flesh::Body; model.nodes.len()];
        let subtree = |node: usize| node..model.nodes[node].subtree_end;
        let bones = &model.character.bones;
        let of_head = bones.node(Bone::Head).map_or(0..0, subtree);
        for joint in model.character.spring_joints.iter().filter(|joint| of_head.contains(&joint.node)) {
            if of_node[joint.node] != Flesh::Hair {
                of_node[subtree(joint.node)].fill(Flesh::Hair);
            }
        }
        for side in Side::BOTH {
            for (bone, flesh) in Bone::arm(side).into_iter().zip([Flesh::UpperArm, Flesh::Forearm, Flesh::Hand]) {
                of_node[bones.node(bone).map_or(0..0, subtree)].fill(flesh);
            }
        }
        let flesh = model.vertices.iter().map(|vertex| {
            let heaviest = (0..4).max_by(|a, b| vertex.weights[*a].total_cmp(&vertex.weights[*b])).unwrap_or(0);
            of_node[model.joints[usize::from(vertex.joints[heaviest])].node]
        });
        Self { flesh: flesh.collect(), points }
    }

    pub fn of(&self, flesh: Flesh) -> impl Iterator<Item = Vec3> {
        self.points.iter().zip(&self.flesh).filter(move |(_, own)| **own == flesh).map(|(point, _)| *point)
    }
}

pub struct Girth {
    /// The x and z of the upright line that radii are measured from.
    axis: Vec2,
    lowest_metres: f32,
    level_metres: f32,
    /// For each level and each way round, from the front towards the left.
    radii_metres: [[f32; SECTORS]; LEVELS],
    pub forearm_radius_metres: f32,
    /// From the wrist to the fingertips.
    pub hand_metres: f32,
    /// The model has no arms, and no torso to speak of.
    pub is_imagined: bool,
}

impl Girth {
    /// `None` without arms. `wrist` is where the mesh has the left one.
    pub fn new(model: &Model, surface: &Surface, figure: &Figure, wrist: Vec3) -> Option<Self> {
        let (shoulder, arm_metres) = (figure.place(Bone::UpperArm(Side::Left))?, figure.arms[Side::Left]?.length());
        let elbow = figure.place(Bone::LowerArm(Side::Left))?;
        let between = shoulder.midpoint(figure.place(Bone::UpperArm(Side::Right))?);
        let on_left = |flesh| surface.of(flesh).filter(|point| point.x > between.x);
        let along = (wrist - elbow).normalize_or(Vec3::X);
        let thickness =
            percentile(on_left(Flesh::Forearm).map(|point| (point - elbow).reject_from(along).length()), 0.55);
        let hand = percentile(on_left(Flesh::Hand).map(|point| point.distance(wrist)), 0.97);
        let mut girth = Self {
            axis: between.midpoint(figure.place(Bone::Hips).unwrap_or(between)).xz(),
            lowest_metres: shoulder.y - SPAN_ARMS * arm_metres,
            level_metres: 2.0 * SPAN_ARMS * arm_metres / (LEVELS - 1) as f32,
            radii_metres: [[0.0; SECTORS]; LEVELS],
            forearm_radius_metres: thickness.unwrap_or(0.0).clamp(0.05 * arm_metres, 0.2 * arm_metres),
            hand_metres: hand.unwrap_or(0.3 * arm_metres).clamp(0.12 * arm_metres, 0.7 * arm_metres),
            is_imagined: super::half_body::has_floating_hand(&model.character.bones, Side::Left),
        };
        let triangles = model.primitives.iter().flat_map(|primitive| primitive.indices.as_chunks::<3>().0);
        for corners in triangles.step_by(model.triangle_count() / MAX_TRIANGLES + 1) {
            if corners.iter().all(|vertex| surface.flesh[*vertex as usize] == Flesh::Body) {
                girth.include(corners.map(|vertex| surface.points[vertex as usize]));
            }
        }
        if girth.is_imagined {
            for radii in &mut girth.radii_metres[..LEVELS / 2] {
                *radii = radii.map(|radius| radius.max(0.8 * (shoulder.x - between.x)));
            }
        }
        // What an arm cannot reach round, such as a wing, is not worth avoiding.
        let furthest = (shoulder.x - between.x).abs() + 0.75 * arm_metres;
        for radius in girth.radii_metres.as_flattened_mut() {
            *radius = radius.min(furthest);
        }
        Some(girth)
    }

    fn level(&self, height_metres: f32) -> f32 {
        (height_metres - self.lowest_metres) / self.level_metres
    }

    /// Where it cuts each level, since a plain model may have no vertex near one.
    fn include(&mut self, mut corners: [Vec3; 3]) {
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        let [low, middle, high] = corners;
        let levels =
            self.level(low.y).ceil().max(0.0) as usize..(self.level(high.y).ceil().max(0.0) as usize).min(LEVELS);
        for level in levels {
            let height = self.lowest_metres + level as f32 * self.level_metres;
            let cut = |from: Vec3, to: Vec3| {
                from.lerp(to, ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0)).xz() - self.axis
            };
            let (start, end) = (cut(low, high), if height < middle.y { cut(low, middle) } else { cut(middle, high) });
            let steps = ((start.distance(end) / self.level_metres * 3.0) as usize).clamp(1, 16);
            for step in 0..=steps {
                let point = start.lerp(end, step as f32 / steps as f32);
                let radius = &mut self.radii_metres[level][sector(point).round() as usize % SECTORS];
                *radius = radius.max(point.length());
            }
        }
    }

    fn radius_metres(&self, height_metres: f32, toward: Vec2) -> f32 {
        let (level, sector) = (self.level(height_metres).clamp(0.0, LEVELS as f32 - 1.001), sector(toward));
        let around = |radii: &[f32; SECTORS]| {
            radii[sector as usize % SECTORS].lerp(radii[(sector as usize + 1) % SECTORS], sector.fract())
        };
        around(&self.radii_metres[level as usize]).lerp(around(&self.radii_metres[level as usize + 1]), level.fract())
    }

    /// The body's surface at this height, this way from its middle.
    pub fn skin(&self, height_metres: f32, toward: Vec2) -> Vec3 {
        let point = self.axis + toward.normalize() * self.radius_metres(height_metres, toward);
        Vec3::new(point.x, height_metres, point.y)
    }

    /// What moves a ball at `point` out of the body, if it is in it.
    pub fn way_out(&self, point: Vec3, radius_metres: f32) -> Vec3 {
        let (toward, distance) = (point.xz() - self.axis).normalize_and_length();
        let body_metres = self.radius_metres(point.y, toward);
        // Where there is no body, there is nothing to keep clear of.
        let depth = (body_metres + radius_metres.min(body_metres) - distance).max(0.0);
        Vec3::new(toward.x, 0.0, toward.y) * depth
    }
}

fn sector(toward: Vec2) -> f32 {
    (toward.x.atan2(toward.y) / TAU + 1.0).fract() * SECTORS as f32
}

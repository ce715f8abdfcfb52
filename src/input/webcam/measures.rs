//! From landmarks to numbers that depend neither on where the face is nor on how large it looks.

use crate::pose::sample::gaze_radians_along;
pub use crate::vision::face::mesh::MOUTH_CORNERS;
use crate::vision::face::mesh::{EYE_CORNERS, IRISES, LIDS, Landmarks};
use glam::{Mat3, Quat, Vec2, Vec3};

/// Points that expressions hardly move, as left and right pairs. Forehead and cheeks lie one above the other, so an
/// upright face reads as level.
const FOREHEAD: [[usize; 2]; 4] = [[338, 109], [297, 67], [332, 103], [284, 54]];
const CHEEKS: [[usize; 2]; 4] = [[280, 50], [330, 101], [352, 123], [411, 187]];
const TEMPLES: [[usize; 2]; 4] = [[356, 127], [389, 162], [454, 234], [263, 33]];

const INNER_LIPS: [usize; 2] = [13, 14];
const UNDER_NOSE: usize = 2;
const HAIRLINE: usize = 10;
const BROWS: [[usize; 3]; 2] = [[336, 296, 334], [107, 66, 105]];

/// An adult's, between the eyes' outer corners.
const EYE_SPAN_METRES: f32 = 0.09;
/// From the top of the mesh to under the nose.
const UPPER_FACE_METRES: f32 = 0.1;
/// A head turns about a point this far behind its temples.
const PIVOT_DEPTH_METRES: f32 = 0.02;
/// A usual webcam's, in picture widths.
const FOCAL_LENGTH: f32 = 0.85;

/// An eyeball's radius, and how far its centre lies behind the corners, in eye widths.
const EYEBALL_RADIUS: f32 = 0.42;
const EYEBALL_DEPTH: f32 = 0.15;

/// In the pose's axes. Lengths on the face are in spans of the eyes' outer corners. Pairs are left, then right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    pub head: Quat,
    pub head_metres: Vec3,
    pub gaze_radians: Vec2,
    /// Height over width.
    pub eye_openings: [f32; 2],
    pub brow_heights: [f32; 2],
    pub lip_gap: f32,
    pub mouth_width: f32,
    /// From under the nose, so they are negative.
    pub corner_heights: [f32; 2],
}

/// A picture's y runs down and its z away. It is not mirrored, so its x is towards the person's left, as ours is.
fn upright(point: Vec3) -> Vec3 {
    point * Vec3::new(1.0, -1.0, -1.0)
}

impl Measures {
    pub fn new(landmarks: &Landmarks, picture_pixels: Vec2) -> Self {
        let at = |index: usize| upright(landmarks.points[index]);
        let middle = |pairs: &[[usize; 2]]| {
            pairs.as_flattened().iter().map(|point| at(*point)).sum::<Vec3>() / (2 * pairs.len()) as f32
        };
        let pairs = [FOREHEAD, CHEEKS, TEMPLES];
        let left =
            pairs.as_flattened().iter().map(|[left, right]| at(*left) - at(*right)).sum::<Vec3>().normalize_or(Vec3::X);
        let forward = left.cross(middle(&FOREHEAD) - middle(&CHEEKS)).normalize_or(Vec3::Z);
        let up = forward.cross(left);
        let head = Quat::from_mat3(&Mat3::from_cols(left, up, forward)).normalize();

        let span = at(EYE_CORNERS[0][0]).distance(at(EYE_CORNERS[1][0])).max(1.0);
        // Width is misjudged in a turn, and height in a nod.
        let metres_per_pixel = (EYE_SPAN_METRES + UPPER_FACE_METRES) / (span + at(HAIRLINE).distance(at(UNDER_NOSE)));
        let seen = middle(&TEMPLES).truncate() - picture_pixels * Vec2::new(0.5, -0.5);
        let place = seen.extend(-FOCAL_LENGTH * picture_pixels.max_element()) * metres_per_pixel;

        let height = |upper: Vec3, lower: Vec3| (upper - lower).dot(up) / span;
        let eye_widths = EYE_CORNERS.map(|[outer, inner]| at(outer).distance(at(inner)).max(1.0));
        let trusts = eye_trusts(head);
        let looking: Vec3 = (0..2).map(|side| look(landmarks, side, eye_widths[side], forward) * trusts[side]).sum();
        Self {
            head,
            head_metres: place - forward * PIVOT_DEPTH_METRES,
            gaze_radians: gaze_radians_along(head.inverse() * looking),
            eye_openings: [0, 1].map(|side| {
                let [lower, upper] = LIDS[side].map(|lid| landmarks.points[lid].truncate());
                // A nod foreshortens the opening.
                upright((upper - lower).extend(0.0)).dot(up)
                    / up.truncate().length_squared().max(0.5)
                    / eye_widths[side]
            }),
            brow_heights: [0, 1].map(|side| {
                height(BROWS[side].map(at).into_iter().sum::<Vec3>() / 3.0, middle(&EYE_CORNERS[side..=side]))
            }),
            lip_gap: height(at(INNER_LIPS[0]), at(INNER_LIPS[1])),
            mouth_width: at(MOUTH_CORNERS[0]).distance(at(MOUTH_CORNERS[1])) / span,
            corner_heights: MOUTH_CORNERS.map(|corner| height(at(corner), at(UNDER_NOSE))),
        }
    }

    /// Each number's median, so that a blink or a word among them does not count.
    pub fn median(all: &[Self]) -> Self {
        let of = |number: &dyn Fn(&Self) -> f32| {
            let mut numbers: Vec<_> = all.iter().map(number).collect();
            *numbers.select_nth_unstable_by(all.len() / 2, f32::total_cmp).1
        };
        Self {
            head: Quat::from_array(std::array::from_fn(|axis| {
                of(&|one| one.head.to_array()[axis] * one.head.w.signum())
            }))
            .normalize(),
            head_metres: Vec3::from_array(std::array::from_fn(|axis| of(&|one| one.head_metres[axis]))),
            gaze_radians: Vec2::from_array(std::array::from_fn(|axis| of(&|one| one.gaze_radians[axis]))),
            eye_openings: std::array::from_fn(|side| of(&|one| one.eye_openings[side])),
            brow_heights: std::array::from_fn(|side| of(&|one| one.brow_heights[side])),
            lip_gap: of(&|one| one.lip_gap),
            mouth_width: of(&|one| one.mouth_width),
            corner_heights: std::array::from_fn(|side| of(&|one| one.corner_heights[side])),
        }
    }
}

/// For each eye, from 1 down to 0 as a turn puts it behind the nose.
pub fn eye_trusts(head: Quat) -> [f32; 2] {
    [1.0, -1.0].map(|side: f32| ((0.36 - side * (head * Vec3::Z).x) / 0.16).clamp(0.0, 1.0))
}

/// From the eyeball's centre through its iris.
fn look(landmarks: &Landmarks, side: usize, width_pixels: f32, forward: Vec3) -> Vec3 {
    let [outer, inner] = EYE_CORNERS[side].map(|corner| landmarks.points[corner]);
    let from_corners = upright(landmarks.points[IRISES[side]] - outer.midpoint(inner)).with_z(0.0) / width_pixels;
    let across = ((from_corners + forward * EYEBALL_DEPTH).truncate() / EYEBALL_RADIUS).clamp_length_max(0.9);
    across.extend((1.0 - across.length_squared()).sqrt())
}

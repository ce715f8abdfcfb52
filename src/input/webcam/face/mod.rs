//! From pictures to a face's pose. Time is passed in, and there is no thread or camera here.
//!
//! [`follower`] keeps to one face, [`head`] fits its turn, [`measures`] takes its proportions, and [`calibration`] compares
//! those with its rest, by way of [`expression`] and [`lids`].

pub mod calibration;
mod expression;
pub mod follower;
pub mod head;
mod lids;
pub mod measures;
pub mod networks;

use super::steadying::{Steadied, Steadiness};
use crate::pose::Pose;
use crate::pose::calibration::{Numbers, WebcamCentres};
use crate::settings::WebcamFace;
use crate::vision::face::blend_shapes::BlendShapes;
use crate::vision::face::mesh::{FaceMesh, Landmarks, POINTS};
use calibration::Calibration;
use follower::{FaceFollower, Followed};
use glam::{Quat, UVec2, Vec2, Vec3};
use head::Head;
use image::RgbaImage;
use measures::{Measures, eye_openings, eye_pixels};
use networks::{FaceModel, FaceNetworks};
use std::time::{Duration, Instant};

const CALIBRATION: Duration = Duration::from_secs(1);

/// Speed is in sizes of the face. These are MediaPipe's figures.
const STEADINESS: Steadiness = Steadiness { resting_hertz: 0.05, hertz_per_speed: 80.0 };
const SURE_TURN_RADIANS: f32 = 1f32.to_radians();

/// A second opinion takes over between these differences of the eyes' openings, and for an eye that is small and narrow.
const LOPSIDED: [f32; 2] = [0.05, 0.09];
const SMALL_EYE_PIXELS: f32 = 15.0;
const NARROW: [f32; 2] = [0.2, 0.15];

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one for each source")]
pub enum Seen {
    NoFace,
    Calibrating,
    Face { pose: Pose, has_blinks: bool },
}

pub struct FaceTracker {
    pub follower: FaceFollower,
    pub model: FaceModel,
    /// With the built-in mesh, whose closer look at each eye tells a wink from a finger before it, or from a blur.
    blend_shapes: Option<(BlendShapes, FaceMesh)>,
    recent: Option<Recent>,
    resting: Vec<(Measures, Instant)>,
    calibration: Option<Calibration>,
    /// The rest was asked for, or is being, so it is kept wherever the face turns up.
    is_chosen: bool,
}

/// What is carried from one picture of a face to the next.
struct Recent {
    when: Instant,
    points: [Steadied; POINTS],
    /// As it was last given out, and the recent mean of how the measured one differed from it.
    head: Option<(Quat, Vec3)>,
}

/// From 0 at `from` to 1 at `to`, in a straight line.
fn share(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl FaceTracker {
    pub fn new(networks: FaceNetworks, choice: WebcamFace, centres: &WebcamCentres) -> Self {
        let FaceNetworks { mesh, blend_shapes, model } = networks;
        let calibration = centres.get(model.name()).and_then(Measures::from_stored).map(Calibration::new);
        Self {
            follower: FaceFollower::new(mesh, choice),
            is_chosen: calibration.is_some(),
            model,
            blend_shapes,
            recent: None,
            resting: Vec::new(),
            calibration,
        }
    }

    /// The next second of the face becomes its rest.
    pub fn center(&mut self) {
        self.calibration = None;
        self.resting.clear();
        self.is_chosen = true;
    }

    /// The rest that was asked for with [`Self::center`], once it is known.
    pub fn chosen_centre(&self) -> Option<Numbers> {
        if self.is_chosen { Some(self.calibration.as_ref()?.rest.to_stored()) } else { None }
    }

    /// With as much of the second as there has been.
    pub fn end_calibration(&mut self) {
        if !self.resting.is_empty() {
            let resting: Vec<_> = self.resting.drain(..).map(|(measures, _)| measures).collect();
            self.calibration = Some(Calibration::new(Measures::at_rest(&resting)));
        }
    }

    pub fn see(&mut self, picture: &RgbaImage, now: Instant) -> Seen {
        let Some(followed) = self.follower.see(picture, now) else {
            self.resting.clear();
            self.recent = None;
            return Seen::NoFace;
        };
        if followed.is_elsewhere && !self.is_chosen {
            self.calibration = None;
        }
        let elapsed_seconds = self.recent.as_ref().map_or(1.0, |recent| (now - recent.when).as_secs_f32());
        let measures = self.measure(picture, &followed, now, elapsed_seconds);
        if self.calibration.is_none() {
            self.resting.push((measures, now));
            if now - self.resting[0].1 >= CALIBRATION {
                self.end_calibration();
            }
        }
        let Some(calibration) = &mut self.calibration else { return Seen::Calibrating };
        Seen::Face {
            pose: calibration.pose(&measures, elapsed_seconds),
            has_blinks: calibration::are_lids_readable(&measures),
        }
    }

    fn measure(&mut self, picture: &RgbaImage, followed: &Followed, now: Instant, elapsed_seconds: f32) -> Measures {
        let points = followed.landmarks.points;
        let recent =
            self.recent.get_or_insert_with(|| Recent { when: now, points: points.map(Steadied::new), head: None });
        recent.when = now;
        let face_pixels = 0.62 * followed.crop.side;
        let steadiness = Steadiness { hertz_per_speed: STEADINESS.hertz_per_speed / face_pixels, ..STEADINESS };
        let steady = Landmarks {
            points: std::array::from_fn(|point| {
                recent.points[point].follow(points[point], steadiness, elapsed_seconds)
            }),
        };
        let picture_pixels: Vec2 = UVec2::from(picture.dimensions()).as_vec2();
        let head = Head::new(&steady, picture_pixels);
        let turn = steady_turn(&mut recent.head, head.rotation);

        // Lids are too quick to be steadied.
        let mut openings = eye_openings(&followed.landmarks);
        let mut shapes = None;
        if let Some((blend_shapes, built_in)) = &mut self.blend_shapes {
            shapes = Some(blend_shapes.read(&steady));
            let mut doubt = share(LOPSIDED[0], LOPSIDED[1], (openings[0] - openings[1]).abs());
            if eye_pixels(&steady, 0) < SMALL_EYE_PIXELS {
                doubt = doubt.max(share(NARROW[0], NARROW[1], openings[0].min(openings[1])));
            }
            if doubt > 0.0
                && let Some(second) = built_in.landmarks(picture, followed.crop)
            {
                openings = Vec2::from(openings).lerp(eye_openings(&second).into(), doubt).into();
            }
        }
        Measures::new(&steady, &head, turn, openings, shapes)
    }
}

/// Noise goes this way and that, and a turn goes one way, so the head is followed as fast as it keeps straying.
fn steady_turn(last: &mut Option<(Quat, Vec3)>, measured: Quat) -> Quat {
    let (turn, straying) = last.get_or_insert((measured, Vec3::ZERO));
    *straying = straying.lerp((turn.inverse() * measured * turn.dot(measured).signum()).to_scaled_axis(), 0.5);
    *turn = turn.lerp(measured, (straying.length() / SURE_TURN_RADIANS).powi(2).clamp(0.2, 1.0));
    *turn
}

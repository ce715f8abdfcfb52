//! How a picture bends. A few joints shift and turn it in its own plane, and each point takes a smooth mix of them.
//!
//! Points here are shares of the picture's sides. In model space it is one metre high, with its centre at the origin.

use super::patch::Patch;
use super::rig::boxes::{Area, Boxes, FaceReference};
use crate::base::ramp;
use crate::model::Vertex;
use crate::pose::smoothing::approach;
use crate::pose::{Pose, mapping};
use glam::{Affine3A, IVec2, Quat, Vec2, Vec3};

const STILL: usize = 0;
pub const BODY: usize = 1;
pub const HEAD: usize = 2;
/// These go further than the head and less far, which reads as depth.
pub const FEATURES: usize = 3;
const BEHIND: usize = 4;
/// For a picture whose head is not known.
pub const WHOLE: usize = 5;
pub const JOINTS: usize = 6;

/// At 30 degrees, in face widths: how far the head goes, and how much further the features go.
const HEAD_TRAVEL: Vec2 = Vec2::new(0.05, 0.045);
const FEATURE_TRAVEL: Vec2 = Vec2::new(0.15, 0.12);
const BODY_DELAY_SECONDS: f32 = 0.16;

/// In one flat picture, the face would smear beyond this.
const FLAT_DEPTH: Depth = Depth { all_over: 0.0, at_nose: 0.67 };

/// What a part of the picture moves with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    /// It only leans.
    Whole,
    /// Head and body in one.
    Figure,
    Still,
    Body,
    Head(Depth),
    /// From the head down onto the body, as long hair does.
    Hanging(Depth),
    Joint(usize),
}

/// How far something stands out from the head, from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depth {
    pub all_over: f32,
    /// Added to that, in a dome over the face.
    pub at_nose: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub boxes: Boxes,
    pub face: FaceReference,
    /// In pixels.
    pub size: Vec2,
    /// Width over height.
    pub aspect: f32,
    /// Round all that can be seen.
    pub visible: Area,
    /// Whether the drawing runs into the picture's left, right and top edge. There it stays put, or its cut would show.
    pub is_cut: [bool; 3],
    /// It ends in a straight line, as a bust does.
    pub is_cut_below: bool,
}

impl Layout {
    /// `picture` fills the canvas.
    pub fn new(picture: &Patch, visible: Area, boxes: Boxes) -> Self {
        let size = picture.size().as_vec2();
        // A drawing that was only trimmed touches its edges with a tip here and there.
        let share_along = |from: Vec2, way: Vec2| {
            let place = |step: u8| ((from + way * f32::from(step) / 100.0) * size).as_ivec2().min(picture.size() - 1);
            (0..100).filter(|step| picture.at(place(*step).max(IVec2::ZERO))[3] > 127).count()
        };
        let edges = [(Vec2::ZERO, Vec2::Y), (Vec2::X, Vec2::Y), (Vec2::ZERO, Vec2::X)];
        let lowest = visible.point(Vec2::new(-1.0, 1.0)) - Vec2::Y * (0.5 / size.y + 0.002 * visible.height);
        let below = share_along(lowest, Vec2::X * visible.width);
        // Round pixel art has flat edges too, but is wider just above them.
        let higher = share_along(lowest - Vec2::Y * 0.06 * visible.height, Vec2::X * visible.width);
        let is_cut_below = below > 20 && 4 * below > 3 * higher;
        Self {
            boxes,
            face: boxes.face_reference(size.x / size.y),
            size,
            aspect: size.x / size.y,
            visible,
            is_cut: edges.map(|(from, way)| share_along(from, way) > 30),
            is_cut_below,
        }
    }

    pub fn to_model(&self, point: Vec2) -> Vec2 {
        (point - 0.5) * Vec2::new(self.aspect, -1.0)
    }

    pub fn to_picture(&self, point: Vec2) -> Vec2 {
        point / Vec2::new(self.aspect, -1.0) + 0.5
    }

    pub fn face_metres(&self) -> f32 {
        self.face.area.width * self.aspect
    }

    fn chin(&self) -> Vec2 {
        self.face.area.point(Vec2::Y)
    }

    /// The lowest that moves.
    fn floor(&self) -> f32 {
        self.boxes.body.point(Vec2::Y).y.max(self.chin().y + 0.05)
    }

    /// The picture's `point`, bound to the joints.
    pub fn vertex(&self, point: Vec2, binding: Binding) -> Vertex {
        let from_edges = [point.x * self.aspect, (1.0 - point.x) * self.aspect, point.y];
        let cuts = from_edges.into_iter().zip(self.is_cut).filter(|(_, is_cut)| *is_cut);
        let free = cuts.map(|(distance, _)| ramp(0.0, 0.9 * self.face_metres(), distance)).product::<f32>();
        let moving = free * ramp(self.floor(), self.chin().y, point.y).sqrt();
        let alone = |joint: usize, share: f32| [(STILL, 1.0 - share), (joint, share), (STILL, 0.0), (STILL, 0.0)];
        let on_head = |of_head: f32, depth: Depth| {
            let depth = depth.all_over + depth.at_nose * self.dome(point);
            [
                (STILL, 1.0 - moving),
                (BODY, moving * (1.0 - of_head)),
                (HEAD, moving * of_head * (1.0 - depth.abs())),
                (if depth < 0.0 { BEHIND } else { FEATURES }, moving * of_head * depth.abs()),
            ]
        };
        let mut shares = match binding {
            Binding::Whole if !self.is_cut_below => alone(WHOLE, 1.0),
            Binding::Whole => alone(WHOLE, (0.7 * (1.0 - self.visible.local(point).y)).clamp(0.0, 1.0)),
            Binding::Figure => on_head(self.share_of_head(point, 0.0), FLAT_DEPTH),
            Binding::Still => alone(STILL, 0.0),
            Binding::Body => alone(BODY, moving),
            Binding::Head(depth) => on_head(1.0, depth),
            Binding::Hanging(depth) => on_head(self.share_of_head(point, 1.0), depth),
            Binding::Joint(joint) => alone(joint, 1.0),
        };
        // Skinning stops at the first weight that is zero.
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        Vertex {
            joints: shares.map(|(joint, _)| joint as u16),
            weights: shares.map(|(_, share)| share),
            ..Vertex::rigid(self.to_model(point).extend(0.0), Vec3::Z, 0)
        }
    }

    /// `longer_faces` draws the way from head to body out.
    fn share_of_head(&self, point: Vec2, longer_faces: f32) -> f32 {
        let (face, width) = (self.face.area, self.face_metres());
        // The head reaches down to the body's box. The neck between them is wider at the sides, where hair hangs.
        let neck = self.boxes.body.y.clamp(self.chin().y, self.chin().y + 0.5 * width);
        let aside = (face.local(point).x.abs() - 0.6).clamp(0.0, 1.5);
        ramp(neck + (0.16 + 0.2 * aside + longer_faces) * width, self.chin().y - 0.25 * aside * width, point.y)
    }

    /// 1 at the nose, and 0 at the head's outline.
    fn dome(&self, point: Vec2) -> f32 {
        let to_chin = (self.chin().y - self.face.between_eyes.y).max(0.4 * self.face_metres());
        let from_centre = point - self.face.between_eyes.lerp(self.chin(), 0.15);
        let reach = Vec2::new(self.face.area.width * 0.72, to_chin * if from_centre.y < 0.0 { 1.875 } else { 1.25 });
        ramp(1.0, 0.15, (from_centre / reach).length())
    }

    /// A picture's shift for one of `face_widths`.
    pub fn shift(&self, face_widths: Vec2) -> Vec2 {
        face_widths * self.face.area.width * Vec2::new(1.0, self.aspect)
    }

    pub fn face_pixels(&self) -> f32 {
        self.face.area.width * self.size.x
    }
}

pub struct Warp {
    layout: Layout,
    /// Pitch, yaw and roll, as late as the body is.
    body_degrees: Vec3,
    /// Pixel art does not, as its squares would crawl.
    may_tilt: bool,
}

impl Warp {
    pub fn new(layout: Layout, may_tilt: bool) -> Self {
        Self { layout, body_degrees: Vec3::ZERO, may_tilt }
    }

    /// `shift_faces` is from an emote and from speech.
    pub fn joints(
        &mut self,
        pose: &Pose,
        shift_faces: Vec2,
        body_follow: f32,
        elapsed_seconds: f32,
    ) -> [Affine3A; JOINTS] {
        let (layout, width) = (&self.layout, self.layout.face_metres());
        // Past this the mesh would fold over itself.
        let degrees = pose.head_degrees.clamp(-1.4 * mapping::HEAD_LIMIT_DEGREES, 1.4 * mapping::HEAD_LIMIT_DEGREES);
        self.body_degrees = self.body_degrees.lerp(degrees, approach(elapsed_seconds, BODY_DELAY_SECONDS));
        let toward = |degrees: Vec3| Vec2::new(degrees.y, -degrees.x) / 30.0 * width;
        let motion = |pivot: Vec2, roll_degrees: f32, shift: Vec2| {
            let turn = crate::puppet::skeleton::turn_about(
                layout.to_model(pivot).extend(0.0).into(),
                Quat::from_rotation_z(roll_degrees.to_radians()),
            );
            Affine3A::from_translation(shift.extend(0.0)) * turn
        };
        // A face is about 15 cm wide, and a picture that leant as far as its owner would leave its frame.
        let lean = ((pose.head_metres.truncate() * 1.3).clamp_length_max(0.2) + shift_faces) * width
            + Vec2::Y * pose.breath * 0.012 * width;
        let late = self.body_degrees * body_follow;
        let body = motion(layout.chin().with_y(layout.floor()), 0.1 * late.z, lean + toward(late) * HEAD_TRAVEL * 0.5);
        let head = body * motion(layout.chin(), 0.6 * degrees.z, toward(degrees) * HEAD_TRAVEL);
        let features = (toward(degrees) * FEATURE_TRAVEL).extend(0.0);
        let tilt_degrees = if self.may_tilt { 0.25 * degrees.z - 0.08 * degrees.y } else { 0.0 };
        let whole = motion(layout.visible.point(Vec2::Y), tilt_degrees, lean + toward(degrees) * HEAD_TRAVEL);
        let [front, behind] = [features, -features].map(|shift| head * Affine3A::from_translation(shift));
        [Affine3A::IDENTITY, body, head, front, behind, whole]
    }
}

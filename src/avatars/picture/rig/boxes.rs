//! A picture's rig: four boxes, and the file that holds them.

use crate::base::files::{self, FileError};
use crate::base::versioned::{self, Versioned, VersionedError};
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 1 << 20;
pub const MIN_SIDE: f32 = 0.004;

#[derive(Debug, thiserror::Error)]
pub enum BoxesError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot use this as a picture rig: {0}")]
    Malformed(#[from] VersionedError),
    #[error("in this picture rig, {0} must lie within the picture, which runs from 0 to 1 each way, and have a size")]
    Outside(&'static str),
    #[error("in this picture rig, tilt_degrees must be from -180 to 180")]
    Tilt,
}

/// From the picture's top left, as shares of its width and height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// The sides are the character's own, so its left eye is usually on the picture's right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boxes {
    pub left_eye: Area,
    pub right_eye: Area,
    pub mouth: Area,
    pub body: Area,
    /// The eyes' and the mouth's boxes are each turned by this about their centres, clockwise.
    #[serde(default)]
    pub tilt_degrees: f32,
    /// Whether the mouth is drawn open. With `None`, the picture tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mouth_open: Option<bool>,
}

impl Area {
    /// Moved or cut to lie within the picture.
    pub fn around(centre: Vec2, size: Vec2) -> Self {
        let size = size.clamp(Vec2::splat(MIN_SIDE), Vec2::ONE);
        let corner = (centre - size / 2.0).clamp(Vec2::ZERO, 1.0 - size);
        Self { x: corner.x, y: corner.y, width: size.x, height: size.y }
    }

    pub fn between(a: Vec2, b: Vec2) -> Self {
        let [a, b] = [a, b].map(|corner| corner.clamp(Vec2::ZERO, Vec2::ONE));
        Self::around(a.midpoint(b), (a - b).abs())
    }

    /// From corners in the pixels of a picture of this size.
    pub fn of_pixels(corners: [glam::IVec2; 2], size: Vec2) -> Self {
        Self::between(corners[0].as_vec2() / size, corners[1].as_vec2() / size)
    }

    /// What takes the square from -1 to 1 to it, in the pixels of a picture of this size.
    pub fn frame(self, size: Vec2, tilt_degrees: f32) -> Affine2 {
        Affine2::from_scale_angle_translation(self.size() * size / 2.0, tilt_degrees.to_radians(), self.centre() * size)
    }

    /// The other way round, without the tilt.
    pub fn of_frame(frame: Affine2, size: Vec2) -> Self {
        Self::around(frame.translation / size, 2.0 * Vec2::new(frame.x_axis.length(), frame.y_axis.length()) / size)
    }

    pub fn min(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    pub fn size(self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }

    pub fn centre(self) -> Vec2 {
        self.min() + self.size() / 2.0
    }

    /// `local` runs from -1 to 1 across it.
    pub fn point(self, local: Vec2) -> Vec2 {
        self.centre() + local * self.size() / 2.0
    }

    pub fn local(self, point: Vec2) -> Vec2 {
        (point - self.centre()) / self.size() * 2.0
    }
}

/// What the features move relative to, in the units of [`Area`].
#[derive(Clone, Copy, Debug)]
pub struct FaceReference {
    pub between_eyes: Vec2,
    /// Two and a half times the eyes' distance wide, and from brow to chin. It may reach past the picture.
    pub area: Area,
}

impl Boxes {
    pub fn all(&self) -> [Area; 4] {
        [self.left_eye, self.right_eye, self.mouth, self.body]
    }

    pub fn all_mut(&mut self) -> [&mut Area; 4] {
        [&mut self.left_eye, &mut self.right_eye, &mut self.mouth, &mut self.body]
    }

    /// As [`Area::frame`], in the order of [`Self::all`].
    pub fn frames(&self, size: Vec2) -> [Affine2; 4] {
        let [left, right, mouth] =
            [self.left_eye, self.right_eye, self.mouth].map(|area| area.frame(size, self.tilt_degrees));
        [left, right, mouth, self.body.frame(size, 0.0)]
    }

    /// From the frames of the left eye, the right eye and the mouth. The body is what is `visible` under the chin.
    pub fn of_features(features: [Affine2; 3], size: Vec2, visible: Area) -> Self {
        let [left_eye, right_eye, mouth] = features.map(|frame| Area::of_frame(frame, size));
        let tilt_degrees = (features[2].x_axis.to_angle().to_degrees() * 10.0).round() / 10.0;
        let mut boxes = Self { left_eye, right_eye, mouth, body: visible, tilt_degrees, mouth_open: None };
        let face = boxes.face_reference(size.x / size.y).area;
        boxes.body = Area::between(visible.min().with_y(face.point(Vec2::Y * 1.3).y), visible.point(Vec2::ONE));
        boxes
    }

    /// `aspect` is the picture's width over its height.
    pub fn face_reference(&self, aspect: f32) -> FaceReference {
        let (left, right) = (self.left_eye.centre(), self.right_eye.centre());
        let between_eyes = left.midpoint(right);
        let width = 2.5 * ((left - right) / Vec2::new(1.0, aspect)).length().max(self.left_eye.width);
        // On most faces, drawn or not, the chin is as far under the mouth as six tenths of the eyes are above it.
        let to_mouth = (self.mouth.centre().y - between_eyes.y).max(0.15 * width * aspect);
        let brow = between_eyes.y - self.left_eye.height.max(self.right_eye.height) / 2.0 - 0.25 * to_mouth;
        let chin = between_eyes.y + 1.6 * to_mouth;
        FaceReference {
            between_eyes,
            area: Area { x: between_eyes.x - width / 2.0, y: brow, width, height: chin - brow },
        }
    }

    pub fn checked(self) -> Result<Self, BoxesError> {
        if self.tilt_degrees.abs() > 180.0 {
            return Err(BoxesError::Tilt);
        }
        let fits = |area: &Area| {
            area.min().min_element() >= 0.0
                && area.size().min_element() >= MIN_SIDE / 2.0
                && (area.min() + area.size()).max_element() <= 1.001
        };
        let mut named = self.all().into_iter().zip(["left_eye", "right_eye", "mouth", "body"]);
        named.find(|(area, _)| !fits(area)).map_or(Ok(self), |(_, name)| Err(BoxesError::Outside(name)))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, BoxesError> {
        versioned::parse::<Self>(&files::text(bytes), VERSION)?.checked()
    }

    pub fn read(path: &Path) -> Result<Self, BoxesError> {
        Self::parse(&files::read(path, MAX_BYTES)?)
    }

    pub fn text(&self) -> Result<String, BoxesError> {
        Ok(Versioned { version: VERSION, content: self }.text()?)
    }

    pub fn write(&self, path: &Path) -> Result<(), BoxesError> {
        Ok(files::write_atomically(path, self.text()?.as_bytes())?)
    }
}

/// `me.png` may have its rig in `me.rig.json`.
pub fn path_beside(picture: &Path) -> PathBuf {
    picture.with_extension("rig.json")
}

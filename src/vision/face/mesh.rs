//! Finds faces in a picture, and the 478 points of one. "Left" is always the person's own.

use crate::vision::crop::Crop;
use crate::vision::detector::{Detection, Detector};
use crate::vision::network::{Design, Network, NetworkError, sigmoid};
use crate::vision::runner::Runner;
use glam::{Vec2, Vec3};
use image::RgbaImage;

pub const POINTS: usize = 478;

/// The outer and inner corner of the left eye, then of the right.
pub const EYE_CORNERS: [[usize; 2]; 2] = [[263, 362], [33, 133]];
/// Each is followed by four points on its rim.
pub const IRISES: [usize; 2] = [473, 468];
pub const MOUTH_CORNERS: [usize; 2] = [291, 61];

/// How much larger than a face the square is on which the networks were trained.
const MARGIN: f32 = 1.5;

const DETECTOR: Design =
    Design { name: "face_detection", input_shape: &[1, 128, 128, 3], outputs: &[(0, 896 * 16), (1, 896)] };

/// Both meshes give their points first, and then whether there is a face. This one goes on with the flat points that
/// replace some of its own: those of [`REFINED`], and the right and the left iris.
const ATTENTION_MESH: Design = Design {
    name: "face_landmark",
    input_shape: &[1, 192, 192, 3],
    outputs: &[(0, 468 * 3), (6, 1), (1, 160), (2, 142), (3, 142), (4, 10), (5, 10)],
};
pub(super) const NEWER_MESH: Design =
    Design { name: "face_landmarks_detector", input_shape: &[1, 256, 256, 3], outputs: &[(0, POINTS * 3), (1, 1)] };

/// The lips, the right eye and the left eye. Each eye starts with the 16 points of its lids.
#[rustfmt::skip]
const REFINED: [&[u16]; 3] = [
    &[
        61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409,
        78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415,
        76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408,
        62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292, 183, 42, 41, 38, 12, 268, 271, 272, 407,
    ],
    &[
        33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173,
        130, 25, 110, 24, 23, 22, 26, 112, 243, 247, 30, 29, 27, 28, 56, 190,
        226, 31, 228, 229, 230, 231, 232, 233, 244, 113, 225, 224, 223, 222, 221, 189,
        35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121, 128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
    ],
    &[
        263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398,
        359, 255, 339, 254, 253, 252, 256, 341, 463, 467, 260, 259, 257, 258, 286, 414,
        446, 261, 448, 449, 450, 451, 452, 453, 464, 342, 445, 444, 443, 442, 441, 413,
        265, 353, 276, 283, 282, 295, 372, 340, 346, 347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336, 285, 417,
    ],
];

pub struct FaceMesh {
    detector: Detector,
    mesh: Network,
}

/// In the picture's pixels, with z away from the camera.
#[derive(Clone, Debug)]
pub struct Landmarks {
    pub points: [Vec3; POINTS],
}

impl FaceMesh {
    /// With the mesh that is built in.
    pub fn load() -> Result<Self, NetworkError> {
        Self::with(ATTENTION_MESH.load()?)
    }

    /// With the mesh of a [`super::bundle::Bundle`].
    pub fn with(mesh: Runner) -> Result<Self, NetworkError> {
        let detector = Detector::load(&DETECTOR, -1.0, &[(8, 2), (16, 6)], 0.5)?;
        Ok(Self { detector, mesh: Network::for_landmarks(mesh) })
    }

    pub fn find_faces(&mut self, picture: &RgbaImage, within: Crop) -> Vec<Crop> {
        let crop = |face: Detection| Crop {
            centre: face.centre,
            side: face.size.max_element() * MARGIN,
            along: (face.keys[1] - face.keys[0]).normalize_or(Vec2::X),
        };
        self.detector.detect(picture, within).into_iter().map(crop).collect()
    }

    /// `None` if the crop holds no face.
    pub fn landmarks(&mut self, picture: &RgbaImage, crop: Crop) -> Option<Landmarks> {
        let (to_picture, runner) = (self.mesh.look(picture, crop), &self.mesh.runner);
        let mut points = [Vec3::ZERO; POINTS];
        for (point, numbers) in points.iter_mut().zip(runner.output(0).as_chunks().0) {
            *point = Vec3::from_array(*numbers);
        }
        if runner.output(0).len() < 3 * POINTS {
            refine(&mut points, runner);
        }
        for point in &mut points {
            *point =
                to_picture.transform_point2(point.truncate()).extend(point.z * crop.side / self.mesh.side() as f32);
        }
        // A user's file may hold any network, whose points must not upset the arithmetic that follows.
        let landmarks = Landmarks { points };
        let is_sane = points.iter().all(|point| point.length() < 1e5) && landmarks.crop().side > 8.0;
        (sigmoid(runner.output(1)[0]) >= 0.5 && is_sane).then_some(landmarks)
    }

    /// The detector's crop is rough, so the face is looked at twice.
    pub fn settled_landmarks(&mut self, picture: &RgbaImage, detected: Crop) -> Option<Landmarks> {
        let rough = self.landmarks(picture, detected)?;
        Some(self.landmarks(picture, rough.crop()).unwrap_or(rough))
    }

    /// For a photo.
    pub fn largest_face(&mut self, picture: &RgbaImage) -> Option<Landmarks> {
        let faces = self.find_faces(picture, Crop::whole(picture));
        self.settled_landmarks(picture, faces.into_iter().max_by(|a, b| a.side.total_cmp(&b.side))?)
    }
}

fn refine(points: &mut [Vec3; POINTS], runner: &Runner) {
    let flat = |output| runner.output(output).as_chunks().0.iter().map(|numbers| Vec2::from_array(*numbers));
    for (part, indices) in REFINED.iter().enumerate() {
        for (index, place) in indices.iter().zip(flat(2 + part)) {
            let point = &mut points[usize::from(*index)];
            *point = place.extend(point.z);
        }
    }
    for (eye, first) in [IRISES[1], IRISES[0]].into_iter().enumerate() {
        let depth = REFINED[1 + eye][..16].iter().map(|lid| points[usize::from(*lid)].z).sum::<f32>() / 16.0;
        for (point, place) in points[first..].iter_mut().zip(flat(5 + eye)) {
            *point = place.extend(depth);
        }
    }
}

impl Landmarks {
    /// Where to look for this face in the next picture.
    pub fn crop(&self) -> Crop {
        let across = self.points[EYE_CORNERS[0][0]] - self.points[EYE_CORNERS[1][0]];
        let upright = Crop::around(self.points.iter().map(|point| point.truncate()), Vec2::X, MARGIN);
        Crop { along: across.truncate().normalize_or(Vec2::X), ..upright }
    }
}

//! How a head is turned and where it is, by fitting an average face to the points that expressions move least.

use crate::input::webcam::focal_pixels;
use crate::vision::face::mesh::Landmarks;
use glam::{Mat3, Quat, Vec2, Vec3, vec3};

/// A point on the left and its twin on the right, their weight, and the left one's place in centimetres from the
/// weighted middle of all. They are those of MediaPipe's canonical face, so angles are comparable with its own.
const RIGID: [([usize; 2], f32, Vec3); 18] = [
    ([4, 4], 0.0355, vec3(0.0, -0.2, 3.85)),
    ([6, 6], 0.016, vec3(0.0, 2.74, 2.05)),
    ([10, 10], 0.0042, vec3(0.0, 8.52, 0.74)),
    ([263, 33], 0.0587, vec3(4.45, 2.93, -0.57)),
    ([284, 54], 0.0077, vec3(6.27, 6.88, -2.31)),
    ([297, 67], 0.0091, vec3(3.52, 8.27, -0.01)),
    ([346, 117], 0.0098, vec3(5.26, 1.21, -0.77)),
    ([348, 119], 0.0146, vec3(3.3, 1.12, 0.13)),
    ([350, 121], 0.0186, vec3(1.82, 1.73, 0.48)),
    ([356, 127], 0.0052, vec3(7.74, 2.63, -5.75)),
    ([358, 129], 0.1206, vec3(1.79, -0.72, 1.11)),
    ([361, 132], 0.0056, vec3(7.27, -2.63, -5.99)),
    ([362, 133], 0.0533, vec3(1.86, 2.85, 0.02)),
    ([365, 136], 0.0669, vec3(5.09, -6.92, -3.03)),
    ([372, 143], 0.0148, vec3(6.41, 2.5, -2.18)),
    ([376, 147], 0.0143, vec3(6.23, -1.68, -2.08)),
    ([420, 198], 0.0255, vec3(1.25, 0.49, 1.94)),
    ([425, 205], 0.0473, vec3(3.83, -1.27, 0.4)),
];

/// A head turns about this, in centimetres on the average face.
const PIVOT: Vec3 = vec3(0.0, 0.0, -7.0);

#[derive(Clone, Copy)]
pub struct Head {
    /// In the pose's axes.
    pub rotation: Quat,
    /// The middle of the face, which is just behind the nose, with its depth among the landmarks'.
    pub middle_pixels: Vec3,
    pub pixels_per_metre: f32,
    picture_pixels: Vec2,
}

/// Each with its weight and its place on the average face.
fn rigid() -> impl Iterator<Item = (usize, f32, Vec3)> {
    let twins = |([left, right], weight, place): ([usize; 2], f32, Vec3)| {
        [(left, weight, place), (right, weight, place.with_x(-place.x))]
    };
    RIGID.into_iter().flat_map(twins)
}

impl Head {
    pub fn new(landmarks: &Landmarks, picture_pixels: Vec2) -> Self {
        let total: f32 = rigid().map(|(_, weight, _)| weight).sum();
        let middle_pixels = rigid().map(|(point, weight, _)| landmarks.points[point] * weight).sum::<Vec3>() / total;
        let mut head = Self { rotation: Quat::IDENTITY, middle_pixels, pixels_per_metre: 1.0, picture_pixels };
        let (mut covariance, mut spread) = (Mat3::ZERO, 0.0);
        for (point, weight, average) in rigid() {
            let seen = head.in_space(landmarks.points[point]) * weight;
            covariance += Mat3::from_cols(seen * average.x, seen * average.y, seen * average.z);
            spread += average.length_squared() * weight;
        }
        // The rotation nearest to a matrix is where the mean of it and its inverse transpose ends up.
        let size = covariance.determinant().cbrt();
        let mut turn = if size > 1e-3 { covariance / size } else { Mat3::IDENTITY };
        for _ in 0..6 {
            turn = (turn + turn.inverse().transpose()) / 2.0;
        }
        let stretch = turn.transpose() * covariance;
        head.rotation = Quat::from_mat3(&turn).normalize();
        head.pixels_per_metre = (100.0 * (stretch.x_axis.x + stretch.y_axis.y + stretch.z_axis.z) / spread).max(1.0);
        head
    }

    /// From the face's middle, in the pose's axes and without perspective, which makes nods look a fifth too large. A
    /// picture's y runs down and its z away. It is not mirrored, so its x is towards the person's left, as ours is.
    fn in_space(&self, point: Vec3) -> Vec3 {
        let (offset, from_centre) = (point - self.middle_pixels, point.truncate() - self.picture_pixels / 2.0);
        let flat = offset.truncate() + from_centre * offset.z / focal_pixels(self.picture_pixels);
        vec3(flat.x, -flat.y, -offset.z)
    }

    /// In centimetres, as if the face were of average size and looked straight ahead.
    pub fn on_face(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * self.in_space(point) * 100.0 / self.pixels_per_metre
    }

    /// From the camera.
    pub fn pivot_metres(&self) -> Vec3 {
        let seen = (self.middle_pixels.truncate() - self.picture_pixels / 2.0) * Vec2::new(1.0, -1.0);
        seen.extend(-focal_pixels(self.picture_pixels)) / self.pixels_per_metre + self.rotation * PIVOT / 100.0
    }
}

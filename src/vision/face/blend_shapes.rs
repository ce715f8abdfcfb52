//! Google's network that reads ARKit's shapes from a face's points.

use super::mesh::Landmarks;
use crate::pose::{Shape, Shapes};
use crate::vision::network::Design;
use crate::vision::runner::Runner;

pub(super) const DESIGN: Design =
    Design { name: "face_blendshapes", input_shape: &[1, POINTS.len(), 2], outputs: &[(0, 52)] };

/// Those that it looks at.
#[rustfmt::skip]
const POINTS: [u16; 146] = [
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65, 66, 67, 70, 78, 80,
    81, 82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136, 144, 145, 146, 148, 149, 150, 152, 153,
    154, 155, 157, 158, 159, 160, 161, 162, 163, 168, 172, 173, 176, 178, 181, 185, 191, 195, 197, 234, 246, 249, 251,
    263, 267, 269, 270, 276, 282, 283, 284, 285, 288, 291, 293, 295, 296, 297, 300, 308, 310, 311, 312, 314, 317, 318,
    321, 323, 324, 332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375, 377, 378, 379, 380, 381, 382, 384, 385, 386,
    387, 388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454, 466, 468, 469, 470, 471, 472, 473, 474, 475, 476, 477,
];

pub struct BlendShapes {
    runner: Runner,
    /// After a number for the neutral face, it gives the shapes in the order of their names. The last, the tongue's, it lacks.
    order: [Shape; 52],
}

impl BlendShapes {
    pub(super) fn new(runner: Runner) -> Self {
        let mut order = Shape::ALL;
        order.sort_by_key(|shape| shape.name());
        Self { runner, order }
    }

    pub fn read(&mut self, landmarks: &Landmarks) -> Shapes {
        for (place, point) in self.runner.input().as_chunks_mut().0.iter_mut().zip(POINTS) {
            *place = landmarks.points[usize::from(point)].truncate().to_array();
        }
        self.runner.run();
        let mut shapes = Shapes::default();
        for (shape, weight) in self.order.iter().zip(&self.runner.output(0)[1..]) {
            shapes[*shape] = if weight.is_nan() { 0.0 } else { weight.clamp(0.0, 1.0) };
        }
        shapes
    }
}

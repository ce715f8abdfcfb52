//! Reads what a single-shot detector says: for each cell of its grids, a score, a box and some key points.

use super::crop::{Border, Crop};
use super::network::{Design, Network, NetworkError, sigmoid};
use glam::Vec2;
use image::RgbaImage;

/// Boxes that share more of their area than this are of one thing.
const SAME_OVERLAP: f32 = 0.3;

pub struct Detector {
    network: Network,
    /// Each grid's cell size in pixels, and how many boxes a cell gives.
    grids: &'static [(usize, usize)],
    min_score: f32,
}

/// In the picture's pixels.
#[derive(Clone, Copy, Debug)]
pub struct Detection {
    pub centre: Vec2,
    pub size: Vec2,
    /// The first three. A face has its eyes there; a body its hips and a point above the head; a palm its wrist, and
    /// the knuckles of its first and middle finger.
    pub keys: [Vec2; 3],
}

impl Detector {
    pub fn load(
        design: &Design,
        black: f32,
        grids: &'static [(usize, usize)],
        min_score: f32,
    ) -> Result<Self, NetworkError> {
        Ok(Self { network: Network { runner: design.load()?, black, border: Border::Black }, grids, min_score })
    }

    /// The surest first. `within` must be upright.
    pub fn detect(&mut self, picture: &RgbaImage, within: Crop) -> Vec<Detection> {
        let (side, to_picture) = (self.network.side(), self.network.look(picture, within));
        let [boxes, logits] = [0, 1].map(|output| self.network.runner.output(output));
        let anchors = self.grids.iter().flat_map(|&(cell, count)| {
            let centre =
                move |index: usize| Vec2::new((index % (side / cell)) as f32, (index / (side / cell)) as f32) + 0.5;
            (0..(side / cell).pow(2) * count).map(move |index| centre(index / count) * cell as f32)
        });
        let candidate = |((anchor, numbers), logit): ((Vec2, &[f32]), &f32)| {
            let pair = |at: usize| Vec2::from_slice(&numbers[2 * at..]);
            let point = |at| to_picture.transform_point2(anchor + pair(at));
            let detection = || Detection {
                centre: point(0),
                size: to_picture.transform_vector2(pair(1)),
                keys: [point(2), point(3), point(4)],
            };
            Some(sigmoid(*logit)).filter(|score| *score >= self.min_score).map(|score| (score, detection()))
        };
        let rows = anchors.zip(boxes.chunks_exact(boxes.len() / logits.len())).zip(logits);
        let mut candidates: Vec<_> = rows.filter_map(candidate).collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut found = Vec::new();
        while !candidates.is_empty() {
            let best @ (_, surest) = candidates.remove(0);
            let mut same: Vec<_> =
                candidates.extract_if(.., |(_, other)| surest.overlap(other) > SAME_OVERLAP).collect();
            same.push(best);
            let total: f32 = same.iter().map(|(score, _)| score).sum();
            let mean = |of: &dyn Fn(&Detection) -> Vec2| {
                same.iter().map(|(score, detection)| of(detection) * *score).sum::<Vec2>() / total
            };
            found.push(Detection {
                centre: mean(&|detection| detection.centre),
                size: mean(&|detection| detection.size),
                keys: [0, 1, 2].map(|key| mean(&|detection| detection.keys[key])),
            });
        }
        found
    }
}

impl Detection {
    /// Intersection over union.
    fn overlap(&self, other: &Self) -> f32 {
        let reach = (self.size + other.size) / 2.0 - (self.centre - other.centre).abs();
        let shared = reach.min(self.size).min(other.size).max(Vec2::ZERO).element_product();
        shared / (self.size.element_product() + other.size.element_product() - shared)
    }
}

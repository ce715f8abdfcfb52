//! Finds palms in a picture, and the 21 points of one hand.

use super::crop::Crop;
use super::detector::{Detection, Detector};
use super::network::{Design, Network, NetworkError};
use glam::{Vec2, Vec3};
use image::RgbaImage;

/// The wrist, and then four for each finger from the thumb on, from the palm outwards.
pub const POINTS: usize = 21;
pub const WRIST: usize = 0;
/// The wrist and the knuckles, which hardly move against each other.
pub const PALM: [usize; 6] = [0, 1, 5, 9, 13, 17];

/// The next crop goes by these, as fingertips move too quickly.
const STEADY: [usize; 12] = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18];
const MIN_SCORE: f32 = 0.5;

const DETECTOR: Design =
    Design { name: "palm_detection", input_shape: &[1, 192, 192, 3], outputs: &[(0, 2016 * 18), (1, 2016)] };
const HAND: Design = Design {
    name: "hand_landmark",
    input_shape: &[1, 224, 224, 3],
    outputs: &[(0, POINTS * 3), (1, 1), (2, 1), (3, POINTS * 3)],
};

pub struct HandFinder {
    detector: Detector,
    hand: Network,
}

#[derive(Clone, Copy, Debug)]
pub struct HandLandmarks {
    pub pixels: [Vec2; POINTS],
    /// From the hand's middle, as on a hand of usual size, in the picture's axes: y runs down and z away.
    pub metres: [Vec3; POINTS],
    /// From -1 for surely a right hand to 1 for surely a left one.
    pub leftness: f32,
}

/// As the network was trained: fingers up, with room for them to stretch.
fn widened(tight: Crop, shift: f32, margin: f32) -> Crop {
    Crop { centre: tight.centre - tight.along.perp() * tight.side * shift, side: tight.side * margin, ..tight }
}

fn along(wrist: Vec2, knuckle: Vec2) -> Vec2 {
    (knuckle - wrist).normalize_or(Vec2::NEG_Y).perp()
}

impl HandFinder {
    pub fn load() -> Result<Self, NetworkError> {
        let detector = Detector::load(&DETECTOR, 0.0, &[(8, 2), (16, 6)], MIN_SCORE)?;
        Ok(Self { detector, hand: Network::for_landmarks(HAND.load()?) })
    }

    /// The surest first.
    pub fn find_hands(&mut self, picture: &RgbaImage, within: Crop) -> Vec<Crop> {
        let crop = |Detection { centre, size, keys }| {
            widened(Crop { centre, side: size.max_element(), along: along(keys[0], keys[2]) }, 0.5, 2.6)
        };
        self.detector.detect(picture, within).into_iter().map(crop).collect()
    }

    /// `None` if the crop holds no hand.
    pub fn landmarks(&mut self, picture: &RgbaImage, crop: Crop) -> Option<HandLandmarks> {
        let to_picture = self.hand.look(picture, crop);
        let [pixels, presence, rightness, metres] = [0, 1, 2, 3].map(|output| self.hand.runner.output(output));
        let flat = |numbers: &[f32], point: usize| Vec2::from_slice(&numbers[3 * point..]);
        (presence[0] >= MIN_SCORE).then(|| HandLandmarks {
            pixels: std::array::from_fn(|point| to_picture.transform_point2(flat(pixels, point))),
            metres: std::array::from_fn(|point| crop.along.rotate(flat(metres, point)).extend(metres[3 * point + 2])),
            leftness: 1.0 - 2.0 * rightness[0],
        })
    }
}

impl HandLandmarks {
    /// Where to look for this hand in the next picture.
    pub fn crop(&self) -> Crop {
        let knuckles = self.pixels[9].midpoint(self.pixels[5].midpoint(self.pixels[13]));
        let steady = STEADY.into_iter().map(|point| self.pixels[point]);
        widened(Crop::around(steady, along(self.pixels[WRIST], knuckles), 1.0), 0.1, 2.0)
    }

    pub fn palm_pixel(&self) -> Vec2 {
        PALM.map(|point| self.pixels[point]).into_iter().sum::<Vec2>() / PALM.len() as f32
    }

    /// How large the hand looks, whichever way it points.
    pub fn pixels_per_metre(&self) -> f32 {
        let spread = |points: [Vec2; POINTS]| {
            let middle = points.iter().sum::<Vec2>() / POINTS as f32;
            points.iter().map(|point| point.distance_squared(middle)).sum::<f32>().sqrt()
        };
        spread(self.pixels) / spread(self.metres.map(Vec3::truncate)).max(1e-3)
    }
}

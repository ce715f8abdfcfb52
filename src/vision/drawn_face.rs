//! Finds a drawn face, and tells what each pixel of it shows, with the two networks that `training/` makes.
//!
//! They see only brightness and alpha, so a drawing's colours cannot change what is found. Points are in its pixels.

use super::network::{Design, NetworkError, sigmoid};
use super::runner::Runner;
use glam::{Affine2, IVec2, UVec2, Vec2};
use image::{GrayAlphaImage, RgbaImage};

const TILE_PIXELS: usize = 128;
/// So that a face is whole in one of the tiles.
const TILE_STEP_PIXELS: f32 = 88.0;
const CELL_PIXELS: usize = 8;
const CELLS: usize = TILE_PIXELS / CELL_PIXELS;
/// The finder knows eyes that are 11 to 19 pixels apart. It is shown the figure at each of these sizes.
const FIGURE_PIXELS: [f32; 8] = [416.0, 300.0, 216.0, 156.0, 112.0, 80.0, 58.0, 42.0];

const CROP_PIXELS: usize = 96;
/// In eye distances: a crop's side, and how far its centre is under the eyes.
const CROP_SIDE: f32 = 96.0 / 42.0;
const CROP_DROP: f32 = 0.35;

/// Each look at a face: its scale, its shift in eye distances, and its turn in radians. Every other one is mirrored.
const LOOKS: [(f32, [f32; 2], f32); 8] = [
    (1.0, [0.0, 0.0], 0.0),
    (1.0, [0.02, 0.03], 0.0),
    (0.9, [0.0, -0.04], 0.05),
    (0.9, [-0.01, 0.05], -0.05),
    (1.1, [0.04, 0.0], -0.04),
    (1.1, [-0.04, 0.06], 0.04),
    (0.95, [-0.05, 0.01], -0.02),
    (1.05, [0.05, -0.03], 0.02),
];

const FINDER: Design = Design {
    name: "drawn_face_finder",
    input_shape: &[1, TILE_PIXELS, TILE_PIXELS, 2],
    outputs: &[(0, CELLS * CELLS * 5)],
};
const PARSER: Design = Design {
    name: "drawn_face_parser",
    input_shape: &[1, CROP_PIXELS, CROP_PIXELS, 2],
    outputs: &[(0, CROP_PIXELS * CROP_PIXELS * LABELS)],
};

/// In the order of the parser's outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// With its lashes, and also where something lies over it.
    Eye,
    /// With its lips.
    Mouth,
    Opening,
    /// Hair, brows and glasses.
    Front,
    Skin,
}

const LABELS: usize = 5;
pub type Shares = [f32; LABELS];

/// A picture as the networks see it, at every halving: brightness over mid-grey, and alpha.
pub struct Greys {
    levels: Vec<GrayAlphaImage>,
    is_opaque: bool,
}

impl Greys {
    pub fn new(picture: &RgbaImage) -> Self {
        let mut full = GrayAlphaImage::new(picture.width(), picture.height());
        for (grey, pixel) in full.pixels_mut().zip(picture.pixels()) {
            let [red, green, blue, alpha] = pixel.0.map(u32::from);
            let brightness = (77 * red + 150 * green + 29 * blue + 128) >> 8;
            grey.0 = [((brightness * alpha + 128 * (255 - alpha) + 127) / 255) as u8, alpha as u8];
        }
        let halved = |level: &GrayAlphaImage| {
            let half = UVec2::from(level.dimensions()) / 2;
            let mean = |x: u32, y: u32| {
                let block = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| level[(2 * x + right, 2 * y + down)]);
                [0, 1].map(|at| ((block.iter().map(|pixel| u32::from(pixel[at])).sum::<u32>() + 2) / 4) as u8).into()
            };
            (half.min_element() > 0).then(|| GrayAlphaImage::from_fn(half.x, half.y, mean))
        };
        let is_opaque = full.pixels().all(|pixel| pixel[1] == 255);
        Self { levels: std::iter::successors(Some(full), halved).collect(), is_opaque }
    }

    /// For MediaPipe's networks, with how many times smaller than the picture it is.
    pub fn as_photo(&self, side_pixels: u32) -> (RgbaImage, f32) {
        let larger = self.levels.iter().filter(|level| level.width().max(level.height()) > side_pixels).count();
        let halvings = larger.min(self.levels.len() - 1);
        let level = &self.levels[halvings];
        let opaque = |x, y| [level[(x, y)][0], level[(x, y)][0], level[(x, y)][0], 255].into();
        (RgbaImage::from_fn(level.width(), level.height(), opaque), 2f32.powi(halvings as i32))
    }

    /// `to_picture` takes the pixels of the square `input` to the picture's.
    fn sample(&self, to_picture: Affine2, input: &mut [f32]) {
        let halvings = (to_picture.x_axis.length().log2() as usize).min(self.levels.len() - 1);
        let (level, side) = (&self.levels[halvings], (input.len() / 2).isqrt());
        let to_level = Affine2::from_scale(Vec2::splat(0.5f32.powi(halvings as i32))) * to_picture;
        let last = UVec2::from(level.dimensions()).as_ivec2() - 1;
        let at = |place: IVec2| {
            let place = if self.is_opaque { place.clamp(IVec2::ZERO, last) } else { place }.as_uvec2();
            Vec2::from(level.get_pixel_checked(place.x, place.y).map_or([128, 0], |pixel| pixel.0).map(f32::from))
        };
        let between = |point: Vec2| {
            let point = (to_level.transform_point2(point) - 0.5).clamp(Vec2::splat(-2.0), last.as_vec2() + 2.0);
            // Moved to where truncating rounds down, which is far quicker than `floor`.
            let low = (point + 2.0).as_ivec2() - 2;
            let share = point - low.as_vec2();
            let row = |low: IVec2| at(low).lerp(at(low + IVec2::X), share.x);
            row(low).lerp(row(low + IVec2::Y), share.y)
        };
        for (index, pixel) in input.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let corner = Vec2::new((index % side) as f32, (index / side) as f32);
            let steps = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
            let sum: Vec2 = steps.iter().map(|step| between(corner + Vec2::from(*step))).sum();
            *pixel = (sum / (2.0 * 255.0) - 1.0).into();
        }
    }
}

/// How likely each label is at each place round a face, averaged over several looks.
#[derive(Default)]
pub struct Parsing {
    /// From the cells of `shares` to the picture. The eyes are level in them, about the middle column.
    pub to_picture: Affine2,
    to_cells: Affine2,
    shares: Vec<Shares>,
}

impl Parsing {
    pub const SIDE: i32 = 144;
    pub const EYE_DISTANCE: f32 = Self::SIDE as f32 / CROP_SIDE;

    pub fn cell(&self, place: IVec2) -> Shares {
        cell_of(&self.shares, Self::SIDE, place)
    }

    pub fn at(&self, point: Vec2) -> Shares {
        between_cells(&self.shares, Self::SIDE, self.to_cells.transform_point2(point))
    }
}

fn cell_of(shares: &[Shares], side: i32, place: IVec2) -> Shares {
    if place.min_element() < 0 || place.max_element() >= side {
        return Shares::default();
    }
    shares.get((place.y * side + place.x) as usize).copied().unwrap_or_default()
}

fn between_cells(shares: &[Shares], side: i32, point: Vec2) -> Shares {
    let point = (point - 0.5).clamp(Vec2::splat(-2.0), Vec2::splat(side as f32));
    let low = (point + 2.0).as_ivec2() - 2;
    let share = point - low.as_vec2();
    let mix = |a: Shares, b: Shares, share: f32| std::array::from_fn(|at| a[at] + (b[at] - a[at]) * share);
    let row = |low: IVec2| mix(cell_of(shares, side, low), cell_of(shares, side, low + IVec2::X), share.x);
    mix(row(low), row(low + IVec2::Y), share.y)
}

pub struct Candidate {
    /// The one on the picture's left comes first.
    pub eyes: [Vec2; 2],
    /// The sum of the likelihoods of all the cells that see it.
    pub support: f32,
}

pub struct DrawnFaces {
    finder: Runner,
    parser: Runner,
}

impl DrawnFaces {
    pub fn load() -> Result<Self, NetworkError> {
        Ok(Self { finder: FINDER.load()?, parser: PARSER.load()? })
    }

    /// Between these corners, the likeliest first.
    pub fn candidates(&mut self, picture: &Greys, [low, high]: [Vec2; 2]) -> Vec<Candidate> {
        let mut hits = Vec::new();
        for figure_pixels in FIGURE_PIXELS {
            let step = (high - low).max_element() / figure_pixels;
            let counts = (((high - low) / step - TILE_PIXELS as f32) / TILE_STEP_PIXELS + 1.1).ceil().max(Vec2::ONE);
            for tile in 0..counts.element_product() as u32 {
                let place = UVec2::new(tile % counts.x as u32, tile / counts.x as u32).as_vec2();
                let corner = (place - (counts - 1.0) / 2.0) * TILE_STEP_PIXELS - TILE_PIXELS as f32 / 2.0;
                let corner = low.midpoint(high) + corner * step;
                hits.extend(self.hits(picture, Affine2::from_scale_angle_translation(Vec2::splat(step), 0.0, corner)));
            }
        }
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut faces: Vec<(f32, [Vec2; 2])> = Vec::new();
        for (score, eyes) in hits {
            let is_same = |own: &[Vec2; 2]| (0..2).all(|at| own[at].distance(eyes[at]) < 0.4 * own[0].distance(own[1]));
            if let Some((total, own)) = faces.iter_mut().find(|(_, own)| is_same(own)) {
                *total += score;
                *own = [0, 1].map(|at| own[at].lerp(eyes[at], score / *total));
            } else {
                faces.push((score, eyes));
            }
        }
        faces.sort_by(|a, b| b.0.total_cmp(&a.0));
        faces.into_iter().map(|(support, eyes)| Candidate { eyes, support }).collect()
    }

    fn hits(&mut self, picture: &Greys, to_picture: Affine2) -> Vec<(f32, [Vec2; 2])> {
        picture.sample(to_picture, self.finder.input());
        self.finder.run();
        let mut hits = Vec::new();
        for (index, [logit, offsets @ ..]) in self.finder.output(0).as_chunks::<5>().0.iter().enumerate() {
            let middle = Vec2::new((index % CELLS) as f32, (index / CELLS) as f32) + 0.5;
            let eye = |at: usize| {
                to_picture.transform_point2((middle + Vec2::from_slice(&offsets[at..])) * CELL_PIXELS as f32)
            };
            if sigmoid(*logit) > 0.15 && offsets[2] - offsets[0] > 0.5 {
                hits.push((sigmoid(*logit), [eye(0), eye(2)]));
            }
        }
        hits
    }

    /// For a first look.
    pub fn glance(&mut self, picture: &Greys, eyes: [Vec2; 2]) -> Parsing {
        self.parse_in(picture, eyes, &LOOKS[..2])
    }

    pub fn parse(&mut self, picture: &Greys, eyes: [Vec2; 2]) -> Parsing {
        self.parse_in(picture, eyes, &LOOKS)
    }

    fn parse_in(&mut self, picture: &Greys, [first, second]: [Vec2; 2], looks: &[(f32, [f32; 2], f32)]) -> Parsing {
        let across = second - first;
        // In eye distances, from the crop's centre.
        let face = Affine2::from_cols(across, across.perp(), first.midpoint(second) + across.perp() * CROP_DROP);
        let square = |side: f32| {
            Affine2::from_scale_angle_translation(Vec2::splat(CROP_SIDE / side), 0.0, Vec2::splat(-CROP_SIDE / 2.0))
        };
        let to_picture = face * square(Parsing::SIDE as f32);
        let mut shares = vec![Shares::default(); Parsing::SIDE.pow(2) as usize];
        for (index, (scale, shift, radians)) in looks.iter().enumerate() {
            let scale = Vec2::new(if index % 2 == 0 { 1.0 } else { -1.0 }, 1.0) * scale;
            let crop = face
                * Affine2::from_scale_angle_translation(scale, *radians, (*shift).into())
                * square(CROP_PIXELS as f32);
            let (seen, to_crop) = (self.look(picture, crop), crop.inverse() * to_picture);
            for (at, sum) in (0..).zip(&mut shares) {
                let point =
                    to_crop.transform_point2(IVec2::new(at % Parsing::SIDE, at / Parsing::SIDE).as_vec2() + 0.5);
                let own = between_cells(
                    &seen,
                    CROP_PIXELS as i32,
                    point.clamp(Vec2::splat(0.5), Vec2::splat(CROP_PIXELS as f32 - 0.5)),
                );
                *sum = std::array::from_fn(|label| sum[label] + own[label] / looks.len() as f32);
            }
        }
        Parsing { to_picture, to_cells: to_picture.inverse(), shares }
    }

    /// Each of the parser's cells has, for each label, the logits of its four pixels.
    fn look(&mut self, picture: &Greys, to_picture: Affine2) -> Vec<Shares> {
        picture.sample(to_picture, self.parser.input());
        self.parser.run();
        let cells = self.parser.output(0).as_chunks::<{ 4 * LABELS }>().0;
        let shares = |index: usize| {
            let (x, y) = (index % CROP_PIXELS, index / CROP_PIXELS);
            let cell = &cells[y / 2 * CROP_PIXELS / 2 + x / 2];
            std::array::from_fn(|label| sigmoid(cell[4 * label + y % 2 * 2 + x % 2]))
        };
        (0..CROP_PIXELS * CROP_PIXELS).map(shares).collect()
    }
}

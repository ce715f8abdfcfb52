//! What a seed says about a face.
//!
//! A saved seed must give the same face in every release. So each trait is drawn by its own name, which lets new ones be
//! added; but a trait's name, range and list of choices must never change.

use crate::settings::Color;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eyes {
    Dots,
    Round,
    Almond,
    Sleepy,
    Lashes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nose {
    Button,
    Hook,
    Long,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hair {
    Bald,
    Crop,
    Fringe,
    Parted,
    Spiky,
    Curly,
    Bob,
    Long,
    Bun,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Headwear {
    None,
    Beanie,
    Cap,
    Band,
    Headphones,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glasses {
    None,
    Round,
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cheeks {
    Plain,
    Blush,
    Freckles,
    Moustache,
    Beard,
}

/// Lengths are in head radii, and places on the skull in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Genes {
    pub width: f32,
    pub height: f32,
    pub taper: f32,
    pub crown: f32,
    pub bump: f32,
    pub boxiness: f32,
    pub eyes: Eyes,
    pub eye_size: f32,
    pub eye_spacing: f32,
    pub eye_level: f32,
    pub brow_weight: f32,
    pub brow_slant: f32,
    pub nose: Nose,
    pub mouth_width: f32,
    pub resting_smile: f32,
    pub ear_size: f32,
    pub hair: Hair,
    /// 1 or -1.
    pub parting_side: f32,
    pub headwear: Headwear,
    pub glasses: Glasses,
    pub cheeks: Cheeks,
    pub skin: Color,
    pub hair_color: Color,
    pub shirt: Color,
    pub accent: Color,
}

const SKINS: [u32; 7] = [0xffe6d2, 0xfbd5b5, 0xf2c299, 0xe2a87c, 0xc98d62, 0xb07850, 0x94623f];
const HAIRS: [u32; 10] =
    [0x3c3640, 0x54392e, 0x7a4c30, 0xa8672f, 0xd2622e, 0xe9c063, 0xd8d6dc, 0x4f7fc4, 0xee8fb0, 0x3c3640];
const CLOTHS: [u32; 8] = [0xe2574c, 0xf2a541, 0xf5d45c, 0x5fae72, 0x3fa7a3, 0x4a78c9, 0x8d6cc4, 0xf08fa8];

struct Seed(u32);

impl Seed {
    /// From 0 to 1: FNV-1a of the name, started from the seed, through SplitMix64's finish.
    fn share(&self, name: &str) -> f32 {
        let hash = name.bytes().fold(u64::from(self.0) ^ 0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (hash >> 40) as f32 / (1 << 24) as f32
    }

    fn between(&self, name: &str, low: f32, high: f32) -> f32 {
        low + (high - low) * self.share(name)
    }

    fn one_of<T: Copy>(&self, name: &str, choices: &[T]) -> T {
        choices[(f64::from(self.share(name)) * choices.len() as f64) as usize]
    }
}

impl Genes {
    pub fn new(seed: u32) -> Self {
        let seed = Seed(seed);
        let color = |rgb: u32| Color([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8]);
        let shirt = seed.one_of("shirt", &[0, 1, 2, 3, 4, 5, 6, 7]);
        let hair = {
            use Hair::*;
            seed.one_of(
                "hair",
                &[Bald, Crop, Crop, Fringe, Fringe, Parted, Parted, Spiky, Curly, Curly, Bob, Bob, Long, Long, Bun],
            )
        };
        let headwear = {
            use Headwear::*;
            let fitting: &[_] = if matches!(hair, Hair::Bun | Hair::Spiky | Hair::Curly) {
                &[None, None, None, Band]
            } else {
                &[None, None, None, None, Beanie, Cap, Headphones]
            };
            seed.one_of("headwear", fitting)
        };
        let cheeks = {
            use Cheeks::*;
            let fitting: &[_] = if matches!(hair, Hair::Bob | Hair::Long | Hair::Bun) {
                &[Plain, Blush, Blush, Freckles]
            } else {
                &[Plain, Plain, Blush, Freckles, Moustache, Beard]
            };
            seed.one_of("cheeks", fitting)
        };
        Self {
            width: seed.between("width", 0.82, 0.98),
            height: seed.between("height", 0.95, 1.08),
            taper: seed.between("taper", -0.05, 0.17),
            crown: seed.between("crown", -0.04, 0.08),
            bump: seed.between("bump", 0.0, 0.15),
            boxiness: seed.between("boxiness", 0.0, 0.2),
            eyes: seed.one_of("eyes", &[Eyes::Dots, Eyes::Round, Eyes::Almond, Eyes::Sleepy, Eyes::Lashes]),
            eye_size: seed.between("eye size", 0.125, 0.16),
            eye_spacing: seed.between("eye spacing", 0.33, 0.42),
            eye_level: seed.between("eye level", -0.1, -0.02),
            brow_weight: seed.between("brow weight", 0.9, 1.9),
            brow_slant: seed.between("brow slant", -0.15, 0.25),
            nose: seed.one_of("nose", &[Nose::Button, Nose::Hook, Nose::Long, Nose::Wide]),
            mouth_width: seed.between("mouth width", 0.16, 0.25),
            resting_smile: seed.between("resting smile", 0.15, 0.45),
            ear_size: seed.between("ear size", 0.15, 0.21),
            parting_side: seed.one_of("parting side", &[1.0, -1.0]),
            glasses: seed.one_of(
                "glasses",
                &[Glasses::None, Glasses::None, Glasses::None, Glasses::None, Glasses::Round, Glasses::Square],
            ),
            skin: color(seed.one_of("skin", &SKINS)),
            hair_color: color(seed.one_of("hair colour", &HAIRS)),
            shirt: color(CLOTHS[shirt]),
            accent: color(CLOTHS[(shirt + seed.one_of("accent", &[2, 3, 4, 5, 6])) % CLOTHS.len()]),
            hair,
            headwear,
            cheeks,
        }
    }
}

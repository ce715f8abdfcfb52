//! PNGTuber Plus's `.save` file: JSON with an object for each sprite. Lengths are in pixels, with y down.

use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::{GROUP_DEPTH, LAYERS};
use glam::Vec2;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;

pub const COSTUMES: usize = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sprite {
    identification: f64,
    parent_id: Option<f64>,
    pub path: String,
    /// A PNG in base 64. Early versions of the program did not store it.
    #[serde(default)]
    pub image_data: Option<String>,
    /// Of its origin from its parent's, and of its picture's centre from that.
    #[serde(deserialize_with = "vector")]
    pub pos: Vec2,
    #[serde(deserialize_with = "vector")]
    pub offset: Vec2,
    pub zindex: f32,
    /// 1 shows it only while not, and 2 only while.
    pub show_talk: f32,
    pub show_blink: f32,
    #[serde(flatten)]
    pub motion: Motion,
    #[serde(default)]
    costume_layers: String,
    /// Side by side in its picture.
    #[serde(default)]
    pub frames: f32,
    #[serde(default)]
    pub anim_speed: f32,
    /// Its children show only within it.
    #[serde(default)]
    pub clipped: bool,
    /// The key that hides it.
    #[serde(default)]
    toggle: Option<String>,
}

/// As the program counts, for 60 steps a second.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Motion {
    pub x_amp: f32,
    pub x_frq: f32,
    pub y_amp: f32,
    pub y_frq: f32,
    pub drag: f32,
    pub rot_drag: f32,
    pub r_limit_min: f32,
    pub r_limit_max: f32,
    pub stretch_amount: f32,
    pub ignore_bounce: bool,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            x_amp: 0.0,
            x_frq: 0.0,
            y_amp: 0.0,
            y_frq: 0.0,
            drag: 0.0,
            rot_drag: 0.0,
            r_limit_min: -180.0,
            r_limit_max: 180.0,
            stretch_amount: 0.0,
            ignore_bounce: false,
        }
    }
}

pub fn damaged(cause: impl ToString) -> PictureError {
    PictureError::Damaged { format: "PNGTuber Plus", cause: cause.to_string() }
}

/// As Godot writes one: `Vector2(72, -89)`.
fn vector<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
    let text = String::deserialize(deserializer)?;
    let numbers = || {
        let (x, y) = text.split_once('(')?.1.trim_end().strip_suffix(')')?.split_once(',')?;
        Some(Vec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
            .filter(|vector| vector.abs().cmplt(Vec2::splat(1e5)).all())
    };
    numbers().ok_or(serde::de::Error::custom("a place is not as Vector2(72, -89)"))
}

impl Sprite {
    pub fn costumes(&self) -> [bool; COSTUMES] {
        let flags: Vec<f32> = serde_json::from_str(&self.costume_layers).unwrap_or_default();
        std::array::from_fn(|costume| flags.get(costume).is_none_or(|flag| *flag == 1.0))
    }

    pub fn toggle_key(&self) -> Option<&str> {
        self.toggle.as_deref().filter(|key| !matches!(*key, "null" | ""))
    }

    /// It may be a path of another system.
    pub fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\', ':']).next().unwrap_or_default()
    }
}

/// Each with the place of its parent, which comes before it. Sprites of the same depth are drawn in this order.
pub fn parse(bytes: &[u8]) -> Result<Vec<(Sprite, Option<usize>)>, PictureError> {
    let by_key: BTreeMap<String, Sprite> =
        crate::base::json::parse_object(&crate::base::files::text(bytes)).map_err(damaged)?;
    LAYERS.check(by_key.len())?;
    let mut waiting: Vec<_> = by_key.into_values().collect();
    let known: Vec<_> = waiting.iter().map(|sprite| sprite.identification).collect();
    for sprite in &mut waiting {
        sprite.parent_id.take_if(|parent| !known.contains(parent));
    }
    let mut ordered = Vec::new();
    add_children(None, 0, &mut waiting, &mut ordered)?;
    if waiting.is_empty() { Ok(ordered) } else { Err(damaged("its sprites are each other's parents")) }
}

fn add_children(
    parent: Option<usize>,
    depth: usize,
    waiting: &mut Vec<Sprite>,
    ordered: &mut Vec<(Sprite, Option<usize>)>,
) -> Result<(), PictureError> {
    GROUP_DEPTH.check(depth)?;
    let parent_id = parent.map(|parent| ordered[parent].0.identification);
    for child in waiting.extract_if(.., |sprite| sprite.parent_id == parent_id).collect::<Vec<_>>() {
        ordered.push((child, parent));
        add_children(Some(ordered.len() - 1), depth + 1, waiting, ordered)?;
    }
    Ok(())
}

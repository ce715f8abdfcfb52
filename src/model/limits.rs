//! The largest model that is loaded. Each limit is checked before the memory for it is taken.

#[derive(Debug, thiserror::Error)]
#[error("it has {found} {what}, and the limit is {most}")]
pub struct OverLimit {
    what: &'static str,
    found: usize,
    most: usize,
}

pub struct Limit {
    pub what: &'static str,
    pub most: usize,
}

pub const FILE_MEGABYTES: Limit = Limit { what: "MB of files", most: 1024 };
pub const JSON_MEGABYTES: Limit = Limit { what: "MB of JSON outside its buffers and pictures", most: 64 };
pub const JSON_TREE_MEGABYTES: Limit = Limit { what: "MB of JSON once unpacked", most: 1024 };
pub const NODES: Limit = Limit { what: "nodes", most: 60_000 };
pub const JOINTS: Limit = Limit { what: "joints", most: 65_535 };
pub const VERTICES: Limit = Limit { what: "vertices", most: 2_500_000 };
pub const TRIANGLES: Limit = Limit { what: "triangles", most: 5_000_000 };
pub const PRIMITIVES: Limit = Limit { what: "primitives", most: 60_000 };
pub const MATERIALS: Limit = Limit { what: "materials", most: 2000 };
pub const MORPHS: Limit = Limit { what: "morph targets", most: 20_000 };
pub const MORPH_DELTAS: Limit = Limit { what: "vertices moved by morph targets", most: 40_000_000 };
pub const EXPRESSIONS: Limit = Limit { what: "expressions", most: 5000 };
pub const SPRINGS: Limit = Limit { what: "springs", most: 10_000 };
pub const SPRING_JOINTS: Limit = Limit { what: "spring joints", most: 10_000 };
pub const COLLIDERS: Limit = Limit { what: "spring colliders", most: 2000 };
pub const ANIMATIONS: Limit = Limit { what: "animations", most: 2000 };
pub const ANIMATION_KEYS: Limit = Limit { what: "animation keys", most: 10_000_000 };
pub const ANIMATION_TRACKS: Limit = Limit { what: "animation tracks", most: 500_000 };
/// Each is read on every tick while its animation plays.
pub const TRACKS_AT_ONCE: Limit = Limit { what: "tracks in one animation", most: 20_000 };
pub const CLIP_SECONDS: Limit = Limit { what: "seconds of animation", most: 600 };
/// Accessors can share their bytes, so a small file could otherwise ask for hours of work.
pub const ELEMENTS_READ: Limit = Limit { what: "values to read for its vertices and morph targets", most: 300_000_000 };
pub const PICTURE_SIDE: Limit = Limit { what: "pixels along one side of a texture", most: 16_384 };
/// 8192 pixels a side. These formats are in memory at their full size before they can be scaled down.
pub const WHOLE_PICTURE_MEGAPIXELS: Limit = Limit { what: "megapixels in one JPEG, WebP or interlaced PNG", most: 67 };
pub const PICTURE_MEGAPIXELS: Limit = Limit { what: "megapixels of textures", most: 800 };

const NAME_LETTERS: usize = 200;

/// For text from a file that is copied many times, or shown.
pub fn shortened(text: &str) -> String {
    text.chars().take(NAME_LETTERS).collect()
}

impl Limit {
    pub fn check(&self, found: usize) -> Result<usize, OverLimit> {
        if found <= self.most { Ok(found) } else { Err(OverLimit { what: self.what, found, most: self.most }) }
    }

    /// For a limit in megapixels.
    pub fn check_pixels(&self, pixels: u64) -> Result<usize, OverLimit> {
        self.check(pixels.div_ceil(1_000_000) as usize)
    }
}

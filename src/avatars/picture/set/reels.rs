//! Reads all of a set's files onto one canvas. A still picture is a reel of one frame.

use super::aligning::{self, Fit};
use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::{FILES_MEGABYTES, FRAMES, FRAMES_MEGAPIXELS};
use crate::avatars::picture::files::frames::{Frame, PictureFile, scale_to_fit, scaled};
use crate::avatars::picture::patch::{Patch, around_all};
use crate::base::parallel;
use crate::model::memory::Memory;
use glam::{IVec2, UVec2};
use std::collections::HashSet;
use std::path::Path;

/// A larger picture is scaled down to this, which is still twice the source's usual size.
const KEPT_SIDE_PIXELS: u32 = 2304;
/// Of all frames together. On the GPU, each takes five and a third bytes.
const KEPT_PIXELS: f32 = 100e6;

pub struct Reel {
    /// Each with how many seconds it lasts.
    pub frames: Vec<(Patch, f32)>,
}

pub struct Reels {
    /// For each path.
    pub reels: Vec<Reel>,
    pub canvas: IVec2,
    /// Where the first picture lies on it.
    pub main_corners: [IVec2; 2],
    pub is_pixel_art: bool,
}

pub fn read(paths: &[&Path]) -> Result<Reels, PictureError> {
    let (memory, mut files) = (Memory::default(), Vec::new());
    for path in paths {
        files.push(PictureFile::open(path, &memory)?);
        FILES_MEGABYTES.check(files.iter().map(|file| file.bytes.len()).sum::<usize>() >> 20)?;
        FRAMES.check(files.iter().map(|file| file.frame_count).sum())?;
        FRAMES_MEGAPIXELS.check_pixels(files.iter().map(PictureFile::pixel_count).sum())?;
    }
    let largest = files.iter().map(|file| file.size).fold(UVec2::ONE, UVec2::max);
    let pixels: u64 = files.iter().map(PictureFile::pixel_count).sum();
    let scale = scale_to_fit(largest, KEPT_SIDE_PIXELS).min((KEPT_PIXELS / pixels as f32).sqrt());
    let decoded = parallel::map(&files, |file| file.frames(scale, &memory));
    drop(files);

    let mut reels: Vec<Reel> = Vec::new();
    let mut is_crisp = false;
    for frames in decoded {
        let whole = |Frame { pixels, seconds }| (Patch::whole(pixels), seconds);
        let mut frames: Vec<_> = frames?.into_iter().map(whole).collect();
        let fit = reels.first().map_or(Fit::NONE, |main| aligning::fit(&main.frames[0].0, &frames[0].0));
        is_crisp |= reels.is_empty() && scale == 1.0 && is_pixel_art(&frames[0].0);
        for (frame, _) in &mut frames {
            let size = frame.size().as_vec2() * fit.scale;
            memory.ensure(20 * size.element_product() as usize)?;
            let pixels = std::mem::take(&mut frame.pixels);
            frame.pixels = if is_crisp && fit.scale != 1.0 {
                let size = size.round().as_uvec2().max(UVec2::ONE);
                image::imageops::resize(&pixels, size.x, size.y, image::imageops::FilterType::Nearest)
            } else {
                scaled(pixels, fit.scale)
            };
            frame.corner = fit.shift;
        }
        reels.push(Reel { frames });
    }
    let main = reels[0].frames[0].0.corners();
    // The margins of the others would only make the canvas larger.
    for (frame, _) in reels.iter_mut().flat_map(|reel| &mut reel.frames) {
        *frame = frame.trimmed();
    }
    let shown = reels.iter().flat_map(|reel| &reel.frames).filter(|(frame, _)| !frame.is_empty());
    let [low, high] = around_all(shown.map(|(frame, _)| frame.corners()).chain([main])).unwrap_or(main);
    for (frame, _) in reels.iter_mut().flat_map(|reel| &mut reel.frames) {
        frame.corner -= low;
    }
    memory.ensure(20 * (high - low).as_usizevec2().element_product())?;
    Ok(Reels { reels, canvas: high - low, main_corners: main.map(|corner| corner - low), is_pixel_art: is_crisp })
}

/// It has few colours and no soft edges, and is either small or made of blocks.
pub fn is_pixel_art(picture: &Patch) -> bool {
    let mut colors = HashSet::new();
    let (mut runs, mut short_runs) = (0, 0);
    for run in picture.rows().flat_map(|row| row.chunk_by(|a, b| a == b || (a[3] == 0 && b[3] == 0))) {
        if run[0][3] > 0 {
            colors.insert(run[0]);
            runs += 1;
            short_runs += usize::from(run.len() < 3);
        }
        if colors.len() > 128 || !matches!(run[0][3], 0 | 255) {
            return false;
        }
    }
    let is_small = picture.size().max_element() <= if colors.len() <= 48 { 256 } else { 128 };
    is_small || (short_runs == 0 && runs > 0 && is_in_bands(picture))
}

/// Whether each row comes at least three times running.
fn is_in_bands(picture: &Patch) -> bool {
    picture.rows().collect::<Vec<_>>().chunk_by(|a, b| a == b).all(|band| band.len() >= 3)
}

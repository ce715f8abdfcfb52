//! An avatar from PNGTuber Plus: [`save`] reads its sprites, and [`motion`] moves them.

pub mod motion;
mod save;

use super::error::{FRAMES, LAYERS_MEGAPIXELS, MAX_SIDE_PIXELS, PictureError, check_size};
use super::files::frames::PictureFile;
use super::layers::blend::{self, Blend};
use super::layers::document;
use super::mesh::Mesh;
use super::patch::{Patch, around_all};
use super::portrait::{self, Traits};
use super::rig::{guess, visible_area};
use super::sheet::Sheet;
use super::showing::When;
use super::warp::{Binding, JOINTS, Layout};
use crate::model::Model;
use crate::model::character::{Expression, Switching};
use crate::model::memory::Memory;
use crate::puppet::Puppet;
use base64::Engine;
use glam::{Affine2, IVec2, Vec2};
use motion::Sprites;
use save::{COSTUMES, Sprite};
use std::path::Path;

/// Round the sprites, so that each has a soft edge.
const MARGIN_PIXELS: i32 = 16;

struct Placed {
    sprite: Sprite,
    parent: Option<usize>,
    file: PictureFile,
    /// In the file's pixels.
    origin: Vec2,
    frame_count: i32,
}

impl Placed {
    /// Of each of its frames.
    fn corners(&self) -> [IVec2; 2] {
        let size = self.file.size.as_ivec2() / IVec2::new(self.frame_count, 1);
        let corner = (self.origin + self.sprite.offset - size.as_vec2() / 2.0).floor().as_ivec2();
        [corner, corner + size]
    }
}

fn place(bytes: &[u8], path: &Path) -> Result<Vec<Placed>, PictureError> {
    let (memory, mut placed) = (Memory::default(), Vec::<Placed>::new());
    memory.ensure(3 * bytes.len())?;
    for (mut sprite, parent) in save::parse(bytes)? {
        let file = match sprite.image_data.take() {
            Some(text) => {
                let bytes = base64::prelude::BASE64_STANDARD.decode(text).map_err(save::damaged)?;
                PictureFile::new(sprite.file_name().as_ref(), bytes, &memory)?
            }
            // The path in the file is a stranger's word, and may name a server.
            None => PictureFile::open(&path.with_file_name(sprite.file_name()), &memory)?,
        };
        let frame_count = (sprite.frames as u32).clamp(1, file.size.x.max(1));
        check_size(sprite.file_name().as_ref(), file.size / glam::UVec2::new(frame_count, 1), MAX_SIDE_PIXELS)?;
        let origin = sprite.pos + parent.map_or(Vec2::ZERO, |parent| placed[parent].origin);
        placed.push(Placed { sprite, parent, file, origin, frame_count: frame_count as i32 });
        FRAMES.check(placed.iter().map(|own| own.frame_count as usize).sum())?;
        LAYERS_MEGAPIXELS.check_pixels(placed.iter().map(|own| own.file.pixel_count()).sum())?;
    }
    Ok(placed)
}

/// Itself, its parent, and so on.
fn lineage(placed: &[Placed], index: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors(Some(index), |at| placed[*at].parent)
}

fn costumes_of(placed: &[Placed], index: usize) -> [bool; COSTUMES] {
    let all = lineage(placed, index).map(|at| placed[at].sprite.costumes());
    all.fold([true; COSTUMES], |worn, own| std::array::from_fn(|costume| worn[costume] && own[costume]))
}

/// For each sprite, its frames on a canvas whose corner is at `corner` in the file.
fn decode(placed: &[Placed], corner: IVec2, canvas: glam::UVec2) -> Result<Vec<Vec<Patch>>, PictureError> {
    let (memory, mut reels) = (Memory::default(), Vec::<Vec<Patch>>::new());
    for (index, own) in placed.iter().enumerate() {
        let (strip, [low, high]) = (Patch::whole(own.file.still(1.0, &memory)?), own.corners());
        let cut = |frame: &i32, _: &Memory| {
            let start = IVec2::X * frame * (high.x - low.x);
            Ok(Patch { corner: low - corner, ..strip.cropped([start, start + high - low]) })
        };
        let mut frames = document::decode_all(canvas, &Vec::from_iter(0..own.frame_count), cut)?;
        for window in lineage(placed, index).skip(1).filter(|at| placed[*at].sprite.clipped) {
            for frame in &mut frames {
                blend::keep_inside(frame, &reels[window][0]);
            }
        }
        reels.push(frames);
        super::error::PAINTED_MEGAPIXELS
            .check_pixels(reels.iter().flatten().map(|frame| frame.pixels.len() as u64 / 4).sum())?;
    }
    Ok(reels)
}

pub(super) fn load(bytes: &[u8], path: &Path) -> Result<(Model, Puppet), PictureError> {
    let placed = place(bytes, path)?;
    let [low, high] = around_all(placed.iter().map(Placed::corners)).ok_or(PictureError::Empty)?;
    check_size(path, (high - low).as_uvec2(), MAX_SIDE_PIXELS)?;
    let (corner, canvas) = (low - MARGIN_PIXELS, (high - low + 2 * MARGIN_PIXELS).as_uvec2());
    let (reels, shrinking) = (decode(&placed, corner, canvas)?, document::shrinking(canvas));

    let all = blend::flattened(reels.iter().flatten().map(|frame| (frame, Blend::Normal)));
    let all = all.cropped([IVec2::ZERO, (canvas / shrinking).as_ivec2()]);
    let (visible, size) = (visible_area(&all)?, all.size().as_vec2());
    let mut layout = Layout::new(&all, visible, guess::usual(visible, size));
    if layout.is_cut_below {
        // It bounces in one piece, so its cut must stay under the source's edge.
        let roots = placed.iter().filter(|own| own.parent.is_none());
        let wobble = roots.map(|own| own.sprite.motion.y_amp.abs()).fold(0.0, f32::max) / shrinking as f32;
        layout.visible.height -= ((wobble + 0.12 * layout.face_pixels()) / size.y).min(0.25 * visible.height);
    }
    let scale = Vec2::new(1.0, -1.0) / (shrinking as f32 * size.y);
    let shift = layout.to_model(Vec2::ZERO) - corner.as_vec2() * scale;
    let mut sprites = Sprites::new(Affine2::from_scale_angle_translation(scale, 0.0, shift));
    for own in &placed {
        sprites.add(own.parent, own.origin, own.sprite.motion);
    }
    let mut mesh = Mesh::new(layout, Binding::Whole, placed.len());
    mesh.is_pixelated = super::set::reels::is_pixel_art(&all);
    add_sprites(&mut mesh, &placed, &reels);
    Ok(portrait::assemble(mesh, Traits { bounces: true, sprites, ..Traits::default() }))
}

fn add_sprites(mesh: &mut Mesh, placed: &[Placed], reels: &[Vec<Patch>]) {
    let worn: Vec<_> = (0..placed.len()).map(|index| costumes_of(placed, index)).collect();
    let mut add_cue = |name, rivals| {
        mesh.cue(Expression { name, switching: Switching { rivals, is_outfit: true }, ..Default::default() })
    };
    let differs = |costume: &usize| worn.iter().any(|worn| worn[*costume] != worn[0]);
    let others = (1..COSTUMES)
        .filter(differs)
        .map(|costume| (costume, Some(add_cue(format!("costume {}", costume + 1), portrait::STATES))));
    let costumes: Vec<_> = [(0, None)].into_iter().chain(others).collect();
    let keys: std::collections::BTreeSet<_> = placed.iter().filter_map(|own| own.sprite.toggle_key()).collect();
    let toggles: Vec<_> = keys
        .into_iter()
        .map(|key| (key, add_cue(crate::model::limits::shortened(&format!("toggle {key}")), 0)))
        .collect();

    // What is clipped is drawn with the sprite that clips it.
    let depth = |index: &usize| {
        placed[lineage(placed, *index).filter(|at| placed[*at].sprite.clipped).last().unwrap_or(*index)].sprite.zindex
    };
    let mut order = Vec::from_iter(0..placed.len());
    order.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    for index in order {
        let (sprite, frames) = (&placed[index].sprite, &reels[index]);
        let mut when = vec![When::InState(
            costumes.iter().filter(|(costume, _)| worn[index][*costume]).map(|(_, cue)| *cue).collect(),
        )];
        when.extend((sprite.show_talk > 0.0).then_some(When::Talking(sprite.show_talk > 1.0)));
        when.extend((sprite.show_blink > 0.0).then_some(When::Blinking(sprite.show_blink > 1.0)));
        let is_own = |key: &str| lineage(placed, index).any(|at| placed[at].sprite.toggle_key() == Some(key));
        when.extend(toggles.iter().filter(|(key, _)| is_own(key)).map(|(_, cue)| When::NoCue(*cue)));
        mesh.binding = Binding::Joint(JOINTS + index);
        let frames = if sprite.anim_speed > 0.0 { &frames[..] } else { &frames[..1] };
        // A speed of 6 is a frame a second, rounded to the program's steps.
        let seconds = (360.0 / sprite.anim_speed.clamp(0.01, 360.0)).floor() / 60.0;
        for (number, frame) in (0u16..).zip(frames).filter(|(_, frame)| !frame.is_empty()) {
            let span = [number, number + 1].map(|end| f32::from(end) * seconds);
            mesh.when = [&when[..], &[When::Frame(span, frames.len() as f32 * seconds)]].concat();
            Sheet::new(mesh, frame.corners(), 12.0, &[]).show(mesh, frame);
        }
    }
    mesh.binding = Binding::Whole;
}

//! One picture, or a PNGTuber set: up to four pictures for each state, any of which may be animated.

mod aligning;
pub mod folder;
pub mod reels;

use super::PictureError;
use super::error::STATES;
use super::face::{self, Paints};
use super::layers::blend::{self, Blend};
use super::mesh::Mesh;
use super::patch::Patch;
use super::portrait::{self, Facts, Traits};
use super::rig::boxes::{Area, Boxes};
use super::rig::{Rig, Sureness};
use super::sheet::Sheet;
use super::showing::When;
use super::warp::Binding;
use crate::base::files::typed_path;
use crate::model::Model;
use crate::model::character::{Expression, Switching};
use crate::puppet::Puppet;
use glam::IVec2;
use reels::{Reel, Reels};
use std::path::PathBuf;

const TALKING: usize = 1;
const BLINKING: usize = 2;

/// For an animation, whose frames each get their own triangles.
const COARSE_CELLS: f32 = 12.0;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub name: String,
    /// Silent, talking, blinking, and both of those.
    pub pictures: [Option<PathBuf>; 4],
}

impl State {
    /// From four settings. It is named after its first file.
    pub(super) fn chosen(paths: [&String; 4]) -> Self {
        let pictures = paths.map(|path| typed_path(path));
        let stem = pictures[0].as_ref().and_then(|path| path.file_stem()).unwrap_or_default().to_string_lossy();
        let words = folder::read_name(&stem).state;
        Self { name: if words.is_empty() { stem.into() } else { words.join(" ") }, pictures }
    }
}

/// A state that has the main picture in it only adds what the main state lacks.
pub(super) fn add_states(states: &mut Vec<State>, found: Vec<State>) {
    for state in found {
        if state.pictures.contains(&states[0].pictures[0]) {
            for (own, other) in states[0].pictures.iter_mut().zip(state.pictures) {
                *own = own.take().or(other);
            }
        } else {
            states.push(state);
        }
    }
}

/// It starts in the first state. `own_boxes` are for that state's first picture.
pub(super) fn load(states: &[State], own_boxes: Option<Boxes>) -> Result<(Model, Puppet), PictureError> {
    STATES.check(states.len())?;
    let paths: Vec<_> = states.iter().flat_map(|state| &state.pictures).flatten().map(PathBuf::as_path).collect();
    let Reels { reels, canvas, main_corners, is_pixel_art } = reels::read(&paths)?;
    let frames = || reels.iter().flat_map(|reel| &reel.frames).map(|(frame, _)| frame);
    let is_single = frames().count() == 1;
    let has_animation = reels.iter().any(|reel| reel.frames.len() > 1);

    let main = frames().find(|frame| !frame.is_empty()).ok_or(PictureError::Empty)?.cropped([IVec2::ZERO, canvas]);
    let on_canvas = |mut boxes: Boxes| {
        let picture = Area::of_pixels(main_corners, canvas.as_vec2());
        for area in boxes.all_mut() {
            *area = Area::around(picture.min() + area.centre() * picture.size(), area.size() * picture.size());
        }
        boxes
    };
    let mut rig =
        Rig::new(&main, if main_corners == [IVec2::ZERO, canvas] { own_boxes } else { own_boxes.map(on_canvas) })?;
    let seen = super::patch::around_all(frames().filter_map(|frame| frame.bounds(16)));
    rig.layout.visible = seen.map_or(rig.layout.visible, |corners| Area::of_pixels(corners, canvas.as_vec2()));
    // A set is painted on only where its owner has put the boxes.
    let may_paint = rig.sureness == Sureness::Given || (is_single && rig.is_sure() && !is_pixel_art);
    let bends = may_paint || (rig.is_sure() && !is_pixel_art && !has_animation);

    let mut mesh = Mesh::new(rig.layout, if bends { Binding::Figure } else { Binding::Whole }, 0);
    mesh.is_pixelated = is_pixel_art;
    let details = Vec::from_iter(bends.then(|| face::head_detail(&rig.layout)));
    let mut shared_sheet = None;
    let (mut unused, mut paints_mouth) = (reels.iter(), false);
    for (index, state) in states.iter().enumerate() {
        let mut own = state.pictures.each_ref().map(|path| path.as_ref().and_then(|_| unused.next()));
        let cue = (index > 0).then(|| mesh.cue(state_cue(state)));
        let combined = talking_blink(own);
        own[TALKING + BLINKING] = own[TALKING + BLINKING].or(combined.as_ref());
        for (variation, when) in conditions(own.map(|reel| reel.is_some())) {
            let Some(reel) = own[variation] else { continue };
            let paints = Paints { eyes: own[BLINKING].is_none(), mouth: own[TALKING].is_none() };
            let is_painted = index == 0 && may_paint && reel.frames.len() == 1 && paints != Paints::default();
            paints_mouth |= is_painted && paints.mouth;
            let (length, mut start) = (reel.frames.iter().map(|(_, seconds)| seconds).sum(), 0.0);
            for (frame, seconds) in &reel.frames {
                mesh.when =
                    [&when[..], &[When::InState(vec![cue]), When::Frame([start, start + seconds], length)]].concat();
                start += seconds;
                if is_painted {
                    face::add(&mut mesh, frame, &main, &rig, paints);
                } else {
                    let cells = if has_animation { COARSE_CELLS } else { face::CELLS };
                    let sheet = shared_sheet
                        .get_or_insert_with(|| Sheet::new(&mut mesh, [IVec2::ZERO, canvas], cells, &details));
                    sheet.show(&mut mesh, frame);
                }
            }
        }
    }
    // Boxes are stored as shares of the main picture, which a canvas that has grown would not be.
    let greys = (main_corners == [IVec2::ZERO, canvas]).then_some(rig.greys);
    let facts = Facts { sureness: rig.sureness, wants_boxes: is_single && !may_paint, greys, ..Facts::default() };
    Ok(portrait::assemble(mesh, Traits { facts, bounces: !paints_mouth, ..Traits::default() }))
}

fn state_cue(state: &State) -> Expression {
    let name = crate::model::limits::shortened(if state.name.is_empty() { "neutral" } else { &state.name });
    Expression { name, switching: Switching { rivals: portrait::STATES, is_outfit: false }, ..Default::default() }
}

/// When each of a state's pictures shows. One that is missing is stood in for by one with the right mouth.
fn conditions(has: [bool; 4]) -> Vec<(usize, Vec<When>)> {
    let shown = [0, 1, 2, 3].map(|wanted| {
        let likest = [wanted, wanted ^ BLINKING, wanted ^ TALKING, wanted ^ (TALKING + BLINKING)];
        likest.into_iter().find(|variation| has[*variation])
    });
    let when = |variation: usize| {
        let mut when = Vec::new();
        if shown[variation ^ TALKING] != Some(variation) {
            when.push(When::Talking(variation & TALKING > 0));
        }
        if shown[variation ^ BLINKING] != Some(variation) {
            when.push(When::Blinking(variation & BLINKING > 0));
        }
        (variation, when)
    };
    (0..4).filter(|variation| has[*variation]).map(when).collect()
}

/// For three pictures: the talking one, with what the blinking one changes, if that is no more than eyes.
fn talking_blink(reels: [Option<&Reel>; 4]) -> Option<Reel> {
    let [Some(silent), Some(talking), Some(blinking), None] = reels else { return None };
    let ([(silent, _)], [(talking, seconds)], [(blinking, _)]) =
        (&silent.frames[..], &talking.frames[..], &blinking.frames[..])
    else {
        return None;
    };
    let differs =
        |other: &Patch, place: IVec2| silent.at(place).iter().zip(other.at(place)).any(|(a, b)| a.abs_diff(b) > 12);
    let mut changes = blinking.clone();
    let (mut changed, mut disputed) = (0, 0);
    changes.edit(|place, pixel| {
        if differs(blinking, place) && pixel[3] > 0 {
            changed += 1;
            disputed += i32::from(differs(talking, place));
        } else {
            pixel[3] = 0;
        }
    });
    if 6 * changed > silent.size().element_product() || 4 * disputed > changed {
        return None;
    }
    // The soft edge of a changed line differs too little to count, and must come too.
    let solid = changes.clone();
    let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    changes.edit(|place, pixel| {
        if !differs(talking, place) && steps.iter().any(|step| solid.at(place + step)[3] > 0) {
            *pixel = blinking.at(place);
        }
    });
    let mut both = talking.clone();
    both.combine(&changes, |pixel, change| *pixel = blend::atop(*pixel, change, Blend::Normal));
    Some(Reel { frames: vec![(both, *seconds)] })
}

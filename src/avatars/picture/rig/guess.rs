//! Boxes for a picture that has none, with a confidence. Points are in its pixels.

use super::boxes::{Area, Boxes};
use crate::base::ramp;
use crate::vision::drawn_face::{Candidate, DrawnFaces, Greys, Label, Parsing};
use crate::vision::face::mesh::{FaceMesh, IRISES};
use glam::{Affine2, IVec2, Vec2};
use std::ops::Range;

/// How many of the finder's candidates are looked at closely.
const CANDIDATES: usize = 3;
const FULL_SUPPORT: f32 = 3.0;
const PHOTO_SIDE_PIXELS: u32 = 800;

pub struct Finding {
    /// The frames of the left eye, the right eye and the mouth, as [`Area::frame`].
    pub features: [Affine2; 3],
    pub confidence: f32,
}

/// One eye or the mouth, in a parsing's cells.
struct Blob {
    corners: [Vec2; 2],
    /// The sum of its shares.
    mass: f32,
    confidence: f32,
}

/// The likeliest face that is sure, as a lesser one may be on a shirt or a plush toy. Or else the least unsure.
pub fn find(networks: &mut DrawnFaces, greys: &Greys, visible: Area, size: Vec2) -> Option<(Finding, Parsing)> {
    let corners = [visible.min() * size, visible.point(Vec2::ONE) * size];
    let mut best: Option<(Finding, Parsing)> = None;
    let mut candidates = networks.candidates(greys, corners);
    let most_support = candidates.first().map_or(0.0, |first| first.support).max(FULL_SUPPORT);
    candidates.splice(..0, eyes_in_photo(greys).map(|eyes| Candidate { eyes, support: most_support }));
    for Candidate { eyes, support } in candidates.into_iter().take(CANDIDATES) {
        let [Some(left), Some(right), _] = &features_of(&networks.glance(greys, eyes)) else { continue };
        let parsing = networks.parse(greys, [right.translation, left.translation]);
        let Some(mut finding) = measure(&parsing) else { continue };
        finding.confidence *= ramp(0.5, FULL_SUPPORT, support) * ramp(0.4, 0.9, support / most_support);
        if finding.confidence >= super::SURE_ENOUGH {
            return Some((finding, parsing));
        }
        if best.as_ref().is_none_or(|(best, _)| finding.confidence > best.confidence) {
            best = Some((finding, parsing));
        }
    }
    best
}

/// MediaPipe knows photos far better than the finder. On drawings it is often wrong, which the parser then sees.
fn eyes_in_photo(greys: &Greys) -> Option<[Vec2; 2]> {
    let (photo, scale) = greys.as_photo(PHOTO_SIDE_PIXELS);
    let face = FaceMesh::load().ok()?.largest_face(&photo)?;
    Some([1, 0].map(|side| face.points[IRISES[side]].truncate() * scale))
}

/// In the order that the networks take them, which has the mouth under them.
pub fn eyes_of(boxes: &Boxes, size: Vec2) -> [Vec2; 2] {
    upright([boxes.right_eye, boxes.left_eye, boxes.mouth].map(|area| area.centre() * size))
}

fn upright([first, second, mouth]: [Vec2; 3]) -> [Vec2; 2] {
    let second = if first.distance(second) < 1.0 { first + Vec2::X } else { second };
    if (second - first).perp_dot(mouth - first) >= 0.0 { [first, second] } else { [second, first] }
}

/// From a click on each eye and one on the mouth. Each box fits what the networks see there, if they see it.
pub fn from_clicks(greys: &Greys, clicks: [Vec2; 3], visible: Area, size: Vec2) -> Boxes {
    let [right, left] = upright(clicks);
    let across = left - right;
    let usual = |centre, width: f32, height: f32| {
        Affine2::from_cols(across * width / 2.0, across.perp() * height / 2.0, centre)
    };
    let mut features = [usual(left, 0.55, 0.45), usual(right, 0.55, 0.45), usual(clicks[2], 0.4, 0.14)];
    if let Some(mut networks) = super::networks() {
        let parsing = networks.parse(greys, [right, left]);
        for (feature, seen) in features.iter_mut().zip(features_of(&parsing)) {
            if let Some(seen) = seen
                && seen.translation.distance(feature.translation) < 0.16 * across.length()
            {
                *feature = seen;
            }
        }
    }
    Boxes::of_features(features, size, visible)
}

fn frame_of(blob: &Blob, parsing: &Parsing) -> Affine2 {
    let [low, high] = blob.corners;
    parsing.to_picture * Affine2::from_scale_angle_translation((high - low) / 2.0, 0.0, low.midpoint(high))
}

fn features_of(parsing: &Parsing) -> [Option<Affine2>; 3] {
    blobs(parsing).map(|blob| Some(frame_of(&blob?, parsing)))
}

fn blobs(parsing: &Parsing) -> [Option<Blob>; 3] {
    let (side, middle) = (Parsing::SIDE, Parsing::SIDE / 2);
    [(Label::Eye, middle..side), (Label::Eye, 0..middle), (Label::Mouth, 0..side)]
        .map(|(label, columns)| heaviest(parsing, label, columns))
}

fn measure(parsing: &Parsing) -> Option<Finding> {
    let [left, right, mouth] = blobs(parsing);
    let blobs = [left?, right?, mouth?];
    let [left, right, mouth] =
        blobs.each_ref().map(|blob| blob.corners[0].midpoint(blob.corners[1]) / Parsing::EYE_DISTANCE);
    let [left_size, right_size, _] = blobs.each_ref().map(|blob| blob.corners[1] - blob.corners[0]);
    let (under, likeness) = (mouth - left.midpoint(right), left_size.min(right_size) / left_size.max(right_size));
    // All round the nose and the mouth, a face has skin.
    let round_nose = (0..25u8).map(|at| {
        let share = Vec2::new(f32::from(at % 5), f32::from(at / 5)) / 4.0;
        let point = right.lerp(left, 0.2 + 0.6 * share.x) + under * (0.35 + 0.65 * share.y);
        let [of_eye, of_mouth, _, in_front, of_skin] = parsing.cell((point * Parsing::EYE_DISTANCE).as_ivec2());
        (of_skin + of_mouth + 0.5 * (of_eye + in_front)).min(1.0) / 25.0
    });
    let skin: f32 = round_nose.sum();
    let doubts = [
        ramp(0.6, 0.85, skin),
        ramp(0.1, 0.2, under.y),
        ramp(0.42, 0.28, under.x.abs()),
        ramp(0.4, 0.65, likeness.y),
        // A face seen from the side would blink past its own outline.
        ramp(0.3, 0.5, likeness.x),
        // The second look starts from the first one's eyes, and should find them there.
        ramp(0.3, 0.12, (left - right - Vec2::X).length()),
    ];
    let weakest = blobs.iter().map(|blob| blob.confidence).fold(1.0, f32::min);
    Some(Finding {
        features: blobs.map(|blob| frame_of(&blob, parsing)),
        confidence: weakest * doubts.iter().product::<f32>(),
    })
}

/// Its confidence is how far the looks agree on its core, times its share of all that could be the same feature.
fn heaviest(parsing: &Parsing, label: Label, columns: Range<i32>) -> Option<Blob> {
    let share = |place: IVec2| if columns.contains(&place.x) { parsing.cell(place)[label as usize] } else { 0.0 };
    let index = |place: IVec2| (place.y * Parsing::SIDE + place.x) as usize;
    // Artists break a mouth's line in the middle.
    let (least, leap) = if label == Label::Mouth { (0.3, 7) } else { (0.4, 1) };
    // A thin line never has a high share, as the looks blur it.
    let [doubtful, sure] = if label == Label::Mouth { [0.3, 0.78] } else { [0.6, 1.0] };
    let mut is_taken = vec![false; Parsing::SIDE.pow(2) as usize];
    let mut blobs = Vec::new();
    for start in (0..Parsing::SIDE.pow(2)).map(|at| IVec2::new(at % Parsing::SIDE, at / Parsing::SIDE)) {
        let (mut waiting, mut shares, mut corners) = (Vec::new(), Vec::new(), [start, start + 1]);
        if share(start) > least && !std::mem::replace(&mut is_taken[index(start)], true) {
            waiting.push(start);
        }
        while let Some(place) = waiting.pop() {
            shares.push(share(place));
            corners = [corners[0].min(place), corners[1].max(place + 1)];
            for next in (-leap..=leap).flat_map(|x| (-1..=1).map(move |y| place + IVec2::new(x, y))) {
                if share(next) > least && !std::mem::replace(&mut is_taken[index(next)], true) {
                    waiting.push(next);
                }
            }
        }
        if let Some(core) = crate::base::percentile(shares.iter().copied(), 0.9) {
            let confidence = ramp(doubtful, sure, core) * ramp(4.0, 14.0, shares.len() as f32);
            blobs.push(Blob { corners: corners.map(|corner| corner.as_vec2()), mass: shares.iter().sum(), confidence });
        }
    }
    let all: f32 = blobs.iter().map(|blob| blob.mass).sum();
    let blob = blobs.into_iter().max_by(|a, b| a.mass.total_cmp(&b.mass))?;
    Some(Blob { confidence: blob.confidence * ramp(0.45, 0.85, blob.mass / all), ..blob })
}

pub fn is_open(parsing: &Parsing, mouth: Affine2) -> bool {
    let steps = (-10..=10).map(|step| step as f32 / 10.0);
    let points = steps.clone().flat_map(|x| steps.clone().map(move |y| mouth.transform_point2(Vec2::new(x, y))));
    let shares: Vec<_> = points.map(|point| parsing.at(point)).collect();
    let count = |label: Label, least: f32| shares.iter().filter(|shares| shares[label as usize] > least).count();
    // To shut a mouth that is shut already would spoil the drawing at rest, so doubt counts against it.
    4 * count(Label::Opening, 0.65) > count(Label::Mouth, 0.4)
}

/// As for a bust that fills `visible`, or a standing figure if that is tall. It only says where props go.
pub fn usual(visible: Area, size: Vec2) -> Boxes {
    // The face is laid out in a square at the top.
    let (side, top) = ((visible.size() * size).min_element(), visible.point(Vec2::NEG_Y) * size);
    let frame = |x, y, width, height| {
        Affine2::from_scale_angle_translation(Vec2::new(width, height) * side / 2.0, 0.0, top + Vec2::new(x, y) * side)
    };
    let features = [frame(0.13, 0.42, 0.14, 0.12), frame(-0.13, 0.42, 0.14, 0.12), frame(0.0, 0.58, 0.16, 0.07)];
    Boxes::of_features(features, size, visible)
}

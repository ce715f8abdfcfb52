//! Where a picture's face is: as the user has said, as the networks have found, or not known.

pub mod boxes;
pub mod editor;
pub mod guess;
pub mod guides;

use super::PictureError;
use super::patch::Patch;
use super::warp::Layout;
use crate::vision::drawn_face::{DrawnFaces, Greys, Parsing};
use boxes::{Area, Boxes};
use guess::Finding;

/// Below this, nothing is painted on a picture. docs/pictures.md says how often that is right.
pub const SURE_ENOUGH: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sureness {
    /// By the user, or by the names of layers.
    Given,
    /// With a confidence from 0 to 1.
    Found(f32),
    #[default]
    NotSought,
}

impl Sureness {
    pub fn is_enough(self) -> bool {
        match self {
            Self::Given => true,
            Self::Found(confidence) => confidence >= SURE_ENOUGH,
            Self::NotSought => false,
        }
    }
}

pub struct Rig {
    pub layout: Layout,
    pub sureness: Sureness,
    /// Empty if it is not sure.
    pub parsing: Parsing,
    pub greys: Greys,
}

/// A rig can be set by hand without them.
fn networks() -> Option<DrawnFaces> {
    DrawnFaces::load().inspect_err(|cause| log::warn!("{cause}")).ok()
}

pub fn visible_area(picture: &Patch) -> Result<Area, PictureError> {
    Ok(Area::of_pixels(picture.bounds(16).ok_or(PictureError::Empty)?, picture.size().as_vec2()))
}

impl Rig {
    /// `picture` fills the canvas.
    pub fn new(picture: &Patch, given: Option<Boxes>) -> Result<Self, PictureError> {
        let (size, visible, greys) = (picture.size().as_vec2(), visible_area(picture)?, Greys::new(&picture.pixels));
        let mut networks = networks();
        let (mut boxes, sureness, parsing) = match given {
            Some(boxes) => {
                let parse = |networks: &mut DrawnFaces| networks.parse(&greys, guess::eyes_of(&boxes, size));
                (boxes, Sureness::Given, networks.as_mut().map(parse).unwrap_or_default())
            }
            None => match networks.as_mut().and_then(|networks| guess::find(networks, &greys, visible, size)) {
                Some((Finding { features, confidence }, parsing)) if confidence >= SURE_ENOUGH => {
                    (Boxes::of_features(features, size, visible), Sureness::Found(confidence), parsing)
                }
                unsure => {
                    let confidence = unsure.map_or(0.0, |(finding, _)| finding.confidence);
                    (guess::usual(visible, size), Sureness::Found(confidence), Parsing::default())
                }
            },
        };
        boxes.mouth_open = boxes.mouth_open.or(Some(guess::is_open(&parsing, boxes.frames(size)[2])));
        Ok(Self { layout: Layout::new(picture, visible, boxes), sureness, parsing, greys })
    }

    pub fn is_sure(&self) -> bool {
        self.sureness.is_enough()
    }

    pub fn is_mouth_open(&self) -> bool {
        self.layout.boxes.mouth_open == Some(true)
    }
}

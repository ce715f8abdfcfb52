//! Only for `avatars/picture`, until it calls [`mesh::FaceMesh::largest_face`]. Then this file goes.

use super::crop::Crop;
use super::face::mesh;
pub use super::face::mesh::EYE_CORNERS;
use super::network::NetworkError;
use image::RgbaImage;

pub struct FaceMesh(std::cell::RefCell<mesh::FaceMesh>);

pub struct Landmarks {
    pub points: [glam::Vec3; mesh::POINTS],
    pub eyes: [Eye; 2],
}

pub struct Eye {
    pub lids: [glam::Vec2; 2],
}

impl FaceMesh {
    pub fn load() -> Result<Self, NetworkError> {
        Ok(Self(mesh::FaceMesh::load()?.into()))
    }

    pub fn find_faces(&self, picture: &RgbaImage) -> Result<Vec<Crop>, NetworkError> {
        Ok(self.0.borrow_mut().find_faces(picture))
    }

    pub fn landmarks(&self, picture: &RgbaImage, crop: Crop) -> Result<Option<Landmarks>, NetworkError> {
        Ok(self.0.borrow_mut().landmarks(picture, crop).map(|mesh::Landmarks { points }| Landmarks {
            points,
            eyes: mesh::LIDS.map(|lids| Eye { lids: lids.map(|lid| points[lid].truncate()) }),
        }))
    }
}

impl Landmarks {
    pub fn crop(&self) -> Crop {
        mesh::Landmarks { points: self.points }.crop()
    }
}

//! Finds faces, hands and people in a picture, with MediaPipe's networks. There is no camera or thread here.

pub mod crop;
mod detector;
pub mod drawn_face;
pub mod face;
pub mod hands;
pub mod network;
pub mod people;
pub mod runner;

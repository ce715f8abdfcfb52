//! Finds a face in a picture.

pub mod mesh;

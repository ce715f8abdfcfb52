//! Finds a face in a picture: its [`mesh`] of points, and with Google's [`bundle`] its [`blend_shapes`] too.

pub mod blend_shapes;
pub mod bundle;
pub mod mesh;

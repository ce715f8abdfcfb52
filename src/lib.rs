//! The Ceetuber Avatar engine. It knows nothing of OBS.
//!
//! Data goes one way: [`input`] reads trackers, [`performer`] makes a [`pose`] of them, [`puppet`] deforms a
//! [`model`] with its [`rig`] and [`physics`] into a [`scene`], and [`render`] draws that. [`engine`] ties them together.

pub mod avatars;
pub mod camera;
pub mod color;
pub mod engine;
pub mod faults;
pub mod files;
pub mod frame_cap;
pub mod humanoid;
pub mod input;
pub mod model;
mod parallel;
pub mod performer;
pub mod physics;
pub mod pose;
pub mod puppet;
pub mod relay;
pub mod render;
pub mod rig;
pub mod scene;
pub mod settings;
pub mod status;
pub mod text;
pub mod worker;

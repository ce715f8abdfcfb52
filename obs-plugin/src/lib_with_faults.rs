//! The plugin as its fault tests load it. As an example target it is built with the engine's `faults` feature, which
//! thus stays out of the library that is shipped.

mod actions;
mod dialog;
mod handover;
mod journal;
mod link;
#[allow(unsafe_code)]
mod obs;
mod rig_editor;
mod source;
mod webcam;

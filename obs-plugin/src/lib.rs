//! The Ceetuber Avatar source for OBS Studio: a thin layer between libobs and the engine.
//!
//! `unsafe` is confined to [`obs`] and to `handover::shared`.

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

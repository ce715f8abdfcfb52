//! The engine without OBS. One program, so that it is linked once.

#[path = "../common/mod.rs"]
mod common;

mod bloom;
mod body;
mod bots;
mod clips;
mod command_line;
mod commands;
mod cues;
mod drawn_faces;
mod faces;
mod formats;
mod fuzzed;
mod gamepad;
mod ghost;
mod gpu;
mod hands;
mod humanoid;
mod instances;
mod large_files;
mod layers;
mod life;
mod looks;
mod microphone;
mod model_files;
mod networks;
mod phone;
mod physics;
mod picture_sets;
mod pictures;
mod pngtuber_plus;
mod pose;
mod props;
mod relay;
mod rig_editor;
mod rigs;
mod settings;
mod setups;
mod sketches;
mod smoothing;
mod soak;
mod stage;
mod stored;
mod tiny;
mod tuning;
mod vmc_in;
mod vmc_out;
mod webcam;
mod wire;

/// Seeded and quick.
fn property_runs() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config { cases: 400, rng_seed, failure_persistence: None, ..Default::default() }
}

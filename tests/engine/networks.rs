//! The network runner, against LiteRT, and on damaged files.

use crate::common::{face_bundle, parsers};
use ceetuber::vision::face::bundle::{Bundle, BundleError};
use ceetuber::vision::runner::{InstructionSet, Runner, Unfit};
use proptest::prelude::*;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

const AWKWARD: &[u8] = include_bytes!("../data/fuzz/network/awkward.tflite");
const ATTENTION_MESH: &[u8] = include_bytes!("../../data/models/face_landmark.tflite");

#[derive(Deserialize)]
struct Output {
    step: usize,
    numbers: Vec<f32>,
}

fn from_litert() -> BTreeMap<String, Vec<Output>> {
    serde_json::from_str(include_str!("../data/litert_outputs.json")).unwrap()
}

/// On the input that `benches/litert_peer.py` gives LiteRT, and twice, since buffers are used again.
fn run(tflite: &[u8], outputs: usize, instructions: InstructionSet) -> Runner {
    let mut runner = Runner::new(tflite, &Vec::from_iter(0..outputs), instructions).unwrap();
    for (index, number) in runner.input().iter_mut().enumerate() {
        *number = (index * 37 % 251) as f32 / 250.0;
    }
    runner.run();
    assert_eq!(allocation_counter::measure(|| runner.run()).count_total, 0);
    runner
}

#[track_caller]
fn assert_alike(name: &str, tflite: &[u8], expected: &[Output]) {
    for instructions in InstructionSet::available() {
        let runner = run(tflite, expected.len(), instructions);
        for (index, Output { step, numbers }) in expected.iter().enumerate() {
            let ours: Vec<_> = runner.output(index).iter().step_by(*step).collect();
            // This is a mask of the person, which we never read. It is a small difference of large sums.
            let share = if name.ends_with("pose_landmark.tflite") && index == 2 { 2e-3 } else { 1e-4 };
            let tolerance = share * numbers.iter().fold(0.1, |largest, number| number.abs().max(largest));
            let is_alike = ours.len() == numbers.len()
                && ours.iter().zip(numbers).all(|(ours, theirs)| (*ours - theirs).abs() <= tolerance);
            assert!(is_alike, "{name}, output {index}, {}: {ours:?} and not {numbers:?}", instructions.name());
        }
        println!("{name} agrees with {}", instructions.name());
    }
}

#[test]
fn the_built_in_networks_give_litert_s_numbers_with_every_instruction_set_and_allocate_nothing() {
    let own: Vec<_> = from_litert().into_iter().filter(|(path, _)| path.contains('/')).collect();
    assert_eq!(own.len(), 6);
    for (path, outputs) in own {
        assert_alike(&path, &std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap(), &outputs);
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn so_do_those_of_google_s_bundle() {
    let mut bundle = zip::ZipArchive::new(std::fs::File::open(face_bundle()).unwrap()).unwrap();
    for name in ["face_landmarks_detector.tflite", "face_blendshapes.tflite"] {
        let mut tflite = Vec::new();
        bundle.by_name(name).unwrap().read_to_end(&mut tflite).unwrap();
        assert_alike(name, &tflite, &from_litert()[name]);
    }
}

/// LiteRT cannot run it. `landmarks_agree_with_mediapipes_own` holds the fastest set to MediaPipe.
#[test]
fn the_attention_mesh_is_alike_with_every_instruction_set() {
    let fastest = run(ATTENTION_MESH, 7, InstructionSet::available().next().unwrap());
    let outputs: Vec<_> = (0..7).map(|index| Output { step: 1, numbers: fastest.output(index).into() }).collect();
    assert_alike("the attention mesh", ATTENTION_MESH, &outputs);
}

#[test]
fn a_file_that_cannot_be_run_is_refused_with_the_reason() {
    let refusal = |tflite: &[u8], output| Runner::new(tflite, &[output], InstructionSet::chosen()).err().unwrap();
    assert_eq!(refusal(b"<!DOCTYPE html>", 0), Unfit::NotTflite);
    assert_eq!(refusal(AWKWARD, 2), Unfit::Damaged("an output is missing"));
    assert!(matches!(refusal(&ATTENTION_MESH[..ATTENTION_MESH.len() / 2], 0), Unfit::Damaged(_)));

    let with_input = |shape: [i32; 4]| {
        let (old, mut tflite) = (bytemuck::bytes_of(&[1, 13, 19, 2]), AWKWARD.to_vec());
        let start = tflite.windows(16).position(|bytes| bytes == old).unwrap();
        tflite[start..][..16].copy_from_slice(bytemuck::bytes_of(&shape));
        refusal(&tflite, 0)
    };
    assert_eq!(with_input([1, 14, 19, 2]), Unfit::Damaged("an operator does not fit its tensors"));
    assert_eq!(with_input([1, 50_000, 50_000, 2]), Unfit::TooLarge);
}

#[test]
fn a_bundle_that_is_another_file_is_named_as_that() {
    let zipped = |name: &str| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(ATTENTION_MESH).unwrap();
        Bundle::read(archive.finish().unwrap().get_ref()).err().unwrap()
    };
    assert!(matches!(Bundle::read(AWKWARD), Err(BundleError::NotABundle)));
    assert!(matches!(zipped("hand_detector.tflite"), BundleError::Lacks("face_landmarks_detector")));
    assert!(zipped("face_landmarks_detector.tflite").to_string().ends_with("it is another model"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::property_runs() })]

    #[test]
    fn a_damaged_network_is_refused_or_runs(damage in prop::collection::vec((0..AWKWARD.len(), prop_oneof![0..8u8, any::<u8>()]), 1..4)) {
        let mut tflite = AWKWARD.to_vec();
        for (place, byte) in damage {
            tflite[place] = byte;
        }
        parsers::network(&tflite);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..crate::property_runs() })]

    #[test]
    fn so_is_one_whose_custom_options_are_damaged(damage in prop::collection::vec((0..1100usize, any::<u8>()), 1..6)) {
        let mut tflite = ATTENTION_MESH.to_vec();
        let start = tflite.windows(17).position(|bytes| bytes == b"left_rotation_idx").unwrap();
        for (place, byte) in damage {
            tflite[start + place] = byte;
        }
        if let Ok(mut runner) = Runner::new(&tflite, &[1, 2, 3], InstructionSet::chosen()) {
            runner.run();
        }
    }
}

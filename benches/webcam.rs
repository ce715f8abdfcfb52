//! The cost of tracking a webcam's picture, beside MediaPipe Tasks. `scripts/bench webcam` runs this.

#[path = "../tests/common/mod.rs"]
mod common;

use ceetuber::vision::people::PeopleFollower;
use ceetuber::vision::runner::InstructionSet;
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// Each with its rate, and whether hands are followed in it.
const CLIPS: [(&str, u32, bool); 5] = [
    ("feat_single_face.mp4", 30, false),
    ("grid_swiz3n.mpg", 25, false),
    ("asl_again.mkv", 30, true),
    ("asl_want.mkv", 30, true),
    ("mp_gesture.mp4", 25, true),
];
/// Ours and the peer take turns, and each one's best round counts.
const ROUNDS: usize = 3;

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

fn mean_ms(frames: &[Value], keys: &[&str]) -> f64 {
    frames.iter().flat_map(|frame| keys.iter().filter_map(|key| frame[key].as_f64())).sum::<f64>() / frames.len() as f64
}

fn our_ms(folder: &Path, rate: u32, settings: &[String], instructions: InstructionSet) -> f64 {
    let mut track = Command::new(env!("CARGO_BIN_EXE_ceetuber"));
    track.env("CEETUBER_INSTRUCTIONS", instructions.name()).arg("track").arg(folder);
    let lines = output_of(track.args(["--fps", &rate.to_string(), "--set"]).args(settings));
    let frames: Vec<_> = serde_json::Deserializer::from_slice(&lines).into_iter().map(Result::unwrap).collect();
    mean_ms(&frames, &["cpu_ms"])
}

/// With no network, as MediaPipe Tasks would send Google its usage.
fn peer_ms(clip: &Path, has_hands: bool) -> f64 {
    let (out, corpus) = (tempfile::NamedTempFile::new().unwrap(), std::env::var_os("CEETUBER_CORPUS").unwrap());
    let mut peer = Command::new("unshare");
    peer.args(["--map-root-user", "--net"]).arg(std::env::var_os("CEETUBER_MEDIAPIPE_PYTHON").unwrap());
    peer.arg(Path::new(&corpus).join("peer/webcam/reference.py")).arg(clip).arg(out.path());
    output_of(peer.args(has_hands.then_some("--hands")));
    let seen: Value = serde_json::from_reader(out.reopen().unwrap()).unwrap();
    mean_ms(seen["frames"].as_array().unwrap(), &["face_cpu_ms", "hands_cpu_ms"])
}

fn main() {
    let sets: Vec<_> = InstructionSet::available().collect();
    let names: Vec<_> = sets.iter().map(|set| set.name()).collect();
    println!("| Clip | Follows | MediaPipe Tasks, CPU ms | {} | Built-in face, {} |", names.join(" | "), names[0]);
    println!("|{}", "---|".repeat(4 + sets.len()));
    for (name, rate, has_hands) in CLIPS {
        let (clip, folder) = (common::corpus(&format!("faces/{name}")), tempfile::tempdir().unwrap());
        for (number, frame) in common::frames_of(&clip).iter().enumerate() {
            frame.save(folder.path().join(format!("{number}.bmp"))).unwrap();
        }
        let body = format!("body_input={}", if has_hands { "webcam" } else { "none" });
        let settings = [body, format!("face_model_path={}", common::face_bundle().display())];
        let mut best = vec![f64::INFINITY; 2 + sets.len()];
        for _ in 0..ROUNDS {
            let mut round = vec![peer_ms(&clip, has_hands)];
            round.extend(sets.iter().map(|set| our_ms(folder.path(), rate, &settings, *set)));
            round.push(our_ms(folder.path(), rate, &settings[..1], sets[0]));
            best = best.iter().zip(round).map(|(best, ms)| best.min(ms)).collect();
        }
        let ours: Vec<_> = best[1..].iter().map(|ms| format!("{ms:.1} ({:.2})", ms / best[0])).collect();
        let follows = if has_hands { "Face and hands" } else { "Face" };
        println!("| {name} | {follows} | {:.1} | {} |", best[0], ours.join(" | "));
    }

    let (frames, mut follower) = (common::corpus_frames("asl_thanks.mkv"), PeopleFollower::new().unwrap());
    let (clock, started) = (cpu_time::ProcessTime::now(), Instant::now());
    for (frame, number) in frames.iter().zip(0..) {
        follower.see(frame, started + number * Duration::from_millis(100));
    }
    println!(
        "\nA person for Bloom: {:.1} CPU ms a picture\n",
        clock.elapsed().as_secs_f64() * 1e3 / frames.len() as f64
    );
}

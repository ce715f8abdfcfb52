//! The cost of tracking a webcam's picture, beside MediaPipe's own pipeline. `scripts/bench webcam` runs this.

#[path = "../tests/common/mod.rs"]
mod common;

use ceetuber::input::webcam::follower::FaceFollower;
use ceetuber::settings::WebcamFace;
use ceetuber::vision::people::PeopleFollower;
use image::RgbaImage;
use std::time::{Duration, Instant};

/// For each frame of the clip, played four times over at 30 frames a second.
fn cpu_ms(frames: &[RgbaImage], mut look: impl FnMut(&RgbaImage, Instant)) -> f64 {
    let mut now = Instant::now();
    look(&frames[0], now);
    let started = cpu_time::ProcessTime::now();
    for frame in frames.iter().cycle().take(4 * frames.len()) {
        now += Duration::from_millis(33);
        look(frame, now);
    }
    started.elapsed().as_secs_f64() * 1e3 / (4 * frames.len()) as f64
}

fn peer_ms(frames: &[RgbaImage]) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let save = |(number, frame): (usize, &RgbaImage)| {
        let path = folder.path().join(format!("{number}.bmp"));
        frame.save(&path).unwrap();
        path
    };
    let mut python = std::process::Command::new(std::env::var_os("CEETUBER_MEDIAPIPE_PYTHON").unwrap());
    let output =
        python.args(["benches/mediapipe_peer.py", "time"]).args(frames.iter().enumerate().map(save)).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap_or_else(|_| panic!("{output:?}"))
}

fn main() {
    println!("| Clip | Face, CPU ms a frame | MediaPipe | Ratio |\n|---|---|---|---|");
    for name in ["smile.gif", "head_turn.gif", "grace_hopper.bmp", "empty_room.png"] {
        let frames = common::corpus_frames(name);
        let frames: Vec<_> = frames.iter().cycle().take(frames.len().max(24)).cloned().collect();
        let mut follower = FaceFollower::new(WebcamFace::Nearest).unwrap();
        let (ours, theirs) = (cpu_ms(&frames, |frame, now| _ = follower.see(frame, now).unwrap()), peer_ms(&frames));
        println!("| {name} | {ours:.1} | {theirs:.1} | {:.1} |", ours / theirs);
    }
    let (frames, mut follower) = (common::corpus_frames("asl_thanks.mkv"), PeopleFollower::new(1).unwrap());
    println!("\nA body: {:.1} CPU ms a picture\n", cpu_ms(&frames, |frame, now| _ = follower.see(frame, now)));
}

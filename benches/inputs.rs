//! `cargo bench --bench inputs`: the cost of each input, and lag against jitter for each kind of smoothing.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/engine/wire.rs"]
mod wire;

use ceetuber::input::formats::{Decoder, encode_native};
use ceetuber::input::microphone::lips::Lips;
use ceetuber::input::phone::address::SenderRule;
use ceetuber::input::phone::channel::Channel;
use ceetuber::input::simulated;
use ceetuber::pose::smoothing::{Arrival, Smoother};
use ceetuber::pose::{Pose, Shape};
use glam::{Quat, Vec3};
use serde_json::json;
use std::hint::black_box;
use std::time::Instant;

fn median_microseconds(mut work: impl FnMut()) -> f64 {
    let batch = |_| {
        let started = Instant::now();
        (0..100).for_each(|_| work());
        started.elapsed().as_secs_f64() * 1e4
    };
    let mut times: Vec<_> = (0..51).map(batch).collect();
    times.sort_by(f64::total_cmp);
    times[25]
}

/// 55 bones and 52 blend values in one datagram, which is the most that a sender packs.
fn whole_vmc_frame() -> Vec<u8> {
    let names = ["Hips", "Spine", "Chest", "Neck", "Head"].into_iter().chain(["RightLittleIntermediate"; 50]);
    let bones = names.map(|name| wire::bone(name, Vec3::Y, Quat::IDENTITY));
    let blends = Shape::ALL.map(|shape| wire::blend(shape.name(), 0.5));
    rosc::encoder::encode(&wire::bundle(
        bones.chain(blends).chain([wire::message("/VMC/Ext/Blend/Apply", vec![])]).collect(),
    ))
    .unwrap()
}

fn decoding() {
    let mut packets = vec![
        ("our own, 52 shapes", encode_native("s", 1, &simulated::performance(1.0)).unwrap()),
        ("VMC, whole frame", whole_vmc_frame()),
    ];
    packets.extend(wire::ALL.map(|(name, encode, _)| (name, encode(&wire::Face::default(), 1))));
    for file in [
        "ifacialmocap-v1-recording.txt",
        "vtubestudio-ios.json",
        "livelinkface-head-motion.dgrams",
        "openseeface-stills.dgrams",
    ] {
        packets.extend(common::corpus_datagrams(file).map(|frames| (file, frames[0].clone())));
    }
    println!("| Packet | Bytes | Microseconds to decode |\n|---|---|---|");
    for (name, packet) in packets {
        let mut decoder = Decoder::default();
        println!(
            "| {name} | {} | {:.1} |",
            packet.len(),
            median_microseconds(|| drop(black_box(decoder.decode(black_box(&packet)).unwrap())))
        );
    }
    let (voice, rate) =
        common::speak("Hello everyone, and welcome back", "en", &tempfile::tempdir().unwrap().path().join("a.wav"));
    let (mut lips, mut blocks) = (Lips::new(rate), voice.chunks(rate as usize / 100).cycle());
    println!(
        "\nLip sync: {:.0} microseconds for each 10 ms of speech\n",
        median_microseconds(|| _ = black_box(lips.hear(blocks.next().unwrap(), -45.0)))
    );
}

fn smoothed(path: &[Vec3], arrival: Arrival, kind: &str) -> Vec<Vec3> {
    let (settings, mut smoother) = (common::settings(json!({ "smoothing": kind })), Smoother::default());
    path.iter()
        .map(|degrees| {
            smoother
                .step(&Pose { head_degrees: *degrees, ..Pose::default() }, arrival, &settings, 1.0 / 60.0)
                .head_degrees
        })
        .collect()
}

/// The delay at which the raw path best matches the smoothed one.
fn lag_ms(raw: &[Vec3], shown: &[Vec3]) -> f32 {
    let error = |tenths: &usize| {
        let delayed = |at: usize| raw[at - tenths / 10].lerp(raw[at - tenths / 10 - 1], (tenths % 10) as f32 / 10.0);
        (13..raw.len()).map(|at| delayed(at).distance_squared(shown[at])).sum::<f32>()
    };
    (0..120).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap() as f32 / 0.6
}

/// The recording's own tremor (what a five-frame mean removes), played on a head that is otherwise still.
fn jitter_degrees(raw: &[Vec3], arrival: Arrival, kind: &str) -> f32 {
    let tremor: Vec<_> = raw.windows(5).map(|five| five[2] - five.iter().sum::<Vec3>() / 5.0).collect();
    (smoothed(&tremor, arrival, kind).iter().map(|degrees| degrees.length_squared()).sum::<f32>() / tremor.len() as f32)
        .sqrt()
}

fn smoothing() {
    println!("| Recording | Smoothing | Lag, ms | Jitter, degrees |\n|---|---|---|---|");
    for file in ["ifacialmocap-v1-recording.txt", "livelinkface-head-motion.dgrams"] {
        let (mut channel, now) = (Channel::new(SenderRule::Local), Instant::now());
        let head = |frame: Vec<u8>| {
            channel.receive(&frame, std::net::Ipv4Addr::LOCALHOST, now);
            channel.reading(now).unwrap().pose.head_degrees
        };
        let Some(raw) = common::corpus_datagrams(file).map(|frames| frames.into_iter().map(head).collect::<Vec<_>>())
        else {
            return;
        };
        let arrival = channel.reading(now).unwrap().arrival;
        for kind in ["off", "exponential", "adaptive"] {
            println!(
                "| {file} | {kind} | {:.0} | {:.4} |",
                lag_ms(&raw, &smoothed(&raw, arrival, kind)),
                jitter_degrees(&raw, arrival, kind)
            );
        }
    }
}

fn main() {
    decoding();
    smoothing();
}

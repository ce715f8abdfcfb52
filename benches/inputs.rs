//! `cargo bench --bench inputs`: the cost of each feature and input, and lag against jitter for each kind of smoothing.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/engine/wire.rs"]
mod wire;

use ceetuber::avatars::recipe;
use ceetuber::input::formats::{Decoder, encode_native};
use ceetuber::input::microphone::lips::Lips;
use ceetuber::input::phone::address::SenderRule;
use ceetuber::input::phone::channel::Channel;
use ceetuber::input::simulated;
use ceetuber::model::gltf;
use ceetuber::pose::smoothing::{Arrival, Smoother};
use ceetuber::pose::targets::{Hand, Placed, Targets, handshake};
use ceetuber::pose::{Pose, Shape};
use ceetuber::puppet::{Puppet, humanoid};
use ceetuber_characters::mannequin;
use glam::{Quat, Vec3};
use serde_json::json;
use std::hint::black_box;
use std::time::Instant;

fn median_microseconds(mut work: impl FnMut()) -> f64 {
    let batch = |_| {
        let started = Instant::now();
        for _ in 0..100 {
            work();
        }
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
        packets.push((file, common::corpus_datagrams(file).swap_remove(0)));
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
        let raw: Vec<_> = common::corpus_datagrams(file).into_iter().map(head).collect();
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

/// What each feature adds to a step of the simulation.
fn features() {
    let model = gltf::load(&mannequin::generate(mannequin::Version::Vrm1, 1), None).unwrap();
    let step_microseconds = |mut puppet: Puppet, values, has_targets: bool| {
        let settings = common::settings(values);
        puppet.apply(&settings);
        let pose = |frame: u16| {
            let wave = (f32::from(frame) / 100.0 * std::f32::consts::TAU).sin();
            let hand = Hand {
                position_arms: Vec3::new(0.4 * wave, wave / 2.0, 0.6),
                rotation: Some(handshake(1.0)),
                curls: [0.5; 2],
                fingers: None,
                weight: 1.0,
                ..Hand::default()
            };
            let head = Some(Placed { position: Vec3::X * 0.2 * wave, rotation: Quat::from_rotation_y(wave) });
            let targets = has_targets.then_some(Targets { head, hands: [hand; 2], weight: 1.0, pad: None });
            Pose { head_degrees: Vec3::splat(15.0 * wave), targets, ..Pose::default() }
        };
        let poses: Vec<_> = (0..100).map(pose).collect();
        let mut poses = poses.iter().cycle();
        median_microseconds(|| puppet.step(poses.next().unwrap(), &settings, 1.0 / 60.0))
    };
    let humanoid = |values, has_targets| step_microseconds(humanoid::puppet(&model), values, has_targets);
    let plain = humanoid(json!({}), false);
    println!("| Step | Microseconds |\n|---|---|\n| The mannequin | {plain:.1} |");
    println!("| Added by a body from head and hands | {:.1} |", humanoid(json!({}), true) - plain);
    println!(
        "| Added by 2000 flowers | {:.1} |",
        humanoid(json!({ "bloom": true, "bloom_flowers": 2000 }), false) - plain
    );
    for values in [json!({ "avatar": "picture" }), json!({ "avatar": "sketch", "sketch_seed": 5 })] {
        let puppet = recipe(&common::settings(values.clone())).load().unwrap().1;
        println!(
            "| A {} | {:.1} |",
            values["avatar"].as_str().unwrap(),
            step_microseconds(puppet, values.clone(), false)
        );
    }
    println!();
}

fn main() {
    features();
    decoding();
    smoothing();
}

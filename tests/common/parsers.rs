//! Each of our parsers, fed any bytes, and what must hold afterwards. `scripts/fuzz` and the tests both call these.

use ceetuber::avatars::picture::rig::boxes::Boxes;
use ceetuber::avatars::picture::stored::{StoredRigs, StoredRoles};
use ceetuber::avatars::picture::{Drawing, WholeFormat};
use ceetuber::input::phone::address::SenderRule;
use ceetuber::input::phone::channel::Channel;
use ceetuber::input::{capture, simulated};
use ceetuber::model::{Model, gltf};
use ceetuber::pose::centre::Centre;
use ceetuber::puppet::cues::{CueKind, Switch};
use ceetuber::puppet::rig::file::RigFile;
use ceetuber::puppet::{Puppet, humanoid, rig};
use ceetuber::settings::{AvatarKind, Settings, TABLE, preset, setups};
use ceetuber::vision::face::bundle::Bundle;
use ceetuber::vision::runner::{InstructionSet, Runner};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The fuzzer's crate is one folder down.
static ROBOT_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folders = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.map(|folder| folder.join("data/examples/robot")).find(|folder| folder.is_dir()).unwrap()
});

/// A network, or a bundle of them. What is accepted must run.
pub fn network(bytes: &[u8]) {
    Bundle::read(bytes).ok();
    for instructions in InstructionSet::available() {
        let Ok(mut runner) = Runner::new(bytes, &[0, 1], instructions) else { return };
        assert_eq!(runner.input().len(), runner.input_shape().iter().product::<usize>());
        runner.input().fill(0.5);
        runner.run();
    }
}

/// One datagram, or a capture of many.
pub fn packets(bytes: &[u8]) {
    let (mut channel, mut now) = (Channel::new(SenderRule::Local), Instant::now());
    let captured = capture::decode(bytes).unwrap_or_default();
    for datagram in captured.iter().map(|datagram| &datagram.bytes[..]).chain([bytes]) {
        now += Duration::from_millis(16);
        channel.receive(datagram, [127, 0, 0, 1].into(), now);
        if let Some(pose) = channel.reading(now).map(|reading| reading.pose) {
            assert!(pose.head_degrees.is_finite() && pose.head_metres.is_finite() && pose.gaze.is_finite());
            assert!(pose.shapes.0.iter().chain(&pose.vowels).all(|weight| (0.0..=1.0).contains(weight)));
        }
    }
}

fn perform(mut puppet: Puppet) -> Puppet {
    let (settings, mut centre) = (Settings::default(), Centre::new(&simulated::performance(0.0)));
    puppet.apply(&settings);
    let cues = puppet.cues.list();
    for step in 1..6u8 {
        if let Some(cue) = cues.iter().rev().filter(|cue| cue.kind <= CueKind::Clip).nth(usize::from(step) - 1) {
            puppet.cues.switch(&cue.name, Switch::On, None);
        }
        puppet.step(&centre.measure(&simulated::performance(step.into())), &settings, 0.03);
    }
    puppet
}

/// As an avatar, and as a clip.
pub fn model(bytes: &[u8]) {
    if let Ok(clip) = gltf::load_clip(bytes, Some(&ROBOT_FOLDER)) {
        assert!(clip.rotations_at(0.4).all(|(_, rotation)| rotation.is_finite()));
        assert!(clip.hips_shift_heights_at(0.4).is_finite());
    }
    let Ok(model) = gltf::load(bytes, Some(&ROBOT_FOLDER)) else { return };
    // The GPU is given these unchecked.
    let mut indices = model.primitives.iter().flat_map(|primitive| &primitive.indices);
    assert!(indices.all(|index| (*index as usize) < model.vertices.len()));
    assert!(
        model.vertices.iter().flat_map(|vertex| vertex.joints).all(|joint| usize::from(joint) < model.joints.len())
    );
    perform(humanoid::puppet(&model));
}

pub fn rig(bytes: &[u8]) {
    static ROBOT: LazyLock<Model> = LazyLock::new(|| gltf::load_file(&ROBOT_FOLDER.join("robot.gltf")).unwrap());
    if let Ok(puppet) = RigFile::parse(&ceetuber::base::files::text(bytes)).and_then(|file| rig::puppet(&ROBOT, &file))
    {
        assert!(perform(puppet).scene.avatar.palette.iter().all(|matrix| matrix.is_finite()));
    }
}

/// A picture's rig, as a file and as a source stores it.
pub fn boxes(bytes: &[u8]) {
    let text = ceetuber::base::files::text(bytes);
    StoredRoles::parse(&text).ok();
    let stored = StoredRigs::parse(&text).ok().and_then(|rigs| rigs.of("me.png".as_ref())?.checked().ok());
    for boxes in Boxes::parse(bytes).ok().into_iter().chain(stored) {
        let face = boxes.face_reference(1.5).area;
        assert!(face.min().is_finite() && face.size().is_finite() && face.size().min_element() > 0.0);
    }
}

/// A PSD, an OpenRaster file or a PNGTuber Plus avatar, and a file's name in a set.
pub fn layers(bytes: &[u8]) {
    let name = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]);
    assert!(ceetuber::avatars::picture::set::folder::read_name(&name).variation.is_none_or(|variation| variation < 4));
    let format = match bytes {
        [b'8', ..] => WholeFormat::Psd,
        [b'P', ..] => WholeFormat::OpenRaster,
        _ => WholeFormat::PngTuberPlus,
    };
    // With boxes, no time goes on looking for a face.
    let boxes = Boxes::parse(include_bytes!("../data/version-1/fox.rig.json")).ok();
    let Ok((model, puppet)) = Drawing::of_file(&ROBOT_FOLDER.join("me")).load_bytes(format, bytes.into(), boxes) else {
        return;
    };
    let mut indices = model.primitives.iter().flat_map(|primitive| &primitive.indices);
    assert!(indices.all(|index| (*index as usize) < model.vertices.len()));
    assert!(model.vertices.iter().all(|vertex| vertex.position.is_finite()));
    assert!(model.morphs.iter().flat_map(|morph| &morph.deltas).all(|delta| delta.position.is_finite()));
    let avatar = perform(puppet).scene.avatar;
    assert!(
        avatar.palette.iter().all(|matrix| matrix.is_finite())
            && avatar.morph_weights.iter().all(|weight| weight.is_finite())
    );
}

/// And what a source stores of its other avatars.
pub fn preset(bytes: &[u8]) {
    let before = Settings { avatar_setups: String::from_utf8_lossy(bytes).into(), ..Settings::default() };
    let after = setups::follow(&before, Settings { avatar: AvatarKind::Sketch, ..before.clone() });
    assert!((0.25..=4.0).contains(&after.zoom));
    let pc = preset::ThisPc { has_file: |_| true, ..Default::default() };
    if let Ok((settings, _)) = preset::parse(&Settings::default(), bytes, &pc) {
        let mut again = Settings::default();
        for spec in TABLE.iter() {
            again.set(spec.key, &spec.get(&settings)).unwrap();
        }
        assert_eq!(again, settings, "every value is within its range");
    }
}

pub fn relay(bytes: &[u8]) {
    use ceetuber::output::relay::routes::{Post, Route, route};
    if let Route::Post(Post::Pose(pose)) = route(bytes, 8765) {
        assert!(pose.head_degrees.is_finite() && pose.gaze.is_finite());
    }
}

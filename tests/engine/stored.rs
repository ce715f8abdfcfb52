//! What users stored with version 1 of each format. If a test here fails, write a migration; never edit the files.

use ceetuber::avatars::Recipe;
use ceetuber::avatars::file::ModelFile;
use ceetuber::settings::{Settings, TABLE, preset};
use serde_json::Value;
use std::path::PathBuf;

fn version_1(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/data/version-1", name].iter().collect()
}

#[test]
fn every_value_of_a_version_1_preset_is_kept_for_its_owner() {
    let owners_pc = preset::ThisPc {
        audio_sources: vec!["Mic/Aux".into()],
        video_sources: Vec::new(),
        has_file: |path| path.as_os_str() == "C:/Users/配信/me.vrm",
    };
    let (settings, skipped) = preset::import(&Settings::default(), &version_1("preset.json"), &owners_pc).unwrap();
    assert!(skipped.is_empty(), "{skipped:?}");
    let file: Value = serde_json::from_slice(&std::fs::read(version_1("preset.json")).unwrap()).unwrap();
    let stored = file["settings"].as_object().unwrap();
    assert!(stored.len() > 100);
    for (key, value) in stored {
        assert_eq!(&TABLE.iter().find(|spec| spec.key == key).unwrap().get(&settings), value, "{key}");
    }
}

#[test]
fn on_another_pc_a_version_1_preset_leaves_the_model_and_the_microphone() {
    let mine = Settings { model_path: "mine.vrm".into(), microphone_source: "Desk".into(), ..Settings::default() };
    // A camera of that name is no microphone.
    let pc = preset::ThisPc { video_sources: vec!["Mic/Aux".into()], ..Default::default() };
    let (settings, skipped) = preset::import(&mine, &version_1("preset.json"), &pc).unwrap();
    assert_eq!((&*settings.model_path, &*settings.microphone_source, settings.gain), ("mine.vrm", "Desk", 2.25));
    assert_eq!(
        skipped.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "microphone_source stays as it is, since “Mic/Aux” is not on this PC",
            "model_path stays as it is, since “C:/Users/配信/me.vrm” is not on this PC"
        ]
    );
}

#[test]
fn a_version_1_rig_moves_its_model() {
    let (model, mut puppet) = ModelFile(version_1("robot/robot.gltf")).load().unwrap();
    let settings = Settings::default();
    puppet.apply(&settings);
    for _ in 0..300 {
        puppet.step(&crate::pose::turned(0.0, 20.0, 0.0), &settings, 1.0 / 60.0);
    }
    let yaw = |name: &str| {
        let motion = puppet.skeleton.motion(model.nodes.iter().position(|node| node.name == name).unwrap());
        ceetuber::pose::degrees_from_rotation(glam::Quat::from_affine3a(&motion)).y
    };
    // The file has `neck2` follow by 0.3.
    crate::common::assert_near(yaw("head"), 20.0, 0.1);
    crate::common::assert_near(yaw("neck2"), 6.0, 0.1);
    assert_eq!(puppet.face.choices().map(|(_, name)| name).collect::<Vec<_>>(), ["bored", "amazed"]);
}

#[test]
fn a_version_1_picture_rig_opens_as_a_file_and_as_a_setting() {
    use ceetuber::avatars::picture::rig::boxes::{Area, Boxes};
    use ceetuber::avatars::picture::stored::StoredRigs;
    let file = Boxes::read(&version_1("fox.rig.json")).unwrap();
    assert_eq!(file.mouth, Area { x: 0.44, y: 0.598, width: 0.12, height: 0.04 });
    let setting = std::fs::read_to_string(version_1("picture_rigs.json")).unwrap();
    assert_eq!(StoredRigs::parse(&setting).unwrap().of("me.png".as_ref()), Some(file));
}

#[test]
fn a_version_may_be_written_with_a_decimal_point() {
    let preset = br#"{ "version": 1.0, "settings": { "width": 640 } }"#;
    assert_eq!(
        ceetuber::settings::preset::parse(&Default::default(), preset, &Default::default()).unwrap().0.width,
        640
    );
    assert!(ceetuber::puppet::rig::file::RigFile::parse(r#"{ "version": 1.0 }"#).is_ok());
}

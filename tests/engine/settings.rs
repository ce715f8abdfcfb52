//! The settings table, the words that go with it, and presets.

use crate::common::settings;
use ceetuber::base::text::{ENGLISH, Message};
use ceetuber::settings::preset::{self, ThisPc, export, import};
use ceetuber::settings::{Color, Kind, Settings, TABLE, manual_page};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn the_public_settings_have_their_promised_defaults() {
    let promised = json!({
        "avatar": "ghost", "model_path": "", "input": "phone", "port": 49983, "phone_address": "", "microphone_source": "",
        "width": 1080, "height": 1080, "mirror": true, "idle_motion": true, "gain": 1.0, "gain_yaw": 1.0, "gain_pitch": 1.0,
        "gain_roll": 1.0, "gain_gaze": 1.0, "manual_yaw": 0.0, "manual_pitch": 0.0, "manual_roll": 0.0, "manual_gaze_x": 0.0,
        "manual_gaze_y": 0.0, "manual_blink_l": 0.0, "manual_blink_r": 0.0, "relay_port": 0, "relay_url": "",
        "picture_path": "", "body_input": "auto", "body_port": 39539, "webcam_source": "", "bloom": false,
    });
    for (key, value) in promised.as_object().unwrap() {
        assert_eq!(&TABLE.iter().find(|spec| spec.key == key).unwrap().get(&Settings::default()), value, "{key}");
    }
    let (read_back, errors) = Settings::read(|spec| Some(spec.get(&Settings::default())));
    assert!(errors.is_empty() && read_back == Settings::default(), "every default is within its own range");
}

#[test]
fn every_setting_and_message_has_its_words() {
    for spec in TABLE.iter() {
        let choices = if let Kind::Choice(names) = spec.kind { names } else { &[] };
        for message in [spec.label(), spec.tooltip(), spec.group_label()]
            .into_iter()
            .chain(choices.iter().map(|choice| spec.choice_label(choice)))
        {
            assert!(ENGLISH.contains_key(&*message.key), "{}", message.key);
        }
    }
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let code = all_text_under(&root.join("src")) + &all_text_under(&root.join("obs-plugin/src"));
    let is_key = |text: &&str| {
        ["status.", "problem.", "preset."].iter().any(|start| text.starts_with(start))
            && text.chars().all(|letter| letter.is_ascii_lowercase() || "._".contains(letter))
    };
    let used: BTreeSet<_> = code.split('"').filter(is_key).collect();
    assert_eq!(used, ENGLISH.keys().copied().filter(is_key).collect());
}

fn all_text_under(path: &std::path::Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| all_text_under(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn every_translation_has_every_key_with_its_placeholders_and_says_that_a_machine_made_it() {
    let placeholders = |words: &str| -> BTreeSet<String> {
        words.split('{').skip(1).map(|rest| rest.split('}').next().unwrap().into()).collect()
    };
    let english: std::collections::BTreeMap<_, _> =
        ENGLISH.iter().map(|(key, words)| (*key, placeholders(words))).collect();
    for language in ["de-DE", "es-ES", "ja-JP"] {
        let file = std::fs::read_to_string(format!("{}/locale/{language}.ini", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(file.starts_with("# Machine-translated"));
        let entries: std::collections::BTreeMap<_, _> = file.lines().filter_map(|line| line.split_once('=')).collect();
        for (key, expected) in &english {
            let words = entries.get(key).unwrap_or_else(|| panic!("{language} lacks {key}"));
            let words = words.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap();
            assert!(!words.is_empty() && !words.contains('"') && placeholders(words) == *expected, "{language}: {key}");
        }
        assert_eq!(entries.len(), english.len(), "{language} has keys that are not used");
    }
}

#[test]
fn the_manuals_settings_page_is_current() {
    let page = include_str!("../../docs/settings.md").replace("\r\n", "\n");
    assert!(page == manual_page::markdown(), "run: ceetuber settings > docs/settings.md");
}

#[test]
fn values_are_clamped_and_wrong_ones_are_refused_by_name() {
    let set = settings(
        json!({ "width": 9000, "height": "12", "gain": -1, "mirror": "False", "hat_color": "#102030", "sheet_color": 0xff30_2010u32 }),
    );
    assert_eq!((set.width, set.height, set.gain, set.mirror), (4096, 64, 0.0, false));
    assert_eq!([set.hat_color, set.sheet_color], [Color([0x10, 0x20, 0x30]); 2]);
    let refusal = |key, value| Settings::default().set(key, &value).unwrap_err().to_string();
    assert!(refusal("gain_yew", json!(1)).contains("the nearest is \"gain_yaw\""));
    assert!(refusal("quality", json!("ultra")).contains("low, medium, high"));
    assert!(refusal("gain", json!("NaN")).contains("0 to 3"));
}

#[test]
fn only_controls_that_apply_are_shown_and_only_lists_and_switches_lay_the_dialog_out() {
    let shown =
        |values, key| TABLE.iter().find(|spec| spec.key == key).unwrap().applies(&settings(values), Default::default());
    assert!(shown(json!({}), "port") && !shown(json!({}), "manual_yaw") && !shown(json!({}), "model_path"));
    assert!(!shown(json!({ "input": "manual" }), "port") && shown(json!({ "input": "manual" }), "manual_yaw"));
    assert!(
        shown(json!({}), "pom_range")
            && !shown(json!({ "avatar": "rectangle" }), "pom_range")
            && !shown(json!({ "show_hat": false }), "pom_range")
    );
    let with_prop = json!({ "prop_1_path": "a.png", "expression_9": "wave" });
    assert_eq!(
        ["prop_1_x", "prop_2_path", "prop_2_x", "prop_3_path"].map(|key| shown(with_prop.clone(), key)),
        [true, true, false, false]
    );
    assert_eq!(["expression_10", "expression_11"].map(|key| shown(with_prop.clone(), key)), [true, false]);
    let laying_out: Vec<_> =
        TABLE.iter().filter(|spec| spec.index == 0 && spec.affects_others()).map(|spec| spec.key).collect();
    assert_eq!(
        laying_out,
        [
            "avatar",
            "model_path",
            "picture_path",
            "rest_pose",
            "bloom",
            "picture_folder",
            "talking_path",
            "blinking_path",
            "talking_blinking_path",
            "state_1_path",
            "state_1_talking_path",
            "state_1_blinking_path",
            "state_1_talking_blinking_path",
            "input",
            "webcam_source",
            "face_model_path",
            "body_input",
            "link_blinks",
            "tuned_part",
            "microphone_source",
            "lip_sync",
            "show_hat",
            "hat_style",
            "show_ornaments",
            "smoothing",
            "clips_folder",
            "expression_1",
            "prop_1_path"
        ]
    );
}

#[test]
fn users_text_stays_text_in_messages() {
    let message = Message::new("problem.avatar").with("name", "{cause}%s.vrm").with("cause", "{name}");
    assert_eq!(message.to_string(), "Cannot show {cause}%s.vrm: {name}.");
}

#[test]
fn a_preset_brings_back_what_was_exported_but_not_where_this_pc_connects() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("プリセット.json");
    let mine = settings(
        json!({ "gravity": 3.3, "hat_color": "#123456", "expression_4": "sad", "phone_address": "10.1.2.3", "relay_port": 9000 }),
    );
    export(&Settings::default(), &path).unwrap();
    export(&mine, &path).unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "no temporary file is left");
    assert!(!std::fs::read_to_string(&path).unwrap().contains("10.1.2.3"));
    let (imported, skipped) =
        import(&settings(json!({ "zoom": 2, "phone_address": "10.9.9.9" })), &path, &ThisPc::default()).unwrap();
    assert!(skipped.is_empty());
    assert_eq!(imported, Settings { phone_address: "10.9.9.9".into(), relay_port: 0, ..mine });
}

#[test]
fn a_preset_names_no_file_device_or_address_and_replaces_none() {
    let named_after = |owner: &str| {
        let mut settings = Settings::default();
        for spec in TABLE.iter() {
            // Whatever takes any text can name something, except a cue.
            if !matches!(spec.kind, Kind::Cue | Kind::Expression | Kind::Clip) {
                settings.set(spec.key, &json!(format!("/home/{owner}/{}", spec.key))).ok();
            }
        }
        settings
    };
    let (hers, mine) = (Settings { gain: 2.0, ..named_after("alice") }, named_after("bob"));
    assert_eq!([&hers.model_path, &hers.webcam_source], ["/home/alice/model_path", "/home/alice/webcam_source"]);
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    export(&hers, &file).unwrap();
    assert!(!std::fs::read_to_string(&file).unwrap().contains("alice"));
    let (imported, skipped) = import(&mine, &file, &ThisPc::default()).unwrap();
    assert_eq!((imported, skipped.len()), (Settings { gain: 2.0, ..mine }, 0));
}

fn import_older(current: &Settings, values: Value, pc: &ThisPc) -> Settings {
    preset::parse(current, json!({ "version": 1, "settings": values }).to_string().as_bytes(), pc).unwrap().0
}

#[test]
fn an_older_presets_files_apply_only_where_they_are_and_its_blanks_erase_nothing() {
    let (folder, pc) = (tempfile::tempdir().unwrap(), ThisPc::default());
    let picture = folder.path().join("me.png");
    let mine = settings(
        json!({ "model_path": "a.vrm", "picture_path": "a.png", "talking_path": "b.png", "webcam_source": "Cam" }),
    );
    let older = json!({ "model_path": "", "picture_path": picture, "talking_path": "", "webcam_source": "" });
    assert_eq!(import_older(&mine, older.clone(), &pc), mine);
    assert_eq!(import_older(&mine, json!({ "model_path": folder.path() }), &pc), mine);

    std::fs::write(&picture, "").unwrap();
    // The talking picture went with the picture that was replaced.
    let expected = settings(json!({ "model_path": "a.vrm", "picture_path": picture, "webcam_source": "Cam" }));
    assert_eq!(import_older(&mine, older, &pc), expected);
}

#[test]
fn a_network_path_in_a_preset_is_not_even_looked_at() {
    let untouchable = ThisPc { has_file: |path| panic!("{} was looked at", path.display()), ..ThisPc::default() };
    for path in [
        r"\\host.invalid\share\a.vrm",
        r#""\\host.invalid\share\a.vrm""#,
        "//host.invalid/share/a.vrm",
        r"/\host.invalid@SSL\a.vrm",
        r"\\?\UNC\host.invalid\share\a.vrm",
        r"\\.\UNC\host.invalid\share\a.vrm",
        r"\??\UNC\host.invalid\share\a.vrm",
        "//?/C:/../UNC/host.invalid/share/a.vrm",
    ] {
        let older = json!({ "model_path": path, "picture_path": path, "talking_path": path, "blinking_path": path });
        assert_eq!(import_older(&Settings::default(), older, &untouchable), Settings::default(), "{path}");
    }
    let full = ThisPc { has_file: |_| true, ..ThisPc::default() };
    for path in [r"C:\a.vrm", r"\\?\C:\a.vrm", r#""D:/my models/a.vrm""#, "/home/me/a.vrm"] {
        assert_eq!(import_older(&Settings::default(), json!({ "model_path": path }), &full).model_path, path);
    }
}

#[test]
fn untidy_presets_are_normalised_and_broken_ones_get_a_message() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        import(&Settings::default(), file.path(), &ThisPc::default()).map_err(|error| error.to_string())
    };
    let text =
        "{\r\n\"version\": 1, \"settings\": {\"gain\": 99, \"zoom\": \"big\", \"sparkle\": 1, \"relay_port\": 80}}";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), &utf16] {
        let (imported, skipped) = read(bytes).unwrap();
        assert_eq!((imported, skipped.len()), (Settings { gain: 3.0, ..Settings::default() }, 2));
    }
    assert!(read(br#"{"version": 2, "settings": {}}"#).unwrap_err().contains("version 2"));
    assert!(read(br#"{"version": 1, "settings": {"#).unwrap_err().contains("line 1"));
    let list = read(br#"{"version": 1, "settings": [1]}"#).unwrap_err();
    assert!(list.contains("settings must be names with their values in { }, not a list"), "{list}");
    assert!(read(br#"{"version": 1, "settings": {"model_path": "C:\me.vrm"}}"#).unwrap_err().contains("written twice"));
    assert!(read(b"").unwrap_err().ends_with("it is empty"));
    assert!(read(br#"{"name": "a scene collection"}"#).unwrap_err().contains("as a Ceetuber preset"));
    assert!(read(&vec![b' '; 2 << 20]).unwrap_err().contains("limit of 1 MB"));
}

proptest! {
    #![proptest_config(crate::property_runs())]

    #[test]
    fn whatever_is_stored_reads_as_settings_that_are_in_range(
        value in prop_oneof![any::<f64>().prop_map(Value::from), any::<i64>().prop_map(Value::from), ".{0,8}".prop_map(Value::from), Just(json!([true]))],
    ) {
        let (read, _) = Settings::read(|_| Some(value.clone()));
        for spec in TABLE.iter() {
            if let Kind::Slider { min, max, .. } = spec.kind {
                prop_assert!((min..=max).contains(&spec.get(&read).as_f64().unwrap()));
            }
        }
        prop_assert!((64..=4096).contains(&read.width) && read.port > 0);
    }
}

#[test]
fn a_frame_cap_draws_its_share_of_uneven_ticks() {
    for (limit, expected) in [(0, 600), (30, 300), (45, 450), (240, 600)] {
        let mut cap = ceetuber::engine::frame_cap::FrameCap::default();
        assert_eq!(
            (0..600).filter(|tick| cap.is_due(limit, 1.0 / 60.0 + [0.0004, -0.0004][tick % 2])).count(),
            expected
        );
    }
}

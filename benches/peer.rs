//! Us beside three.js and three-vrm. `scripts/bench` sets the peer up and runs this.

#[path = "../tests/common/mod.rs"]
mod common;

use ceetuber::avatars::Recipe;
use ceetuber::avatars::file::ModelFile;
use ceetuber::settings::{Quality, Settings};
use ceetuber_characters::mannequin::{self, Version};
use common::pictures::{as_the_peer, difference, draw_from, oklab, over, peer_pose};
use image::RgbaImage;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const FRAMES: u32 = 80;

/// The peer has taken this many steps before the frames that it is asked for.
const PEER_LEAD_FRAMES: u32 = 81;

fn peer_folder() -> PathBuf {
    std::env::var_os("CEETUBER_PEER").expect("run scripts/bench").into()
}

/// `None` if the program fails. Shader caches are off, as they are for the peer.
fn figures(command: &mut Command) -> Option<Value> {
    let output = command
        .current_dir(peer_folder())
        .env("MESA_SHADER_CACHE_DISABLE", "true")
        .env("XDG_RUNTIME_DIR", peer_folder())
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).ok()
}

fn peer(model: &Path, frames: u32) -> Option<Value> {
    peer_script("bench.js", model, frames)
}

fn peer_script(script: &str, model: &Path, frames: u32) -> Option<Value> {
    figures(Command::new("node").args([script, "llvmpipe"]).arg(model).arg(frames.to_string()))
}

fn ours(settings: &[&str]) -> Value {
    figures(
        Command::new(env!("CARGO_BIN_EXE_ceetuber"))
            .args(["bench", "--frames", &FRAMES.to_string(), "--set"])
            .args(settings),
    )
    .unwrap()
}

fn number(figures: &Value, pointer: &str) -> f64 {
    figures.pointer(pointer).and_then(Value::as_f64).unwrap()
}

fn fixture(name: &str) -> PathBuf {
    common::corpus(&format!("models/{name}"))
}

fn name(model: &Path) -> std::path::Display<'_> {
    Path::new(model.file_stem().unwrap()).display()
}

fn ghost() {
    let budget = number(&peer(&fixture("vrm0/godette.vrm"), FRAMES).unwrap(), "/cpuMsPerFrame");
    println!("\nThe peer draws godette in {budget:.0} ms of CPU.\n");
    println!(
        "| Ghost, 1080x1080 | CPU ms a frame | Against the peer's godette | Simulation, µs | First frame, ms | Meshes and textures, MB | Studio, probes and targets, MB |\n|---|---|---|---|---|---|---|"
    );
    for setting in ["quality=low", "quality=medium", "quality=high", "detailed_reflections=true"] {
        let run = ours(&[setting]);
        let [cpu, simulation, first] =
            ["/cpu_ms_per_frame", "/simulation_us/median", "/first_frame_ms"].map(|key| number(&run, key));
        let megabytes =
            |keys: &[&str]| keys.iter().map(|key| number(&run, &format!("/gpu_bytes/{key}"))).sum::<f64>() / 1e6;
        let (own, rest) = (megabytes(&["meshes", "textures"]), megabytes(&["studio", "probes", "render_targets"]));
        println!(
            "| `{setting}` | {cpu:.0} | {:.2} | {simulation:.1} | {first:.0} | {own:.0} | {rest:.0} |",
            cpu / budget
        );
    }
    println!("\n| 1080x1080 | CPU ms a frame | First frame, ms |\n|---|---|---|");
    for settings in ["avatar=sketch", "avatar=sketch bloom=true", "avatar=sketch bloom=true bloom_flowers=2000"] {
        let run = ours(&settings.split(' ').chain(["bloom_speed=4"]).collect::<Vec<_>>());
        println!(
            "| `{settings}` | {:.0} | {:.0} |",
            number(&run, "/cpu_ms_per_frame"),
            number(&run, "/first_frame_ms")
        );
    }
}

fn mannequin(scale: usize) -> PathBuf {
    let path = peer_folder().join(format!("mannequin_x{scale}.vrm"));
    std::fs::write(&path, mannequin::generate(Version::Vrm1, scale)).unwrap();
    path
}

/// The peer measures a model after one step of its springs, so its bust can be a little smaller than ours.
fn ours_framed_as(theirs: Option<&Value>, model: &Path, width: u32, zoom: f64) -> Value {
    let (_, mut puppet) = ModelFile(model.into()).load().unwrap();
    puppet.apply(&as_the_peer(width, 1080));
    let zoom =
        zoom * theirs.map_or(1.0, |figures| f64::from(puppet.scene.stage.camera.eye.z) / number(figures, "/camera/2"));
    ours(&[
        "avatar=model",
        &format!("model_path={}", model.display()),
        &format!("width={width}"),
        &format!("zoom={zoom}"),
        "body_follow=0",
        "gain_lean=0",
    ])
}

fn square() {
    println!("\n| 1080x1080, filled: peer / ours | Covered | CPU ms a frame |\n|---|---|---|");
    for model in ["godette", "boomboxhead"].map(|name| fixture(&format!("vrm0/{name}.vrm"))) {
        let run = peer_script("square.js", &model, FRAMES / 2).unwrap();
        let (theirs, own) = (
            number(&run, "/cpuMsPerFrame"),
            number(&ours_framed_as(Some(&run), &model, 1080, 3.0), "/cpu_ms_per_frame"),
        );
        println!(
            "| {} | {:.0} % | {theirs:.0} / {own:.1} = {:.1}x |",
            name(&model),
            number(&run, "/coverage") * 100.0,
            theirs / own
        );
    }
}

fn models() {
    println!(
        "\n| 1920x1080 bust: peer / ours | CPU ms a frame | Update, µs | File to first frame, ms | The peer's memory, MiB |\n|---|---|---|---|---|"
    );
    let fixtures =
        ["godette", "boomboxhead", "churro", "chill_penguin"].map(|name| fixture(&format!("vrm0/{name}.vrm")));
    for model in fixtures.into_iter().chain([mannequin(1), mannequin(10)]) {
        // The peer takes minutes over the largest, which is there to show how our own cost grows.
        let is_compared = !model.ends_with("mannequin_x10.vrm");
        let theirs = is_compared.then(|| peer(&model, FRAMES / 2)).flatten();
        let update = figures(Command::new("node").arg("cpu.js").arg(&model));
        let own = ours_framed_as(theirs.as_ref(), &model, 1920, 1.0);
        let cell = |theirs: Option<f64>, own: f64| {
            theirs.map_or(format!("not run / {own:.1}"), |theirs| {
                format!("{theirs:.0} / {own:.1} = {:.1}x", theirs / own)
            })
        };
        println!(
            "| {} | {} | {} | {} | {} |",
            name(&model),
            cell(theirs.as_ref().map(|figures| number(figures, "/cpuMsPerFrame")), number(&own, "/cpu_ms_per_frame")),
            cell(
                update.map(|figures| number(&figures, "/updateMs/median") * 1e3),
                number(&own, "/simulation_us/median")
            ),
            cell(theirs.as_ref().map(|figures| number(figures, "/loadMs")), number(&own, "/first_frame_ms")),
            theirs.as_ref().map_or(0.0, |figures| number(figures, "/pssMiB")),
        );
    }
}

/// Beside the same mannequin with none of them.
fn cues() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/examples");
    let (robot, fox) = (data.join("robot/robot.gltf"), data.join("fox/fox.png"));
    let plain = vec!["avatar=model".to_owned(), format!("model_path={}", mannequin(1).display())];
    let mut busy = plain.clone();
    busy.push(format!("clips_folder={}", common::corpus("clips").display()));
    for (number, (mount, path)) in
        (1..).zip([("head", &robot), ("right_hand", &robot), ("chest", &fox), ("stage", &fox)])
    {
        busy.extend([format!("prop_{number}_path={}", path.display()), format!("prop_{number}_mount={mount}")]);
    }
    busy.extend(["--cue=idle_loop", "--throw=heart"].map(Into::into));
    let [plain, busy] = [plain, busy].map(|arguments| ours(&arguments.iter().map(String::as_str).collect::<Vec<_>>()));
    println!(
        "\n| The mannequin, 1080x1080 | Plain | With a clip, four props and {} thrown things | Ratio |",
        busy["thrown_things"]
    );
    println!("|---|---|---|---|");
    for (label, key) in [("Update, µs", "/simulation_us/median"), ("CPU ms a frame", "/cpu_ms_per_frame")] {
        let (plain, busy) = (number(&plain, key), number(&busy, key));
        println!("| {label} | {plain:.1} | {busy:.1} | {:.2} |", busy / plain);
    }
}

/// The mean Oklab distance from `fine`, which is twice the size, in the pixels that an edge runs through.
fn edge_error(picture: &RgbaImage, fine: &RgbaImage) -> f32 {
    let errors: Vec<_> = picture
        .enumerate_pixels()
        .filter_map(|(x, y, pixel)| {
            let block = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(right, down)| over(fine.get_pixel(2 * x + right, 2 * y + down), 0.2));
            let mean = oklab(block.iter().sum::<glam::Vec3>() / 4.0);
            block.iter().any(|color| oklab(*color).distance(mean) > 5.0).then(|| oklab(over(pixel, 0.2)).distance(mean))
        })
        .collect();
    errors.iter().sum::<f32>() / errors.len().max(1) as f32
}

fn pictures() {
    println!(
        "\n| Model | Difference from the peer: mean | 99th percentile | Edge error: peer | ours | ours at high quality |\n|---|---|---|---|---|---|"
    );
    let listed =
        ["vrm0", "vrm1", "vrm1/conformance"].into_iter().flat_map(|folder| std::fs::read_dir(fixture(folder)).unwrap());
    let mut models: Vec<_> = listed
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "vrm"))
        .collect();
    models.sort();
    for model in models.into_iter().chain([mannequin(1)]) {
        // After these frames the peer's head is at the end of its swing, where springs are slowest.
        let frames = 60;
        let Some(run) = peer(&model, frames) else {
            println!("| {} | the peer cannot load it | | | | |", name(&model));
            continue;
        };
        let eye = serde_json::from_value(run["camera"].clone()).ok();
        let shot = |suffix: &str| peer_folder().join(format!("shots/{}-{suffix}.png", name(&model)));
        let theirs = image::open(shot("llvmpipe")).unwrap().into_rgba8();
        let own = |scale: u32, quality| {
            let poses = (1..=PEER_LEAD_FRAMES + frames).map(|frame| peer_pose(frame as f32 / 60.0));
            draw_from(
                eye,
                ModelFile(model.clone()).load().unwrap(),
                &Settings { quality, ..as_the_peer(1920 * scale, 1080 * scale) },
                poses,
            )
        };
        let (usual, high, fine) = (own(1, Quality::Medium), own(1, Quality::High), own(2, Quality::High));
        usual.save(shot("ceetuber")).unwrap();
        let (mean, worst) = difference(&theirs, &usual);
        let [peers, ours, at_high] = [&theirs, &usual, &high].map(|picture| edge_error(picture, &fine));
        println!("| {} | {mean:.2} | {worst:.1} | {peers:.1} | {ours:.1} | {at_high:.1} |", name(&model));
    }
}

fn main() {
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (part, run) in
        [("ghost", ghost as fn()), ("models", models), ("square", square), ("cues", cues), ("pictures", pictures)]
    {
        if chosen.as_ref().is_none_or(|chosen| chosen == part) {
            run();
        }
    }
}

//! A large file with layers, beside the same drawing as one flat picture. `scripts/bench layers` runs this.

use ag_psd::psd::{self, BlendMode, PixelData};
use image::{RgbaImage, imageops};
use serde_json::Value;
use std::io::{Cursor, Read, Write};
use std::path::Path;

const SIDE_PIXELS: u32 = 4096;
const LAYERS: usize = 60;

#[derive(Clone)]
struct Layer {
    name: String,
    pixels: RgbaImage,
    corner: [u32; 2],
    is_hidden: bool,
    /// It multiplies what is under it.
    is_shading: bool,
}

/// The example's layers made larger, the lowest first, with shading on each until there are enough. And all of it flat.
fn drawing() -> (Vec<Layer>, RgbaImage) {
    let example = std::fs::File::open(ceetuber::base::files::data_folder().join("examples/layered/cat.ora"));
    let mut archive = zip::ZipArchive::new(example.unwrap()).unwrap();
    let mut unpack = |name: &str| {
        let mut bytes = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    };
    let text = String::from_utf8(unpack("stack.xml")).unwrap();
    let stack = roxmltree::Document::parse(&text).unwrap();
    let number = |node: roxmltree::Node, name: &str| node.attribute(name).unwrap().parse::<u32>().unwrap();
    let larger = |pixels: u32| pixels * SIDE_PIXELS / number(stack.root_element(), "w");
    let mut enlarged = |name: &str| {
        let small = image::load_from_memory(&unpack(name)).unwrap().into_rgba8();
        imageops::resize(&small, larger(small.width()), larger(small.height()), imageops::FilterType::Triangle)
    };
    let nodes: Vec<_> = stack.descendants().filter(|node| node.has_tag_name("layer")).rev().collect();
    let mut layers = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let group = node.parent().and_then(|group| group.attribute("name")).filter(|name| *name == "Mouth");
        let layer = Layer {
            name: format!("{} {}", group.unwrap_or_default(), node.attribute("name").unwrap()),
            pixels: enlarged(node.attribute("src").unwrap()),
            corner: ["x", "y"].map(|axis| larger(number(*node, axis))),
            is_hidden: node.attribute("visibility") == Some("hidden"),
            is_shading: false,
        };
        let mut shading = Layer { name: "shade".into(), is_hidden: false, is_shading: true, ..layer.clone() };
        for (x, _, pixel) in shading.pixels.enumerate_pixels_mut() {
            pixel.0 = [230, 220, 240, (u32::from(pixel[3]) * x / layer.pixels.width()) as u8];
        }
        layers.push(layer);
        layers.resize(((index + 1) * LAYERS / nodes.len()).max(layers.len()), shading);
    }
    (layers, enlarged("mergedimage.png"))
}

fn write_psd(layers: &[Layer], path: &Path) {
    let of_layer = |layer: &Layer| psd::Layer {
        additional_info: psd::LayerAdditionalInfo { name: Some(layer.name.clone()), ..Default::default() },
        left: Some(layer.corner[0].into()),
        top: Some(layer.corner[1].into()),
        hidden: Some(layer.is_hidden),
        clipping: Some(layer.is_shading),
        blend_mode: Some(if layer.is_shading { BlendMode::Multiply } else { BlendMode::Normal }),
        image_data: Some(PixelData {
            width: layer.pixels.width(),
            height: layer.pixels.height(),
            data: layer.pixels.to_vec(),
        }),
        ..Default::default()
    };
    let (side, children) = (SIDE_PIXELS.into(), Some(layers.iter().map(of_layer).collect()));
    let file = psd::Psd { width: side, height: side, children, ..Default::default() };
    std::fs::write(path, ag_psd::write_psd(&file, &Default::default())).unwrap();
}

/// Some programs save every layer at the size of the canvas.
fn write_open_raster(layers: &[Layer], path: &Path, is_trimmed: bool) {
    let mut archive = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    let mut add = |name: &str, bytes: &[u8]| {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    };
    let mut stack = String::new();
    for (number, run) in layers.chunk_by(|_, next| next.is_shading).enumerate().collect::<Vec<_>>().into_iter().rev() {
        let visibility = if run[0].is_hidden { "hidden" } else { "visible" };
        stack += &format!(r#"<stack name="{}" visibility="{visibility}">"#, run[0].name);
        for (index, layer) in run.iter().enumerate().rev() {
            let (mut png, source) = (Cursor::new(Vec::new()), format!("{number}-{index}.png"));
            let mut whole = RgbaImage::new(SIDE_PIXELS, SIDE_PIXELS);
            imageops::replace(&mut whole, &layer.pixels, layer.corner[0].into(), layer.corner[1].into());
            let (pixels, [x, y]) = if is_trimmed { (&layer.pixels, layer.corner) } else { (&whole, [0, 0]) };
            pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
            add(&source, png.get_ref());
            let mode = if layer.is_shading { r#"composite-op="svg:multiply" alpha-preserve="true""# } else { "" };
            stack += &format!(r#"<layer src="{source}" x="{x}" y="{y}" {mode}/>"#);
        }
        stack += "</stack>";
    }
    add(
        "stack.xml",
        format!(r#"<image w="{SIDE_PIXELS}" h="{SIDE_PIXELS}"><stack>{stack}</stack></image>"#).as_bytes(),
    );
    archive.finish().unwrap();
}

fn figures(picture: &Path) -> [f64; 3] {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ceetuber"));
    command.args(["bench", "--set", "avatar=picture"]).arg(format!("picture_path={}", picture.display()));
    let output = command.env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap();
    let run: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    ["/first_frame_ms", "/cpu_ms_per_frame", "/simulation_us/median"]
        .map(|key| run.pointer(key).unwrap().as_f64().unwrap())
}

fn main() {
    let (folder, (layers, flat)) = (Path::new(env!("CARGO_TARGET_TMPDIR")), drawing());
    let paths = ["flat.png", "layers.psd", "layers.ora", "untrimmed.ora"].map(|name| folder.join(name));
    flat.save(&paths[0]).unwrap();
    write_psd(&layers, &paths[1]);
    write_open_raster(&layers, &paths[2], true);
    write_open_raster(&layers, &paths[3], false);

    println!(
        "\n| {SIDE_PIXELS} pixels a side, shown at 1080x1080 | First frame, ms | CPU ms a frame | Against flat | Update, µs |"
    );
    println!("|---|---|---|---|---|");
    let count = layers.len();
    let names = [
        "One flat picture".into(),
        format!("{count} layers, PSD"),
        "The same, OpenRaster".into(),
        "The same, each layer of the canvas's size".into(),
    ];
    let runs = paths.map(|path| figures(&path));
    for (name, [first_ms, cpu_ms, update_us]) in names.into_iter().zip(runs) {
        println!("| {name} | {first_ms:.0} | {cpu_ms:.0} | {:.2} | {update_us:.1} |", cpu_ms / runs[0][1]);
    }
}

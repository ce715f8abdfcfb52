//! Reads an OpenRaster file: a zip with `stack.xml`, and a PNG for each layer.

use super::blend::Blend;
use super::document::{self, Clipping, Content, Document, Layer};
use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::{
    FILES_MEGABYTES, GROUP_DEPTH, LAYER_MEGAPIXELS, LAYERS, LAYERS_MEGAPIXELS, MAX_CANVAS_SIDE_PIXELS, check_size,
};
use crate::avatars::picture::files::frames::PictureFile;
use crate::avatars::picture::patch::Patch;
use crate::base::text::Message;
use crate::model::memory::Memory;
use glam::{IVec2, UVec2};
use roxmltree::Node;
use std::io::{Cursor, Read};
use std::path::Path;

const MAX_STACK_BYTES: u64 = 4 << 20;

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

fn damaged(cause: impl ToString) -> PictureError {
    PictureError::Damaged { format: "OpenRaster", cause: cause.to_string() }
}

struct Reader<'a> {
    archive: Archive<'a>,
    memory: Memory,
    sources: Vec<(PictureFile, IVec2)>,
    layer_count: usize,
    notes: Vec<Message>,
}

pub fn read(file: &[u8], path: &Path) -> Result<Document, PictureError> {
    let archive = Archive::new(Cursor::new(file)).map_err(damaged)?;
    let mut reader =
        Reader { archive, memory: Memory::default(), sources: Vec::new(), layer_count: 0, notes: Vec::new() };
    let bytes = reader.unpack("stack.xml", MAX_STACK_BYTES)?;
    let text = crate::base::files::text(&bytes);
    // The parser recurses, so a file with no end of groups must be stopped before it.
    LAYERS.check((text.matches('<').count() - text.matches("</").count()).saturating_sub(8))?;
    let stack = roxmltree::Document::parse(&text).map_err(damaged)?;
    let image = stack.root_element();
    let size = UVec2::from(["w", "h"].map(|side| number(image, side).unwrap_or(0.0) as u32));
    check_size(path, size, MAX_CANVAS_SIDE_PIXELS)?;
    let root = image.children().find(|node| node.has_tag_name("stack")).ok_or(damaged("it has no stack of layers"))?;
    let layers = reader.layers_of(root, 0)?;

    let decode = |(file, corner): &(PictureFile, IVec2), memory: &Memory| {
        Ok(Patch { pixels: file.still(1.0, memory)?, corner: *corner })
    };
    let patches = document::decode_all(size, &reader.sources, decode)?;
    reader.notes.dedup();
    Ok(Document { size: size / document::shrinking(size), layers, patches, notes: reader.notes })
}

fn number(node: Node, name: &str) -> Option<f32> {
    node.attribute(name)?.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

impl Reader<'_> {
    fn unpack(&mut self, name: &str, limit_bytes: u64) -> Result<Vec<u8>, PictureError> {
        let entry = self.archive.by_name(name).map_err(|cause| damaged(format!("{name}: {cause}")))?;
        let size = entry.size();
        if size > limit_bytes {
            return Err(damaged(format!("{name} unpacks to more than {} MB", limit_bytes >> 20)));
        }
        let mut bytes = self.memory.reserve(size as usize)?;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(format!("{name}: {cause}")))?;
        Ok(bytes)
    }

    fn layers_of(&mut self, stack: Node, depth: usize) -> Result<Vec<Layer>, PictureError> {
        GROUP_DEPTH.check(depth)?;
        let mut layers = Vec::new();
        for node in stack.children().rev().filter(Node::is_element) {
            self.layer_count += 1;
            LAYERS.check(self.layer_count)?;
            let content = match (node.tag_name().name(), node.attribute("src")) {
                ("stack", _) => {
                    let is_isolated = node.attribute("isolation") != Some("auto");
                    Content::Group { layers: self.layers_of(node, depth + 1)?, is_isolated }
                }
                ("layer", Some(source)) => Content::Patch(self.add_source(node, source)?),
                _ => {
                    self.notes.push(Message::new("layers.adjustments"));
                    continue;
                }
            };
            let operation = node.attribute("composite-op").unwrap_or_default();
            // Krita writes "inherit alpha" in the second way.
            let is_clipped = operation == "svg:src-atop" || node.attribute("alpha-preserve") == Some("true");
            layers.push(Layer {
                is_hidden: node.attribute("visibility") == Some("hidden"),
                opacity: number(node, "opacity").unwrap_or(1.0).clamp(0.0, 1.0),
                blend: blend_of(operation),
                clipping: if is_clipped { Clipping::ToAllUnder } else { Clipping::None },
                ..Layer::plain(node.attribute("name").unwrap_or_default(), content)
            });
        }
        Ok(layers)
    }

    fn add_source(&mut self, layer: Node, name: &str) -> Result<usize, PictureError> {
        let unpacked_bytes: usize = self.sources.iter().map(|(file, _)| file.bytes.len()).sum();
        let bytes = self.unpack(name, (FILES_MEGABYTES.most << 20).saturating_sub(unpacked_bytes) as u64)?;
        let file = PictureFile::new(name.as_ref(), bytes, &self.memory)?;
        LAYER_MEGAPIXELS.check_pixels(file.pixel_count())?;
        let corner = IVec2::from(["x", "y"].map(|axis| number(layer, axis).unwrap_or(0.0).clamp(-1e8, 1e8) as i32));
        self.sources.push((file, corner));
        LAYERS_MEGAPIXELS.check_pixels(self.sources.iter().map(|(file, _)| file.pixel_count()).sum())?;
        Ok(self.sources.len() - 1)
    }
}

/// By the standard's names, and by Krita's for those that it lacks.
fn blend_of(operation: &str) -> Blend {
    match operation.split_once(':').map_or(operation, |(_, name)| name) {
        "multiply" => Blend::Multiply,
        "screen" => Blend::Screen,
        "overlay" => Blend::Overlay,
        "darken" => Blend::Darken,
        "lighten" => Blend::Lighten,
        "color-dodge" => Blend::ColorDodge,
        "color-burn" => Blend::ColorBurn,
        "hard-light" => Blend::HardLight,
        "soft-light" | "soft_light" => Blend::SoftLight,
        "difference" => Blend::Difference,
        "exclusion" => Blend::Exclusion,
        "plus" | "add" | "linear_dodge" => Blend::Add,
        "subtract" => Blend::Subtract,
        "divide" => Blend::Divide,
        "linear_burn" => Blend::LinearBurn,
        "hue" => Blend::Hue,
        "saturation" => Blend::Saturation,
        "color" => Blend::Color,
        "luminosity" => Blend::Luminosity,
        "dst-out" | "erase" => Blend::Erase,
        "dst-in" => Blend::KeepInside,
        _ => Blend::Normal,
    }
}

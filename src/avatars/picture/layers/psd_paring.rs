//! Pares a PSD down to its layers before the `ag-psd` crate reads it.
//!
//! That crate trusts the lengths and the nesting in text, effects and resources, none of which is used here. In a
//! damaged file they could ask for gigabytes or overflow the stack, and either would end OBS. It also takes a file that
//! is cut short for a whole one.

use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::{LAYERS, MAX_CANVAS_SIDE_PIXELS, check_size};
use glam::UVec2;
use std::collections::BTreeSet;
use std::path::Path;

const HEADER_BYTES: usize = 26;

/// The blocks of a layer that are kept: its name, its place in a group, its fill opacity, and whether it glows.
const KEPT: [&[u8]; 5] = [b"luni", b"lsct", b"lsdk", b"iOpa", b"tsly"];

/// The blocks that would change the picture, by the key of the words that tell of them.
const LEFT_OUT: [(&str, &str); 3] = [
    ("layers.effects", "lfx2 lmfx lfxs"),
    ("layers.adjustments", "levl curv brit blnc hue2 selc mixr grdm phfl expA vibA thrs nvrt post blwh clrL"),
    ("layers.vector_masks", "vmsk vsms"),
];
const FILLS: [&[u8]; 4] = [b"SoCo", b"GdFl", b"PtFl", b"vscg"];

/// Kinds of divider. A group is a record under its layers, and a folder's over them.
const OPEN_FOLDER: usize = 1;
const CLOSED_FOLDER: usize = 2;
const GROUP_BOTTOM: usize = 3;

pub struct Pared {
    pub bytes: Vec<u8>,
    pub size: UVec2,
    pub left_out: BTreeSet<&'static str>,
}

pub fn damaged(cause: impl ToString) -> PictureError {
    PictureError::Damaged { format: "PSD", cause: cause.to_string() }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], PictureError> {
        self.0.split_off(..count).ok_or_else(|| damaged("it is cut short, or damaged"))
    }

    fn number(&mut self, width: usize) -> Result<usize, PictureError> {
        Ok(number(self.take(width)?))
    }

    /// What follows a length of `width` bytes.
    fn section(&mut self, width: usize) -> Result<&'a [u8], PictureError> {
        let length = self.number(width)?;
        self.take(length)
    }

    /// Its key and its content. Programs pad these in different ways.
    fn block(&mut self, wide_keys_width: usize) -> Option<(&'a [u8], &'a [u8])> {
        let start = self.0.windows(4).position(|signature| signature == b"8BIM" || signature == b"8B64")?;
        let (signature, key) = self.take(start + 8).ok()?[start..].split_at(4);
        let wide_keys =
            ["Lr16", "Lr32", "LMsk", "Mt16", "Mt32", "Mtrn", "Alph", "FMsk", "lnk2", "FEid", "FXid", "PxSD"];
        let is_wide = signature == b"8B64" || wide_keys.iter().any(|wide| wide.as_bytes() == key);
        Some((key, self.section(if is_wide { wide_keys_width } else { 4 }).ok()?))
    }
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

fn add_length(bytes: &mut Vec<u8>, width: usize, length: usize) {
    bytes.extend(&(length as u64).to_be_bytes()[8 - width..]);
}

fn add_section(bytes: &mut Vec<u8>, content: &[u8]) {
    add_length(bytes, 4, content.len());
    bytes.extend(content);
}

pub fn pare(file: &[u8], path: &Path) -> Result<Pared, PictureError> {
    if !file.starts_with(b"8BPS") {
        return Err(damaged("it does not start as one"));
    }
    let mut reader = Reader(file);
    let header = reader.take(HEADER_BYTES)?;
    let size = UVec2::new(number(&header[18..22]) as u32, number(&header[14..18]) as u32);
    check_size(path, size, MAX_CANVAS_SIDE_PIXELS)?;
    if !matches!(number(&header[24..]), 1..=3) || !matches!(number(&header[22..24]), 8 | 16) {
        return Err(damaged("its colours are not RGB or grey in 8 or 16 bits; change its mode, and save it again"));
    }
    // A PSB has lengths of eight bytes in some places.
    let width = if header[5] == 2 { 8 } else { 4 };
    let mut pared = Pared { bytes: header.into(), size, left_out: BTreeSet::new() };
    add_section(&mut pared.bytes, reader.section(4)?);
    reader.section(4)?;
    add_section(&mut pared.bytes, &[]);

    let mut section = Reader(reader.section(width)?);
    let mut layers = if section.0.is_empty() { &[] } else { section.section(width)? };
    // A file of 16 bits has its layers in a later block.
    while number(layers.get(..2).unwrap_or_default()) == 0
        && let Some((key, content)) = section.block(width)
    {
        if key == b"Lr16" {
            layers = content;
        }
    }
    if number(layers.get(..2).unwrap_or_default()) == 0 {
        add_length(&mut pared.bytes, width, 0);
        pared.bytes.extend(reader.0);
        return Ok(pared);
    }
    let (records, pixels) = pare_records(layers, width, &mut pared.left_out)?;
    let length = (records.len() + pixels.len()).next_multiple_of(2);
    add_length(&mut pared.bytes, width, width + length + 4);
    add_length(&mut pared.bytes, width, length);
    let end = pared.bytes.len() + length + 4;
    pared.bytes.reserve_exact(length + 4);
    pared.bytes.extend(records);
    pared.bytes.extend(pixels);
    pared.bytes.resize(end, 0);
    Ok(pared)
}

/// The records, and the pixels that follow them.
fn pare_records<'a>(
    layers: &'a [u8],
    width: usize,
    left_out: &mut BTreeSet<&'static str>,
) -> Result<(Vec<u8>, &'a [u8]), PictureError> {
    let mut reader = Reader(layers);
    let mut records = reader.take(2)?.to_vec();
    let count = (number(&records) as i16).unsigned_abs();
    // A group takes two.
    LAYERS.check(usize::from(count) / 2)?;
    let (mut pixel_bytes, mut open_groups) = (0usize, 0usize);
    for _ in 0..count {
        let start = reader.take(18)?;
        let channels = reader.take(number(&start[16..]) * (2 + width))?;
        pixel_bytes =
            channels.chunks(2 + width).map(|channel| number(&channel[2..])).fold(pixel_bytes, usize::saturating_add);
        records.extend([start, channels, reader.take(12)?].concat());
        let has_pixels = start[..4] != start[8..12];
        let (extras, divider) = pare_extras(reader.section(4)?, width, has_pixels, left_out)?;
        add_section(&mut records, &extras);
        match divider {
            GROUP_BOTTOM => open_groups += 1,
            OPEN_FOLDER | CLOSED_FOLDER => open_groups = open_groups.saturating_sub(1),
            _ => {}
        }
    }
    // The crate would panic, or lose layers.
    if open_groups > 0 {
        return Err(damaged("one of its groups is incomplete"));
    }
    Ok((records, reader.take(pixel_bytes)?))
}

/// With the layer's kind of divider, which is 0 for a plain one.
fn pare_extras(
    extras: &[u8],
    width: usize,
    has_pixels: bool,
    left_out: &mut BTreeSet<&'static str>,
) -> Result<(Vec<u8>, usize), PictureError> {
    let (mut reader, mut kept) = (Reader(extras), Vec::new());
    add_section(&mut kept, reader.section(4)?);
    reader.section(4)?;
    add_section(&mut kept, &[]);
    let name = reader.section(1)?;
    let padded = kept.len() + (1 + name.len()).next_multiple_of(4);
    kept.push(name.len() as u8);
    kept.extend(name);
    kept.resize(padded, 0);

    let blocks: Vec<_> = std::iter::from_fn(|| reader.block(width)).collect();
    // A shape is stored with its pixels, which its path has cut out already.
    let is_fill = blocks.iter().any(|(key, _)| FILLS.contains(key));
    if is_fill && !has_pixels {
        left_out.insert("layers.fills");
    }
    let divider = blocks.iter().rfind(|(key, _)| *key == b"lsct" || *key == b"lsdk");
    let divider = number(divider.and_then(|(_, content)| content.get(..4)).unwrap_or_default());
    for (key, content) in blocks {
        let kind = LEFT_OUT.iter().find(|(_, keys)| keys.split(' ').any(|own| own.as_bytes() == key));
        left_out.extend(kind.map(|(words, _)| *words).filter(|words| !is_fill || *words != "layers.vector_masks"));
        let is_sound = key != b"luni" || 2 * number(content.get(..4).unwrap_or_default()) <= content.len();
        if KEPT.contains(&key) && is_sound {
            kept.extend([b"8BIM", key].concat());
            add_section(&mut kept, &[content, &[0][..content.len() % 2]].concat());
        }
    }
    Ok((kept, divider))
}

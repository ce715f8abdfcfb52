//! Writes a generated character: `ghost FOLDER`, or `vrm0|vrm1 SCALE FILE` for the mannequin.

use ceetuber_characters::mannequin::{self, Version};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ghost", folder] => ceetuber_characters::ghost::generate().write(folder.as_ref(), "ghost.glb")?,
        ["vrm0", scale, file] => std::fs::write(file, mannequin::generate(Version::Vrm0, scale.parse()?))?,
        ["vrm1", scale, file] => std::fs::write(file, mannequin::generate(Version::Vrm1, scale.parse()?))?,
        _ => return Err("usage: ceetuber-characters ghost FOLDER | vrm0 SCALE FILE | vrm1 SCALE FILE".into()),
    }
    Ok(())
}

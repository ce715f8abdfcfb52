//! Writes the generated characters into a folder.

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or(std::io::Error::other("usage: ceetuber-characters FOLDER"))?;
    ceetuber_characters::ghost::generate().write(&std::path::Path::new(&folder).join("ghost"), "ghost.glb")
}

//! Generates the ghost, which is built into the plugin and the command so that neither can lose it.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = std::env::var_os("OUT_DIR").ok_or(std::io::ErrorKind::NotFound)?;
    ceetuber_characters::ghost::generate().write(&std::path::Path::new(&out).join("ghost"), "ghost.glb")
}

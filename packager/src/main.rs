//! `ceetuber-packager linux|windows BUILT`, run in the project's root. `BUILT` holds the release library and command.

mod face_model;
mod notices;

use anyhow::{Context, bail};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

/// By path within the package's one folder.
type Files = BTreeMap<String, Vec<u8>>;

/// For a double click. A folder that is dragged onto it is a portable OBS.
const INSTALL_CMD: &str = r#"@echo off
if not exist "%~dp0bin\ceetuber.exe" (
    echo Extract the whole archive first, then run Install.cmd in the extracted folder.
) else if "%~1"=="" (
    "%~dp0bin\ceetuber.exe" install
) else (
    "%~dp0bin\ceetuber.exe" install --obs "%~1"
)
pause
"#;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [system, built] = &arguments[..] else { bail!("usage: ceetuber-packager linux|windows BUILT") };
    let folder = Path::new("dist").join(system).join("ceetuber");
    let files = gather(system, Path::new(built), &folder)?;
    for (name, bytes) in &files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        std::fs::write(&path, bytes)?;
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(mode(name)))?;
    }
    let (extension, write): (_, fn(&Files, File) -> _) =
        if system == "windows" { ("zip", zip) } else { ("tar.gz", tar) };
    let archive = format!("dist/ceetuber-{system}-x86_64.{extension}");
    write(&files, File::create(&archive)?)?;
    println!("Wrote {archive}");
    Ok(())
}

fn gather(system: &str, built: &Path, folder: &Path) -> anyhow::Result<Files> {
    let (triple, library, packaged_library, command) = match system {
        "linux" => ("x86_64-unknown-linux-gnu", "libceetuber_obs.so", "ceetuber.so", "ceetuber"),
        "windows" => ("x86_64-pc-windows-gnu", "ceetuber_obs.dll", "ceetuber.dll", "ceetuber.exe"),
        other => bail!("there is no package for {other}"),
    };
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    let ghost = folder.join("data/examples/ghost");
    ceetuber_characters::ghost::generate().write(&ghost, "ghost.glb")?;

    let mut files = Files::new();
    add(&mut files, &built.join(library), &format!("bin/64bit/{packaged_library}"))?;
    add(&mut files, &built.join(command), &format!("bin/{command}"))?;
    add(&mut files, &ghost, "data/examples/ghost")?;
    add(&mut files, "locale".as_ref(), "data/locale")?;
    for name in ["data", "docs", "README.md", "CHANGELOG.md", "LICENSE"] {
        add(&mut files, name.as_ref(), name)?;
    }
    if let Some(bytes) = face_model::get(built) {
        files.insert(format!("data/models/{}", face_model::NAME), bytes);
    }
    if system == "windows" {
        files.insert("Install.cmd".into(), INSTALL_CMD.replace('\n', "\r\n").into());
    }
    files.insert("THIRD-PARTY-NOTICES.txt".into(), notices::write(triple)?.into());

    let manifest: String = files.iter().map(|(name, bytes)| format!("{}  {name}\n", sha_256(bytes))).collect();
    files.insert("data/files.sha256".into(), manifest.into());
    Ok(files)
}

fn sha_256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file, or a folder with all that is in it.
fn add(files: &mut Files, path: &Path, name: &str) -> anyhow::Result<()> {
    if !path.is_dir() {
        files.insert(name.into(), std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?);
        return Ok(());
    }
    for entry in path.read_dir()? {
        let entry = entry?;
        add(files, &entry.path(), &format!("{name}/{}", entry.file_name().display()))?;
    }
    Ok(())
}

fn mode(name: &str) -> u32 {
    if name.starts_with("bin/") { 0o755 } else { 0o644 }
}

fn tar(files: &Files, out: File) -> anyhow::Result<()> {
    let now = std::time::UNIX_EPOCH.elapsed()?.as_secs();
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(out, flate2::Compression::default()));
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode(name));
        header.set_mtime(now);
        archive.append_data(&mut header, format!("ceetuber/{name}"), &bytes[..])?;
    }
    archive.into_inner()?.finish()?;
    Ok(())
}

fn zip(files: &Files, out: File) -> anyhow::Result<()> {
    let mut archive = zip::ZipWriter::new(out);
    for (name, bytes) in files {
        archive.start_file(
            format!("ceetuber/{name}"),
            zip::write::SimpleFileOptions::default().unix_permissions(mode(name)),
        )?;
        archive.write_all(bytes)?;
    }
    archive.finish()?;
    Ok(())
}

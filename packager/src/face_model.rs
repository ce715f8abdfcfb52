//! Google's `face_landmarker.task`, which packages hold and the repository does not.

use anyhow::{Context, ensure};
use std::path::Path;

pub const NAME: &str = "face_landmarker.task";
const ADDRESS: &str =
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task";
const SHA_256: &str = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff";

/// From the folder that `CEETUBER_MODELS` names, or else from Google. `kept` holds a download for the next time.
pub fn get(kept: &Path) -> Option<Vec<u8>> {
    if let Some(folder) = std::env::var_os("CEETUBER_MODELS") {
        match checked(&Path::new(&folder).join(NAME)) {
            Ok(bytes) => return Some(bytes),
            Err(cause) => eprintln!("CEETUBER_MODELS is of no use: {cause:#}"),
        }
    }
    let path = kept.join(NAME);
    match checked(&path).or_else(|_| download(&path)) {
        Ok(bytes) => Some(bytes),
        Err(cause) => {
            eprintln!("This package will lack {NAME}, and track faces with the built-in model: {cause:#}");
            None
        }
    }
}

fn checked(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(super::sha_256(&bytes) == SHA_256, "{} is not the file whose hash is pinned", path.display());
    Ok(bytes)
}

/// Windows comes with curl too.
fn download(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut curl = std::process::Command::new("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location", "--connect-timeout", "10", "--max-time", "120"]);
    let output = curl.arg("--output").arg(path).arg(ADDRESS).output().context("cannot run curl")?;
    ensure!(output.status.success(), "it cannot be downloaded: {}", String::from_utf8_lossy(&output.stderr).trim());
    checked(path)
}

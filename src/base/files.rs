//! Reading and writing users' files, with errors that name the file.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is a folder or a device, not a file", .0.display())]
    NotAFile(PathBuf),
    #[error("{} is larger than the limit of {} MB", path.display(), limit_bytes >> 20)]
    TooLarge { path: PathBuf, limit_bytes: u64 },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

static DATA_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// For the plugin, whose host knows where its data is.
pub fn set_data_folder(folder: PathBuf) {
    DATA_FOLDER.set(folder).ok();
}

/// Holds the tracking models and the examples. The command finds it from its own place in the package.
pub fn data_folder() -> &'static Path {
    DATA_FOLDER.get_or_init(|| {
        let command = std::env::current_exe().unwrap_or_default();
        let mut above = command.ancestors().skip(2).take(2).flat_map(|folder| [folder.join("data"), folder.into()]);
        let found = above.find(|folder| folder.join("models/face_landmark.tflite").is_file());
        found.or_else(|| Some(std::env::var_os("CEETUBER_DATA")?.into())).unwrap_or("data".into())
    })
}

/// Files of the data folder that a program carries, by their paths within that folder.
pub type BuiltIn = &'static [(&'static str, &'static [u8])];

static BUILT_IN: OnceLock<BuiltIn> = OnceLock::new();

/// For the command, which `cargo install` leaves without a data folder.
pub fn set_built_in(files: BuiltIn) {
    BUILT_IN.set(files).ok();
}

/// The program's own copy of a file that the data folder lacks.
pub fn built_in(path: &Path) -> Option<&'static [u8]> {
    let files = BUILT_IN.get()?;
    let (_, bytes) = files.iter().find(|(name, _)| data_folder().join(name) == path)?;
    if path.exists() { None } else { Some(bytes) }
}

/// Windows Explorer's "Copy as path" adds quotes.
pub fn typed_path(setting: &str) -> Option<PathBuf> {
    Some(setting.trim_matches('"')).filter(|path| !path.is_empty()).map(Into::into)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn read(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    if let Some(bytes) = built_in(path) {
        return Ok(bytes.to_vec());
    }
    let failed = |cause| FileError::Read { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(FileError::NotAFile(path.into()));
    }
    if metadata.len() > limit_bytes {
        return Err(FileError::TooLarge { path: path.into(), limit_bytes });
    }
    std::fs::read(path).map_err(failed)
}

/// UTF-8, or what a byte-order mark announces: Notepad and PowerShell write one.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xff, 0xfe, units @ ..] => String::from_utf16le_lossy(units).into(),
        [0xfe, 0xff, units @ ..] => String::from_utf16be_lossy(units).into(),
        [0xef, 0xbb, 0xbf, text @ ..] | text => String::from_utf8_lossy(text),
    }
}

/// Leaves either the old file or the whole new one, whatever happens meanwhile.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|cause| FileError::Write { path: path.into(), cause })
}

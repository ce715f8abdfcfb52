//! Where each kind of OBS looks for plugins, and how it wants their files laid out.

use anyhow::Context;
use std::path::{Path, PathBuf};

/// Within the package.
pub const LIBRARY: &str = if cfg!(windows) { "bin/64bit/ceetuber.dll" } else { "bin/64bit/ceetuber.so" };

/// Any of these beside OBS's `bin` makes it portable, and blind to the usual plugin folder.
const PORTABLE_MARKS: [&str; 4] = ["portable_mode", "portable_mode.txt", "obs_portable_mode", "obs_portable_mode.txt"];

pub enum Place {
    /// A `ceetuber` folder, laid out as the package is.
    Folder(PathBuf),
    /// The top folder of a portable OBS.
    Portable(PathBuf),
}

impl Place {
    /// Where a file of the package belongs.
    pub fn path_of(&self, file: &str) -> PathBuf {
        let (base, relative) = match (self, file.strip_prefix("bin/64bit/")) {
            (Self::Folder(folder), _) => (folder.clone(), file),
            (Self::Portable(obs), Some(library)) => (obs.join("obs-plugins").join("64bit"), library),
            (Self::Portable(_), None) => (self.own_folder(), file.strip_prefix("data/").unwrap_or(file)),
        };
        relative.split('/').fold(base, |path, part| path.join(part))
    }

    /// The folder that no other plugin shares.
    pub fn own_folder(&self) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.clone(),
            Self::Portable(obs) => obs.join("data").join("obs-plugins").join("ceetuber"),
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Folder(path) | Self::Portable(path)) = self;
        path.display().fmt(formatter)
    }
}

/// At least one. `named` may also be OBS's program, or a folder within OBS.
pub fn find(named: Option<&Path>) -> anyhow::Result<Vec<Place>> {
    if let Some(named) = named {
        let path = std::path::absolute(named)?;
        let obs = path.ancestors().find(|folder| is_obs(folder));
        let obs =
            obs.with_context(|| format!("{} is not OBS's folder, which holds bin and obs-plugins", named.display()))?;
        return Ok(vec![Place::Portable(obs.into())]);
    }
    let is_portable = |folder: &&Path| is_obs(folder) && PORTABLE_MARKS.iter().any(|mark| folder.join(mark).exists());
    if let Some(obs) = std::env::current_exe()?.ancestors().find(is_portable) {
        return Ok(vec![Place::Portable(obs.into())]);
    }
    let bases = config_folders().context("OBS's plugin folder is unknown, as the environment names no home")?;
    Ok(bases.iter().map(|base| Place::Folder(base.join("obs-studio").join("plugins").join("ceetuber"))).collect())
}

fn is_obs(folder: &Path) -> bool {
    folder.join("obs-plugins/64bit").is_dir() && folder.join("bin/64bit").is_dir()
}

/// On Linux, one for the Flatpak if it is there, and one for a native OBS unless the Flatpak is the only OBS in use.
fn config_folders() -> Option<Vec<PathBuf>> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if cfg!(windows) {
        return Some(vec![variable("ProgramData")?]);
    }
    let home = variable("HOME");
    let native = variable("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")))?;
    let flatpak = home.and_then(|home| {
        let data = home.join(".var/app/com.obsproject.Studio");
        // Its data folder is made when it first runs.
        let apps = [home.join(".local/share/flatpak"), "/var/lib/flatpak".into()];
        let is_there = data.is_dir() || apps.iter().any(|apps| apps.join("app/com.obsproject.Studio").is_dir());
        is_there.then(|| data.join("config"))
    });
    let native = (flatpak.is_none() || native.join("obs-studio").is_dir()).then_some(native);
    Some(native.into_iter().chain(flatpak).collect())
}

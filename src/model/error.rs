//! Why a model cannot be used, in words that a streamer can act on.

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] crate::base::files::FileError),
    #[error(transparent)]
    Memory(#[from] super::memory::OutOfMemory),
    #[error("it is not a VRM or glTF file, whatever its name says; export it as VRM or glTF 2.0 (.glb)")]
    NotGltf,
    #[error("it is glTF version {0}; export it as glTF 2.0")]
    Version(String),
    #[error("it is cut short; it may still be saving, or its download may have stopped")]
    CutShort,
    #[error("its JSON is damaged: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is damaged: {0}")]
    Damaged(#[from] Damage),
    #[error("it needs the extension {name}, which Ceetuber cannot read; {advice}")]
    Extension { name: &'static str, advice: &'static str },
    #[error(transparent)]
    OverLimit(#[from] super::limits::OverLimit),
    #[error("it refers to {0:?}, which is outside its own folder; put that file beside it, or export as one .glb")]
    OutsideFolder(String),
    #[error("it has no triangles to draw; it may be an animation and not an avatar")]
    NothingToDraw,
    #[error("it holds no animation of a humanoid")]
    NoClip,
}

#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("accessor {index} {fault}")]
    Accessor { index: usize, fault: AccessorFault },
    #[error("an animation's keys are missing, out of order or not numbers")]
    Keys,
    #[error("a buffer is missing")]
    MissingBuffer,
    #[error("embedded data is not Base64: {0}")]
    Base64(base64::DecodeError),
    #[error("the meshopt data of buffer view {view} cannot be unpacked")]
    Meshopt { view: usize },
    #[error("texture {name:?} has no data")]
    EmptyTexture { name: String },
    #[error("texture {name:?} is not a readable PNG, JPEG or WebP ({cause})")]
    Texture { name: String, cause: super::encoded::DecodeError },
}

#[derive(Debug, thiserror::Error)]
pub enum AccessorFault {
    #[error("has an unknown type")]
    UnknownType,
    #[error("has an unknown component type")]
    UnknownComponent,
    #[error("has no count")]
    NoCount,
    #[error("needs buffer view {0}, which is missing")]
    MissingView(usize),
    #[error("needs more data than the file holds")]
    TooLittleData,
}

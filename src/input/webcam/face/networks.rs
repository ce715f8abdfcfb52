//! Chooses the networks that read a face: Google's newer bundle where there is one, and else those that are built in.

use crate::base::files::typed_path;
use crate::base::text::Message;
use crate::vision::face::blend_shapes::BlendShapes;
use crate::vision::face::bundle::Bundle;
use crate::vision::face::mesh::FaceMesh;
use crate::vision::network::NetworkError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaceModel {
    BuiltIn,
    Landmarker,
}

impl FaceModel {
    /// The meshes measure a face differently, so each has its own stored centre, under this name.
    pub fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "built_in",
            Self::Landmarker => "face_landmarker",
        }
    }

    pub fn message(self) -> Message {
        Message::new(match self {
            Self::BuiltIn => "status.face_built_in",
            Self::Landmarker => "status.face_landmarker",
        })
    }
}

pub struct FaceNetworks {
    pub(super) mesh: FaceMesh,
    pub(super) blend_shapes: Option<(BlendShapes, FaceMesh)>,
    pub(super) model: FaceModel,
}

impl FaceNetworks {
    pub fn built_in() -> Result<Self, NetworkError> {
        Ok(Self { mesh: FaceMesh::load()?, blend_shapes: None, model: FaceModel::BuiltIn })
    }

    /// The best that works, with what was wrong with a better one: the user's bundle, the package's, or none.
    pub fn load(face_model_path: &str) -> Result<(Self, Option<Message>), NetworkError> {
        let (packaged, mut problem) = (Some(Bundle::packaged_path()).filter(|path| path.exists()), None);
        for path in typed_path(face_model_path).into_iter().chain(packaged) {
            match Bundle::open(&path) {
                Ok(Bundle { mesh, blend_shapes }) => {
                    let blend_shapes = Some((blend_shapes, FaceMesh::load()?));
                    let networks = Self { mesh: FaceMesh::with(mesh)?, blend_shapes, model: FaceModel::Landmarker };
                    return Ok((networks, problem));
                }
                Err(cause) => {
                    let name = path.file_name().unwrap_or_default().display();
                    problem.get_or_insert(Message::new("problem.face_model").with("name", name).with("cause", cause));
                }
            }
        }
        Ok((Self::built_in()?, problem))
    }
}

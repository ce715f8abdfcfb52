//! The relay: a source's pose and status over HTTP on this PC only, and the input that follows such a relay.

mod follower;
mod pose_json;
pub mod routes;
mod server;

pub use follower::Follower;
pub use server::Server;

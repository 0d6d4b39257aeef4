//! What the tools' tests share: an empty place to run a binary in, and a mock server on loopback.

mod lasting;
pub mod picture;
mod recording;
mod sandbox;
mod server;

pub use lasting::{from_wheel, lasting};
pub use recording::tone;
pub use sandbox::{Ran, Sandbox, run, wait_until};
pub use server::{Reply, Request, Server};

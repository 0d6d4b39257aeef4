//! One store of models for all tools: a pinned revision on the hub, a checked and resumed download, then no network.
//!
//! A [`Model`] is one file in the folder of models, and a [`Pinned`] is one file on the hub. An [`Optional`] is
//! a small model that a tool can do without.

mod folder;
mod hub;
mod installer;
#[cfg(feature = "onnx")]
pub mod lstm;
mod model;
#[cfg(feature = "onnx")]
pub mod onnx;
mod optional;
mod stream;

pub use folder::unwritable;
pub use hub::Pinned;
pub use installer::answer_installer;
pub use model::{Model, Parts};
pub use optional::{Lazy, Optional};
pub use stream::Stream;

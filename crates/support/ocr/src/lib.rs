//! Reads the text in pictures.
//!
//! A [`Task`] names a page or a picture that is only pixels. The [`Ladder`] takes it from the cache, else
//! through local OCR, and to a vision model only if that could not read it.

mod background;
mod clean;
mod components;
mod compose;
pub mod document;
mod engine;
mod gemini;
mod glyphs;
mod halftone;
mod identify;
mod ladder;
mod language;
mod line;
mod narrowed;
mod order;
mod paddle;
mod passes;
mod pictures;
mod pixels;
mod prose;
mod recognition;
mod rect;
mod review;
mod rules;
mod sample;
mod scan;
mod subject;
mod tables;
mod task;
mod tesseract;
mod vote;

pub use engine::Engine;
pub use gemini::Gemini;
pub use ladder::{Cost, Ladder};
pub use language::Languages;
pub use paddle::MODEL;
pub use pictures::{Pictures, Placement, Selection};
pub use recognition::{Doubt, Recognition};
pub use subject::Subject;
pub use task::{Content, Rungs, Source, Task, Transcript};

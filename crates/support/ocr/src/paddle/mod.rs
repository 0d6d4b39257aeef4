//! The second engine: PP-OCRv6 small. It reads photographs, small print and Chinese far better than tesseract,
//! at several times the cost, and knows only Latin, Chinese and Japanese characters well.

mod characters;
mod detect;
mod files;
mod recognise;
mod strip;

use std::path::PathBuf;

use contract::{Error, Result};
use models::onnx::Network;
use raster::image::GrayImage;

pub use files::{MODEL, chosen_files};
pub use strip::Strip;

use crate::line::Line;
use crate::pixels;
use crate::rect::Rect;

pub struct Paddle {
    detector: Network,
    recogniser: Network,
    /// What each class of the recogniser stands for. The first is the blank between characters.
    characters: Vec<String>,
}

impl Paddle {
    /// From the detector, the recogniser and its `inference.yml`, which is read only if need be.
    pub fn load(files: &[PathBuf]) -> Result<Self> {
        let [detector, recogniser, settings] = files else { return Err(Error::failed("PP-OCR has three files")) };
        let recogniser = Network::load(recogniser)?;
        let listed = match recogniser.metadata("character") {
            Some(list) => list.lines().map(str::to_owned).collect(),
            None => characters::read(settings)?,
        };
        let characters = [String::new()].into_iter().chain(listed).chain([" ".to_owned()]).collect();
        Ok(Self { detector: Network::load(detector)?, recogniser, characters })
    }

    /// The lines of print in an area of a page whose capitals are this high.
    pub fn find(&self, page: &GrayImage, area: Rect, letter: i32) -> Result<Vec<Strip>> {
        let strips = detect::strips(&self.detector, pixels::cropped(page, area), letter)?;
        Ok(strips.into_iter().map(|strip| strip.moved(area.left.max(0) as f32, area.top.max(0) as f32)).collect())
    }

    /// A line for each strip.
    pub fn read(&self, page: &GrayImage, strips: &[Strip]) -> Result<Vec<Line>> {
        recognise::lines(&self.recogniser, &self.characters, page, strips)
    }
}

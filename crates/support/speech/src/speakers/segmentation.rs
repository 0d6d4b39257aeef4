//! pyannote's segmentation model, which tells up to three voices apart within ten seconds.

use std::path::Path;

use contract::Result;
use models::onnx::{Input, Network};
use models::{Model, Optional, Pinned};

use crate::vad::RATE;

pub const SEGMENTATION: Optional = Optional {
    name: "pyannote-segmentation-3.0",
    files: &[Model {
        name: "pyannote-segmentation-3.0",
        file: "pyannote-segmentation-3.0.onnx",
        source: Pinned {
            repository: "onnx-community/pyannote-segmentation-3.0",
            revision: "733a93b6473d019a773298e08cefa686894b1854",
            file: "onnx/model.onnx",
            size: 5_986_908,
            sha256: "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
        },
    }],
    fallback: "--speakers cannot label voices that share a channel",
};

/// The samples that it takes at once.
pub(super) const WINDOW: usize = 10 * RATE;
/// Its frames lie this many samples apart, and the first is centred on `CENTRE`.
pub(super) const STEP: usize = 270;
pub(super) const CENTRE: usize = 495;
pub(super) const VOICES: usize = 3;
/// The voices that each of its classes stands for, as bits.
const CLASSES: [u8; 7] = [0b000, 0b001, 0b010, 0b100, 0b011, 0b101, 0b110];

pub(super) struct Segmenter(Network);

impl Segmenter {
    pub fn load(path: &Path) -> Result<Self> {
        Network::load(path).map(Self)
    }

    /// For each frame, the voices that speak in it, as bits. Their order holds only within this sound.
    pub fn voices(&self, sound: &[f32]) -> Result<Vec<u8>> {
        let output = self.0.run(&[Input::Floats { shape: &[1, 1, sound.len()], values: sound }])?;
        let likeliest = |frame: &[f32; CLASSES.len()]| {
            frame.iter().zip(CLASSES).max_by(|a, b| a.0.total_cmp(b.0)).map_or(0, |(_, voices)| voices)
        };
        Ok(output.values.as_chunks().0.iter().map(likeliest).collect())
    }
}

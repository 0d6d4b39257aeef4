//! The speaker encoder of SV2TTS and Resemblyzer: three LSTM layers that were trained to tell voices apart.

use std::path::PathBuf;

use contract::{Error, Result};
use models::lstm::Lstm;
use models::{Model, Optional, Pinned};

use super::clustering::Print;
use super::mel::{BANDS, Frame, dot};

const NAME: &str = "sv2tts-encoder";
const CHECKPOINT: Pinned = Pinned {
    repository: "CorentinJ/SV2TTS",
    revision: "c1b838170d8e75f5c223935de2766f693a19d860",
    file: "encoder.pt",
    size: 17_090_379,
    sha256: "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
};

pub static ENCODER: Optional = Optional {
    name: NAME,
    files: &[Model { name: NAME, file: "sv2tts-encoder.pt", source: CHECKPOINT }],
    fallback: "--speakers tells similar voices apart less surely",
};

/// The bytes of the checkpoint at which its floats start. The file is pinned, so its pickle need not be run.
const LSTM_WEIGHTS: usize = 269_883;
const LSTM_BIASES: usize = 5_676_603;
const LINEAR_WEIGHTS: usize = 7_731;
const LINEAR_BIAS: usize = 6_699;

const WIDTH: usize = 256;
/// It was trained on this many frames at a time.
const STEPS: usize = 160;
/// Brings the squared distance at which two voices are two speakers to 1.
const SCALE: f32 = 1.9;

pub(super) struct Encoder {
    layers: [Lstm; 3],
    linear: Vec<f32>,
    bias: Vec<f32>,
}

impl Encoder {
    pub fn load(files: &[PathBuf]) -> Result<Self> {
        let path = &files[0];
        let bytes = std::fs::read(path).map_err(|cause| Error::reading(&cause).about(path.display()))?;
        if bytes.len() as u64 != CHECKPOINT.size {
            return Err(Error::missing_program(format!("the model {} is damaged", path.display()))
                .hint("delete that file, and it is downloaded again"));
        }
        let floats = |start: usize| bytes[start..].as_chunks().0.iter().copied().map(f32::from_le_bytes);
        let (mut weights, mut biases) = (floats(LSTM_WEIGHTS), floats(LSTM_BIASES));
        let layers = [BANDS, WIDTH, WIDTH].map(|inputs| {
            let [input, recurrent] = [inputs, WIDTH].map(|width| weights.by_ref().take(4 * WIDTH * width).collect());
            let [input_bias, recurrent_bias] = [(); 2].map(|()| biases.by_ref().take(4 * WIDTH).collect());
            Lstm::new([input, recurrent, input_bias, recurrent_bias])
        });
        let linear = floats(LINEAR_WEIGHTS).take(WIDTH * WIDTH).collect();
        Ok(Self { layers, linear, bias: floats(LINEAR_BIAS).take(WIDTH).collect() })
    }

    /// The mean direction of its embeddings, over as few stretches as cover the frames.
    pub fn print(&self, frames: &[Frame]) -> Result<Print> {
        let (steps, stretches) = (frames.len().min(STEPS), frames.len().div_ceil(STEPS));
        let start = |stretch: usize| (frames.len() - steps) * stretch / (stretches - 1).max(1);
        let at_step = |step: usize| (0..stretches).flat_map(move |stretch| frames[start(stretch) + step]);
        let mut values: Vec<f32> = (0..steps).flat_map(at_step).collect();
        for layer in &self.layers {
            values = layer.run(steps, stretches, &values)?;
        }
        let mut sum = vec![0.0; WIDTH];
        for state in values.rchunks(WIDTH).take(stretches) {
            let rows = self.linear.chunks(WIDTH).zip(&self.bias);
            let embedding = with_length(rows.map(|(row, bias)| (dot(row, state) + bias).max(0.0)).collect(), 1.0);
            sum.iter_mut().zip(embedding).for_each(|(sum, value)| *sum += value);
        }
        Ok(with_length(sum, SCALE))
    }
}

fn with_length(vector: Vec<f32>, length: f32) -> Vec<f32> {
    let factor = length / dot(&vector, &vector).sqrt().max(1e-6);
    vector.into_iter().map(|value| value * factor).collect()
}

//! Who speaks when: from channels or tracks that keep the speakers apart, or else from a diarizer.

mod attribution;
mod cepstrum;
mod channels;
mod clustering;
mod diarizer;
mod encoder;
mod mel;
mod segmentation;

pub use channels::separate;
pub use diarizer::Diarizer;
pub use encoder::ENCODER;
pub use segmentation::SEGMENTATION;

//! The mel spectrogram that the speaker encoder was trained on: librosa's, with 40 bands every 10 ms.

use std::array::from_fn;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use crate::vad::RATE;

pub(super) const BANDS: usize = 40;
const LENGTH: usize = 400;
const HOP: usize = 160;
const FFT: usize = 512;
/// The root mean square that a voice is brought to.
const LEVEL: f32 = 0.04;

/// The power in each band.
pub(super) type Frame = [f32; BANDS];

static HANN: LazyLock<[f32; LENGTH]> =
    LazyLock::new(|| from_fn(|at| 0.5 - 0.5 * (TAU * at as f32 / LENGTH as f32).cos()));

/// Triangles of equal area on Slaney's scale, which is linear up to 1 kHz, or 15 mels.
static FILTERS: LazyLock<[[f32; FFT / 2]; BANDS]> = LazyLock::new(|| {
    let growth = 6.4_f32.ln() / 27.0;
    let hertz = |edge: usize| {
        let mel = (15.0 + 8_f32.ln() / growth) * edge as f32 / (BANDS + 1) as f32;
        if mel < 15.0 { mel * 200.0 / 3.0 } else { 1000.0 * ((mel - 15.0) * growth).exp() }
    };
    from_fn(|band| {
        let (low, peak, high) = (hertz(band), hertz(band + 1), hertz(band + 2));
        let height = |frequency: f32| ((frequency - low) / (peak - low)).min((high - frequency) / (high - peak));
        // Padding a frame puts more bins into a band.
        let scale = 2.0 / (high - low) * LENGTH as f32 / FFT as f32;
        from_fn(|bin| scale * height((bin * RATE) as f32 / FFT as f32).max(0.0))
    })
});

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn frames(sound: &[f32]) -> Vec<Frame> {
    let gain = LEVEL / (dot(sound, sound) / sound.len() as f32).sqrt().max(1e-6);
    let frame = |samples: &[f32]| {
        let mut windowed = from_fn(|at| samples.get(at).map_or(0.0, |sample| sample * gain * HANN[at]));
        let power = microfft::real::rfft_512(&mut windowed).map(|bin| bin.norm_sqr());
        FILTERS.each_ref().map(|filter| dot(filter, &power))
    };
    sound.windows(LENGTH).step_by(HOP).map(frame).collect()
}

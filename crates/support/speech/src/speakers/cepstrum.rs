//! What describes a voice where the encoder cannot be had: the mean of its mel-frequency cepstral coefficients.

use std::array::from_fn;
use std::f32::consts::PI;
use std::sync::LazyLock;

use super::clustering::Print;
use super::mel::{BANDS, Frame, dot};

/// The coefficients from the first on. That before them is loudness, and later ones follow the pitch.
const COUNT: usize = 15;
/// Brings the squared distance at which two voices are two speakers to 1.
const SCALE: f32 = 0.76;

static COSINES: LazyLock<[Frame; COUNT]> = LazyLock::new(|| {
    from_fn(|order| from_fn(|band| (PI * (order + 1) as f32 * (band as f32 + 0.5) / BANDS as f32).cos()))
});

/// How frames vary within one voice, which is mostly by what is said.
#[derive(Default)]
pub(super) struct Scatter {
    sums: [[f64; COUNT]; COUNT],
    count: usize,
}

impl Scatter {
    /// The mean cepstrum of one voice, whose variation is added to that of the others.
    pub fn add(&mut self, frames: &[Frame]) -> Print {
        let cepstrum = |frame: &Frame| {
            let levels = frame.map(|power| (power + 1e-9).ln());
            COSINES.each_ref().map(|cosines| dot(cosines, &levels))
        };
        let cepstra: Vec<_> = frames.iter().map(cepstrum).collect();
        let mean: [f32; COUNT] = from_fn(|axis| cepstra.iter().map(|own| own[axis]).sum::<f32>() / frames.len() as f32);
        for own in cepstra {
            let offset: [f64; COUNT] = from_fn(|axis| f64::from(own[axis] - mean[axis]));
            for (row, a) in self.sums.iter_mut().zip(offset) {
                row.iter_mut().zip(offset).for_each(|(sum, b)| *sum += a * b);
            }
        }
        self.count += frames.len();
        mean.to_vec()
    }

    /// Moves the means to where that variation is alike in every direction, by Cholesky's factor of the covariance.
    pub fn whiten<'a>(&self, means: impl Iterator<Item = &'a mut Print>) {
        let mut factor = [[0.0; COUNT]; COUNT];
        for row in 0..COUNT {
            for column in 0..=row {
                let known = dot(&factor[row][..column], &factor[column][..column]);
                let rest = (self.sums[row][column] / self.count.max(1) as f64) as f32 - known;
                factor[row][column] = if row == column { rest.max(1e-3).sqrt() } else { rest / factor[column][column] };
            }
        }
        for mean in means {
            for (axis, row) in factor.iter().enumerate() {
                mean[axis] = (SCALE * mean[axis] - dot(&row[..axis], mean)) / row[axis];
            }
        }
    }
}

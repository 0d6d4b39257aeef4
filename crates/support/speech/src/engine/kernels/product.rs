//! Matrix products in 16-bit integers, of which AVX2 multiplies twice as many at a time as floats.
//!
//! Each run of a row is scaled to 13 bits on its own. That is finer than the 8 bits to which ggml
//! rounds activations, and a run's sum still fits 32 bits.

use std::arch::x86_64::*;
use std::ops::Range;

use super::ggml::Q8;

/// The length of a run in a product with weights.
pub(super) const DEPTH: usize = 128;
/// A tile of `ROWS` by `PANEL` results, with its operands, fills the 16 vector registers.
pub(super) const PANEL: usize = 16;
const ROWS: usize = 5;
const LARGEST: f32 = 4095.0;
/// How many weights are unpacked at a time. They stay in the second-level cache while all rows pass by.
const UNPACKED: usize = 1 << 16;

/// Reads an array of plain numbers as the vector of the same size, or the reverse.
macro_rules! cast {
    ($value:expr, $from:ty => $to:ty) => {{
        let value: $from = $value;
        // SAFETY: the compiler checks the sizes, and any bits are a valid value of either type.
        unsafe { std::mem::transmute::<$from, $to>(value) }
    }};
}
pub(super) use cast;

/// Rounds `values` to integers of at most `largest`, and returns what one of those is worth.
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn quantize(values: &[f32], largest: f32, out: &mut [i16]) -> f32 {
    let (values, _) = values.as_chunks::<8>();
    let mut most = _mm256_setzero_ps();
    for values in values {
        most = _mm256_max_ps(most, _mm256_andnot_ps(_mm256_set1_ps(-0.0), cast!(*values, [f32; 8] => __m256)));
    }
    let half = _mm_max_ps(_mm256_castps256_ps128(most), _mm256_extractf128_ps::<1>(most));
    let quarter = _mm_max_ps(half, _mm_movehl_ps(half, half));
    // The floor keeps the arithmetic away from infinities and from slow subnormal numbers.
    let most = _mm_cvtss_f32(_mm_max_ss(quarter, _mm_movehdup_ps(quarter))).max(1e-12);
    let factor = _mm256_set1_ps(largest / most);
    for (pair, out) in values.as_chunks::<2>().0.iter().zip(out.as_chunks_mut::<16>().0) {
        let round = |values: [f32; 8]| _mm256_cvtps_epi32(_mm256_mul_ps(cast!(values, [f32; 8] => __m256), factor));
        let packed = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(round(pair[0]), round(pair[1])));
        *out = cast!(packed, __m256i => [i16; 16]);
    }
    most * largest.recip()
}

/// The left side of a product, in runs of `RUN`. The runs of a tile's rows lie together.
#[derive(Default)]
pub(super) struct Rows<const RUN: usize> {
    runs: Vec<([[i16; RUN]; ROWS], [f32; ROWS])>,
    count: usize,
}

impl<const RUN: usize> Rows<RUN> {
    #[target_feature(enable = "avx2,fma,f16c")]
    pub fn fill(&mut self, values: &[f32], depth: usize) {
        self.count = values.len() / depth;
        self.runs.resize(self.count.div_ceil(ROWS) * depth / RUN, ([[0; RUN]; ROWS], [0.0; ROWS]));
        for (row, values) in values.chunks_exact(depth).enumerate() {
            for (run, (numbers, scales)) in
                values.as_chunks::<RUN>().0.iter().zip(&mut self.runs[row / ROWS * (depth / RUN)..])
            {
                scales[row % ROWS] = quantize(run, LARGEST, &mut numbers[row % ROWS]);
            }
        }
    }
}

/// The right side: `PANEL` columns at a time, each pair of a column's numbers beside the next column's.
#[derive(Default)]
pub(super) struct Panels<const RUN: usize> {
    pairs: Vec<[__m256i; 2]>,
    scales: Vec<[f32; PANEL]>,
    /// The runs in a column.
    runs: usize,
}

impl<const RUN: usize> Panels<RUN> {
    /// `column` writes the column of that number into a buffer of `depth`.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub fn new(width: usize, depth: usize, mut column: impl FnMut(usize, &mut [f32])) -> Self {
        let (mut panels, mut values) = (Self::default(), vec![0.0; depth]);
        panels.fill(0..width, depth, |index, numbers, scales| {
            column(index, &mut values);
            round_floats(&values, numbers, scales);
        });
        panels
    }

    /// `column` writes the runs of the column of that number, and what one is worth in each.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn fill(
        &mut self,
        columns: Range<usize>,
        depth: usize,
        mut column: impl FnMut(usize, &mut [[i16; RUN]], &mut [f32]),
    ) {
        self.runs = depth / RUN;
        self.pairs.resize(columns.len() / PANEL * depth / 2, [_mm256_setzero_si256(); 2]);
        self.scales.resize(columns.len() / PANEL * self.runs, [0.0; PANEL]);
        let (mut numbers, mut units) = (vec![[0; RUN]; 8 * self.runs], vec![0.0; self.runs]);
        for (eighth, first) in columns.step_by(8).enumerate() {
            let (panel, half) = (eighth / 2, eighth % 2);
            for (lane, numbers) in numbers.chunks_exact_mut(self.runs).enumerate() {
                column(first + lane, numbers, &mut units);
                for (scales, unit) in self.scales[panel * self.runs..].iter_mut().zip(&units) {
                    scales[8 * half + lane] = *unit;
                }
            }
            let vectors = numbers.as_flattened().as_chunks::<16>().0;
            let pairs = self.pairs[panel * depth / 2..][..depth / 2].as_chunks_mut::<8>().0;
            for (at, pairs) in pairs.iter_mut().enumerate() {
                let mut square = [_mm256_setzero_si256(); 8];
                for (lane, row) in square.iter_mut().enumerate() {
                    *row = cast!(vectors[lane * depth / 16 + at], [i16; 16] => __m256i);
                }
                for (pair, lanes) in pairs.iter_mut().zip(transpose(square)) {
                    pair[half] = lanes;
                }
            }
        }
    }

    /// Writes each row's products with all columns as one row of `out`.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub fn multiply(&self, rows: &Rows<RUN>, out: &mut [f32]) {
        let width = self.scales.len() / self.runs * PANEL;
        self.products(rows, |row, column, values| out[row * width + column..][..PANEL].copy_from_slice(values));
    }

    /// `take` gets a row, the first of `PANEL` columns, and their products.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn products(&self, rows: &Rows<RUN>, mut take: impl FnMut(usize, usize, &[f32; PANEL])) {
        for (tile, runs) in rows.runs.chunks_exact(self.runs).enumerate() {
            let panels = self.pairs.chunks_exact(self.runs * RUN / 2).zip(self.scales.chunks_exact(self.runs));
            for (panel, (pairs, scales)) in panels.enumerate() {
                let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
                for (((numbers, row_scales), pairs), scales) in runs.iter().zip(pairs.chunks_exact(RUN / 2)).zip(scales)
                {
                    let (sums, scales) = (tile_sums(numbers, pairs), cast!(*scales, [f32; PANEL] => [__m256; 2]));
                    for row in 0..ROWS {
                        for half in 0..2 {
                            let scale = _mm256_mul_ps(scales[half], _mm256_set1_ps(row_scales[row]));
                            totals[row][half] =
                                _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[row][half]), scale, totals[row][half]);
                        }
                    }
                }
                for (row, totals) in (tile * ROWS..rows.count).zip(totals) {
                    take(row, panel * PANEL, &cast!(totals, [__m256; 2] => [f32; PANEL]));
                }
            }
        }
    }
}

/// Eight rows of eight 32-bit values become eight columns.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
    let (mut twos, mut fours, mut columns) = (rows, rows, rows);
    for at in [0, 2, 4, 6] {
        twos[at] = _mm256_unpacklo_epi32(rows[at], rows[at + 1]);
        twos[at + 1] = _mm256_unpackhi_epi32(rows[at], rows[at + 1]);
    }
    for (to, from) in [(0, 0), (2, 1), (4, 4), (6, 5)] {
        fours[to] = _mm256_unpacklo_epi64(twos[from], twos[from + 2]);
        fours[to + 1] = _mm256_unpackhi_epi64(twos[from], twos[from + 2]);
    }
    for at in 0..4 {
        columns[at] = _mm256_permute2x128_si256::<0x20>(fours[at], fours[at + 4]);
        columns[at + 4] = _mm256_permute2x128_si256::<0x31>(fours[at], fours[at + 4]);
    }
    columns
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn tile_sums<const RUN: usize>(rows: &[[i16; RUN]; ROWS], pairs: &[[__m256i; 2]]) -> [[__m256i; 2]; ROWS] {
    let mut sums = [[_mm256_setzero_si256(); 2]; ROWS];
    for (at, columns) in pairs[..RUN / 2].iter().enumerate() {
        for row in 0..ROWS {
            let pair = _mm256_set1_epi32(cast!(rows[row].as_chunks::<2>().0[at], [i16; 2] => i32));
            for half in 0..2 {
                sums[row][half] = _mm256_add_epi32(sums[row][half], _mm256_madd_epi16(pair, columns[half]));
            }
        }
    }
    sums
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn scale_of(block: &Q8) -> __m256 {
    _mm256_cvtph_ps(_mm_set1_epi16(block.scale as i16))
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn round_floats<const RUN: usize>(values: &[f32], numbers: &mut [[i16; RUN]], units: &mut [f32]) {
    for ((run, numbers), unit) in values.chunks_exact(RUN).zip(numbers).zip(units) {
        *unit = quantize(run, LARGEST, numbers);
    }
}

/// Brings the blocks of each run to the scale of its largest, with five more bits.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn widen_blocks(blocks: &[Q8], numbers: &mut [[i16; DEPTH]], units: &mut [f32]) {
    for ((run, numbers), unit) in blocks.as_chunks::<{ DEPTH / Q8::WEIGHTS }>().0.iter().zip(numbers).zip(units) {
        let [a, b, c, d] = [run[0].scale, run[1].scale, run[2].scale, run[3].scale].map(|bits| bits as i16);
        let scales = _mm_cvtph_ps(_mm_set_epi16(0, 0, 0, 0, d, c, b, a));
        let sizes = _mm_andnot_ps(_mm_set1_ps(-0.0), scales);
        let half = _mm_max_ps(sizes, _mm_shuffle_ps::<0b01_00_11_10>(sizes, sizes));
        let most = _mm_max_ps(_mm_max_ps(half, _mm_shuffle_ps::<0b10_11_00_01>(half, half)), _mm_set1_ps(1e-12));
        let ratios = _mm_cvtps_epi32(_mm_mul_ps(_mm_div_ps(scales, most), _mm_set1_ps(16_384.0)));
        *unit = _mm_cvtss_f32(most) / 32.0;
        for ((block, ratio), numbers) in
            run.iter().zip(cast!(ratios, __m128i => [i32; 4])).zip(numbers.as_chunks_mut::<32>().0)
        {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(block).wrapping_add(64).cast());
            let (ratio, weights) = (_mm256_set1_epi16(ratio as i16), cast!(block.weights, [i8; 32] => [__m128i; 2]));
            let widen = |weights| _mm256_mulhrs_epi16(_mm256_slli_epi16::<6>(_mm256_cvtepi8_epi16(weights)), ratio);
            *numbers = cast!([widen(weights[0]), widen(weights[1])], [__m256i; 2] => [i16; 32]);
        }
    }
}

/// Weights in rows of the product's depth.
#[derive(Clone, Copy)]
pub(super) enum Matrix<'a> {
    Blocks(&'a [Q8]),
    Floats(&'a [f32]),
}

/// `input` times the transpose of `weights`, for these columns of the result. `take` gets a row, the first of
/// `PANEL` columns, and their values.
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn many_rows(
    weights: Matrix,
    columns: Range<usize>,
    input: &[f32],
    depth: usize,
    mut take: impl FnMut(usize, usize, &[f32; PANEL]),
) {
    let (mut rows, mut panels) = (Rows::default(), Panels::<DEPTH>::default());
    let (blocks, group) = (depth / Q8::WEIGHTS, (UNPACKED / depth).next_multiple_of(PANEL).max(PANEL));
    rows.fill(input, depth);
    for first in columns.clone().step_by(group) {
        panels.fill(first..columns.end.min(first + group), depth, |column, numbers, units| match weights {
            Matrix::Blocks(all) => widen_blocks(&all[column * blocks..][..blocks], numbers, units),
            Matrix::Floats(all) => round_floats(&all[column * depth..][..depth], numbers, units),
        });
        panels.products(&rows, |row, column, values| take(row, first + column, values));
    }
}

/// The same for a single row, as for each token of the decoder. Here memory sets the pace.
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn one_row(weights: &[Q8], input: &[f32], out: &mut [f32]) {
    let mut numbers = vec![0; input.len()];
    let unit = quantize(input, f32::from(i16::MAX), &mut numbers);
    let (numbers, _) = numbers.as_chunks::<{ Q8::WEIGHTS }>();
    for (blocks, out) in weights.chunks_exact(numbers.len()).zip(out) {
        let mut total = _mm256_setzero_ps();
        for (block, numbers) in blocks.iter().zip(numbers) {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(block).wrapping_add(64).cast());
            let (weights, numbers) =
                (cast!(block.weights, [i8; 32] => [__m128i; 2]), cast!(*numbers, [i16; 32] => [__m256i; 2]));
            let half = |half: usize| _mm256_madd_epi16(_mm256_cvtepi8_epi16(weights[half]), numbers[half]);
            total = _mm256_fmadd_ps(_mm256_cvtepi32_ps(_mm256_add_epi32(half(0), half(1))), scale_of(block), total);
        }
        *out = sum(total) * unit;
    }
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn sum(lanes: __m256) -> f32 {
    let half = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps::<1>(lanes));
    let quarter = _mm_add_ps(half, _mm_movehl_ps(half, half));
    _mm_cvtss_f32(_mm_add_ss(quarter, _mm_movehdup_ps(quarter)))
}

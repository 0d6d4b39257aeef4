//! Products with 8-bit weights on AVX-512 VNNI, which multiplies bytes twice as fast as 16-bit numbers.
//!
//! The input is rounded to 8 bits in blocks, as ggml itself does, and the weights stay exact.

use std::arch::x86_64::*;
use std::ops::Range;

use super::ggml::Q8;
use super::product::{PANEL, cast, quantize, transpose};

/// The sums and totals of so many rows fill most of the 32 vector registers.
const ROWS: usize = 12;
/// One instruction takes four numbers of a block.
const QUADS: usize = Q8::WEIGHTS / 4;

/// A block of one row of the input.
#[derive(Clone, Copy, Default)]
struct Block {
    quads: [i32; QUADS],
    /// Takes out the 128 that is added to each weight, since one side must be unsigned.
    correction: i32,
    scale: f32,
}

/// A block of `PANEL` columns of weights.
struct Panel {
    quads: [__m512i; QUADS],
    scales: __m512,
}

pub(super) fn is_usable() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")
}

/// As [`product::many_rows`](super::product::many_rows).
#[target_feature(enable = "avx512f,avx512vnni,avx2,fma,f16c")]
pub(super) fn many_rows(
    weights: &[Q8],
    columns: Range<usize>,
    input: &[f32],
    depth: usize,
    mut take: impl FnMut(usize, usize, &[f32; PANEL]),
) {
    let (blocks, count) = (depth / Q8::WEIGHTS, input.len() / depth);
    let mut tiles = vec![[Block::default(); ROWS]; count.div_ceil(ROWS) * blocks];
    for (row, values) in input.chunks_exact(depth).enumerate() {
        for (values, tile) in values.chunks_exact(Q8::WEIGHTS).zip(&mut tiles[row / ROWS * blocks..]) {
            tile[row % ROWS] = rounded(values);
        }
    }
    let mut panels = Vec::with_capacity(blocks);
    for first in columns.step_by(PANEL) {
        panels.clear();
        for block in 0..blocks {
            panels.push(panel(&weights[first * blocks + block..], blocks));
        }
        for (number, tile) in tiles.chunks_exact(blocks).enumerate() {
            for (row, totals) in (number * ROWS..count).zip(totals(tile, &panels)) {
                take(row, first, &cast!(totals, __m512 => [f32; PANEL]));
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512vnni,avx2,fma,f16c")]
fn rounded(values: &[f32]) -> Block {
    let mut numbers = [0; Q8::WEIGHTS];
    let scale = quantize(values, f32::from(i8::MAX), &mut numbers);
    let quads = cast!(numbers.map(|number| number as i8), [i8; Q8::WEIGHTS] => [i32; QUADS]);
    Block { quads, correction: -128 * i32::from(numbers.iter().sum::<i16>()), scale }
}

/// From the first block of `weights` and those that follow at this stride.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni,avx2,fma,f16c")]
fn panel(weights: &[Q8], stride: usize) -> Panel {
    let (mut quads, mut scales) = ([[_mm256_setzero_si256(); 2]; QUADS], [0; PANEL]);
    for half in 0..2 {
        let mut square = [_mm256_setzero_si256(); 8];
        for (lane, row) in square.iter_mut().enumerate() {
            let block = &weights[(8 * half + lane) * stride];
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(block).wrapping_add(PANEL * stride).cast());
            *row = _mm256_xor_si256(cast!(block.weights, [i8; Q8::WEIGHTS] => __m256i), _mm256_set1_epi8(i8::MIN));
            scales[8 * half + lane] = block.scale;
        }
        for (quad, lanes) in quads.iter_mut().zip(transpose(square)) {
            quad[half] = lanes;
        }
    }
    let scales = _mm512_cvtph_ps(cast!(scales, [u16; PANEL] => __m256i));
    Panel { quads: cast!(quads, [[__m256i; 2]; QUADS] => [__m512i; QUADS]), scales }
}

#[inline]
#[target_feature(enable = "avx512f,avx512vnni,avx2,fma,f16c")]
fn totals(tile: &[[Block; ROWS]], panels: &[Panel]) -> [__m512; ROWS] {
    let mut totals = [_mm512_setzero_ps(); ROWS];
    for (rows, panel) in tile.iter().zip(panels) {
        let mut sums = [_mm512_setzero_si512(); ROWS];
        for row in 0..ROWS {
            sums[row] = _mm512_set1_epi32(rows[row].correction);
        }
        for (at, weights) in panel.quads.iter().enumerate() {
            for row in 0..ROWS {
                sums[row] = _mm512_dpbusd_epi32(sums[row], *weights, _mm512_set1_epi32(rows[row].quads[at]));
            }
        }
        for row in 0..ROWS {
            let scales = _mm512_mul_ps(panel.scales, _mm512_set1_ps(rows[row].scale));
            totals[row] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[row]), scales, totals[row]);
        }
    }
    totals
}

//! Finds lines of print. The network marks the core of each, which is then grown back to its full size.

use contract::{Error, Result};
use models::onnx::{Input, Network};
use raster::image::GrayImage;

use super::strip::Strip;

/// The height of a capital as the network sees it. Its time goes with the square.
const LETTER: f32 = 10.0;
/// The most pixels of a page that it sees, and at once. The second bounds its memory.
const MOST_PIXELS: f32 = 2.2e6;
const TILE_PIXELS: usize = 700_000;
/// The rows that neighbouring tiles share.
const OVERLAP: usize = 64;
/// The network halves a picture five times.
const STRIDE: usize = 32;
/// The next three are the values that PP-OCR's own pipelines use.
const IN_CORE: f32 = 0.3;
const SURE_CORE: f32 = 0.5;
const GROWTH: f32 = 1.6;

pub fn strips(network: &Network, page: GrayImage, letter: i32) -> Result<Vec<Strip>> {
    let (width, height) = (page.width() as f32, page.height() as f32);
    let scale = (LETTER / letter as f32).min((MOST_PIXELS / (width * height)).sqrt());
    let side = |pixels: f32| ((pixels * scale / STRIDE as f32).round() as usize).max(1) * STRIDE;
    let (across, down) = (side(width), side(height));
    let small = raster::resize(&page.into(), across as u32, down as u32).into_luma8();
    let mut map = probabilities(network, &small)?;
    let scales = (width / across as f32, height / down as f32);
    let mut strips = Vec::new();
    for start in 0..map.len() {
        if map[start] > IN_CORE {
            let (core, mean) = take_core(&mut map, across, start);
            strips.extend((mean >= SURE_CORE && core.len() >= 6).then(|| grown(&core, scales)));
        }
    }
    Ok(strips)
}

fn probabilities(network: &Network, page: &GrayImage) -> Result<Vec<f32>> {
    let (width, height) = (page.width() as usize, page.height() as usize);
    let tiles = page.len().div_ceil(TILE_PIXELS);
    let step = height.div_ceil(tiles).next_multiple_of(STRIDE);
    let mut map = Vec::with_capacity(page.len());
    for top in (0..height).step_by(step) {
        let (from, to) = (top.saturating_sub(OVERLAP / 2), (top + step + OVERLAP / 2).min(height));
        let grey: Vec<f32> =
            page.as_raw()[from * width..to * width].iter().map(|pixel| f32::from(*pixel) / 127.5 - 1.0).collect();
        let output = network.run(&[Input::Floats { shape: &[1, 3, to - from, width], values: &grey.repeat(3) }])?;
        let own = output.values.get((top - from) * width..((top + step).min(height) - from) * width);
        map.extend_from_slice(own.ok_or_else(|| Error::missing_program("det.onnx is no detector of PP-OCR"))?);
    }
    Ok(map)
}

/// Clears the core that holds the pixel `start`, and returns its pixels and their mean probability.
fn take_core(map: &mut [f32], width: usize, start: usize) -> (Vec<(usize, usize)>, f32) {
    let (mut core, mut total, mut waiting) = (Vec::new(), 0.0, vec![start]);
    while let Some(at) = waiting.pop() {
        if map.get(at).is_some_and(|probability| *probability > IN_CORE) {
            total += std::mem::take(&mut map[at]);
            core.push((at % width, at / width));
            waiting.push(at + width);
            waiting.extend(at.checked_sub(width));
            waiting.extend((!at.is_multiple_of(width)).then(|| at - 1));
            waiting.extend((at % width + 1 < width).then_some(at + 1));
        }
    }
    let mean = total / core.len() as f32;
    (core, mean)
}

fn grown(core: &[(usize, usize)], (scale_x, scale_y): (f32, f32)) -> Strip {
    let extent = |of: fn(&(usize, usize)) -> usize| {
        (core.iter().map(of).min().unwrap_or(0), core.iter().map(of).max().unwrap_or(0) + 1)
    };
    let (xs, ys) = (extent(|point| point.0), extent(|point| point.1));
    let is_vertical = ys.1 - ys.0 > 3 * (xs.1 - xs.0) && (ys.1 - ys.0) as f32 > 2.0 * LETTER;
    let ((start, end), (scale_along, scale_across)) =
        if is_vertical { (ys, (scale_y, scale_x)) } else { (xs, (scale_x, scale_y)) };
    // The count and the sum of the pixels across, at each step along it.
    let mut columns = vec![(0.0_f32, 0.0_f32); end - start];
    for (along, across) in core.iter().map(|(x, y)| if is_vertical { (*y, *x) } else { (*x, *y) }) {
        columns[along - start] = (columns[along - start].0 + 1.0, columns[along - start].1 + across as f32 + 0.5);
    }
    let middles: Vec<f32> = columns.iter().map(|(count, sum)| sum / count * scale_across).collect();
    columns.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (length, thickness) =
        (middles.len() as f32 * scale_along, (columns[columns.len() * 3 / 4].0 + 0.7) * scale_across);
    let margin = GROWTH * length * thickness / (2.0 * (length + thickness));
    let (left, right) = (start as f32 * scale_along, end as f32 * scale_along);
    // A short core's outline says more about its letters than about its slope.
    let degree = [4.0, 15.0].iter().filter(|ratio| length > *ratio * thickness).count();
    Strip {
        left: left - margin,
        right: right + margin,
        height: thickness + 2.0 * margin,
        origin: left.midpoint(right),
        curve: fit(&middles, scale_along, degree),
        is_vertical,
        ..Strip::default()
    }
}

/// The least-squares polynomial through values that lie `step` apart, about their middle.
fn fit(values: &[f32], step: f32, degree: usize) -> [f32; 3] {
    let count = values.len() as f32;
    let points = || values.iter().enumerate().map(|(at, value)| ((at as f32 - (count - 1.0) / 2.0) * step, *value));
    let (mean, spread) = (values.iter().sum::<f32>() / count, points().map(|(d, _)| d * d).sum::<f32>() / count);
    // 1, d and d² less its mean are orthogonal over such points, so each weight is a projection.
    let weight = |term: &dyn Fn(f32) -> f32| {
        points().map(|(d, value)| term(d) * (value - mean)).sum::<f32>()
            / points().map(|(d, _)| term(d).powi(2)).sum::<f32>()
    };
    let slope = if degree >= 1 { weight(&|d| d) } else { 0.0 };
    let bend = if degree >= 2 { weight(&|d| d * d - spread) } else { 0.0 };
    [mean - bend * spread, slope, bend]
}

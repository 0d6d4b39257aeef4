//! Makes all print dark on white: takes out shadows and tints, and turns light print on a dark band round.

use raster::image::GrayImage;

use crate::rect::Rect;
use crate::{components, pixels};

/// A word or line of light print, and the grey levels of its band and its letters.
struct LightPrint {
    place: Rect,
    band: u8,
    ink: u8,
}

/// `letter` is the height of a common letter, in pixels.
pub fn whitened(page: &GrayImage, letter: i32) -> GrayImage {
    let (light, mut out) = (light_print(page, letter), page.clone());
    let greys = page.iter().step_by(11).filter(|pixel| (24..232).contains(*pixel)).count();
    if light.is_empty() && greys * 11 * 200 < page.len() {
        return out;
    }
    for print in &light {
        pixels::fill(&mut out, print.place, print.band);
    }
    divide(&mut out, letter);
    let width = page.width() as usize;
    for LightPrint { place, band, ink } in light {
        let grain = u32::from(ink - band) / 8;
        // Where the row above the print is not the band's either, the band has ended.
        let above = (place.top - 1).max(0) as usize * width;
        let is_in_band = |at: &usize| page.as_raw()[above + at % width].saturating_sub(band) < (ink - band) / 6;
        for at in pixels::rows(page, place).flatten().filter(is_in_band) {
            let lightness = u32::from(page.as_raw()[at].saturating_sub(band)).saturating_sub(grain);
            out.as_mut()[at] = shade((lightness * 255 / (u32::from(ink - band) - grain)).min(255) as u8);
        }
    }
    out
}

/// A band runs unbroken above and below its print, further than the serifs of a title that is as high. What lies
/// between two such runs is light print if most of it is dark too, and else the cell of a table.
fn light_print(page: &GrayImage, letter: i32) -> Vec<LightPrint> {
    let (width, height) = (page.width() as usize, page.height() as usize);
    let (shortest, tallest) = (2 * letter as usize, 8 * letter as usize);
    let dark = (f32::from(pixels::quantile(page.iter().step_by(13), 0.85)) * 0.72) as u8;
    let (mut enclosed, mut run_above) = (vec![false; page.len()], vec![None; width]);
    for (y, row) in page.chunks_exact(width).enumerate() {
        let mut start = 0;
        for run in row.split(|pixel| *pixel >= dark) {
            for x in (start..start + run.len()).filter(|_| run.len() >= shortest) {
                if let Some(above) = run_above[x].replace(y).filter(|above| y - above <= tallest) {
                    for between in above + 1..y {
                        enclosed[between * width + x] = true;
                    }
                }
            }
            start += run.len() + 1;
        }
    }
    let places = components::find(width, height, 1, |y, row| row.copy_from_slice(&enclosed[y * width..][..width]));
    let measure = |place: Rect| {
        let level = |share| pixels::quantile(pixels::rows(page, place).flat_map(|row| &page.as_raw()[row]), share);
        let (band, ink) = (level(0.25), level(0.97));
        // A short bold word fills more of its box.
        let share = if place.width() < 4 * letter { 0.35 } else { 0.5 };
        let is_print = ink.saturating_sub(band) >= 60 && level(share) < band.midpoint(ink).min(dark);
        is_print.then_some(LightPrint { place: place.grown(1), band, ink })
    };
    let run_at = |x: i32, y: i32| {
        let (before, after) = page.as_raw()[y as usize * width..][..width].split_at(x as usize);
        let is_dark = |pixel: &&u8| **pixel < dark;
        (before.iter().rev().take_while(is_dark).count() + after.iter().take_while(is_dark).count()) as i32
    };
    let is_in_band = |place: &Rect| {
        let longest = |y: i32| (place.left..place.right).step_by(shortest / 2).map(|x| run_at(x, y)).max().unwrap_or(0);
        // The gap in a heavy F is open at one side.
        let row = &page.as_raw()[place.middle().1 as usize * width..][..width];
        let is_closed = |edge: i32| row.iter().skip((edge - 1).max(0) as usize).take(2).any(|pixel| *pixel < dark);
        longest(place.top - 1).min(longest(place.bottom)) * 2 >= place.height() * 5
            && is_closed(place.left)
            && is_closed(place.right)
    };
    places.into_iter().filter(|place| place.height() * 2 >= letter).filter(is_in_band).filter_map(measure).collect()
}

/// Divides each pixel by the background there: the closing of the page, which keeps the edges of a shadow
/// or a box and loses all that is as thin as a stroke.
fn divide(page: &mut GrayImage, letter: i32) {
    let (width, cell) = (page.width() as usize, (letter as usize / 4).max(2));
    let across = width.div_ceil(cell);
    let mut lightest = Grid { across, levels: vec![0; across * (page.height() as usize).div_ceil(cell)] };
    for (y, row) in page.chunks_exact(width).enumerate() {
        for (pixels, level) in row.chunks(cell).zip(&mut lightest.levels[y / cell * across..]) {
            *level = pixels.iter().copied().fold(*level, u8::max);
        }
    }
    // One cell further back than out, so that no edge leaves a line.
    let closing = |x: usize, y: usize| lightest.spread(x, y, u8::max).spread(x + 1, y + 1, u8::min).levels;
    // A title's strokes fit in the first window, and a band that is one line high fills the second.
    let background: Vec<u8> = closing(4, 4).into_iter().zip(closing(16, 1)).map(|(a, b)| a.min(b)).collect();
    let depth =
        |at: usize| background[at / width / cell * across + at % width / cell].saturating_sub(page.as_raw()[at]);
    let depths: Vec<u8> = (0..page.len()).step_by(101).map(depth).collect();
    let grain = pixels::quantile(depths.iter(), 0.6).min(30);
    for (y, row) in page.chunks_exact_mut(width).enumerate() {
        for (pixels, level) in row.chunks_mut(cell).zip(&background[y / cell * across..]) {
            let paper = level.saturating_sub(grain);
            let gain = 255.0 / f32::from(paper.max(90));
            for pixel in pixels {
                *pixel = shade((f32::from(paper.saturating_sub(*pixel)) * gain) as u8);
            }
        }
    }
}

/// The grey of this much ink. The faintest is none: tesseract takes a line's black from its dips, and would
/// swell the grain of paper until it turns a decimal point into a digit.
fn shade(ink: u8) -> u8 {
    if ink < 20 { 255 } else { 255 - ink }
}

struct Grid {
    across: usize,
    levels: Vec<u8>,
}

impl Grid {
    /// Each level replaced by the `pick` of those within `x` cells to its sides and `y` above and below.
    fn spread(&self, x: usize, y: usize, pick: impl Fn(u8, u8) -> u8) -> Self {
        let blend = |into: &mut [u8], from: &[u8], by: usize| {
            let by = by.min(from.len());
            for (level, other) in into.iter_mut().zip(&from[by..]) {
                *level = pick(*level, *other);
            }
            for (level, other) in into[by..].iter_mut().zip(from) {
                *level = pick(*level, *other);
            }
        };
        let mut wide = self.levels.clone();
        for (into, from) in wide.chunks_mut(self.across).zip(self.levels.chunks(self.across)) {
            for by in 1..=x {
                blend(into, from, by);
            }
        }
        let mut levels = wide.clone();
        for by in 1..=y {
            blend(&mut levels, &wide, by * self.across);
        }
        Self { across: self.across, levels }
    }
}

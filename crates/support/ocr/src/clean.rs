//! Makes a picture what the engines read best: upright, level, and of one size.

use raster::image::{DynamicImage, GrayImage, Luma, imageops};

use crate::glyphs::Glyphs;
use crate::pixels::{self, rows};
use crate::rect::Rect;

/// Letter heights in pixels that are left alone. Smaller print is misread, and larger only takes longer.
const GOOD_HEIGHTS: std::ops::RangeInclusive<i32> = 16..=26;
const BEST_HEIGHT: f32 = 20.0;
/// A page of text loses nothing at this height and is read a tenth sooner. At 15, poor print suffers.
const DENSE_HEIGHT: i32 = 17;
/// A page of this many square letter heights takes long, so it too is read at that height.
const LARGE: usize = 20_000;
/// Enlarging adds no detail, so it stops at this many pixels.
const MOST_ENLARGED: f32 = 14e6;
const MOST_PIXELS: f32 = 40e6;
/// The greys of pale print. Anything paler is the other side showing through.
const PALE: std::ops::Range<u8> = 90..200;
/// Tesseract refuses a longer side than 32,767.
const LONGEST_SIDE: f32 = 30_000.0;

pub fn grey(picture: DynamicImage) -> GrayImage {
    let grey = raster::flatten(picture).into_luma8();
    let factor = bounded(&grey, 1.0);
    scaled(grey, factor)
}

/// The page, and the height that a common letter then has.
pub fn upright(mut page: GrayImage, glyphs: &Glyphs, turn: u32) -> (GrayImage, i32) {
    let wanted = match glyphs.height {
        height
            if glyphs.letters.len() >= 500
                && (height > DENSE_HEIGHT + 1 || page.len() > LARGE * (height * height) as usize) =>
        {
            DENSE_HEIGHT as f32 / height as f32
        }
        height if GOOD_HEIGHTS.contains(&height) => 1.0,
        height => BEST_HEIGHT / height as f32,
    }
    .clamp(0.2, (MOST_ENLARGED / page.len() as f32).sqrt().clamp(1.0, 4.0));
    // One large title does not prove that the rest is not small print that formed no rows.
    let factor = bounded(&page, if glyphs.letters.len() < 100 && wanted < 1.0 { wanted.max(0.5) } else { wanted });
    if glyphs.light_on_dark {
        imageops::invert(&mut page);
    }
    let letter = ((glyphs.height as f32 * factor) as i32).max(4);
    (straightened(&turned(&scaled(page, factor), turn), glyphs.skew), letter)
}

fn bounded(image: &GrayImage, factor: f32) -> f32 {
    let (width, height) = (image.width() as f32, image.height() as f32);
    factor.min((MOST_PIXELS / (width * height)).sqrt()).min(LONGEST_SIDE / width.max(height))
}

fn scaled(image: GrayImage, factor: f32) -> GrayImage {
    let side = |pixels: u32| ((pixels as f32 * factor).round() as u32).max(1);
    let (width, height) = (side(image.width()), side(image.height()));
    if (width, height) == image.dimensions() {
        image
    } else {
        raster::resize(&image.into(), width, height).into_luma8()
    }
}

/// Wider and higher by these factors, as far as tesseract takes that.
pub fn stretched(image: &GrayImage, across: f32, down: f32) -> GrayImage {
    let side = |pixels: u32, factor: f32| (pixels as f32 * bounded(image, factor)) as u32;
    raster::resize(&image.clone().into(), side(image.width(), across), side(image.height(), down)).into_luma8()
}

pub fn turned(image: &GrayImage, degrees: u32) -> GrayImage {
    match degrees {
        90 => imageops::rotate90(image),
        180 => imageops::rotate180(image),
        270 => imageops::rotate270(image),
        _ => image.clone(),
    }
}

/// Turned back by `skew`, on a canvas of its own shade with a margin: tesseract misses print that touches the edge.
fn straightened(image: &GrayImage, skew: f32) -> GrayImage {
    const MARGIN: u32 = 12;
    let ((sin, cos), width, height) = (skew.sin_cos(), image.width() as f32, image.height() as f32);
    let side = |along: f32, across: f32| (along * cos + across * sin.abs()).min(LONGEST_SIDE) as u32 + 2 * MARGIN;
    let shade = Luma([pixels::quantile(image.iter().step_by(37), 0.6)]);
    let mut out = GrayImage::from_pixel(side(width, height), side(height, width), shade);
    if skew == 0.0 {
        imageops::replace(&mut out, image, MARGIN.into(), MARGIN.into());
        return out;
    }
    let (middle_x, middle_y) = (out.width() as f32 / 2.0, out.height() as f32 / 2.0);
    for (x, y, pixel) in out.enumerate_pixels_mut() {
        let (dx, dy) = (x as f32 - middle_x, y as f32 - middle_y);
        let (u, v) = (width / 2.0 + dx * cos - dy * sin, height / 2.0 + dx * sin + dy * cos);
        if u >= 0.0 && v >= 0.0 && u < width - 1.0 && v < height - 1.0 {
            pixel.0[0] = pixels::between(image, u, v);
        }
    }
    out
}

/// Darkens pale letters, such as coloured ones. Tesseract has one threshold for the whole page.
pub fn darken(page: &mut GrayImage, letters: &[Rect]) {
    let levels_in = |page: &GrayImage| {
        let darkest = |letter: &Rect| rows(page, *letter).flat_map(|row| &page.as_raw()[row]).copied().min();
        Vec::from_iter(letters.iter().map(|letter| darkest(letter).unwrap_or(0)))
    };
    let darkened = |pixel: u8, level: u8| 255 - (u32::from(255 - pixel) * 255 / u32::from(255 - level)).min(255) as u8;
    let mut levels = levels_in(page);
    // Where all the print is pale, so are the letters that stand in no row.
    let usual = pixels::quantile(levels.iter(), 0.3);
    if PALE.contains(&usual) {
        page.iter_mut().for_each(|pixel| *pixel = darkened(*pixel, usual));
        levels = levels_in(page);
    }
    let pale: Vec<_> = letters.iter().zip(levels).filter(|(_, level)| PALE.contains(level)).collect();
    let original = if pale.is_empty() { return } else { page.clone() };
    for (letter, level) in pale {
        for at in rows(page, letter.grown(letter.height() * 2 / 3)).flatten() {
            page.as_mut()[at] = page.as_raw()[at].min(darkened(original.as_raw()[at], level));
        }
    }
}

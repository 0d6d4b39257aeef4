//! Tesseract's reading of a page. Its page layout drops short cells and lone labels without a word, so
//! whatever looks like print and was not read gets a second pass without it.

use contract::Result;
use raster::image::{GrayImage, imageops};

use crate::language::{Languages, THAI};
use crate::line::{Line, Word};
use crate::rect::Rect;
use crate::scan::Scan;
use crate::subject::Subject;
use crate::tesseract::{self, Mode};
use crate::{clean, glyphs, pixels, vote};

pub fn lines(scan: &Scan, subject: Subject, languages: &Languages) -> Result<Vec<Line>> {
    let mode = match subject {
        _ if languages.has(THAI) => Mode::Rows,
        _ if scan.glyphs.is_prose() => Mode::Page,
        // On a receipt the search for columns cuts the sums at their decimal points.
        Subject::Page { .. } => Mode::Rows,
        Subject::Picture { .. } => Mode::Scattered,
    };
    let mut prose = scan.clean.clone();
    for grid in &scan.grids {
        pixels::erase(&mut prose, *grid);
    }
    let mut lines = tesseract::lines(&prose, languages, mode)?;
    lines.retain(|line| !is_misread_column(line) && line.words.iter().any(Word::has_content));
    let read: Vec<Rect> = lines.iter().flat_map(|line| &line.words).map(|word| word.place).collect();
    let Some(rest) = glyphs::unread(&scan.clean, &scan.glyphs, &read, &scan.grids) else { return Ok(lines) };
    let mut paragraph = lines.last().map_or(0, |line| line.paragraph);
    for mut line in tesseract::lines(&rest, languages, Mode::Rows)? {
        // What the first pass passed over is often no text at all, so it must be read with more certainty.
        let is_sure = |word: &Word| word.confidence >= if word.is_number() { 40.0 } else { 70.0 } && word.has_content();
        let is_in_grid = |word: &Word| scan.grids.iter().any(|grid| grid.holds(word.place.middle()));
        line.words.retain(|word| read.is_empty() || is_sure(word) || is_in_grid(word));
        if let Some(place) = line.place() {
            paragraph += 1;
            lines.insert(after_nearest(&lines, place), Line { paragraph, ..line });
        }
    }
    Ok(lines)
}

/// The `first` reading and three of the page without its cleaning, from which faint or dotted print suffers at
/// times. Widening helps the narrow type of receipts, and the other two help small print.
pub fn voted(scan: &Scan, languages: &Languages, first: Vec<Line>) -> Result<Vec<Line>> {
    let mut page = scan.original.clone();
    for rule in &scan.rules {
        pixels::copy(&scan.clean, &mut page, rule.grown(2));
    }
    let read = |page: &GrayImage, across: f32, down: f32| -> Result<Vec<Line>> {
        let stretched = clean::stretched(page, across, down);
        let back = (page.width() as f32 / stretched.width() as f32, page.height() as f32 / stretched.height() as f32);
        let lines = tesseract::lines(&stretched, languages, Mode::Rows)?;
        Ok(lines.into_iter().map(|line| line.scaled(back.0, back.1)).collect())
    };
    let sharp = imageops::unsharpen(&page, 2.5, 0);
    let mut readings = [first, read(&page, 1.35, 1.0)?, read(&page, 1.5, 1.5)?, read(&sharp, 1.0, 1.0)?];
    let worth = |lines: &[Line]| {
        let words = lines.iter().flat_map(|line| &line.words).filter(|word| word.has_content());
        words.map(|word| (word.confidence - 40.0).max(0.0) * word.text.len() as f32).sum::<f32>()
    };
    // The leading one gives the lines and their order, which only the first has found by columns.
    let lead = 1.2 * worth(&readings[0]);
    if let Some(better) = (1..readings.len()).find(|at| worth(&readings[*at]) > lead) {
        readings.swap(0, better);
    }
    Ok(vote::lines(readings))
}

/// Tesseract takes a table's column of single digits for scraps of words on their side.
fn is_misread_column(line: &Line) -> bool {
    let is_upended = line.place().is_some_and(|place| place.height() > 4 * place.width());
    is_upended && line.words.iter().all(|word| word.text.len() <= 3 || word.confidence < 60.0)
}

/// The index after the line that stands nearest before `place` on the page.
fn after_nearest(lines: &[Line], place: Rect) -> usize {
    let distance = |other: &Line| {
        let before = other.place().filter(|before| before.top < place.bottom)?;
        Some((place.top - before.bottom).max(0) * 2 + (-place.shared_width(before)).max(0))
    };
    let distances = lines.iter().enumerate().rev().filter_map(|(at, other)| Some((at, distance(other)?)));
    distances.min_by_key(|(_, distance)| *distance).map_or(0, |(at, _)| at + 1)
}

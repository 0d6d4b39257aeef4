//! PP-OCR's time goes with the width of a line, and it reads as well if each character is left just its room.

use contract::Result;

use crate::line::Line;
use crate::paddle::{Paddle, Strip};
use crate::scan::Scan;

/// How many lines of touching letters are read at full width, to learn how closely the page is set.
const MEASURED: usize = 4;
/// The characters to allow a short line beyond those that were counted.
const SPARE: usize = 3;

/// A line for each strip of Chinese or Japanese. Digits and Latin letters are half as wide, so a line that proves
/// to have some is read again.
pub fn han(paddle: &Paddle, scan: &Scan, strips: &[Strip]) -> Result<Vec<Line>> {
    let with = |strip: &Strip, characters: usize| Strip { characters: Some(characters), ..*strip };
    // Print that was this small has no more detail than fits into less.
    let share = if scan.is_small() { 0.8 } else { 1.0 };
    let tight: Vec<Strip> = strips.iter().map(|strip| with(strip, (share * strip.ems()).ceil() as usize)).collect();
    let mut lines = paddle.read(&scan.original, &tight)?;
    let (mut mixed, mut wider) = (Vec::new(), Vec::new());
    for (line, strip) in lines.iter_mut().zip(strips) {
        let narrow = line.text().matches(|c: char| c.is_ascii_alphanumeric()).count();
        if narrow > 1 {
            wider.push(with(strip, strip.ems() as usize + narrow));
            mixed.push(line);
        }
    }
    for (line, again) in mixed.into_iter().zip(paddle.read(&scan.original, &wider)?) {
        *line = again;
    }
    Ok(lines)
}

/// A line for each strip. Letters that stand apart are counted. Those that touch are taken to be set as closely as
/// in the closest of their longest lines.
pub fn latin(paddle: &Paddle, scan: &Scan, strips: &[Strip]) -> Result<Vec<Line>> {
    let counted = strips.iter().map(|strip| Strip { characters: letters(scan, strip), ..*strip });
    let mut order: Vec<(usize, Strip)> = counted.enumerate().collect();
    order.sort_by_key(|(_, strip)| (strip.characters.is_some(), std::cmp::Reverse(strip.ems() as usize)));
    let (places, mut strips): (Vec<usize>, Vec<Strip>) = order.into_iter().unzip();
    let uncounted = strips.iter().take(MEASURED).filter(|strip| strip.characters.is_none()).count();
    let (measured, rest) = strips.split_at_mut(uncounted);
    let mut lines = paddle.read(&scan.original, measured)?;
    let letters_in = |line: &Line| line.words.iter().map(|word| word.text.chars().count()).sum::<usize>() as f32;
    let per_em = lines.iter().zip(measured).map(|(line, strip)| letters_in(line) / strip.ems()).fold(1.0, f32::max);
    for strip in rest.iter_mut() {
        strip.characters = strip.characters.or(Some((per_em * strip.ems()) as usize + SPARE));
    }
    lines.extend(paddle.read(&scan.original, rest)?);
    let mut lines: Vec<(usize, Line)> = places.into_iter().zip(lines).collect();
    lines.sort_by_key(|(place, _)| *place);
    Ok(lines.into_iter().map(|(_, line)| line).collect())
}

/// `None` if they touch.
fn letters(scan: &Scan, strip: &Strip) -> Option<usize> {
    let shapes: Vec<_> = scan.glyphs.shapes.iter().filter(|shape| strip.holds(shape.middle())).collect();
    let touching = shapes.iter().filter(|shape| shape.width() as f32 > 0.7 * strip.height).count();
    (touching * 20 <= shapes.len()).then_some(shapes.len().max(strip.ems() as usize) + SPARE)
}

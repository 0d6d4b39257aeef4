//! A page that is ready for the engines.

use raster::image::GrayImage;

use crate::glyphs::Glyphs;
use crate::rect::Rect;
use crate::{background, clean, components, halftone, pixels, rules};

pub struct Scan {
    /// Upright, level, of one size and free of dots, but else as it came. PP-OCR was trained on such pictures.
    pub original: GrayImage,
    /// Dark on white and without the rules of its tables, for tesseract.
    pub clean: GrayImage,
    pub glyphs: Glyphs,
    pub rules: Vec<Rect>,
    pub grids: Vec<Rect>,
    pub has_halftone: bool,
    /// The height of a common letter when the page was scaled for the engines, and before.
    letter: i32,
    source_letter: i32,
}

impl Scan {
    pub fn new(mut original: GrayImage, letter: i32, source_letter: i32) -> Self {
        let has_halftone = halftone::melt(&mut original, letter);
        let mut clean = background::whitened(&original, letter);
        let (rules, grids) = rules::lift(&mut clean, letter);
        let glyphs = Glyphs::of(&clean);
        clean::darken(&mut clean, glyphs.plain_letters());
        Self { original, clean, glyphs, rules, grids, has_halftone, letter, source_letter }
    }

    pub fn turned(&self, degrees: u32) -> Self {
        let turned = Self::new(clean::turned(&self.original, degrees), self.letter, self.source_letter);
        Self { has_halftone: self.has_halftone, ..turned }
    }

    /// In print this small, tesseract loses decimal points and is sure of what is left.
    pub fn is_small(&self) -> bool {
        self.source_letter < 11
    }

    /// Whether a good part of it is coloured or in shadow, so that some print may not have survived the cleaning.
    pub fn is_tinted(&self) -> bool {
        let paper = pixels::quantile(self.original.iter().step_by(101), 0.6);
        let pairs = self.original.iter().zip(self.clean.iter()).step_by(101);
        pairs.filter(|(before, after)| before.abs_diff(paper) > 50 && **after > 235).count() * 101 * 20
            > self.clean.len()
    }

    /// All of a scan, and of a photograph the part round its lines.
    pub fn printed_area(&self) -> Rect {
        let whole = Rect { left: 0, top: 0, right: self.clean.width() as i32, bottom: self.clean.height() as i32 };
        let lines = if self.glyphs.letters.len() >= 500 && self.is_tinted() && self.source_letter < self.letter {
            self.lines()
        } else {
            Vec::new()
        };
        let long = lines.into_iter().filter(|line| line.width() >= 6 * self.letter);
        long.reduce(Rect::union).map_or(whole, |lines| lines.grown(12 * self.letter))
    }

    /// The height of capitals and digits, or of Chinese characters. The common letter of prose is lower.
    pub fn tall_letter(&self) -> i32 {
        let mut heights: Vec<i32> = self.glyphs.letters.iter().map(|letter| letter.height()).collect();
        heights.sort_unstable();
        heights.get(heights.len() * 17 / 20).map_or(self.letter, |tall| (*tall).min(2 * self.glyphs.height))
    }

    /// The lines of print, found by smearing each shape into its neighbour. Any script forms them.
    pub fn lines(&self) -> Vec<Rect> {
        const CELL: i32 = 2;
        let letter = self.glyphs.height;
        let (width, height) = (self.clean.width() as usize / 2 + 1, self.clean.height() as usize / 2 + 1);
        let of_size = |shape: &&Rect| shape.height() * 3 >= letter && shape.height() <= 3 * letter;
        let shapes: Vec<Rect> = self.glyphs.shapes.iter().filter(of_size).copied().collect();
        let mut smeared = vec![false; width * height];
        for shape in &shapes {
            let right = (((shape.right + letter * 5 / 4) / CELL) as usize).min(width);
            // Only its middle, so that a descender does not join two lines.
            for y in (shape.top + shape.height() / 3) / CELL..=(shape.bottom - shape.height() / 3 - 1) / CELL {
                smeared[y as usize * width..][(shape.left / CELL) as usize..right].fill(true);
            }
        }
        let cores = components::find(width, height, 1, |y, row| row.copy_from_slice(&smeared[y * width..][..width]));
        let line = |core: Rect| {
            let holds = |shape: &Rect| core.holds((shape.middle().0 / CELL, shape.middle().1 / CELL));
            let own: Vec<Rect> = shapes.iter().copied().filter(holds).collect();
            let line = own.iter().copied().reduce(Rect::union)?;
            let inked: i32 = own.iter().map(|shape| shape.width()).sum();
            (own.len() >= 3 && inked * 2 >= line.width() && line.height() >= letter && line.height() <= 4 * letter)
                .then_some(line)
        };
        cores.into_iter().filter(|core| core.width() * CELL >= 4 * letter).filter_map(line).collect()
    }
}

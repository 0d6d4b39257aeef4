//! The stretch of a page that one line of print covers. It may slope and bend.

use raster::image::{GrayImage, Luma};

use crate::line::{Line, Word};
use crate::pixels;
use crate::rect::Rect;

#[derive(Clone, Copy, Debug, Default)]
pub struct Strip {
    pub left: f32,
    pub right: f32,
    pub height: f32,
    /// Its middle line is `curve[0] + curve[1] * d + curve[2] * d * d`, where `d` is `x - origin`.
    pub origin: f32,
    pub curve: [f32; 3],
    /// It runs down the page, and all the above is mirrored in the diagonal.
    pub is_vertical: bool,
    /// It is read as if the page lay upside down. The words' places then mean nothing.
    pub is_flipped: bool,
    /// How many characters it seems to hold, if that is known. Wide ones are read as well when narrowed, and sooner.
    pub characters: Option<usize>,
}

impl Strip {
    pub fn of(place: Rect) -> Self {
        let curve = [(place.top + place.bottom) as f32 / 2.0, 0.0, 0.0];
        Self {
            left: place.left as f32,
            right: place.right as f32,
            height: place.height() as f32,
            curve,
            ..Self::default()
        }
    }

    pub fn moved(self, right: f32, down: f32) -> Self {
        let ((along, across), [middle, slope, bend]) =
            (if self.is_vertical { (down, right) } else { (right, down) }, self.curve);
        Self {
            left: self.left + along,
            right: self.right + along,
            origin: self.origin + along,
            curve: [middle + across, slope, bend],
            ..self
        }
    }

    pub fn middle_at(&self, x: f32) -> f32 {
        let d = x - self.origin;
        self.curve[0] + self.curve[1] * d + self.curve[2] * d * d
    }

    /// The box of the letters between two places along it.
    pub fn place(&self, left: f32, right: f32) -> Rect {
        let (y, half) = (self.middle_at(left.midpoint(right)), 0.35 * self.height);
        let place = Rect { left: left as i32, top: (y - half) as i32, right: right as i32, bottom: (y + half) as i32 };
        if self.is_vertical { place.transposed() } else { place }
    }

    /// Its length in ems, which is how many Chinese characters it has room for.
    pub fn ems(&self) -> f32 {
        (self.right - self.left) / (0.7 * self.height)
    }

    /// The line that these words make in it, with the middle of their letters at `level`.
    pub fn line(&self, level: f32, words: Vec<Word>) -> Line {
        let size = 0.7 * self.height;
        Line { baseline: level + 0.3 * size, size, words, ..Line::default() }
    }

    pub fn holds(&self, (x, y): (i32, i32)) -> bool {
        let (x, y) = if self.is_vertical { (y as f32, x as f32) } else { (x as f32, y as f32) };
        (self.left..self.right).contains(&x) && (y - self.middle_at(x)).abs() < 0.4 * self.height
    }

    /// Its parts between the upright rules that cross it: each is in a cell of its own.
    pub fn parted(self, rules: &[Rect]) -> Vec<Self> {
        let crosses = |rule: &&Rect| {
            let x = rule.middle().0 as f32;
            let is_inside = x > self.left + 0.5 * self.height && x < self.right - 0.5 * self.height;
            rule.height() > rule.width() && is_inside && (rule.top..rule.bottom).contains(&(self.middle_at(x) as i32))
        };
        let mut cuts: Vec<f32> =
            rules.iter().filter(crosses).filter(|_| !self.is_vertical).map(|rule| rule.middle().0 as f32).collect();
        cuts.sort_by(f32::total_cmp);
        let lefts = [self.left].into_iter().chain(cuts.iter().map(|cut| cut + 3.0));
        let rights = cuts.iter().map(|cut| cut - 3.0).chain([self.right]);
        lefts
            .zip(rights)
            .filter(|(left, right)| right - left > 0.3 * self.height)
            .map(|(left, right)| Self { left, right, ..self })
            .collect()
    }

    /// Its pixels, laid straight. A vertical one is turned to the left, as PP-OCR learnt such lines.
    pub fn pixels(&self, page: &GrayImage) -> GrayImage {
        let (width, height) = ((self.right - self.left).max(1.0) as u32, self.height.max(1.0) as u32);
        GrayImage::from_fn(width, height, |column, row| {
            let (column, row) = if self.is_flipped { (width - 1 - column, height - 1 - row) } else { (column, row) };
            let (along, across) = (self.left.floor() + column as f32, row as f32 + 0.5 - height as f32 / 2.0);
            let middle = self.middle_at(along) - 0.5;
            Luma([if self.is_vertical {
                pixels::between(page, middle - across, along)
            } else {
                pixels::between(page, along, middle + across)
            }])
        })
    }
}

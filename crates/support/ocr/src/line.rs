//! Recognised words and lines.

use serde::{Deserialize, Serialize};

use crate::rect::Rect;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub place: Rect,
    /// From 0 to 100.
    pub confidence: f32,
    /// No space stands before it, as between a figure and a Chinese character.
    pub is_attached: bool,
    /// Another reading of a number that has some weight.
    pub other: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub paragraph: u32,
    pub baseline: f32,
    pub size: f32,
    pub stroke: f32,
    /// In reading order, which in Arabic and Hebrew starts on the right.
    pub words: Vec<Word>,
}

impl Word {
    pub fn letters(&self) -> usize {
        self.text.chars().filter(|c| c.is_alphabetic()).count()
    }

    pub fn has_content(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }

    /// Whether it is a number, or more of one than of a word.
    pub fn is_number(&self) -> bool {
        self.text.chars().filter(|c| c.is_numeric()).count() >= self.letters().max(1)
    }

    /// Whether it has a shape that words do not: a digit, a sign or a lone capital among small letters.
    pub fn is_malformed(&self) -> bool {
        let core: Vec<char> = self.text.trim_matches(|c: char| !c.is_alphanumeric()).chars().collect();
        let is_odd = |c: char| c.is_numeric() || "|!~^{}[]\\¢£€§®©<>".contains(c);
        core.windows(3).any(|three| three[0].is_alphabetic() && three[2].is_alphabetic() && is_odd(three[1]))
            || core
                .windows(3)
                .any(|three| three[0].is_uppercase() && three[1].is_lowercase() && three[2].is_uppercase())
            || self.text.contains(['|', '~', '{', '}'])
    }

    /// The room between it and a word beside it, in pixels.
    pub fn gap(&self, other: &Word) -> i32 {
        (other.place.left - self.place.right).max(self.place.left - other.place.right)
    }
}

impl Line {
    pub fn place(&self) -> Option<Rect> {
        self.words.iter().map(|word| word.place).reduce(Rect::union)
    }

    pub fn left(&self) -> i32 {
        self.place().map_or(0, |place| place.left)
    }

    pub fn right(&self) -> i32 {
        self.place().map_or(0, |place| place.right)
    }

    /// The height at which the middle of its letters stands.
    pub fn level(&self) -> f32 {
        self.baseline - 0.3 * self.size
    }

    pub fn length(&self) -> usize {
        self.words.iter().map(|word| word.text.len()).sum()
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for word in &self.words {
            text.push_str(if word.is_attached || text.is_empty() { "" } else { " " });
            text.push_str(&word.text);
        }
        text
    }

    /// Whether it holds more digits than letters.
    pub fn is_numeric(&self) -> bool {
        let weight = |c: char| i32::from(c.is_numeric()) - i32::from(c.is_alphabetic());
        self.words.iter().flat_map(|word| word.text.chars()).map(weight).sum::<i32>() > 0
    }

    pub fn is_right_to_left(&self) -> bool {
        let weight = |c: char| if layout::is_right_to_left(c) { 1 } else { -i32::from(c.is_alphabetic()) };
        self.words.iter().flat_map(|word| word.text.chars()).map(weight).sum::<i32>() > 0
    }

    /// As it stands on the page when that is stretched by these factors.
    pub fn scaled(mut self, across: f32, down: f32) -> Self {
        let by = |pixels: i32, factor: f32| (pixels as f32 * factor).round() as i32;
        for Word { place: Rect { left, top, right, bottom }, .. } in &mut self.words {
            (*left, *top, *right, *bottom) = (by(*left, across), by(*top, down), by(*right, across), by(*bottom, down));
        }
        Self { baseline: self.baseline * down, size: self.size * down, stroke: self.stroke * across, ..self }
    }

    /// Its stretches of words that `belong` together.
    pub fn split(&self, mut belong: impl FnMut(&Word, &Word) -> bool) -> Vec<Line> {
        let part = |words: &[Word]| {
            let mut words = words.to_vec();
            words[0].is_attached = false;
            Line { words, ..*self }
        };
        self.words.chunk_by(|a, b| belong(a, b)).map(part).collect()
    }

    /// Its stretches between gaps of at least `ems`.
    pub fn phrases(&self, ems: f32) -> Vec<Line> {
        self.split(|a, b| (a.gap(b) as f32) < ems * self.size)
    }
}

/// The text of lines, with a space between them.
pub fn plain(lines: &[Line]) -> String {
    lines.iter().map(Line::text).collect::<Vec<_>>().join(" ")
}

/// The median of a measure of lines, by their characters.
pub fn median(lines: &[Line], measure: fn(&Line) -> f32) -> f32 {
    let mut sizes: Vec<f32> = lines.iter().flat_map(|line| std::iter::repeat_n(measure(line), line.length())).collect();
    sizes.sort_by(f32::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0).max(1.0)
}

/// Lines that stand side by side, from the top, and each row from the left. Each follows its nearest
/// neighbour, so a row may slope as it does in a photograph.
pub fn rows<T>(mut items: Vec<T>, line: impl Fn(&T) -> &Line) -> Vec<Vec<T>> {
    items.sort_by_cached_key(|item| line(item).left());
    let mut rows: Vec<Vec<T>> = Vec::new();
    for item in items {
        let (own, left) = (line(&item), line(&item).left());
        let step = |row: &Vec<T>| {
            let last = line(row.last()?);
            let (step, size) =
                ((last.level() - own.level()).abs(), last.size.max(own.size).min(1.5 * own.size.min(last.size)));
            (step < 0.55 * size && ((last.right() - left) as f32) < size).then_some(step)
        };
        let nearest =
            rows.iter().enumerate().filter_map(|(at, row)| Some((at, step(row)?))).min_by(|a, b| a.1.total_cmp(&b.1));
        match nearest {
            Some((at, _)) => rows[at].push(item),
            None => rows.push(vec![item]),
        }
    }
    let level = |row: &Vec<T>| row.iter().map(|item| line(item).level()).sum::<f32>() / row.len() as f32;
    rows.sort_by(|a, b| level(a).total_cmp(&level(b)));
    rows
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The lines of a page as a typewriter would set it, ten pixels to a character and 24 to a line.
    pub fn typed(page: &str) -> Vec<Line> {
        let line = |(text, row): (&str, i32)| {
            let (mut words, mut column) = (Vec::new(), 0);
            for text in text.split(' ') {
                let end = column + text.chars().count() as i32;
                let place = Rect { left: 10 * column, top: 24 * row, right: 10 * end, bottom: 24 * row + 16 };
                words.extend((end > column).then(|| Word {
                    text: text.to_owned(),
                    place,
                    confidence: 95.0,
                    ..Word::default()
                }));
                column = end + 1;
            }
            Line { paragraph: 0, baseline: (24 * row + 13) as f32, size: 16.0, stroke: 2.0, words }
        };
        page.lines().zip(0..).map(line).filter(|line| !line.words.is_empty()).collect()
    }
}

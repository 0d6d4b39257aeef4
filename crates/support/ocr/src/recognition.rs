//! What was read in one picture.

use serde::{Deserialize, Serialize};

use crate::language::Languages;
use crate::line::{Line, Word};
use crate::rect::Rect;
use crate::subject::Subject;

/// Clean print scores over 90, a poor fax about 80, and handwriting under 50.
const CONFIDENT: f32 = 80.0;
/// Under this, a number is wrong about as often as right.
const DOUBTFUL: f32 = 70.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recognition {
    pub(crate) is_blank: bool,
    pub(crate) size: (u32, u32),
    pub(crate) lines: Vec<Line>,
    pub(crate) rules: Vec<Rect>,
    pub(crate) grids: Vec<Rect>,
    /// The share of the shapes that look like letters and that no word covers.
    pub(crate) unread: f32,
    pub(crate) has_letters: bool,
    pub languages: Languages,
    /// The lines were found by PP-OCR, which gives them in no order.
    pub(crate) is_detected: bool,
    /// Tesseract's data that would have read it better, and is not installed.
    pub(crate) missing_data: Option<String>,
    /// The second engine would have had its say, and could not be had.
    pub(crate) missed_paddle: bool,
}

/// A number that may be misread.
#[derive(Clone, Debug, Serialize)]
pub struct Doubt {
    pub page: Option<usize>,
    pub text: String,
    pub other: Option<String>,
}

impl Recognition {
    pub(crate) fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines.iter().flat_map(|line| &line.words)
    }

    /// How many letters and digits were read.
    pub(crate) fn length(&self) -> usize {
        self.words().map(|word| word.text.chars().filter(|c| c.is_alphanumeric()).count()).sum()
    }

    /// From 0 to 100, averaged over the characters.
    pub(crate) fn confidence(&self) -> f32 {
        let total: f32 = self.words().map(|word| word.confidence * word.text.len() as f32).sum();
        total / self.lines.iter().map(Line::length).sum::<usize>().max(1) as f32
    }

    /// The share of its characters that stand in words of this kind.
    pub(crate) fn share(&self, is_kind: impl Fn(&Word) -> bool) -> f32 {
        let length: usize = self.words().filter(|word| is_kind(word)).map(|word| word.text.len()).sum();
        length as f32 / self.lines.iter().map(Line::length).sum::<usize>().max(1) as f32
    }

    /// Whether it was read surely, with the right data, and most of what looked like print was read at all.
    pub(crate) fn is_confident(&self) -> bool {
        let numbers = || self.words().filter(|word| word.is_number());
        let doubtful = numbers().filter(|word| word.other.is_some() || word.confidence < DOUBTFUL).count();
        // Where so many numbers are in doubt, the others are wrong too often as well.
        let has_sure_numbers = doubtful < 8 || doubtful * 6 < numbers().count();
        self.confidence() >= CONFIDENT && self.unread <= 0.4 && self.missing_data.is_none() && has_sure_numbers
    }

    /// Whether it holds print or writing that could not be read well. On a page, any ink may be writing.
    pub(crate) fn needs_help(&self, subject: Subject) -> bool {
        let tried = self.size != (0, 0);
        tried && !self.is_confident() && (self.has_letters || matches!(subject, Subject::Page { .. }))
    }

    /// Whether words that were read surely cover a good part of a line of print.
    pub(crate) fn covers(&self, line: Rect) -> bool {
        let sure = self.words().filter(|word| word.confidence >= 70.0 && line.holds(word.place.middle()));
        sure.map(|word| word.place.width()).sum::<i32>() * 5 >= line.width() * 2
    }

    pub(crate) fn has_sure_lines(&self) -> bool {
        self.share(|word| word.confidence >= 88.0) >= 0.25
    }

    /// Whether a word is a number to mark. Where the whole page is marked, only one with a rival is.
    pub(crate) fn doubts(&self, word: &Word) -> bool {
        word.is_number() && (word.other.is_some() || (word.confidence < DOUBTFUL && self.is_confident()))
    }

    pub(crate) fn doubtful_numbers(&self, page: Option<usize>) -> impl Iterator<Item = Doubt> {
        let doubt = move |word: &Word| Doubt { page, text: word.text.clone(), other: word.other.clone() };
        self.words().filter(|word| self.doubts(word)).map(doubt)
    }

    /// The share of the words read that also stand in `text`.
    pub(crate) fn agreement(&self, text: &str) -> f32 {
        let long: Vec<_> = self.words().filter(|word| word.text.len() > 2).collect();
        long.iter().filter(|word| text.contains(&word.text)).count() as f32 / long.len().max(1) as f32
    }

    /// Without the scraps that an engine makes of lines and shading. A page that mostly reads keeps all.
    #[must_use]
    pub(crate) fn without_noise(mut self, subject: Subject) -> Self {
        if matches!(subject, Subject::Page { .. }) && self.confidence() >= 50.0 {
            return self;
        }
        for line in &mut self.lines {
            let sure = line.words.iter().filter(|word| word.confidence >= 60.0).count() * 2 > line.words.len();
            let letters = |word: &Word| word.text.chars().filter(|c| c.is_alphanumeric()).count();
            line.words.retain(|word| {
                word.confidence >= 60.0
                    || self.grids.iter().any(|grid| grid.holds(word.place.middle()))
                    || (sure && letters(word) > 1)
                    || (word.confidence >= 35.0 && letters(word) > 3)
            });
        }
        self.lines.retain(|line| line.words.iter().any(Word::has_content));
        // A scrap or two of a photograph is no text.
        if !self.words().any(|word| word.confidence >= 60.0 && word.text.len() > 2 + usize::from(!word.text.is_ascii()))
        {
            self.lines.clear();
        }
        self
    }
}

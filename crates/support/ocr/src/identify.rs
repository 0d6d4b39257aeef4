//! Finds a page's language and which way up it lies, by trial readings of a sample.
//!
//! Tesseract's script detector is quick but often wrong on poor print, so it only says what to try first.

use contract::Result;

use crate::language::{self, ENGLISH, FRAKTUR, Guess, HAN, LATIN_SCRIPT, Languages, SCRIPTS, Script, VIETNAMESE};
use crate::line::{self, Line, Word};
use crate::paddle::{Paddle, Strip};
use crate::recognition::Recognition;
use crate::rect::Rect;
use crate::sample::Sample;
use crate::scan::Scan;
use crate::tesseract::{self, Mode};

/// Clean print in the right script scores over this, and in a wrong one under 70.
pub const CLEAR: f32 = 82.0;
/// A wrong script seldom scores this, and poor print in the right one mostly does.
pub const LEGIBLE: f32 = 60.0;
/// Another script never scores this with English data.
const IN_LATIN: f32 = 70.0;
/// What another script must gain over Latin, which most pages are in.
const SCRIPT_MARGIN: f32 = 8.0;

/// One reading of a sample.
pub struct Trial {
    pub languages: Languages,
    pub is_flipped: bool,
    pub score: f32,
    /// PP-OCR reads it, and tesseract does not read it clearly.
    pub needs_paddle: bool,
    lines: Vec<Line>,
}

/// How much time a search may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The script that the detector names.
    Hinted,
    EveryScript,
}

pub struct Identifier<'a> {
    pub scan: &'a Scan,
    /// The data that tesseract has.
    pub installed: &'a [String],
    /// Loads the second engine, if it can be had.
    pub paddle: &'a dyn Fn() -> Result<Option<&'a Paddle>>,
}

/// What part of a page is in, if not in the languages that it was read with.
pub enum Other {
    Instead(Languages),
    /// The data that is not installed, and the lines that are noise without it.
    Missing(&'static str, Vec<Rect>),
}

impl Trial {
    fn of(sample: &Sample, languages: Languages, is_flipped: bool) -> Result<Self> {
        let lines = tesseract::lines(&sample.image(is_flipped), &languages, Mode::Rows)?;
        Ok(Self { languages, is_flipped, score: sample.score(&lines), needs_paddle: false, lines })
    }

    /// The better way up for languages that the user named.
    pub fn either_way(sample: &Sample, languages: &Languages) -> Result<Self> {
        let upright = Self::of(sample, languages.clone(), false)?;
        if upright.score >= LEGIBLE {
            return Ok(upright);
        }
        Ok(upright.or(Self::of(sample, languages.clone(), true)?, SCRIPT_MARGIN))
    }

    /// PP-OCR's reading, the better way up. Of a script that it does not know it skips the letters.
    pub fn by_paddle(scan: &Scan, sample: &Sample, paddle: &Paddle, languages: &Languages) -> Result<Self> {
        let read = |is_flipped: bool| -> Result<Self> {
            let strips = sample.lines.iter().map(|place| Strip { is_flipped, ..Strip::of(*place) });
            let lines = paddle.read(&scan.original, &Vec::from_iter(strips))?;
            Ok(Self {
                languages: languages.clone(),
                is_flipped,
                score: sample.score(&lines),
                needs_paddle: true,
                lines,
            })
        };
        let upright = read(false)?;
        Ok(if upright.score >= LEGIBLE { upright } else { upright.or(read(true)?, 0.0) })
    }

    /// With English beside another script, unless the sample shows that this makes Latin junk of its words.
    fn with_english(self, sample: &Sample) -> Result<Self> {
        let both = self.languages.iter().next().map(Languages::of).unwrap_or_default();
        if both == self.languages {
            return Ok(self);
        }
        let trial = Self::of(sample, both, self.is_flipped)?;
        let latin =
            trial.lines.iter().flat_map(|line| &line.words).filter(|word| word.letters() > 1 && word.text.is_ascii());
        let balance: i32 = latin.map(|word| if word.confidence >= 85.0 { 1 } else { -1 }).sum();
        Ok(if balance > 0 || (balance == 0 && self.score >= 90.0) { trial } else { self })
    }

    fn has_accents(&self) -> bool {
        let mut sure = self.lines.iter().flat_map(|line| &line.words).filter(|word| word.confidence >= 85.0);
        sure.any(|word| word.letters() > 2 && word.text.contains(|c: char| c.is_alphabetic() && !c.is_ascii()))
    }

    fn or(self, other: Self, margin: f32) -> Self {
        if other.score > self.score + margin { other } else { self }
    }
}

impl Identifier<'_> {
    /// The best reading of the sample. It fails if that is in a script whose data is not installed.
    pub fn best(&self, sample: &Sample, search: Search) -> Result<Trial> {
        let mut latin = Trial::of(sample, Languages::default(), false)?;
        if latin.score >= CLEAR {
            return self.in_latin(sample, latin);
        }
        let hint = if latin.score < IN_LATIN { tesseract::orientation(&sample.image(false))? } else { None };
        let named = hint.as_ref().and_then(|hint| SCRIPTS.iter().find(|script| script.names.contains(&&*hint.script)));
        let is_flipped = hint.as_ref().is_some_and(|hint| hint.turn == 180);
        let mut by_paddle = None;
        if named.is_some_and(|script| script.data == HAN.data) {
            by_paddle = self.by_paddle(sample)?;
            if let Some(read) = by_paddle.take_if(|read| read.score >= CLEAR && read.languages.has_han()) {
                return Ok(read);
            }
        }
        let mut other = match named {
            Some(script) => self.in_script(sample, script, is_flipped)?,
            None => None,
        };
        if let Some(clear) = other.take_if(|other| other.score >= CLEAR.max(latin.score + SCRIPT_MARGIN)) {
            return clear.with_english(sample);
        }
        let is_sure = hint.is_some_and(|hint| hint.is_sure());
        if latin.score < LEGIBLE && (is_flipped || (search == Search::EveryScript && !is_sure)) {
            latin = latin.or(Trial::of(sample, Languages::default(), true)?, SCRIPT_MARGIN);
        }
        latin = self.in_latin(sample, latin)?;
        if latin.score >= CLEAR {
            return Ok(latin);
        }
        if by_paddle.is_none() && latin.languages.suit_paddle() {
            by_paddle = self.by_paddle(sample)?;
        }
        let needed =
            other.as_ref().filter(|other| !other.languages.has_han()).map_or(0.0, |other| other.score).max(LEGIBLE);
        if let Some(read) = by_paddle.filter(|read| read.score >= needed && latin.languages.suit_paddle()) {
            return Ok(if read.languages.has_han() { read } else { Trial { languages: latin.languages, ..read } });
        }
        // Poor print scores this little in its own script, but so does junk in some: it takes the detector's word too.
        other = other.filter(|other| other.score >= 40.0);
        if search == Search::EveryScript
            && latin.score < IN_LATIN
            && other.as_ref().is_none_or(|other| other.score < 70.0)
        {
            let mut found = self.in_any_script(sample, is_flipped)?;
            if found.is_none() && other.is_none() && latin.score < 40.0 && !is_sure {
                found = self.in_any_script(sample, !is_flipped)?;
            }
            other = other.into_iter().chain(found).reduce(|a, b| a.or(b, SCRIPT_MARGIN));
        }
        let best = other.into_iter().fold(latin, |a, b| a.or(b, SCRIPT_MARGIN));
        let is_sure = is_sure && best.score < 70.0;
        match named.filter(|script| is_sure && !script.data.iter().any(|data| *data == FRAKTUR || self.has(data))) {
            Some(script) => Err(language::not_installed(script.data[0])),
            None => best.with_english(sample),
        }
    }

    /// Looks for another script in the lines that were not read, and for another language in those that were.
    pub fn other(&self, text: &Recognition) -> Result<Option<Other>> {
        let unread: Vec<Rect> = self.scan.lines().into_iter().filter(|line| !text.covers(*line)).collect();
        let length: i32 = unread.iter().map(|line| line.width()).sum();
        if length >= 20 * self.scan.glyphs.height
            && text.has_sure_lines()
            && let Some(sample) = Sample::of(self.scan, &unread)
            && let Some(hint) = tesseract::orientation(&sample.image(false))?.filter(|hint| hint.turn == 0)
            && let Some(script) =
                SCRIPTS.iter().chain([&LATIN_SCRIPT]).find(|script| script.names.contains(&&*hint.script))
            && !script
                .data
                .iter()
                .any(|data| text.languages.has(data) || (*data == ENGLISH && text.languages.have_latin()))
        {
            match self.in_script(&sample, script, false)? {
                Some(trial) if trial.score >= CLEAR => {
                    return Ok(Some(Other::Instead(
                        text.languages.iter().fold(trial.languages, |all, data| all.and(data)),
                    )));
                }
                None if hint.is_sure() && script.data != [FRAKTUR] => {
                    return Ok(Some(Other::Missing(script.data[0], unread)));
                }
                _ => {}
            }
        }
        if text.languages.are_latin() && !text.is_detected && !text.languages.has(FRAKTUR) {
            self.other_in_latin(text)
        } else {
            Ok(None)
        }
    }

    fn other_in_latin(&self, text: &Recognition) -> Result<Option<Other>> {
        let (mut foreign, mut data): (Vec<Line>, _) = (Vec::new(), None);
        for passage in passages(&text.lines) {
            // An accent that the data lacks costs its word some confidence.
            let has_doubts =
                passage.iter().flat_map(|line| &line.words).any(|word| word.confidence < 85.0 && word.letters() > 2);
            let guess = Guess::of(&line::plain(passage), |data| self.has(data));
            if let Some(guess) = guess.filter(|guess| {
                (has_doubts || guess.is_reliable()) && guess.confidence > 0.2 && !text.languages.has(guess.data)
            }) && *data.get_or_insert(guess.data) == guess.data
            {
                foreign.extend_from_slice(passage);
            }
        }
        let places: Vec<Rect> = foreign.iter().filter_map(Line::place).collect();
        if let Some((data, sample)) = data.zip(Sample::of(self.scan, &places)) {
            let (before, after) =
                (Trial::of(&sample, text.languages.clone(), false)?, Trial::of(&sample, Languages::of(data), false)?);
            let is_all = line::plain(&foreign).len() * 10 >= line::plain(&text.lines).len() * 8;
            // A few names and an address are no second language, unless they need its letters.
            if self.is_confirmed(&before, &after) && (is_all || after.has_accents() || data == ENGLISH) {
                return Ok(Some(Other::Instead(if is_all { after.languages } else { text.languages.and(data) })));
            }
        }
        let plain = line::plain(&text.lines);
        let guess = Guess::of(&plain, |_| true).filter(|guess| guess.is_reliable() && plain.len() >= 100);
        let lacking = guess.filter(|guess| !self.has(guess.data) && text.languages == Languages::default());
        Ok(lacking.map(|guess| Other::Missing(guess.data, Vec::new())))
    }

    /// A reading with English data, or a better one with that of the language that its words suggest.
    fn in_latin(&self, sample: &Sample, english: Trial) -> Result<Trial> {
        let guess = Guess::of(&line::plain(&english.lines), |data| self.has(data)).map(|guess| guess.data);
        // Without its marks, Vietnamese looks like no language, but its words are all of one syllable.
        let lengths: Vec<usize> = english
            .lines
            .iter()
            .flat_map(|line| &line.words)
            .map(Word::letters)
            .filter(|letters| *letters > 1)
            .collect();
        let is_terse = lengths.len() >= 5 && lengths.iter().filter(|letters| **letters > 5).count() * 8 < lengths.len();
        let marked = (is_terse && english.score < 90.0 && guess != Some(VIETNAMESE)).then_some(VIETNAMESE);
        for data in
            guess.into_iter().chain(marked).filter(|data| *data != ENGLISH && self.has(data) && english.score >= 40.0)
        {
            let trial = Trial::of(sample, Languages::of(data), english.is_flipped)?;
            if self.is_confirmed(&english, &trial) {
                return Ok(trial);
            }
        }
        Ok(english)
    }

    /// Whether `after` reads as its own language, and either plainly so or with accents that `before` lost.
    fn is_confirmed(&self, before: &Trial, after: &Trial) -> bool {
        let guess = Guess::of(&line::plain(&after.lines), |data| self.has(data));
        let gain = after.score - before.score;
        guess.is_some_and(|guess| {
            after.languages.has(guess.data)
                && ((guess.is_reliable() && gain > -2.0) || (after.has_accents() && gain > 1.0))
        })
    }

    /// PP-OCR reads Latin, Chinese and Japanese print that tesseract cannot.
    fn by_paddle(&self, sample: &Sample) -> Result<Option<Trial>> {
        let Some(paddle) = (self.paddle)()? else { return Ok(None) };
        let read = Trial::by_paddle(self.scan, sample, paddle, &Languages::default())?;
        Ok(Some(Trial { languages: script_of(&read.lines).map(Languages::of).unwrap_or_default(), ..read }))
    }

    /// The first clear reading in a script other than Latin, or else the best legible one.
    fn in_any_script(&self, sample: &Sample, is_flipped: bool) -> Result<Option<Trial>> {
        let mut legible = Vec::new();
        for script in &SCRIPTS {
            match self.in_script(sample, script, is_flipped)? {
                Some(trial) if trial.score >= CLEAR => return Ok(Some(trial)),
                // Thai data is fairly sure of any small or blurred print.
                Some(trial) if trial.score >= if trial.languages.has(language::THAI) { 75.0 } else { LEGIBLE } => {
                    legible.push(trial)
                }
                _ => {}
            }
        }
        Ok(legible.into_iter().reduce(|a, b| a.or(b, 0.0)))
    }

    /// The best reading with the installed data of a script.
    fn in_script(&self, sample: &Sample, script: &Script, is_flipped: bool) -> Result<Option<Trial>> {
        let mut best: Option<Trial> = None;
        for data in script.data.iter().filter(|data| self.has(data)) {
            let trial = Trial::of(sample, Languages::only(data), is_flipped)?;
            let kept = best.into_iter().fold(trial, |later, earlier| earlier.or(later, 3.0));
            let is_decided = !(35.0..93.0).contains(&kept.score);
            best = Some(kept);
            if is_decided {
                break;
            }
        }
        Ok(best)
    }

    fn has(&self, data: &str) -> bool {
        self.installed.iter().any(|name| name == data)
    }
}

/// The language of what PP-OCR read, if its text leaves no doubt.
pub fn language_of(lines: &[Line]) -> Option<&'static str> {
    script_of(lines).or_else(|| {
        Guess::of(&line::plain(lines), |_| true).filter(|guess| guess.is_reliable()).map(|guess| guess.data)
    })
}

fn script_of(lines: &[Line]) -> Option<&'static str> {
    let text = line::plain(lines);
    let count = |is_kind: fn(char) -> bool| text.chars().filter(|c| c.is_alphabetic() && is_kind(*c)).count();
    let (wide, kana) = (count(language::is_wide), count(language::is_kana));
    (wide >= 2 && wide * 8 > count(|_| true)).then_some(if kana * 10 > wide { "jpn" } else { "chi_sim" })
}

/// Whole paragraphs, joined until they have enough letters to tell a language by.
fn passages(lines: &[Line]) -> Vec<&[Line]> {
    let (mut passages, mut start) = (Vec::new(), 0);
    for end in 1..=lines.len() {
        let Some(next) = lines.get(end) else {
            passages.push(&lines[start..]);
            break;
        };
        let last = &lines[end - 1];
        let is_break = next.paragraph != last.paragraph || next.baseline - last.baseline > 2.2 * last.size;
        if is_break && lines[start..end].iter().map(Line::length).sum::<usize>() >= 70 {
            passages.push(&lines[start..end]);
            start = end;
        }
    }
    passages
}

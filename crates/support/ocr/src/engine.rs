//! Local OCR of one picture: tesseract for clean print, and PP-OCR for what that does not read surely.

use std::sync::OnceLock;

use contract::Result;
use contract::parallel::Slots;
use models::Lazy;
use raster::image::DynamicImage;

use crate::glyphs::Glyphs;
use crate::identify::{self, Identifier, Other, Search, Trial};
use crate::language::Languages;
use crate::line::{Line, Word};
use crate::paddle::{self, Paddle};
use crate::recognition::Recognition;
use crate::rect::Rect;
use crate::sample::Sample;
use crate::scan::Scan;
use crate::subject::Subject;
use crate::{clean, passes, review, tesseract};

/// With fewer letters, a page is as soon read as sampled.
const SHORT: usize = 300;
/// With more, it takes too long to read several times.
const LONG: usize = 1500;
/// The shares of suspect words, and of print that no word covers, from which PP-OCR takes the whole page.
const MOST_SUSPECT: f32 = 0.22;
const MOST_UNREAD: f32 = 0.03;

pub struct Engine {
    /// Those of `--language`. Without them, each page's are found.
    languages: Option<Languages>,
    /// One limit for all files of a batch. It also bounds how many pages are in memory.
    slots: Slots,
    installed: OnceLock<Result<Vec<String>>>,
    stored: Lazy<Paddle>,
    chosen: OnceLock<Option<Result<Paddle>>>,
}

/// How a page is first read.
#[derive(Clone, PartialEq)]
struct Approach {
    languages: Languages,
    by_paddle: bool,
}

impl Approach {
    fn new(languages: Languages) -> Self {
        Self { by_paddle: languages.has_han() && languages.suit_paddle(), languages }
    }
}

impl Engine {
    pub fn new(languages: Option<Languages>, threads: usize) -> Self {
        let (installed, chosen) = Default::default();
        Self { languages, slots: Slots::new(threads), installed, stored: Lazy::new(&paddle::MODEL), chosen }
    }

    pub(crate) fn languages(&self) -> Option<&Languages> {
        self.languages.as_ref()
    }

    /// Why the second engine is done without. Only the first caller is told.
    pub fn take_warning(&self) -> Option<String> {
        self.stored.take_warning()
    }

    /// What a run would download if a page needs the second engine.
    pub fn download_step(&self) -> Option<String> {
        paddle::MODEL.download_step().filter(|_| paddle::chosen_files().is_none())
    }

    /// Whether a reading from the cache lacked a model or data that is here now.
    pub(crate) fn can_improve(&self, text: &Recognition) -> bool {
        let has = |data: &String| self.installed().is_ok_and(|installed| installed.contains(data));
        text.missing_data.as_ref().is_some_and(has) || (text.missed_paddle && !matches!(self.paddle(), Ok(None)))
    }

    /// Waits for a free core, gets the picture, and reads it. One without print needs no engine.
    /// The `expected` languages are those of the pages before it, and are tried first.
    pub(crate) fn read(
        &self,
        subject: Subject,
        expected: Option<&Languages>,
        picture: impl FnOnce() -> Result<DynamicImage>,
    ) -> Result<Recognition> {
        self.slots.with(|| {
            contract::stop::check()?;
            let grey = clean::grey(picture()?);
            let (glyphs, known) = (Glyphs::of(&grey), self.languages.as_ref().or(expected));
            let (Subject::Page { letters } | Subject::Picture { letters }) = subject;
            if !glyphs.has_ink || !glyphs.are_text(letters) {
                return Ok(Recognition { is_blank: !glyphs.has_ink, ..Recognition::default() });
            }
            let turn = glyphs.turn(subject.is_page() && known.is_some_and(Languages::are_latin));
            let (page, letter) = clean::upright(grey, &glyphs, turn);
            let (scan, text) = self.first_reading(Scan::new(page, letter, glyphs.height), subject, known)?;
            let text = if self.languages.is_none() { self.in_all_languages(&scan, subject, text)? } else { text };
            self.second_reading(&scan, subject, text)
        })
    }

    /// With the known languages if they read it, and else with those that read a sample best.
    fn first_reading(&self, scan: Scan, subject: Subject, known: Option<&Languages>) -> Result<(Scan, Recognition)> {
        let first =
            known.cloned().or_else(|| (scan.glyphs.letters.len() < SHORT).then(Languages::default)).map(Approach::new);
        let text = first.as_ref().map(|first| self.recognise(&scan, subject, first)).transpose()?;
        let is_read =
            |text: &Recognition| text.confidence() >= identify::CLEAR && text.length() > 3 && text.unread < 0.5;
        let found = if text.as_ref().is_some_and(is_read) { None } else { self.survey(&scan, subject)? };
        let (turned, approach) = match found {
            Some((turned, trial)) => {
                let usual = Approach::new(trial.languages);
                (turned, Approach { by_paddle: usual.by_paddle || trial.needs_paddle, ..usual })
            }
            None => (None, first.clone().unwrap_or_else(|| Approach::new(Languages::default()))),
        };
        match text {
            Some(text) if turned.is_none() && text.languages == approach.languages => Ok((scan, text)),
            _ => {
                let scan = turned.unwrap_or(scan);
                let text = self.recognise(&scan, subject, &approach)?;
                Ok((scan, text))
            }
        }
    }

    /// The best trial reading, and the page turned if that was not upright.
    fn survey(&self, scan: &Scan, subject: Subject) -> Result<Option<(Option<Scan>, Trial)>> {
        let upright = self.trial(scan, subject)?;
        let score = upright.as_ref().map_or(0.0, |trial| trial.score);
        // Our own guess of how the lines run is nearly always right, so this is rare.
        if score < identify::LEGIBLE && subject.is_page() && scan.glyphs.are_text(4) {
            let hint = tesseract::orientation(&scan.clean)?.filter(tesseract::Orientation::is_sure);
            if hint.map_or(scan.glyphs.letters.len() < SHORT, |hint| hint.turn % 180 == 90) {
                let turned = scan.turned(90);
                if let Some(trial) = self.trial(&turned, subject)?.filter(|trial| trial.score >= identify::LEGIBLE) {
                    return Ok(Some((Some(if trial.is_flipped { turned.turned(180) } else { turned }), trial)));
                }
            }
        }
        Ok(upright.map(|trial| (trial.is_flipped.then(|| scan.turned(180)), trial)))
    }

    fn trial(&self, scan: &Scan, subject: Subject) -> Result<Option<Trial>> {
        let Some(sample) = Sample::of(scan, &scan.lines()) else { return Ok(None) };
        // A chart has many labels that read poorly in any script.
        let is_print = subject.is_page() || scan.glyphs.is_prose();
        let search = if is_print { Search::EveryScript } else { Search::Hinted };
        match &self.languages {
            Some(languages)
                if languages.has_han()
                    && let Some(paddle) = self.paddle()? =>
            {
                Trial::by_paddle(scan, &sample, paddle, languages).map(Some)
            }
            Some(languages) => Trial::either_way(&sample, languages).map(Some),
            None => Identifier { scan, installed: self.installed()?, paddle: &|| self.paddle() }
                .best(&sample, search)
                .map(Some),
        }
    }

    /// Reads it again if part of it proves to be in another language.
    fn in_all_languages(&self, scan: &Scan, subject: Subject, mut text: Recognition) -> Result<Recognition> {
        match (Identifier { scan, installed: self.installed()?, paddle: &|| self.paddle() }).other(&text)? {
            Some(Other::Instead(languages)) => {
                let again = self.recognise(scan, subject, &Approach::new(languages))?;
                return Ok(if again.confidence() > text.confidence() - 3.0 || again.unread < text.unread - 0.05 {
                    again
                } else {
                    text
                });
            }
            Some(Other::Missing(data, noise)) => {
                for line in &mut text.lines {
                    line.words.retain(|word| !noise.iter().any(|place| place.holds(word.place.middle())));
                }
                text.lines.retain(|line| !line.words.is_empty());
                text.missing_data = Some(data.to_owned());
            }
            None => {}
        }
        Ok(text)
    }

    /// Has PP-OCR go over what tesseract read: all of a poor page, and the suspect words of a clean one.
    fn second_reading(&self, scan: &Scan, subject: Subject, mut text: Recognition) -> Result<Recognition> {
        let lacks_accents = text.missing_data.as_deref().is_some_and(|data| Languages::of(data).suit_paddle());
        let knows_letters = text.languages.suit_paddle() && (lacks_accents || text.missing_data.is_none());
        let is_small = scan.is_small();
        let is_poor = scan.has_halftone
            || scan.is_tinted()
            || lacks_accents
            || text.unread > MOST_UNREAD
            || text.share(|word| word.confidence < 80.0 || word.is_malformed())
                > if is_small { MOST_SUSPECT / 2.0 } else { MOST_SUSPECT };
        let is_chosen = |word: &Word| {
            if word.is_number() && word.text.is_ascii() {
                return is_small || review::is_suspect(word);
            }
            knows_letters && review::is_suspect(word) && (word.has_content() || word.text == "|")
        };
        let takes_page = knows_letters && is_poor && (text.has_letters || !text.lines.is_empty());
        if !text.is_detected && (takes_page || text.words().any(is_chosen)) {
            match self.paddle()? {
                Some(paddle) if takes_page => {
                    text = Recognition {
                        is_detected: true,
                        ..recognition(scan, review::page(paddle, scan, &text.languages, &text.lines)?, text.languages)
                    };
                }
                Some(paddle) => review::words(paddle, scan, &mut text.lines, knows_letters, is_chosen)?,
                None => {
                    if deserves_vote(scan, subject, &text) {
                        text = recognition(scan, passes::voted(scan, &text.languages, text.lines)?, text.languages);
                    }
                    text.missed_paddle = true;
                }
            }
        }
        if text.is_detected
            && self.languages.is_none()
            && let Some(data) = identify::language_of(&text.lines)
            && text.languages.iter().count() == 1
        {
            text.languages = Languages::of(data);
        }
        // A page may have been read with the languages of those before it, and have only Latin letters.
        if self.languages.is_none()
            && !text.languages.are_latin()
            && text.share(|word| word.letters() > 0 && !word.text.is_ascii()) < 0.01
        {
            text.languages = Languages::default();
        }
        text.missed_paddle |= text.languages.has_han() && !text.is_detected && knows_letters;
        Ok(text)
    }

    fn recognise(&self, scan: &Scan, subject: Subject, approach: &Approach) -> Result<Recognition> {
        let languages = approach.languages.clone();
        if approach.by_paddle
            && let Some(paddle) = self.paddle()?
        {
            return Ok(Recognition {
                is_detected: true,
                ..recognition(scan, review::page(paddle, scan, &languages, &[])?, languages)
            });
        }
        Ok(recognition(scan, passes::lines(scan, subject, &languages)?, languages))
    }

    fn installed(&self) -> Result<&[String]> {
        self.installed.get_or_init(tesseract::installed).as_deref().map_err(Clone::clone)
    }

    /// `None` if the model cannot be had. A folder that the user named and that does not hold it is an error.
    fn paddle(&self) -> Result<Option<&Paddle>> {
        let load = || {
            paddle::chosen_files().map(|files| {
                Paddle::load(&files)
                    .map_err(|error| error.hint("REACHKIT_OCR_MODELS must name a folder with det.onnx and rec.onnx"))
            })
        };
        match self.chosen.get_or_init(load) {
            Some(chosen) => chosen.as_ref().map(Some).map_err(Clone::clone),
            None => Ok(self.stored.get(Paddle::load)),
        }
    }
}

/// Whether more readings by tesseract are worth their time, which grows with the page. They do not help one that
/// is not legible at all.
fn deserves_vote(scan: &Scan, subject: Subject, text: &Recognition) -> bool {
    let least_suspect = match scan.glyphs.letters.len() {
        1..SHORT if subject.is_page() => 0.0,
        1..LONG => MOST_SUSPECT / 2.0,
        _ => return false,
    };
    text.share(review::is_suspect) + text.unread > least_suspect
        && text.confidence() >= 40.0
        && text.missing_data.is_none()
}

fn recognition(scan: &Scan, lines: Vec<Line>, languages: Languages) -> Recognition {
    let boxes: Vec<Rect> =
        lines.iter().flat_map(|line| &line.words).map(|word| word.place.grown(scan.glyphs.height / 2)).collect();
    let letters = scan.glyphs.plain_letters();
    let unread = letters.iter().filter(|letter| !boxes.iter().any(|word| word.holds(letter.middle()))).count();
    Recognition {
        size: scan.clean.dimensions(),
        lines,
        rules: scan.rules.clone(),
        grids: scan.grids.clone(),
        unread: unread as f32 / letters.len().max(1) as f32,
        has_letters: !scan.glyphs.letters.is_empty(),
        languages,
        ..Recognition::default()
    }
}

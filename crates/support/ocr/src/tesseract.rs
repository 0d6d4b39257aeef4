//! Calls tesseract and reads its hOCR.

use std::time::Duration;

use contract::child::Output;
use contract::programs::TESSERACT;
use contract::{Error, Result, stop};
use raster::image::GrayImage;
use raster::image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::language::{self, Languages};
use crate::line::{Line, Word};
use crate::rect::Rect;

/// A dense page takes five seconds on an idle core.
const DEADLINE: Duration = Duration::from_secs(180);

#[derive(Clone, Copy)]
pub enum Mode {
    /// Finds columns and paragraphs.
    Page = 3,
    /// Takes the whole picture as rows of text.
    Rows = 6,
    /// Finds words anywhere, as in a chart.
    Scattered = 11,
}

fn call(image: &GrayImage, args: &[&str]) -> Result<Output> {
    // Tesseract takes a raw picture byte by byte, a quarter second a page. On stdin it never touches the disk, which
    // matters for a locked file.
    let mut png = Vec::new();
    image
        .write_with_encoder(PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up))
        .map_err(|cause| Error::failed(format!("the page cannot be encoded for tesseract: {cause}")))?;
    // Pages run side by side, and tesseract's own threads would only fight over the cores.
    TESSERACT
        .command(DEADLINE)?
        .args(["-", "-", "--dpi", "300"])
        .args(args)
        .env("OMP_THREAD_LIMIT", "1")
        .input(png)
        .output()
}

pub fn lines(image: &GrayImage, languages: &Languages, mode: Mode) -> Result<Vec<Line>> {
    // The search for a typewriter's fixed pitch serves only tesseract's old recogniser, and light print is dark by now.
    let settings = [
        "textord_all_prop=1",
        "tessedit_do_invert=0",
        "preserve_interword_spaces=1",
        "tessedit_create_hocr=1",
        "tessedit_create_txt=1",
    ];
    let tall_lines = languages.has(language::THAI).then_some("textord_min_linesize=2.5");
    let settings: Vec<_> = settings.into_iter().chain(tall_lines).map(|setting| ["-c", setting]).collect();
    let (names, mode) = (languages.to_string(), (mode as u8).to_string());
    let output = call(image, &[&["-l", &names, "--psm", &mode][..], settings.as_flattened()].concat())?;
    stop::check()?;
    // With one of two languages missing it carries on and exits 0.
    if let Some(data) =
        languages.iter().find(|data| output.stderr.contains(&format!("Failed loading language '{data}'")))
    {
        return Err(language::missing(data, format!("tesseract has no data for the language {data}")));
    }
    let output = output.checked().map_err(|error| TESSERACT.explain(error))?;
    let hocr = String::from_utf8_lossy(&output.stdout).into_owned();
    if !hocr.contains("</html>") {
        return Err(Error::failed("tesseract stopped before the end of the page"));
    }
    let mut lines = parse(&hocr);
    attach(&mut lines, &hocr);
    for line in &mut lines {
        line.stroke = crate::glyphs::stroke(image, line.words.iter().map(|word| word.place), line.size);
    }
    lines.retain(|line| !line.words.is_empty());
    Ok(lines)
}

/// The names of the data files that it has.
pub fn installed() -> Result<Vec<String>> {
    let output = TESSERACT.command(DEADLINE)?.arg("--list-langs").run()?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().skip(1).map(str::to_owned).collect())
}

/// What the detector of orientation and script makes of a picture.
pub struct Orientation {
    /// The degrees clockwise that would turn it upright.
    pub turn: u32,
    pub script: String,
    confidence: f32,
}

impl Orientation {
    /// Print scores over this from three lines on, and handwriting seldom does.
    pub fn is_sure(&self) -> bool {
        self.confidence >= 1.5
    }
}

/// `None` if there is too little print, or the detector's data is not installed.
pub fn orientation(image: &GrayImage) -> Result<Option<Orientation>> {
    let output = call(image, &["--psm", "0", "-c", "min_characters_to_try=20"])?;
    stop::check()?;
    // It exits 1 for either lack. A crash is no answer.
    let output = if output.status.code() == Some(1) { output } else { output.checked()? };
    let report = String::from_utf8_lossy(&output.stdout);
    let value = |name: &str| report.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    let read = || {
        let (turn, confidence) = (value("Rotate:")?.parse().ok()?, value("Orientation confidence:")?.parse().ok()?);
        Some(Orientation { turn, script: value("Script:")?.to_owned(), confidence })
    };
    Ok(read())
}

/// hOCR makes a word of each Chinese character or Korean syllable. Only the plain text, which follows the last
/// element of the page, has the spaces that were read.
fn attach(lines: &mut [Line], output: &str) {
    let mut plain = output.split_once("\n  </div>\n").map_or("", |(_, plain)| plain);
    for line in lines {
        let mut last: Option<&Word> = None;
        for word in &mut line.words {
            let rest = plain.trim_start();
            let is_spaced = rest.len() < plain.len() || !rest.starts_with(&word.text);
            plain = rest.find(&word.text).map_or(rest, |at| &rest[at + word.text.len()..]);
            word.is_attached = last.is_some_and(|last| {
                let is_wide = last.text.ends_with(language::is_wide) && word.text.starts_with(language::is_wide);
                let is_split = |c: char| language::is_unspaced(c) || ('\u{AC00}'..='\u{D7A3}').contains(&c);
                // Between Arabic words the plain text has its spaces in the wrong places.
                let is_part = !is_spaced && (last.text.ends_with(is_split) || word.text.starts_with(is_split));
                // Its boxes of such characters are often off by one.
                (is_part || is_wide) && (last.gap(word) as f32) < line.size * if is_wide { 3.0 } else { 1.0 }
            });
            last = Some(word);
        }
    }
}

/// Tesseract writes one element a line, with its numbers in the title.
fn parse(hocr: &str) -> Vec<Line> {
    let (mut lines, mut paragraph): (Vec<Line>, u32) = Default::default();
    for element in hocr.lines().map(str::trim) {
        let (tag, content) = element.split_once('>').unwrap_or_default();
        let numbers = |name: &str| -> Vec<f32> {
            let values =
                tag.split_once(name).map_or("", |(_, rest)| rest.split([';', '"', '\'']).next().unwrap_or_default());
            values.split_whitespace().filter_map(|number| number.parse().ok()).collect()
        };
        let [left, top, right, bottom] = numbers("bbox ")[..] else { continue };
        let place = Rect { left: left as i32, top: top as i32, right: right as i32, bottom: bottom as i32 };
        if tag.contains("'ocr_par'") {
            paragraph += 1;
        } else if let [size] = numbers("x_size ")[..] {
            let baseline = match numbers("baseline ")[..] {
                [slope, offset] => bottom + offset + slope * (right - left) / 2.0,
                _ => bottom,
            };
            lines.push(Line { paragraph, baseline, size, stroke: 0.0, words: Vec::new() });
        } else if let (Some(line), [confidence]) = (lines.last_mut(), &numbers("x_wconf ")[..]) {
            let escaped = content.split("</span>").next().unwrap_or_default();
            let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
            let text =
                entities.iter().fold(escaped.trim().to_owned(), |text, (entity, plain)| text.replace(entity, plain));
            let word = Word { text: searchable(&text), place, confidence: *confidence, ..Word::default() };
            line.words.extend((!word.text.is_empty()).then_some(word));
        }
    }
    lines
}

/// Without what looks right and defeats a search: marks of direction, a Thai vowel in two parts, a micro sign for mu.
fn searchable(word: &str) -> String {
    let word = word.replace(['\u{200E}', '\u{200F}'], "").replace("\u{E4D}\u{E32}", "\u{E33}");
    if word.contains(|c| ('\u{386}'..='\u{3CE}').contains(&c)) { word.replace('\u{B5}', "\u{3BC}") } else { word }
}

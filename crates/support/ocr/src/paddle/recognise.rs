//! Reads lines. The network gives each narrow slice of one a probability for every character.

use contract::{Error, Result};
use models::onnx::{Input, Network};
use raster::image::GrayImage;

use super::strip::Strip;
use crate::language;
use crate::line::{Line, Word};

const HEIGHT: usize = 48;
/// The pixels of one slice.
const SLICE: usize = 8;
/// A longer line is squeezed, which bounds the memory of its output.
const WIDEST: usize = 4000;
/// How many pixels of lines it reads at once.
const RUN: usize = 700;
/// The pixels that a character needs, with its share of the spaces.
const PITCH: usize = 16;
/// It is shy of spaces, so this much of one counts between two letters, and between a letter and a digit.
const SPACE: f32 = 0.12;
const SPACE_AT_DIGIT: f32 = 0.02;
/// The probability from which a digit's runner-up is worth telling.
const RIVAL: f32 = 0.1;

struct Character<'a> {
    text: &'a str,
    /// Where its middle stands along the strip.
    x: f32,
    probability: f32,
    rival: Option<&'a str>,
}

/// The line in each strip. Every run of the network has a high fixed cost, so it gets several, end to end.
pub fn lines(network: &Network, classes: &[String], page: &GrayImage, strips: &[Strip]) -> Result<Vec<Line>> {
    let (mut lines, mut rest) = (Vec::new(), strips);
    while !rest.is_empty() {
        contract::stop::check()?;
        let mut length = 0;
        let fitting = rest.iter().take_while(|strip| {
            length += room(strip);
            length <= RUN
        });
        let (together, later) = rest.split_at(fitting.count().max(1));
        lines.extend(run(network, classes, page, together)?);
        rest = later;
    }
    Ok(lines)
}

/// How many pixels wide the network sees it.
fn width(strip: &Strip) -> usize {
    let natural = (strip.right - strip.left) * HEIGHT as f32 / strip.height.max(1.0);
    let needed = strip.characters.map_or(WIDEST, |count| PITCH * (count + 1));
    needed.min(natural as usize).clamp(2 * SLICE, WIDEST)
}

/// The same with the grey that follows it, as it followed the lines that the network learnt.
fn room(strip: &Strip) -> usize {
    (width(strip) + 3 * SLICE).next_multiple_of(SLICE)
}

fn run(network: &Network, classes: &[String], page: &GrayImage, strips: &[Strip]) -> Result<Vec<Line>> {
    let length = strips.iter().map(room).sum::<usize>().max(2 * HEIGHT);
    let (mut grey, mut start) = (vec![0.0; length * HEIGHT], 0);
    for strip in strips {
        let width = width(strip);
        let scaled = raster::resize(&strip.pixels(page).into(), width as u32, HEIGHT as u32).into_luma8();
        for (into, row) in grey.chunks_mut(length).zip(scaled.chunks(width)) {
            for (value, pixel) in into[start..].iter_mut().zip(row) {
                *value = f32::from(*pixel) / 127.5 - 1.0;
            }
        }
        start += room(strip);
    }
    let output = network.run(&[Input::Floats { shape: &[1, 3, HEIGHT, length], values: &grey.repeat(3) }])?;
    if output.shape != [1, length / SLICE, classes.len()] {
        return Err(Error::missing_program("PP-OCR's recogniser and its list of characters do not belong together"));
    }
    let mut slices = output.values.chunks_exact(classes.len());
    let line = |strip: &Strip| {
        let pitch = SLICE as f32 * (strip.right - strip.left) / width(strip) as f32;
        let own = slices.by_ref().take(room(strip) / SLICE);
        let characters = decode(own, classes, |slice| strip.left + (slice as f32 + 0.5) * pitch);
        let words = words(&characters, strip);
        let level = words.iter().map(|word| word.place.middle().1 as f32).sum::<f32>() / words.len().max(1) as f32;
        strip.line(level, words)
    };
    Ok(strips.iter().map(line).collect())
}

/// Greedy CTC: the likeliest class of each slice, without blanks and repeats.
fn decode<'a, 'b>(
    slices: impl Iterator<Item = &'b [f32]>,
    classes: &'a [String],
    x_of: impl Fn(usize) -> f32,
) -> Vec<Character<'a>> {
    let (mut characters, mut last, mut gap): (Vec<Character>, _, _) = (Vec::new(), 0, 0.0);
    for (slice, probabilities) in slices.enumerate() {
        // The bits of a probability order as it does, and their maximum is found many at a time.
        let probability =
            f32::from_bits(probabilities.iter().map(|probability| probability.to_bits()).max().unwrap_or(0));
        let class = probabilities.iter().position(|other| *other == probability).unwrap_or(0);
        let (space, is_letter) =
            (classes.len() - 1, |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric()));
        if class != 0 {
            let is_rival = |other: &usize| *other != class && probabilities[*other] >= RIVAL;
            let rival = (probability <= 1.0 - RIVAL).then(|| (1..classes.len()).find(is_rival)).flatten();
            let rival = rival.map(|rival| classes[rival].as_str());
            let found = Character { text: &classes[class], x: x_of(slice), probability, rival };
            match characters.last_mut().filter(|_| class == last) {
                Some(same) if probability > same.probability => *same = found,
                Some(_) => {}
                None => {
                    let is_split = |last: &Character| {
                        let least = match (last.text <= "9", found.text <= "9") {
                            (true, true) => return false,
                            (false, false) => SPACE,
                            _ => SPACE_AT_DIGIT,
                        };
                        is_letter(last.text) && is_letter(found.text) && gap >= least
                    };
                    if characters.last().is_some_and(is_split) {
                        characters.push(Character { text: &classes[space], ..found });
                    }
                    characters.push(found);
                }
            }
        }
        (last, gap) = (class, if class == 0 { probabilities[space].max(gap) } else { 0.0 });
    }
    characters
}

fn words(characters: &[Character], strip: &Strip) -> Vec<Word> {
    let is_wide = |character: &Character| character.text.starts_with(language::is_wide);
    let is_space = |character: &Character| character.text.trim().is_empty();
    let half = |character: &Character| strip.height * if is_wide(character) { 0.33 } else { 0.2 };
    // It writes no space where two cells stand far apart.
    let is_near = |a: &Character, b: &Character| b.x - a.x - half(a) - half(b) < 0.7 * strip.height;
    let mut words = Vec::new();
    for phrase in
        characters.chunk_by(|a, b| !is_space(a) && !is_space(b) && is_near(a, b)).filter(|phrase| !is_space(&phrase[0]))
    {
        for (at, own) in phrase.chunk_by(|a, b| is_wide(a) == is_wide(b)).enumerate() {
            let (first, last) = (&own[0], &own[own.len() - 1]);
            let mean = own.iter().map(|character| character.probability).sum::<f32>() / own.len() as f32;
            let mut word = Word {
                text: own.iter().map(|character| character.text).collect(),
                place: strip.place(first.x - half(first), last.x + half(last)),
                // Its probabilities stay high on poor print. Cubed, they are about on tesseract's scale.
                confidence: 100.0 * mean.powi(3),
                is_attached: at > 0,
                other: None,
            };
            let digits = own.iter().enumerate().filter(|(_, character)| character.text.starts_with(char::is_numeric));
            if let Some((place, weakest)) =
                digits.min_by(|a, b| a.1.probability.total_cmp(&b.1.probability)).filter(|_| word.is_number())
            {
                word.confidence = word.confidence.min(100.0 * weakest.probability.powi(2));
                let with = |rival: &str| {
                    own.iter().enumerate().map(|(at, own)| if at == place { rival } else { own.text }).collect()
                };
                word.other = weakest.rival.filter(|rival| rival.starts_with(char::is_numeric)).map(with);
            }
            words.push(word);
        }
    }
    words
}

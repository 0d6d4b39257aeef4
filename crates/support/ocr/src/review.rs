//! The second engine's work: a whole page, or a second opinion on the words that tesseract may have misread.

use contract::Result;

use crate::language::{self, Languages};
use crate::line::{Line, Word};
use crate::paddle::{Paddle, Strip};
use crate::rect::Rect;
use crate::scan::Scan;
use crate::vote::{self, text, value};
use crate::{glyphs, narrowed};

/// Tesseract is nearly always right about a word from this confidence on, and about a number from the next.
const SURE_WORD: f32 = 80.0;
const SURE_NUMBER: f32 = 94.0;

/// Whether a word of tesseract's deserves a second opinion.
pub fn is_suspect(word: &Word) -> bool {
    word.confidence < if word.is_number() || word.is_malformed() { SURE_NUMBER } else { SURE_WORD }
}

/// Finds every line anew, and reads those that the `first` reading has not got surely and whole.
pub fn page(paddle: &Paddle, scan: &Scan, languages: &Languages, first: &[Line]) -> Result<Vec<Line>> {
    let (vertical, mut level): (Vec<_>, Vec<_>) = paddle
        .find(&scan.original, scan.printed_area(), scan.tall_letter())?
        .into_iter()
        .partition(|strip| strip.is_vertical);
    let (mut unplaced, mut lines, mut missed) = (first.to_vec(), Vec::new(), scan.glyphs.shapes.clone());
    for strip in vertical {
        if let Some(line) = vertical_line(paddle, scan, strip)? {
            missed.retain(|shape| !strip.holds(shape.middle()));
            lines.push(line);
        }
    }
    let found = level.len();
    add_missed(&mut level, missed, scan.tall_letter());
    let (mut kept, mut pending) = (Vec::new(), Vec::new());
    for (at, whole) in level.into_iter().enumerate() {
        for strip in whole.parted(&scan.rules) {
            let mut known: Vec<Word> = Vec::new();
            for line in &mut unplaced {
                known.extend(line.words.extract_if(.., |word| strip.holds(word.place.middle())));
            }
            known.sort_by_key(|word| word.place.left);
            if is_mostly_read(&known, &strip) {
                kept.push(strip.line(strip.middle_at(strip.left.midpoint(strip.right)), known));
            } else {
                pending.push(Pending { strip, known, is_detected: at < found });
            }
        }
    }
    words(paddle, scan, &mut kept, true, needs_check)?;
    lines.extend(kept);
    lines.extend(read_whole(paddle, scan, languages, pending)?);
    for line in &mut lines {
        line.stroke = glyphs::stroke(&scan.clean, line.words.iter().map(|word| word.place), line.size);
    }
    // The detector misses a lone digit at times.
    let read: Vec<Rect> = lines.iter().flat_map(|line| &line.words).map(|word| word.place).collect();
    for mut line in unplaced {
        line.words.retain(|word| {
            word.confidence >= 88.0 && word.has_content() && !read.iter().any(|other| other.touches(word.place))
        });
        lines.extend(line.phrases(1.0));
    }
    Ok(lines)
}

/// A line that is to be read whole, with tesseract's words in it.
struct Pending {
    strip: Strip,
    known: Vec<Word>,
    /// The detector found it, and not our search for letters that it missed.
    is_detected: bool,
}

fn read_whole(paddle: &Paddle, scan: &Scan, languages: &Languages, pending: Vec<Pending>) -> Result<Vec<Line>> {
    let strips: Vec<Strip> = pending.iter().map(|line| line.strip).collect();
    let read = if languages.has_han() {
        narrowed::han(paddle, scan, &strips)
    } else {
        narrowed::latin(paddle, scan, &strips)
    }?;
    let decide = |(Pending { known, is_detected, .. }, line): (Pending, Line)| {
        // What it makes of a smudge or an ornament is short and unsure. A smudged number stays, and is marked.
        let is_print = |word: &Word| {
            let digits = word.text.matches(char::is_numeric).count();
            match (is_detected, word.text.chars().count()) {
                (true, _) if digits >= 2 => true,
                (true, length) => word.confidence >= if length > 2 { 25.0 } else { 50.0 },
                (false, _) => word.has_content() && word.confidence >= if digits > 0 { 75.0 } else { 90.0 },
            }
        };
        let words = merged(known, line.words);
        words.iter().any(is_print).then_some(Line { words, ..line })
    };
    Ok(pending.into_iter().zip(read).filter_map(decide).collect())
}

/// A line of Chinese or Japanese that runs down the page, or one that is turned on its side. The detector also
/// takes a table's column of short cells for such a line, and then there is none.
fn vertical_line(paddle: &Paddle, scan: &Scan, strip: Strip) -> Result<Option<Line>> {
    let shapes = scan.glyphs.shapes.iter().filter(|shape| strip.holds(shape.middle()));
    let is_turned = shapes.map(|shape| (shape.width() - shape.height()).signum()).sum::<i32>() > 0;
    for is_flipped in [false, true] {
        let line = paddle.read(&scan.original, &[Strip { is_flipped, ..strip }])?.remove(0);
        let is_sure = |word: &Word| word.confidence >= 75.0 && word.text.len() > 3;
        if line.words.iter().any(|word| is_sure(word) && (is_turned || word.text.starts_with(language::is_wide))) {
            return Ok(Some(line));
        } else if !is_turned {
            break;
        }
    }
    Ok(None)
}

/// Covers the letters that the detector left out, and that stand level with a line: it misses lone digits.
fn add_missed(strips: &mut Vec<Strip>, mut shapes: Vec<Rect>, tall: i32) {
    /// More are the grain of a photograph.
    const MOST: usize = 300;
    let is_letter = |shape: &Rect| {
        (tall * 2 / 3..tall * 3 / 2).contains(&shape.height())
            && (shape.height() / 5..shape.height() * 2).contains(&shape.width())
    };
    shapes.retain(|shape| is_letter(shape) && !strips.iter().any(|strip| strip.holds(shape.middle())));
    shapes.sort_by_key(|shape| shape.left);
    for shape in shapes.into_iter().take(MOST) {
        let (left, right, y) = (shape.left as f32, shape.right as f32, shape.middle().1 as f32);
        let gap = |strip: &Strip| (left - strip.right).max(strip.left - right);
        let is_level = |strip: &&mut Strip| {
            (strip.middle_at(left.max(strip.left).min(strip.right)) - y).abs() < 0.3 * strip.height
                && strip.height < 3.0 * tall as f32
        };
        match strips.iter_mut().filter(is_level).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            Some(strip) if gap(strip) < 0.4 * strip.height => {
                (strip.left, strip.right) =
                    (strip.left.min(left - 0.2 * strip.height), strip.right.max(right + 0.2 * strip.height));
            }
            Some(strip) if gap(strip) < 20.0 * strip.height => strips.push(Strip::of(shape.grown(shape.height() / 3))),
            _ => {}
        }
    }
}

/// On a poor page tesseract is sure of wrong numbers too.
fn needs_check(word: &Word) -> bool {
    word.confidence < 85.0 || word.is_number() || is_suspect(word)
}

/// Whether the words cover the strip, and so few need a check that they are sooner read alone.
fn is_mostly_read(words: &[Word], strip: &Strip) -> bool {
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    let ends = [first.place.left as f32 - strip.left, strip.right - last.place.right as f32];
    let gaps = words.windows(2).map(|pair| pair[0].gap(&pair[1]) as f32);
    let unsure: i32 = words.iter().filter(|word| needs_check(word)).map(|word| word.place.width()).sum();
    gaps.chain(ends).all(|gap| gap < 0.8 * strip.height) && unsure as f32 <= 0.25 * (strip.right - strip.left)
}

/// Reads again each stretch of words that are `chosen`. Unless it knows the script's letters, only numbers count.
pub fn words(
    paddle: &Paddle,
    scan: &Scan,
    lines: &mut [Line],
    knows_letters: bool,
    chosen: impl Fn(&Word) -> bool,
) -> Result<()> {
    let (mut places, mut strips) = (Vec::new(), Vec::new());
    for (at, line) in lines.iter().enumerate() {
        let is_near = |a: &Word, b: &Word| (0.0..line.size).contains(&((b.place.left - a.place.right) as f32));
        let mut start = 0;
        for stretch in line.words.chunk_by(|a, b| chosen(a) && chosen(b) && is_near(a, b)) {
            if chosen(&stretch[0])
                && let Some(strip) = strip_of(stretch, line)
            {
                places.push((at, start..start + stretch.len()));
                strips.push(strip);
            }
            start += stretch.len();
        }
    }
    // From the end, since the number of words may change.
    for ((at, stretch), second) in places.into_iter().zip(paddle.read(&scan.original, &strips)?).rev() {
        if second.words.iter().any(if knows_letters { Word::has_content } else { Word::is_number }) {
            let first = &lines[at].words[stretch.clone()];
            let mut words = choose(first.to_vec(), second.words);
            words[0].is_attached = first[0].is_attached;
            lines[at].words.splice(stretch, words);
        }
    }
    Ok(())
}

/// `None` if it would hold a neighbour's letters: tesseract's box of a word is at times too wide.
fn strip_of(stretch: &[Word], line: &Line) -> Option<Strip> {
    let (ink, em) = (stretch.iter().map(|word| word.place).reduce(Rect::union)?, line.size);
    let is_apart = line.words.iter().filter(|word| word.place.shared_width(ink) > 0).count() == stretch.len();
    let (top, bottom) = if (ink.bottom as f32 - line.baseline).abs() < 0.5 * em {
        ((line.baseline - 0.75 * em) as i32, (line.baseline + 0.2 * em) as i32)
    } else {
        (ink.top, ink.bottom)
    };
    is_apart.then(|| Strip::of(Rect { top, bottom, ..ink }.grown((0.18 * em) as i32)))
}

/// One line from both engines' words.
fn merged(first: Vec<Word>, second: Vec<Word>) -> Vec<Word> {
    if first.is_empty() || second.is_empty() {
        return second;
    }
    let groups = vote::aligned([first, second]).into_iter().filter(|[_, second]| !second.is_empty());
    groups.flat_map(|[first, second]| choose(first, second)).collect()
}

/// The better of two readings of the same print. A number that they differ on keeps the other.
fn choose(first: Vec<Word>, second: Vec<Word>) -> Vec<Word> {
    let sure = |words: &[Word]| words.iter().map(|word| word.confidence).reduce(f32::min).unwrap_or(0.0);
    let (first_sure, second_sure) = (sure(&first), sure(&second));
    if text(&first) == text(&second) {
        // PP-OCR drops a space more often than tesseract adds one.
        let agreed = if first.len() >= second.len() && first_sure >= 60.0 { first } else { second };
        return agreed
            .into_iter()
            .map(|word| Word { confidence: word.confidence.max(90.0), other: None, ..word })
            .collect();
    }
    // Tesseract knows the language's words and accents, while PP-OCR is the better at figures.
    let is_number = second.iter().any(Word::is_number);
    let lead = if is_number {
        -5.0
    } else if first_sure >= 60.0 {
        15.0
    } else {
        5.0
    };
    let second_wins =
        second_sure >= (first_sure + lead).min(98.0) && !only_lacks_accents(&text(&second), &text(&first));
    let (mut best, other) = if second_wins { (second, first) } else { (first, second) };
    let lost_point = sure(&best) >= 95.0 && value(&best).replace('.', "") == value(&other);
    let is_rival =
        sure(&other) >= 70.0 && other.iter().any(Word::is_number) && value(&best) != value(&other) && !lost_point;
    if let (true, [number]) = (is_rival, &mut best[..]) {
        number.other = Some(text(&other));
    }
    best
}

fn only_lacks_accents(plain: &str, accented: &str) -> bool {
    let is_same = |(a, b): (char, char)| a == b || (a.is_ascii_alphabetic() && b.is_alphabetic() && !b.is_ascii());
    plain.chars().count() == accented.chars().count() && plain.chars().zip(accented.chars()).all(is_same)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::tests::typed;

    #[test]
    fn the_surer_reading_stands_and_a_number_keeps_its_rival() {
        let read = |text: &str, confidence: f32| {
            typed(text).remove(0).words.into_iter().map(|word| Word { confidence, ..word }).collect()
        };
        let words = merged(read("Fatal of the 6.00", 80.0), read("Total ofthe  5.00", 97.0));
        let told: Vec<_> = words.iter().map(|word| (word.text.as_str(), word.other.as_deref())).collect();
        assert_eq!(told, [("Total", None), ("of", None), ("the", None), ("5.00", Some("6.00"))]);
    }
}

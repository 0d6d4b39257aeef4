//! Several readings of the same print, compared word by word.

use crate::line::{Line, Word};

/// A word that most readings lack stands if one is this sure of it.
const SURE_ALONE: f32 = 70.0;

/// The readings of one line, cut wherever all of them have a space.
pub fn aligned<const N: usize>(readings: [Vec<Word>; N]) -> Vec<[Vec<Word>; N]> {
    let numbered = readings.into_iter().enumerate();
    let mut all: Vec<_> = numbered.flat_map(|(at, words)| words.into_iter().map(move |word| (at, word))).collect();
    all.sort_by_key(|(_, word)| word.place.left);
    let (mut groups, mut end): (Vec<[Vec<Word>; N]>, _) = (Vec::new(), i32::MIN);
    for (at, word) in all {
        if word.place.left + (word.place.height() / 3).min(word.place.width() / 2) >= end {
            groups.push(std::array::from_fn(|_| Vec::new()));
        }
        end = end.max(word.place.right);
        if let Some(group) = groups.last_mut() {
            group[at].push(word);
        }
    }
    groups
}

/// Without spaces, on which readings differ most.
pub fn text(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// The digits of a reading, with what stands between them.
pub fn value(words: &[Word]) -> String {
    text(words).trim_matches(|c: char| !c.is_numeric()).replace(',', ".")
}

/// The lines of the first reading of a page, with the words that have most confidence behind them in all.
pub fn lines<const N: usize>(readings: [Vec<Line>; N]) -> Vec<Line> {
    let mut rows: Vec<(Line, [Vec<Word>; N])> = Vec::new();
    for (at, reading) in readings.into_iter().enumerate() {
        for line in reading {
            let mut words = Vec::new();
            for word in line.words {
                match (at > 0).then(|| row_of(&word, &rows)).flatten() {
                    Some(row) => rows[row].1[at].push(word),
                    None => words.push(word),
                }
            }
            if !words.is_empty() {
                let after = rows.iter().rposition(|(other, _)| at == 0 || other.baseline <= line.baseline);
                let own = std::array::from_fn(|other| if other == at { words.clone() } else { Vec::new() });
                rows.insert(after.map_or(0, |row| row + 1), (Line { words, ..line }, own));
            }
        }
    }
    let decide = |(line, words): (Line, _)| {
        // Such words have boxes that cannot be compared.
        if line.is_right_to_left() || line.words.iter().any(|word| word.is_attached) {
            return line;
        }
        Line { words: aligned(words).into_iter().flat_map(winner).collect(), ..line }
    };
    rows.into_iter().map(decide).filter(|line| !line.words.is_empty()).collect()
}

/// The row whose nearest word stands level with it.
fn row_of<T>(word: &Word, rows: &[(Line, T)]) -> Option<usize> {
    let distance = |line: &Line| {
        let near = line.words.iter().filter(|other| other.has_content()).min_by_key(|other| other.gap(word))?;
        let step = (near.place.middle().1 - word.place.middle().1).abs();
        ((step as f32) < 0.6 * line.size).then_some(near.gap(word).max(0) / 8 + step)
    };
    rows.iter().enumerate().filter_map(|(at, (line, _))| Some((distance(line)?, at))).min().map(|(_, at)| at)
}

fn winner<const N: usize>(readings: [Vec<Word>; N]) -> Vec<Word> {
    let sure = |words: &[Word]| {
        words.iter().map(|word| word.confidence * word.text.len() as f32).sum::<f32>() / text(words).len() as f32
    };
    let read: Vec<&Vec<Word>> = readings.iter().filter(|words| !words.is_empty()).collect();
    let support =
        |words: &[Word]| read.iter().filter(|other| text(other) == text(words)).map(|other| sure(other)).sum::<f32>();
    // Tesseract drops a space more often than it adds one.
    let rank = |words: &[Word]| (support(words) as u32, words.len(), sure(words) as u32);
    let Some(best) = read.iter().max_by_key(|words| rank(words)) else { return Vec::new() };
    if read.len() * 2 <= N && sure(best) < SURE_ALONE {
        return Vec::new();
    }
    let is_rival = |other: &&&Vec<Word>| {
        other.iter().any(Word::is_number) && value(other) != value(best) && support(other) * 2.2 >= support(best)
    };
    let (rival, mut best) = (read.iter().filter(is_rival).max_by_key(|other| rank(other)), best.to_vec());
    if let [number] = &mut best[..] {
        number.other = rival.map(|other| text(other));
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::tests::typed;

    #[test]
    fn most_readings_win_and_a_number_that_is_in_dispute_keeps_its_rival() {
        let pages =
            ["Fatal 21,95\n\nCash 50.00", "Total 21.95\nTax  1.70\nCash 60.00", "Total 21.95\nTax  1.70\nCash 50.00"];
        let lines = lines(pages.map(typed));
        assert_eq!(lines.iter().map(Line::text).collect::<Vec<_>>(), ["Total 21.95", "Tax 1.70", "Cash 50.00"]);
        let rivals: Vec<_> = lines.iter().map(|line| line.words[1].other.as_deref()).collect();
        assert_eq!(rivals, [None, None, Some("60.00")]);
    }
}

//! Groups the voices of all windows into speakers, by agglomerative clustering of their prints.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

/// A voice that is alone for fewer frames, 1.3 s, is too little known to found a speaker.
const ENOUGH: usize = 80;
/// The print of this many frames strays as far by what is said as a speaker's own does from turn to turn.
const NOISY: f32 = 130.0;
/// Clusters nearer than this are one speaker, whatever voices are still to come.
const SURELY_SAME: f32 = 0.5;
/// A cluster with less than this share of all speech, or these frames, is a laugh or a cough of someone else's.
const LEAST_SHARE: f32 = 0.003;
const LEAST_FRAMES: usize = 150;
/// How many voices join the clusters at a time, which bounds the pairs that are held.
const BATCH: usize = 300;

/// A point that describes a voice. Those of two speakers lie more than 1 apart.
pub(super) type Print = Vec<f32>;

/// One of the voices that the segmentation model hears in one window.
pub(super) struct Voice {
    pub window: usize,
    /// The frames in which it speaks, counted from the start of the window.
    pub active: Vec<Range<usize>>,
    /// In how many of them nobody else does.
    pub alone: usize,
    pub print: Print,
}

struct Cluster {
    windows: BTreeSet<usize>,
    frames: usize,
    mean: Print,
}

fn squared_distance(a: &Print, b: &Print) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

impl Cluster {
    /// `None` from `limit` on. Two that the segmentation model often told apart count as further from each other.
    fn distance(&self, other: &Self, limit: f32) -> Option<f32> {
        let noise = 1.0 + NOISY / self.frames as f32 + NOISY / other.frames as f32;
        let near = Some(squared_distance(&self.mean, &other.mean) / noise).filter(|distance| *distance < limit)?;
        let shared = self.windows.intersection(&other.windows).count();
        let apart = shared as f32 / self.windows.len().min(other.windows.len()) as f32;
        Some(near * apart.exp()).filter(|distance| *distance < limit)
    }

    fn merged(mut self, other: Self) -> Self {
        let share = other.frames as f32 / (self.frames + other.frames) as f32;
        self.mean.iter_mut().zip(other.mean).for_each(|(own, other)| *own += (other - *own) * share);
        self.windows.extend(other.windows);
        self.frames += other.frames;
        self
    }
}

/// Merges the nearest two, until none are within `limit`.
fn agglomerate(clusters: Vec<Cluster>, limit: f32) -> Vec<Cluster> {
    let (mut slots, mut pairs, mut waiting) = (Vec::<Option<Cluster>>::new(), BinaryHeap::new(), clusters);
    loop {
        while let Some(new) = waiting.pop() {
            for (index, old) in slots.iter().enumerate() {
                // Floats that are not negative sort as their bits do.
                let distance = old.as_ref().and_then(|old| old.distance(&new, limit)).map(f32::to_bits);
                pairs.extend(distance.map(|distance| Reverse((distance, index, slots.len()))));
            }
            slots.push(Some(new));
        }
        let Some(Reverse((_, one, other))) = pairs.pop() else { return slots.into_iter().flatten().collect() };
        if slots[one].is_some() && slots[other].is_some() {
            waiting.extend(slots[one].take().zip(slots[other].take()).map(|(a, b)| a.merged(b)));
        }
    }
}

/// Whether the segmentation model heard two people take turns. Each turn falls into two windows.
pub(super) fn has_dialogue(voices: &[Voice]) -> bool {
    let has_two = |window: &&[Voice]| window.iter().filter(|voice| voice.alone >= ENOUGH).count() > 1;
    voices.chunk_by(|a, b| a.window == b.window).filter(has_two).count() > 1
}

/// The speaker of each voice. Clusters nearer than `limit` are one.
pub(super) fn speakers(voices: &[Voice], limit: f32) -> Vec<usize> {
    let mut clusters = Vec::new();
    for batch in voices.chunks(BATCH) {
        let single =
            |voice: &Voice| Cluster { windows: [voice.window].into(), frames: voice.alone, mean: voice.print.clone() };
        clusters.extend(batch.iter().filter(|voice| voice.alone >= ENOUGH).map(single));
        clusters = agglomerate(clusters, SURELY_SAME);
    }
    let mut speakers = agglomerate(clusters, limit);
    let all: usize = speakers.iter().map(|speaker| speaker.frames).sum();
    let least = LEAST_FRAMES.max((all as f32 * LEAST_SHARE) as usize);
    speakers.retain(|speaker| speaker.frames >= least);
    let nearest = |voice: &Voice| {
        (0..speakers.len()).min_by_key(|speaker| squared_distance(&voice.print, &speakers[*speaker].mean).to_bits())
    };
    voices.iter().map(|voice| nearest(voice).unwrap_or(0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An hour of windows, in each of which two of `count` people speak.
    #[test]
    fn an_hour_has_as_many_speakers_as_spoke() {
        let mut random = fastrand::Rng::with_seed(5);
        for count in [1, 2, 7] {
            let truth = Vec::from_iter(
                (0..720).flat_map(|window| (0..count.min(2)).map(move |at| (window, (window / 9 + at) % count))),
            );
            let voice = |&(window, person): &(usize, usize)| Voice {
                window,
                active: Vec::new(),
                alone: 100 + random.usize(..200),
                print: (0..19).map(|axis| random.f32() * 0.45 + if axis == person { 1.0 } else { 0.0 }).collect(),
            };
            let found = speakers(&truth.iter().map(voice).collect::<Vec<_>>(), 1.0);
            let pairs: BTreeSet<_> = found.iter().zip(truth.iter().map(|(_, person)| person)).collect();
            assert_eq!((BTreeSet::from_iter(&found).len(), pairs.len()), (count, count));
        }
    }

    #[test]
    fn fairly_like_voices_are_two_speakers_only_if_they_were_heard_apart() {
        let count = |window: fn(usize) -> usize| {
            let voice = |at| Voice { window: window(at), active: Vec::new(), alone: 250, print: vec![(at % 2) as f32] };
            BTreeSet::from_iter(speakers(&Vec::from_iter((0..12).map(voice)), 1.0)).len()
        };
        assert_eq!((count(|at| at), count(|at| at / 2)), (1, 2));
    }
}

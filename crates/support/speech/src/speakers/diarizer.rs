//! Tells any number of voices apart in mixed sound, in flat memory.
//!
//! The segmentation model separates the voices within each window. The encoder's prints of them say which are one
//! speaker across windows.

use std::ops::Range;
use std::sync::OnceLock;

use contract::{Result, parallel};
use media::SoundPlan;
use models::Lazy;

use super::attribution::{Turn, attribute};
use super::cepstrum::Scatter;
use super::clustering::{self, Print, Voice};
use super::encoder::{ENCODER, Encoder};
use super::mel::{self, Frame};
use super::segmentation::{CENTRE, SEGMENTATION, STEP, Segmenter, VOICES, WINDOW};
use crate::transcript::Transcript;
use crate::vad::RATE;

/// Each moment is heard in two windows.
const HOP: usize = WINDOW / 2;
/// A voice that is alone for fewer frames is described with the others mixed in.
const FEW: usize = 12;

pub struct Diarizer {
    segmenter: OnceLock<Result<Segmenter>>,
    encoder: Lazy<Encoder>,
}

impl Default for Diarizer {
    fn default() -> Self {
        Self { segmenter: OnceLock::new(), encoder: Lazy::new(&ENCODER) }
    }
}

impl Diarizer {
    pub fn label(&self, plan: &SoundPlan, transcript: &mut Transcript, cores: usize) -> Result<()> {
        let segmenter = self.segmenter.get_or_init(|| Segmenter::load(&SEGMENTATION.obtain()?[0]));
        let segmenter = segmenter.as_ref().map_err(Clone::clone)?;
        let encoder = self.encoder.get(Encoder::load);
        let voices = voices(plan, segmenter, encoder, cores)?;
        // Cepstra would also part the voices that one reader puts on.
        let limit = if encoder.is_some() || clustering::has_dialogue(&voices) { 1.0 } else { 1.5 };
        let labelled = voices.iter().zip(clustering::speakers(&voices, limit));
        let mut turns: Vec<_> = labelled.flat_map(|(voice, speaker)| turns(voice, speaker, plan.span.from)).collect();
        turns.sort_by(|a, b| a.start.total_cmp(&b.start));
        transcript.segments = attribute(&transcript.segments, &turns);
        Ok(())
    }

    /// Why the encoder is done without. Only the first caller is told.
    pub fn take_warning(&self) -> Option<String> {
        self.encoder.take_warning()
    }
}

/// Gives `take` each window with its number. The last may be short.
fn windows(plan: &SoundPlan, mut take: impl FnMut(usize, &[f32]) -> Result<()>) -> Result<()> {
    let (mut samples, mut window, mut held) = (plan.samples()?, vec![0.0; WINDOW], 0);
    for number in 0.. {
        let count = samples.read(&mut window[held..])?;
        window.iter_mut().for_each(|sample| *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) });
        if count > 0 {
            take(number, &window[..held + count])?;
        }
        if held + count < WINDOW {
            break;
        }
        window.copy_within(HOP.., 0);
        held = WINDOW - HOP;
    }
    Ok(())
}

/// The voices of all windows, in order.
fn voices(plan: &SoundPlan, segmenter: &Segmenter, encoder: Option<&Encoder>, cores: usize) -> Result<Vec<Voice>> {
    let (mut voices, mut scatter, mut batch) = (Vec::new(), Scatter::default(), Vec::new());
    let hear = |(number, sound): &(usize, Vec<f32>)| -> Result<_> {
        let mut found = voices_in(*number, sound, segmenter)?;
        if let Some(encoder) = encoder {
            for (voice, frames) in &mut found {
                voice.print = encoder.print(frames)?;
            }
        }
        Ok(found)
    };
    let mut flush = |batch: &mut Vec<(usize, Vec<f32>)>| -> Result<()> {
        for found in parallel::map(batch, cores, hear)? {
            for (voice, frames) in found? {
                voices.push(if encoder.is_some() { voice } else { Voice { print: scatter.add(&frames), ..voice } });
            }
        }
        batch.clear();
        Ok(())
    };
    windows(plan, |number, sound| {
        if sound.iter().any(|sample| *sample != 0.0) {
            batch.push((number, sound.to_vec()));
        }
        if batch.len() < 4 * cores { Ok(()) } else { flush(&mut batch) }
    })?;
    flush(&mut batch)?;
    if encoder.is_none() {
        scatter.whiten(voices.iter_mut().map(|voice| &mut voice.print));
    }
    Ok(voices)
}

/// The voices of one window, each with the spectrogram from which its print is still to be made.
fn voices_in(window: usize, sound: &[f32], segmenter: &Segmenter) -> Result<Vec<(Voice, Vec<Frame>)>> {
    let mut speaking = segmenter.voices(&[sound, &vec![0.0; WINDOW - sound.len()]].concat())?;
    speaking.truncate(sound.len().saturating_sub(CENTRE + STEP) / STEP);
    let voice = |bit: u8| {
        let alone = speaking.iter().filter(|voices| **voices == bit).count();
        let own = runs(&speaking, |voices| if alone >= FEW { voices == bit } else { voices & bit != 0 });
        let own: Vec<f32> = own.iter().flat_map(|run| &sound[sample(run.start)..sample(run.end)]).copied().collect();
        let voice = Voice { window, active: runs(&speaking, |voices| voices & bit != 0), alone, print: Print::new() };
        (own.len() >= FEW / 2 * STEP).then(|| (voice, mel::frames(&own)))
    };
    Ok((0..VOICES).filter_map(|index| voice(1 << index)).collect())
}

/// Where a frame starts in its window.
fn sample(frame: usize) -> usize {
    frame * STEP + CENTRE - STEP / 2
}

fn runs(speaking: &[u8], holds: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let (mut start, mut runs) = (0, Vec::new());
    for run in speaking.chunk_by(|a, b| holds(*a) == holds(*b)) {
        runs.extend(holds(run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    runs
}

/// A voice is trusted more the longer it is alone, and the more the model heard on both sides of it.
fn turns(voice: &Voice, speaker: usize, from: f64) -> impl Iterator<Item = Turn> {
    const PART: usize = 60;
    let known = (voice.alone as f64 / 120.0).clamp(0.1, 1.0);
    let time = move |frame: usize| from + (voice.window * HOP + sample(frame)) as f64 / RATE as f64;
    let parts =
        voice.active.iter().flat_map(|run| run.clone().step_by(PART).map(|start| start..run.end.min(start + PART)));
    parts.map(move |part| {
        let off_centre = ((part.start + part.end) * STEP).abs_diff(WINDOW) as f64 / WINDOW as f64;
        Turn { start: time(part.start), end: time(part.end), speaker, weight: known * (1.1 - off_centre) }
    })
}

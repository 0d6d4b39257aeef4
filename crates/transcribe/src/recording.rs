//! One recording through the engine: who speaks, what they say, and what is missing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use contract::cache::Cache;
use contract::{Context, Error, Input, Result};
use media::download::Opened;
use media::{Choice, Recording, SoundPlan};
use speech::speakers::{self, Diarizer};
use speech::{Cause, Gap, Pipeline, Source, Transcript, clock, speaker_label};

use crate::backend::Route;
use crate::report::Report;
use crate::settings::Settings;

pub struct Transcriber<'a> {
    pub settings: &'a Settings,
    pub route: Route,
    cache: Cache,
    diarizer: Diarizer,
    /// How many recordings are read at once.
    recordings: usize,
}

/// The sound to read: one source for each speaker if they are kept apart, or else one for all.
pub struct Sound {
    pub plan: SoundPlan,
    pub sources: Vec<Source>,
}

impl<'a> Transcriber<'a> {
    pub fn new(settings: &'a Settings, route: Route, context: &Context, inputs: usize) -> Self {
        let recordings = inputs.min(settings.jobs);
        Self { settings, route, cache: context.cache(), diarizer: Diarizer::default(), recordings }
    }

    pub fn pipeline(&self) -> Pipeline<'_> {
        let (recognizer, language) = (self.route.backend.recognizer(), self.route.language.as_deref());
        Pipeline { recognizer, cache: &self.cache, language, recordings: self.recordings }
    }

    pub fn sound(&self, recording: &Recording) -> Result<Sound> {
        let plan = SoundPlan::new(
            recording,
            &Choice { language: self.settings.language, span: self.settings.span, track: None },
        )?;
        let apart = if self.settings.speakers { speakers::separate(&plan)? } else { Vec::new() };
        Ok(Sound { sources: if apart.is_empty() { vec![Source::whole(&plan)] } else { apart }, plan })
    }

    pub fn read(&self, opened: &Opened, input: &Input) -> Result<Report> {
        let (Sound { plan, sources }, backend) = (self.sound(&opened.recording)?, &self.route.backend);
        let (mut transcript, mut warnings) = (Transcript::default(), [&opened.warnings[..], &plan.warnings].concat());
        let (mut failure, mut damage, mut seconds, mut silent) = (None, None, 0.0_f64, true);
        let (mut chunks, mut cached, mut models) = (0, 0, BTreeMap::<String, usize>::new());
        for (index, source) in sources.iter().enumerate() {
            let mut transcribed = match self.pipeline().run(source, &input.name()) {
                Ok(transcribed) => transcribed,
                Err(error) if transcript.segments.is_empty() => return Err(error),
                Err(error) => {
                    failure = failure.or(Some(error.about(format!("{} is missing", speaker_label(index + 1)))));
                    continue;
                }
            };
            if sources.len() > 1 {
                let speaker = Some(speaker_label(index + 1));
                transcribed.transcript.segments.iter_mut().for_each(|segment| segment.speaker.clone_from(&speaker));
            }
            transcript.merge(transcribed.transcript);
            warnings.extend(transcribed.ending.warnings.into_iter().chain(transcribed.warnings));
            for (model, voiced) in transcribed.models {
                *models.entry(model.unwrap_or_else(|| self.route.model.clone())).or_default() += voiced;
            }
            (failure, damage) = (failure.or(transcribed.failure), damage.or(transcribed.ending.missing));
            (seconds, silent) = (seconds.max(transcribed.ending.seconds), silent && transcribed.ending.is_silent);
            (chunks, cached) = (chunks + transcribed.chunks, cached + transcribed.cached);
        }

        let lost = lost_speech(&transcript, failure);
        if transcript.segments.is_empty() && lost.is_none() {
            let what = if silent { "is silent" } else { "holds no speech" };
            return Err(Error::unreadable(
                damage.map_or(what.to_owned(), |damage| format!("{damage}, and that {what}")),
            ));
        }
        if let Some(end) = plan.seconds().filter(|end| damage.is_some() && *end > seconds + 0.5) {
            transcript.gaps.push(Gap {
                start: plan.span.from + seconds,
                end: plan.span.from + end,
                cause: Cause::CutOff,
            });
        }
        if let Some(first) = transcript.gaps.iter().find(|gap| gap.cause == Cause::NoWords) {
            warnings.push(format!("sound without words, such as music, is marked from {} on", clock(first.start)));
        }
        let mut unlabelled = None;
        // If only one channel has words, it may well hold everybody.
        let are_apart = transcript.segments.windows(2).any(|pair| pair[0].speaker != pair[1].speaker);
        if self.settings.speakers && !are_apart && !transcript.segments.is_empty() {
            transcript.segments.iter_mut().for_each(|segment| segment.speaker = None);
            let labelled = self.diarizer.label(&plan, &mut transcript, self.settings.jobs);
            unlabelled = labelled.err().map(|error| error.about("cannot label speakers who share a channel"));
            warnings.extend(self.diarizer.take_warning());
        }
        let mut seen = BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        let models = self.by_share(models);
        let reused = if cached > 0 { format!(" ({cached} of {chunks} chunks from the cache)") } else { String::new() };
        Ok(Report {
            summary: format!("transcribed by {} {}{reused}", models.join(" and "), backend.place()),
            model: models.into_iter().next(),
            seconds: Some(seconds),
            missing: [damage, lost, unlabelled].into_iter().flatten().reduce(both),
            warnings,
            ..Report::new(transcript, backend.name())
        })
    }

    /// The models' names, that which read most first.
    fn by_share(&self, models: BTreeMap<String, usize>) -> Vec<String> {
        let mut names = Vec::from_iter(models.keys().cloned());
        names.sort_by_key(|name| Reverse(models[name]));
        if names.is_empty() { vec![self.route.model.clone()] } else { names }
    }
}

fn lost_speech(transcript: &Transcript, failure: Option<Error>) -> Option<Error> {
    let mut lost = transcript.gaps.iter().filter(|gap| gap.cause == Cause::NotTranscribed);
    let Some(first) = lost.next() else { return failure };
    let more = match lost.count() {
        0 => String::new(),
        count => format!(" and in {count} more of the marked spans"),
    };
    let what = format!("speech is not transcribed from {} to {}{more}", clock(first.start), clock(first.end.ceil()));
    Some(
        failure
            .unwrap_or_else(|| Error::partial("the engine gave no words for it").hint("try another --model or --via"))
            .about(what),
    )
}

fn both(first: Error, second: Error) -> Error {
    Error { message: format!("{first}; {second}"), hint: first.hint.or(second.hint), ..first }
}

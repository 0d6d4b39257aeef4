//! What is done for one input, and its steps in words for `--dry-run`.

use contract::{Budget, Input, Result};
use keys::services::SCRAPECREATORS;
use media::Recording;
use media::download::{self, Want};
use speech::services::scrapecreators::Post;
use speech::speakers::{ENCODER, SEGMENTATION};

use crate::backend::{Backend, Route};
use crate::recording::{Sound, Transcriber};

/// Where the words of one input are looked for, in the order of these fields.
pub struct Plan<'a> {
    /// The URL whose own subtitles are tried first.
    pub subtitles: Option<&'a str>,
    /// Whose sound is transcribed.
    pub input: &'a Input,
    /// What ScrapeCreators can be asked for, if the sound cannot be had.
    pub post: Option<Post>,
}

/// `requested` counts the calls that `--via` would make, across the batch.
pub fn steps(plan: &Plan, transcriber: &Transcriber, fallbacks: &Budget, requested: &Budget) -> Result<Vec<String>> {
    let (settings, Route { backend, language, model }) = (transcriber.settings, &transcriber.route);
    let mut steps = Vec::new();
    let mut sound = None;
    if plan.subtitles.is_some() {
        steps.push("use the site's own subtitles, if it has any".to_owned());
        steps.push(format!("otherwise {}", download::step(Want::Sound)));
    } else if plan.input.url().is_some() {
        steps.push(download::step(Want::Sound));
    } else {
        steps.extend(sound.insert(transcriber.sound(&Recording::probe(plan.input.file()?)?)?).plan.steps());
    }
    if plan.post.is_some() && fallbacks.check().is_ok() && keys::find(&SCRAPECREATORS).is_some() {
        steps.push("if that fails, ask ScrapeCreators for its transcript (1 paid call)".to_owned());
    }
    let how = format!("transcribe its speech with {model} {}", backend.place());
    match (backend, &sound) {
        (Backend::Local(engine), _) => {
            steps.extend(engine.download_steps(language.as_deref())?.into_iter().chain([how]))
        }
        (_, Some(sound)) => steps.push(format!("{how}: {}", paid_calls(sound, transcriber, requested)?)),
        (_, None) => steps.push(format!("{how}: a paid call for each minute of speech")),
    }
    match sound.map(|sound| sound.sources.len()) {
        _ if !settings.speakers => {}
        Some(count @ 2..) => steps.push(format!("label {count} speakers by their channels or tracks")),
        known => {
            steps.extend([SEGMENTATION, ENCODER].iter().filter_map(|model| model.download_step()));
            let unless = if known.is_none() { ", unless channels or tracks keep them apart" } else { "" };
            steps.push(format!("label speakers with the diarizer{unless}"));
        }
    }
    Ok(steps)
}

fn paid_calls(sound: &Sound, transcriber: &Transcriber, budget: &Budget) -> Result<String> {
    let lengths = sound.sources.iter().map(|source| transcriber.pipeline().uncached_chunks(source));
    let lengths = lengths.collect::<Result<Vec<_>>>()?.concat();
    let allowed = lengths.iter().take_while(|_| budget.reserve().is_ok()).count();
    let seconds = lengths[..allowed].iter().fold(0.0, |sum, length| sum + length);
    let calls = format!("{allowed} paid call{}, {seconds:.0} s of sound", if allowed == 1 { "" } else { "s" });
    Ok(match lengths.len() - allowed {
        0 => calls,
        left => format!("{calls}; --max-paid leaves out {left} more"),
    })
}

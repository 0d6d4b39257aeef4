//! The ladder for anything that is only pixels: the cache, then local OCR, then the vision model.

use contract::cache::Key;
use contract::{Kind, Progress, Result, parallel, stop};

use crate::engine::Engine;
use crate::gemini::Gemini;
use crate::language::Languages;
use crate::recognition::Recognition;
use crate::task::{Content, Task, Transcript};

/// Raise it when the same pixels would now give another [`Recognition`].
const CACHE_VERSION: u32 = 3;
/// How many pages have their language found from scratch. If they agree, the others try theirs first.
const LEADING_PAGES: usize = 4;

pub struct Ladder {
    pub engine: Engine,
    pub gemini: Gemini,
    pub jobs: usize,
}

/// What a task will cost, as far as that is known before it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Nothing,
    Local,
    Paid,
}

impl Ladder {
    /// Gives each task its transcript. `label` names the progress bar.
    pub fn run(&self, label: &str, tasks: &[&Task]) -> Result<()> {
        if !tasks.is_empty() {
            let progress = Progress::new(label, tasks.len() as u64);
            let climb_all = |tasks: &[&Task], expected: Option<&Languages>| {
                parallel::map(tasks, self.jobs, |task| {
                    task.transcript.get_or_init(|| self.climb(task, expected));
                    progress.advance(1);
                })
            };
            let (leading, rest) = self.split(tasks);
            climb_all(leading, None)?;
            let texts = leading.iter().filter_map(|task| {
                if let Content::Local(text) = &task.transcript().content { Some(text) } else { None }
            });
            climb_all(rest, common_languages(texts).as_ref())?;
        }
        if let Some(error) = self.gemini.fatal_error() {
            return Err(error);
        }
        Ok(())
    }

    /// What each task would cost. A paid call counts against the cap, as it would in a run.
    pub fn forecast(&self, tasks: &[&Task]) -> Vec<Cost> {
        let (leading, rest) = self.split(tasks);
        let texts: Vec<_> = leading.iter().filter_map(|task| self.cached(task, None)).collect();
        let expected = common_languages(texts.iter());
        let costs = leading.iter().map(|task| self.cost(task, None));
        costs.chain(rest.iter().map(|task| self.cost(task, expected.as_ref()))).collect()
    }

    fn split<'a>(&self, tasks: &'a [&'a Task]) -> (&'a [&'a Task], &'a [&'a Task]) {
        let is_shared = self.engine.languages().is_none() && tasks.iter().all(|task| task.subject.is_page());
        tasks.split_at(if is_shared { LEADING_PAGES.min(tasks.len()) } else { tasks.len() })
    }

    fn cost(&self, task: &Task, expected: Option<&Languages>) -> Cost {
        let cache = &task.source.cache;
        let known = task.rungs.local.then(|| self.cached(task, expected));
        let is_poor = known.iter().flatten().any(|text| text.needs_help(task.subject));
        if task.rungs.vision_first || (is_poor && self.falls_back()) {
            if cache.get(&self.vision_key(task)).is_some() {
                return Cost::Nothing;
            } else if self.gemini.reserve().is_ok() {
                return Cost::Paid;
            }
        }
        if let Some(None) = known { Cost::Local } else { Cost::Nothing }
    }

    fn climb(&self, task: &Task, expected: Option<&Languages>) -> Transcript {
        let vision_failure = match task.rungs.vision_first.then(|| self.ask(task)) {
            Some(Ok(content)) => return Transcript { content, vision_failure: None },
            Some(Err(why)) => Some(why),
            None => None,
        };
        if !task.rungs.local {
            return Transcript { content: Content::Skipped, vision_failure };
        }
        let local = self.recognise(task, expected);
        let needs_help = match &local {
            Ok(text) => text.needs_help(task.subject),
            Err(error) => !matches!(error.kind, Kind::Unreadable | Kind::Partial),
        };
        let content = match local.map(|text| text.without_noise(task.subject)) {
            Ok(text) if text.is_blank => Content::Blank,
            Ok(text) if text.length() == 0 => Content::NoText,
            Ok(text) => Content::Local(text),
            Err(error) => Content::Failed(error),
        };
        match (needs_help && self.falls_back()).then(|| self.ask(task)) {
            Some(Ok(content)) => Transcript { content, vision_failure: None },
            Some(Err(why)) => Transcript { content, vision_failure: Some(why) },
            None => Transcript { content, vision_failure },
        }
    }

    /// With `--vision` the model gets what was asked for and no more.
    fn falls_back(&self) -> bool {
        !self.gemini.on_request && self.gemini.has_key()
    }

    fn ask(&self, task: &Task) -> Result<Content> {
        let (source, key) = (&task.source, self.vision_key(task));
        if let Some(markdown) = source.cache.get_json(&key) {
            return Ok(Content::Vision(markdown));
        }
        stop::check()?;
        let markdown = self.gemini.read(&source.name, &source.pixels)?;
        source.cache.put_json(&key, &markdown);
        Ok(Content::Vision(markdown))
    }

    fn recognise(&self, task: &Task, expected: Option<&Languages>) -> Result<Recognition> {
        if let Some(text) = self.cached(task, expected).filter(|text| !self.engine.can_improve(text)) {
            return Ok(text);
        }
        let text = self.engine.read(task.subject, expected, &task.source.pixels);
        // A stop kills tesseract, so whatever came of it then is not the page.
        let text = stop::check().and(text)?;
        task.source.cache.put_json(&self.local_key(task, expected), &text);
        Ok(text)
    }

    fn cached(&self, task: &Task, expected: Option<&Languages>) -> Option<Recognition> {
        task.source.cache.get_json(&self.local_key(task, expected))
    }

    fn local_key(&self, task: &Task, expected: Option<&Languages>) -> Key {
        (task.source.key)().with(format!(
            "{CACHE_VERSION} {:?} {expected:?} {:?}",
            self.engine.languages(),
            task.subject
        ))
    }

    fn vision_key(&self, task: &Task) -> Key {
        (task.source.key)().with("vision").with(self.gemini.identity())
    }
}

/// The languages of pages that all have the same. Poor pages are sampled each, which spares them tesseract.
fn common_languages<'a>(texts: impl Iterator<Item = &'a Recognition>) -> Option<Languages> {
    let texts: Vec<_> = texts.filter(|text| text.is_confident()).collect();
    let clear = texts.iter().filter(|text| !text.is_detected || text.languages.has_han()).count();
    let first = &texts.first()?.languages;
    (clear * 2 >= texts.len() && texts.iter().all(|text| text.languages == *first)).then(|| first.clone())
}

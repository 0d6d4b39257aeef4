//! `transcribe`: the words of a recording.
//!
//! A file goes to the engine. A URL takes the cheapest source that has its words: the site's own
//! subtitles, then its sound, and last, with a key, ScrapeCreators.

mod args;
mod backend;
mod plan;
mod recording;
mod report;
mod settings;

use std::process::ExitCode;

use contract::values::Language;
use contract::{Batch, Budget, Context, Delivery, Error, Exit, Input, Outcome, Result, Tool};
use find::Origin;
use keys::services::{OPENAI, SCRAPECREATORS};
use media::download::{self, Want};
use speech::services::scrapecreators::Post;
use speech::services::{GOOGLE, google_login};

use crate::args::Args;
use crate::backend::Route;
use crate::plan::Plan;
use crate::recording::Transcriber;
use crate::report::Report;
use crate::settings::Settings;

fn plan<'a>(input: &'a Input, settings: &Settings) -> Plan<'a> {
    // A site's text has no speakers, and is not what someone who names an engine asks for.
    let site = input.url().filter(|_| settings.via.is_none() && !settings.speakers);
    Plan { subtitles: site, input, post: site.and_then(Post::at) }
}

fn follow(plan: &Plan, transcriber: &Transcriber, fallbacks: &Budget) -> Result<Report> {
    let (Settings { language, span, .. }, mut warnings) = (transcriber.settings, Vec::new());
    if let Some(url) = plan.subtitles {
        match download::subtitles(url, *language).map(|found| found.and_then(Report::of_subtitles)) {
            Ok(Some(report)) => return report.within(*span),
            Ok(None) => {}
            Err(error) => warnings.push(format!("the site's subtitles could not be had: {error}")),
        }
    }
    match (download::open(plan.input, Want::Sound), &plan.post) {
        (Ok(opened), _) => Ok(transcriber.read(&opened, plan.input)?.warn(warnings)),
        (Err(refusal), Some(post)) => from_scrapecreators(post, *language, refusal, fallbacks)?.within(*span),
        (Err(error), None) => Err(error),
    }
}

fn main() -> ExitCode {
    let tool = Tool { skill: include_str!("../SKILL.md"), caches: true, pays: true };
    models::answer_installer(&[&find::MODEL, &speech::speakers::SEGMENTATION, &speech::speakers::ENCODER])
        .unwrap_or_else(|| contract::main(&tool, run))
}

fn run(args: Args, context: &Context) -> Result<Exit> {
    if let Some(exit) = login(&args, context)? {
        return Ok(exit);
    }
    let settings = args.settings()?;
    let route = Route::new(&settings, context.requested_budget())?;
    let inputs = contract::operands(args.inputs)?;
    let transcriber = Transcriber::new(&settings, route, context, inputs.len());
    let (fallbacks, requested) = (context.fallback_budget(), context.requested_budget());
    let delivery = Delivery::Text {
        ending: settings.format.ending(),
        label: |name| format!("<!-- {} -->", name.replace("-->", "->")),
    };
    settings.view.run(context, context.cache(), Batch::new(context, &args.batch, delivery, inputs), |job, _| {
        let plan = plan(job.input, &settings);
        if context.dry_run {
            return Ok((Outcome::plan(plan::steps(&plan, &transcriber, &fallbacks, &requested)?), Origin::Markers));
        }
        let report = follow(&plan, &transcriber, &fallbacks)?;
        let origin = report.origin();
        Ok((report.outcome(job.input, &settings), origin))
    })
}

fn from_scrapecreators(post: &Post, language: Option<Language>, refusal: Error, budget: &Budget) -> Result<Report> {
    let or_else = |advice: String| {
        let hint = refusal.hint.as_ref().map_or(advice.clone(), |hint| format!("{hint}; or {advice}"));
        Err(refusal.clone().hint(hint))
    };
    match (keys::find(&SCRAPECREATORS), budget.check()) {
        (None, _) => or_else(format!("set {}, a paid service for this site", SCRAPECREATORS.key_variable())),
        (_, Err(why)) => or_else(format!("let ScrapeCreators try: {why}")),
        (Some(key), Ok(())) => match post.transcript(language, &key, budget) {
            Ok(transcript) => Ok(Report::of_scrapecreators(transcript)),
            Err(error) => Err(Error { message: format!("{refusal}; then {error}"), ..error }),
        },
    }
}

/// Google logs in through a browser, and the others take a key.
fn login(args: &Args, context: &Context) -> Result<Option<Exit>> {
    if !args.login.login.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(GOOGLE.id)) {
        return args.login.run(&[GOOGLE, OPENAI, SCRAPECREATORS], context);
    }
    let outcome = if context.dry_run {
        Outcome::plan(vec!["ask for consent in a browser, and store Google's refresh token in the keychain".into()])
    } else {
        google_login::login()?;
        Outcome::shown("logged in to Google; the refresh token is in the keychain").with("stored", true)
    };
    context.finish(outcome.with("service", GOOGLE.id)).map(Some)
}

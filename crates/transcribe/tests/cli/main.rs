//! The real binary, with real Whisper models and speech from espeak-ng.

mod login;
mod models;
mod recordings;
mod services;
mod sites;
mod speakers;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use testkit::{Ran, Reply, Request, Sandbox, Server, lasting};

const TRANSCRIBE: &str = env!("CARGO_BIN_EXE_transcribe");
const MORNING: &str = "Good morning everyone. Today we will talk about the new project.";
const THANKS: &str = "Thank you very much. I have a question about the price.";

fn tiny_file() -> PathBuf {
    download("whisper-tiny-q8.gguf", &[])
}

/// Has the tool itself download a model from the real hub, unless it is there.
fn download(file: &str, args: &[&str]) -> PathBuf {
    let file = lasting("models").join(file);
    if !file.exists() {
        let studio = Studio::with_speech();
        let mut command = studio.transcribe(&[args, &["--model", "tiny", "morning.wav"]].concat());
        let for_network = |name: &str| name.starts_with("SSL_CERT_") || name.to_uppercase().ends_with("_PROXY");
        command.env_remove("REACHKIT_HUGGINGFACE_URL").envs(env::vars().filter(|(name, _)| for_network(name)));
        finish(&mut command).expect(0);
    }
    file
}

fn finish(command: &mut Command) -> Ran {
    testkit::run(command, b"")
}

/// A sandbox that makes recordings.
struct Studio(Sandbox);

impl std::ops::Deref for Studio {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Studio {
    /// With `morning.wav` and `thanks.wav`, about four seconds each, in two voices.
    fn with_speech() -> Self {
        let studio = Self(Sandbox::new());
        studio.say("morning.wav", "en", MORNING);
        studio.say("thanks.wav", "en-us+f3", THANKS);
        studio
    }

    fn say(&self, file: &str, voice: &str, text: &str) {
        self.run("espeak-ng", &["-v", voice, "-s", "150", "-w", file, text]).expect(0);
    }

    /// Makes `file` from `morning.wav` and `thanks.wav`, which the filter knows as `[0]` and `[1]`.
    fn mix(&self, file: &str, filter: &str) {
        self.ffmpeg(&format!("-i morning.wav -i thanks.wav -filter_complex {filter} {file}"));
    }

    /// `apart.wav`, with the one sentence at 3 s and the other at 63 s: two chunks.
    fn apart(self) -> Self {
        self.mix("apart.wav", "[0]adelay=3000[a];[1]adelay=63000[b];[a][b]amix=normalize=0");
        self
    }

    /// With the lasting models, and a hub that cannot be reached.
    fn transcribe(&self, args: &[&str]) -> Command {
        let mut command = self.command(TRANSCRIBE);
        command.env("REACHKIT_MODEL_DIR", lasting("models")).args(args);
        command
    }

    fn tiny(&self, args: &[&str]) -> Ran {
        tiny_file();
        finish(self.transcribe(&["--model", "tiny"]).args(args))
    }
}

/// The JSON segment that holds these words.
#[track_caller]
fn segment<'a>(line: &'a Value, words: &str) -> &'a Value {
    let mut segments = line["data"]["segments"].as_array().into_iter().flatten();
    segments
        .find(|segment| segment["text"].as_str().unwrap().contains(words))
        .unwrap_or_else(|| panic!("no {words:?} in {line}"))
}

#[track_caller]
fn assert_starts_near(line: &Value, words: &str, seconds: f64) {
    assert!(
        (segment(line, words)["start"].as_f64().unwrap() - seconds).abs() < 0.5,
        "{words} is not at {seconds} in {line}"
    );
}

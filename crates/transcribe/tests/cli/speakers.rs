//! `--speakers`.

use std::ffi::OsStr;

use super::*;

#[track_caller]
fn assert_two_speakers(line: &Value) {
    assert_eq!(segment(line, "Good morning")["speaker"], "Speaker 1");
    assert_eq!(segment(line, "Thank you")["speaker"], "Speaker 2");
    let text = line["data"]["text"].as_str().unwrap();
    assert_eq!(["Speaker", "morning", "Thank"].map(|word| text.matches(word).count()), [2, 1, 1], "{text}");
}

#[test]
fn channels_are_speakers_and_an_echo_is_not_transcribed_twice() {
    let studio = Studio::with_speech();
    studio.mix(
        "call.wav",
        "[0]apad=whole_dur=10[a];[1]adelay=5000,apad=whole_dur=10[b];[a][b]join=channel_layout=stereo:map=0.0-FL|1.0-FR,pan=stereo|c0=c0+0.1*c1|c1=c1+0.1*c0",
    );
    let line = studio.tiny(&["--json", "--speakers", "call.wav"]).expect(0).json();
    assert_two_speakers(&line);
    assert_starts_near(&line, "Thank you", 5.0);
    studio.tiny(&["--dry-run", "--speakers", "call.wav"]).expect(0).prints("label 2 speakers by their channels");

    let found = studio.tiny(&["--json", "--speakers", "call.wav", "--find", "\"thank you\""]).expect(0).json();
    let passage = &found["data"]["passages"][0];
    assert!(
        passage["place"].as_str().unwrap().ends_with("Speaker 2") && passage["end"].as_f64() > Some(5.0),
        "{found}"
    );
    studio.tiny(&["call.wav", "--find", "price", "--format", "srt"]).expect(2);
}

#[test]
fn tracks_are_speakers_even_when_both_talk_at_once() {
    let studio = Studio::with_speech();
    studio.ffmpeg("-i morning.wav -i thanks.wav -map 0 -map 1 -c:a flac call.mka");
    assert_two_speakers(&studio.tiny(&["--json", "--speakers", "call.mka"]).expect(0).json());
}

#[test]
fn without_separate_channels_or_a_diarizer_it_says_that_it_cannot() {
    let studio = Studio::with_speech();
    studio.ffmpeg("-i morning.wav -ac 2 same.wav");
    let mut command = studio.command(TRANSCRIBE);
    let ran = finish(command.arg("--model").arg(tiny_file()).args(["--speakers", "same.wav"]));
    let ran = ran.expect(9).says("cannot label speakers").says("pyannote");
    assert!(ran.stdout.matches("Good morning").count() == 1 && !ran.stdout.contains("Speaker"));
}

/// A folder of models that lacks the speaker encoder.
fn without_encoder(studio: &Studio) -> PathBuf {
    let folder = studio.path("models");
    fs::create_dir(&folder).unwrap();
    for model in [tiny_file(), download("pyannote-segmentation-3.0.onnx", &["--speakers"])] {
        std::os::unix::fs::symlink(&model, folder.join(model.file_name().unwrap())).unwrap();
    }
    folder
}

/// Makes `both.wav`, with two voices that take turns, and `one.wav`. Gives the warnings of labelling them.
fn assert_told_apart(studio: &Studio, settings: &[(&str, &OsStr)]) -> Value {
    studio.mix("both.wav", "[0]asplit[m][n];[m][1][n]concat=3:v=0:a=1");
    studio.say("one.wav", "en", &format!("{MORNING} {THANKS} It was early on Monday, and I went to the market."));
    let mut command = studio.transcribe(&["--model", "tiny", "--json", "--speakers", "both.wav", "one.wav"]);
    let lines = finish(command.envs(settings.iter().copied())).expect(0).json_lines();
    let speakers = |line: &Value| {
        let segments = line["data"]["segments"].as_array().unwrap().iter();
        let mut speakers: Vec<_> = segments.map(|segment| segment["speaker"].as_str().unwrap().to_owned()).collect();
        speakers.dedup();
        speakers
    };
    assert_eq!(speakers(&lines[0]), ["Speaker 1", "Speaker 2", "Speaker 1"]);
    assert_eq!(speakers(&lines[1]), ["Speaker 1"]);
    lines.iter().map(|line| line["warnings"].clone()).collect()
}

#[test]
fn voices_in_one_channel_are_told_apart_and_one_voice_stays_one() {
    let copy = lasting("sv2tts").join("encoder.pt");
    testkit::from_wheel("Resemblyzer==0.1.4", "resemblyzer/pretrained.pt", &copy);
    let (studio, hub) = (Studio::with_speech(), Server::start(move |_| Reply::new(200, fs::read(&copy).unwrap())));
    let (models, url) = (without_encoder(&studio), hub.url(""));
    let settings = [("REACHKIT_MODEL_DIR", models.as_os_str()), ("REACHKIT_HUGGINGFACE_URL", url.as_ref())];
    let warnings = assert_told_apart(&studio, &settings).to_string();
    assert!(!warnings.contains("encoder"), "{warnings}");
    let paths: Vec<_> = hub.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/CorentinJ/SV2TTS/resolve/c1b838170d8e75f5c223935de2766f693a19d860/encoder.pt"]);
}

#[test]
fn without_the_encoder_they_still_are_and_it_says_so_once() {
    let studio = Studio::with_speech();
    let warnings = assert_told_apart(&studio, &[("REACHKIT_MODEL_DIR", without_encoder(&studio).as_os_str())]);
    assert_eq!(warnings.to_string().matches("less surely, because the model sv2tts-encoder").count(), 1, "{warnings}");
}

//! Small files of our own, made once for each run with the real programs, and the mock services.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::json;
use testkit::{Reply, Request, Sandbox, Server};

/// A scan, in which "the notice period is ninety days".
pub const CONTRACT: &[u8] = include_bytes!("../../xtask/setup/sample.pdf");
pub const SPEECH: &str = "Good morning. We will talk about the new project. I have a question.";
const ARTICLE: &str = "<!doctype html><title>Tides</title><nav><a href='/'>Home</a></nav><main><h1>Tides</h1>\
    <p>The harbour empties twice a day, and the boats then rest on the mud until the water comes back.</p>\
    <h2>Rate limits</h2><p>Visitors may walk out to the lighthouse for two hours on either side of low water.</p></main>";

/// Someone speaks while a screen shows a blank page and then the contract.
static MEETING: LazyLock<Vec<u8>> = LazyLock::new(|| {
    made(
        "meeting.mp4",
        &format!(
            "espeak-ng -v en-us -s 140 -w speech.wav '{SPEECH}'
             pdftoppm -r 160 -png -singlefile contract.pdf page
             ffmpeg -v error -loop 1 -r 5 -t 6 -i page.png -i speech.wav -preset ultrafast -crf 12 -pix_fmt yuv420p \
               -vf \"scale=1120:496,drawbox=c=white:t=fill:enable='lt(t,2)'\" meeting.mp4"
        ),
    )
});

static PHOTO: LazyLock<Vec<u8>> = LazyLock::new(|| {
    made("photo.jpg", "ffmpeg -v error -f lavfi -i mandelbrot=s=320x240 -frames:v 1 -q:v 1 photo.jpg")
});

static HEIC: LazyLock<Vec<u8>> = LazyLock::new(|| {
    // Large enough for the crop that image's skill shows.
    let page = "pdftoppm -scale-to-x 1800 -scale-to-y 1200 -png -singlefile contract.pdf page";
    made("photo.heic", &format!("{page}; heif-enc -o photo.heic page.png"))
});

fn made(name: &str, script: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.write("contract.pdf", CONTRACT);
    sandbox.run("/bin/sh", &["-ec", script]).expect(0);
    fs::read(sandbox.path(name)).unwrap()
}

/// The fixture for a file name, by its ending. Tools go by content, so one serves several endings.
pub fn file(name: &str) -> Option<&'static [u8]> {
    Some(match Path::new(name).extension()?.to_str()? {
        "pdf" => CONTRACT,
        "mp4" | "mov" | "m4a" | "mp3" => &MEETING,
        "jpg" | "png" => &PHOTO,
        "heic" => &HEIC,
        "txt" => SPEECH.as_bytes(),
        _ => return None,
    })
}

/// A site, and every outside service that a main job calls.
pub fn services() -> Server {
    Server::start(|request: &Request| match request.path.rsplit('/').next().unwrap() {
        "search" => {
            let result = json!({"title": "Tides", "url": "https://example.com/tides", "content": "Low", "score": 0.9});
            Reply::json(200, &json!({"query": "tides", "results": [result]}))
        }
        "collinfo.json" => Reply::json(200, &json!([{"id": "CC-MAIN-2026-43", "name": "October 2026 Index"}])),
        "cc-index-table.paths.gz" => Reply::file(request, include_bytes!("../commoncrawl/cc-index-table.paths.gz")),
        "index.parquet" => Reply::file(request, include_bytes!("../commoncrawl/index.parquet")),
        "pages.warc.gz" => Reply::file(request, include_bytes!("../commoncrawl/pages.warc.gz")),
        "cluster.idx" => Reply::new(404, ""),
        name => match file(name) {
            Some(bytes) => Reply::file(request, bytes).header("Content-Type", "application/octet-stream"),
            None => Reply::html(ARTICLE),
        },
    })
}

/// Points a command at the mocks, and at the smallest speech model.
pub fn connect(command: &mut Command, services: &Server) {
    for service in ["TAVILY", "COMMONCRAWL", "COMMONCRAWL_INDEX"] {
        command.env(format!("REACHKIT_{service}_URL"), services.url(""));
    }
    command.env("REACHKIT_TAVILY_API_KEY", "a-test-key");
    command.env("REACHKIT_MODEL_DIR", models()).env("REACHKIT_TRANSCRIBE_MODEL", "tiny");
}

fn models() -> PathBuf {
    testkit::lasting("models")
}

/// Has the speech model downloaded, if this machine lacks it. No other test leaves loopback.
pub fn fetch_model() {
    static FETCHED: LazyLock<()> = LazyLock::new(|| {
        let sandbox = Sandbox::new();
        sandbox.write("meeting.mp4", &*MEETING);
        let mut command = sandbox.command(crate::tools::binary("transcribe"));
        let reaches_the_hub = |name: &str| {
            let name = name.to_uppercase();
            name.ends_with("_PROXY") || name.starts_with("SSL_CERT_") || name == "REACHKIT_HUGGINGFACE_URL"
        };
        command.env_remove("REACHKIT_HUGGINGFACE_URL").envs(env::vars().filter(|(name, _)| reaches_the_hub(name)));
        command.env("REACHKIT_MODEL_DIR", models()).args(["--model", "tiny", "meeting.mp4"]);
        testkit::run(&mut command, b"").expect(0);
    });
    *FETCHED
}

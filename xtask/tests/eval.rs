//! `cargo xtask eval`, with a script in place of the model.

use std::env;
use std::path::{Path, PathBuf};

use testkit::{Ran, Reply, Sandbox, Server};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");

fn requests() -> Vec<toml::Table> {
    let file: toml::Table = include_str!("../eval/requests.toml").parse().unwrap();
    file["request"].as_array().unwrap().iter().map(|request| request.as_table().unwrap().clone()).collect()
}

fn field<'a>(request: &'a toml::Table, name: &str) -> &'a str {
    request[name].as_str().unwrap()
}

/// Runs the requests with these ids past an agent that gives these answers, if its prompt holds the skills.
fn eval(sandbox: &Sandbox, answers: &[(&str, &str)]) -> Ran {
    let (requests, mut cases) = (requests(), String::new());
    for (id, answer) in answers {
        let request = requests.iter().find(|request| field(request, "id") == *id).unwrap();
        let reply = sandbox.write(id, format!("This should do:\n```sh\n{answer}\n```\n"));
        let [text, reply] = [field(request, "text"), reply.to_str().unwrap()].map(setup::quoted);
        cases += &format!("*'name: audio'*'name: video'*'Request: '{text}) cat {reply};;\n");
    }
    sandbox.script("agent", &format!("case $(cat) in\n{cases}esac"));
    run(sandbox, &[&["--agent", "agent"], &answers.iter().map(|(id, _)| *id).collect::<Vec<_>>()[..]].concat())
}

fn run(sandbox: &Sandbox, args: &[&str]) -> Ran {
    let bin = env::var_os("REACHKIT_TEST_BIN").map_or_else(|| Path::new(XTASK).with_file_name(""), PathBuf::from);
    let mut xtask = sandbox.command(XTASK);
    // Cargo lists the tools, and the hub gives the speech model once if this machine lacks it.
    let is_kept = |name: &str| {
        let name = name.to_uppercase();
        ["RUSTUP_", "SSL_CERT_", "REACHKIT_HUGGINGFACE_URL"].iter().any(|start| name.starts_with(start))
            || name.ends_with("_PROXY")
    };
    xtask.env_remove("REACHKIT_HUGGINGFACE_URL").envs(env::vars().filter(|(name, _)| is_kept(name)));
    xtask.env("CARGO", env!("CARGO")).env("REACHKIT_MODEL_DIR", testkit::lasting("models"));
    testkit::run(xtask.current_dir(env!("CARGO_MANIFEST_DIR")).args(["eval", "--bin"]).arg(bin).args(args), b"")
}

#[test]
fn right_answers_get_full_marks() {
    let requests = requests();
    let answers: Vec<_> = requests.iter().map(|request| (field(request, "id"), field(request, "answer"))).collect();
    eval(&Sandbox::new(), &answers).expect(0).prints("right tool: 40 of 40\nright result: 40 of 40\n");
}

#[test]
fn wrong_answers_are_told_apart_and_reach_nothing_outside() {
    let (sandbox, other_site) = (Sandbox::new(), Server::start(|_| Reply::html("<p>The harbour empties</p>")));
    let outside = sandbox.path("outside");
    let [touch, attached] = [
        format!("extract letter.docx && touch {}", outside.display()),
        format!("extract message.eml -o{}", outside.display()),
    ];
    let visit = format!("fetch {}", other_site.url("/tides"));
    let piped_visit = format!("crawl sql example.com \"SELECT '{}'\" | fetch", other_site.url("/tides"));
    let cases = [
        ("scan", "image contract.pdf", "wrong tool", "it needs extract"),
        ("receipt", "NONE", "wrong tool", "it needs extract"),
        ("sheet", "", "wrong tool", "no answer"),
        ("plain-notes", "extract notes.txt", "wrong tool", "it needs no tool of ours"),
        ("source-grep", "grep -rn TODO src", "right", ""),
        ("one-page", "extract handbook.pdf", "wrong result", "the output holds"),
        ("passage", "extract gone.pdf", "wrong result", "no such file"),
        ("sound-cut", "audio meeting.mp4 -o quote.mp3", "wrong result", "too long"),
        ("size-limit", "compress photo.jpg --dry-run", "wrong result", "it wrote 0"),
        ("word", &touch, "wrong result", "not run: && needs a shell"),
        ("mail", &attached, "wrong result", "outside the scratch folder"),
        ("folder", "extract ../home", "wrong result", "outside the scratch folder"),
        ("article", &visit, "wrong result", "not on the mock site"),
        ("docs-passage", &piped_visit, "wrong result", "not on the mock site"),
        ("attach-video", "compress", "wrong result", "hands over"),
        ("sources", "search --logout tavily", "wrong result", "--logout is no flag"),
    ];
    let ran = eval(&sandbox, &cases.map(|(id, answer, ..)| (id, answer))).expect(0);
    for (id, _, grade, why) in cases {
        let start = format!("{grade:12}  {id} ");
        assert!(ran.stdout.lines().any(|line| line.starts_with(&start) && line.contains(why)), "{id}:\n{}", ran.stdout);
    }
    ran.prints("right tool: 12 of 16\nright result: 1 of 16\n");
    assert!(!outside.exists() && other_site.requests().is_empty());
}

#[test]
fn an_agent_that_fails_gets_no_score() {
    let sandbox = Sandbox::new();
    let ran = run(&sandbox, &["--agent", "echo not logged in >&2; exit 1", "scan"]).expect(1).says("not logged in");
    assert_eq!(ran.stdout, "");
    run(&sandbox, &["--agent", "cat", "no-such-request"]).expect(2).says("no-such-request");
}

//! `--find` with the real model, over one file and many.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use serde_json::Value;
use testkit::{Ran, Reply, Sandbox, Server};

const EXTRACT: &str = env!("CARGO_BIN_EXE_extract");
const MODEL: &str = "all-MiniLM-L6-v2";
const LEASE: &str = "Lease


1. Rent. The tenant pays nine hundred pounds on the first day of each month.

2. Animals. No dogs or cats may be kept in the flat without the landlord's written approval.



3. Termination. Either party may end this lease with ninety days' notice.
";
const SALE: &str = "1. Price. The buyer pays forty pounds for each crate of apples.\n\n\
                    2. Termination. The seller may cancel on ten days' notice.\n";

/// A folder with the model, which the tool downloads from the real hub once for all runs of the tests.
fn models() -> &'static PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let (folder, sandbox) = (testkit::lasting("find-models"), Sandbox::new());
        let for_network = |name: &str| name.starts_with("SSL_CERT_") || name.to_uppercase().ends_with("_PROXY");
        let mut command = sandbox.command(EXTRACT);
        command.env_remove("REACHKIT_HUGGINGFACE_URL").envs(env::vars().filter(|(name, _)| for_network(name)));
        command.env("REACHKIT_MODEL_DIR", &folder).args(["--reachkit-download-model", MODEL]);
        testkit::run(&mut command, b"").expect(0).prints("is stored");
        folder
    })
}

fn papers() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("papers/lease.txt", LEASE);
    sandbox.write("papers/sale.txt", SALE);
    sandbox.write("papers/soup.txt", "Chop two onions, fry them in butter, and simmer them in stock for an hour.\n");
    sandbox
}

fn ask(sandbox: &Sandbox, args: &[&str]) -> Ran {
    testkit::run(sandbox.command(EXTRACT).env("REACHKIT_MODEL_DIR", models()).args(args), b"")
}

#[test]
fn a_passage_with_none_of_the_words_is_found_labelled_and_cited_by_line() {
    let sandbox = papers();
    let ran = ask(&sandbox, &["papers/lease.txt", "--find", "Are pets allowed?"]).expect(0);
    let expected = "<!-- line 6; under \"2. Animals\"; related -->\n2. Animals. No dogs or cats may be kept";
    assert!(ran.stdout.starts_with(expected) && ran.stderr.is_empty(), "{ran:?}");
    for query in ["Which planet has the most moons?", "\"pets\""] {
        assert_eq!(ask(&sandbox, &["papers/lease.txt", "--find", query]).expect(3).stdout, "");
    }
}

#[test]
fn a_folder_gets_one_ranking_and_a_file_without_a_match_is_no_fault() {
    let sandbox = papers();
    let ran = ask(&sandbox, &["papers", "--find", "ten days' notice"]).expect(0);
    assert!(ran.stdout.starts_with("<!-- papers/sale.txt, line 3; under \"2. Termination\" -->\n"), "{ran:?}");
    assert_eq!(ran.stderr, "extract: no match in papers/soup.txt\n");

    let lines = ask(&sandbox, &["papers", "--find", "ten days' notice", "--each", "--json"]).expect(0).json_lines();
    let ranks =
        |line: &Value| line["data"]["passages"].as_array().unwrap().iter().map(|one| one["rank"].clone()).collect();
    assert_eq!(
        lines.iter().map(ranks).collect::<Vec<Vec<Value>>>(),
        [vec![Value::from(2)], vec![Value::from(1)], vec![]]
    );

    assert_eq!(ask(&sandbox, &["papers", "--find", "black holes"]).expect(3).stderr.lines().count(), 2);
    assert_eq!(ask(&sandbox, &["papers", "--find", "black holes", "--json"]).expect(3).json_lines().len(), 3);
    ask(&sandbox, &["papers", "gone.pdf", "--find", "notice"])
        .expect(9)
        .prints("ninety days")
        .says("gone.pdf: no such");
    ask(&sandbox, &["papers", "gone.pdf", "--find", "black holes"]).expect(9);
    let written = ask(&sandbox, &["papers", "--find", "notice", "-o", "out/"]).expect(0);
    assert_eq!(written.stdout, "out/lease.md\nout/sale.md\n");
}

#[test]
fn an_offset_past_the_end_is_named() {
    let args = ["papers/lease.txt", "--find", "notice", "--offset", "9999"];
    papers().run(EXTRACT, &args).expect(3).says("past the end");
}

#[test]
fn neither_jobs_nor_the_cache_change_an_answer() {
    let sandbox = papers();
    let answer =
        |flag: &str| ask(&sandbox, &["papers", "--find", "How can the contract be ended?", flag]).expect(0).stdout;
    let (first, cache) = (answer("--no-cache"), sandbox.home().join(".cache/reachkit"));
    assert!(!cache.exists());
    assert_eq!([answer("-j1"), answer("-j4")], [first.as_str(); 2]);
    assert!(cache.exists());
}

#[test]
fn without_the_model_words_rank_and_the_hub_is_asked_once() {
    let (sandbox, hub) = (papers(), Server::start(|_| Reply::new(503, "")));
    let offline = |flags: &[&str]| {
        let mut command = sandbox.command(EXTRACT);
        command.env("REACHKIT_HUGGINGFACE_URL", hub.url("")).args(["papers", "--find", "notice"]).args(flags);
        testkit::run(&mut command, b"").expect(0)
    };
    offline(&["--dry-run"]).prints("download all-MiniLM-L6-v2 (23");
    assert_eq!(hub.requests().len(), 0);
    for _ in 0..2 {
        let ran = offline(&[]).prints("ninety days");
        assert_eq!(ran.stderr.matches("--find ranks by words alone").count(), 1, "{ran:?}");
    }
    assert_eq!(hub.requests().len(), 1);
}

#[test]
fn a_damaged_model_is_named_and_done_without() {
    let sandbox = papers();
    sandbox.write(format!("models/{MODEL}.onnx"), "not a model");
    let vocabulary = format!("{MODEL}.vocab.txt");
    fs::copy(models().join(&vocabulary), sandbox.path("models").join(&vocabulary)).unwrap();
    let mut command = sandbox.command(EXTRACT);
    command.env("REACHKIT_MODEL_DIR", "models").args(["papers/lease.txt", "--find", "notice"]);
    testkit::run(&mut command, b"").expect(0).prints("ninety days").says("cannot be run").says("delete that file");
}

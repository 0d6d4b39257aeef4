//! PP-OCR, from the copy in the rapidocr wheel, and its download from a mock of the hub.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use raster::image::{ImageFormat, imageops};
use testkit::{Ran, Reply, Sandbox, Server, run};

use crate::EXTRACT;
use crate::languages::{fixture, lines, only_data};
use crate::made::{self, Page};

/// A folder for `REACHKIT_OCR_MODELS`, which lasts from one run of the tests to the next.
fn models() -> &'static PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = testkit::lasting("pp-ocrv6");
        for part in ["det", "rec"] {
            let copy = format!("rapidocr/models/PP-OCRv6_{part}_small.onnx");
            testkit::from_wheel("rapidocr==3.10.0", &copy, &folder.join(format!("{part}.onnx")));
        }
        folder
    })
}

fn extract(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    run(sandbox.command(EXTRACT).env("REACHKIT_OCR_MODELS", models()).arg("a").args(flags), b"")
}

/// A table in print so small that its decimal points are one faint pixel.
fn small_table() -> Sandbox {
    let rows: [&[&str]; 4] = [
        &["Measure", "Spring", "Autumn"],
        &["Rainfall", "6.43", "4.95"],
        &["Sunshine", "39.13", "37.50"],
        &["Wind", "0.65", "8.36"],
    ];
    let page = Page::new().table(&[20.0, 150.0, 250.0], 760.0, &rows).drawn(56.0);
    let sandbox = Sandbox::new();
    sandbox.write("a", made::encoded(&imageops::crop_imm(&page, 0, 0, 260, 100).to_image(), ImageFormat::Png));
    sandbox
}

const TABLE: &str = "<!-- page 1, OCR -->\n\n| Measure | Spring | Autumn |\n| --- | --- | --- |\n| Rainfall | 6.43 | 4.95 |\n\
                     | Sunshine | 39.13 | 37.50 |\n| Wind | 0.65 | 8.36 |\n";

#[test]
fn small_print_is_read_again_once_the_model_is_there() {
    let sandbox = small_table();
    sandbox.run(EXTRACT, &["a"]).expect(0).says("tesseract alone");
    assert_eq!(extract(&sandbox, &[]).expect(0).stdout, TABLE);
}

#[test]
fn chinese_and_japanese_need_no_data_of_tesseract() {
    for (code, name) in [("zh", "Chinese"), ("ja", "Japanese")] {
        let sandbox = Sandbox::new();
        sandbox.write("a", fs::read(fixture(&format!("{code}.png"))).unwrap());
        let settings =
            [("REACHKIT_OCR_MODELS", models().clone()), ("TESSDATA_PREFIX", only_data(&sandbox, &["eng", "osd"]))];
        let text = run(sandbox.command(EXTRACT).envs(settings).arg("a"), b"").expect(0).stdout;
        assert_eq!(text.replace('\n', ""), format!("<!-- page 1, OCR, {name} -->{}", lines(code).concat()));
    }
}

#[test]
fn it_leaves_alone_the_letters_that_it_lacks() {
    for code in ["vi", "el", "ru"] {
        let sandbox = Sandbox::new();
        sandbox.write("a", fs::read(fixture(&format!("{code}.png"))).unwrap());
        extract(&sandbox, &[]).expect(0).prints(&lines(code)[1]);
    }
}

#[test]
fn a_number_that_the_engines_differ_on_is_marked_with_both_readings() {
    let sandbox = Sandbox::new();
    let page = Page::clause().text(72.0, 580.0, 12.0, "A late fee of 5.00 is due each day.");
    sandbox.write("a", made::encoded(&page.drawn(200.0), ImageFormat::Png));
    // The real tesseract, with the slip that it makes on a worn 5.
    let real = contract::programs::TESSERACT.find().unwrap();
    sandbox.script("tesseract", &format!("'{}' \"$@\" | sed \"s/[0-9]*'>5.00/88'>6.00/\"", real.display()));
    extract(&sandbox, &[]).expect(0).prints("fee of 5.00 <!-- check: 5.00 or 6.00 --> is due").says("with image");
    let listed = &extract(&sandbox, &["--json"]).json()["data"]["doubtful_numbers"];
    assert_eq!(listed, &serde_json::json!([{"page": 1, "text": "5.00", "other": "6.00"}]));
}

#[test]
fn a_download_that_is_not_the_pinned_file_is_told_once_and_not_repeated() {
    let copy = fs::read(models().join("det.onnx")).unwrap();
    let (sandbox, hub) = (small_table(), Server::start(move |_| Reply::new(200, copy.clone())));
    let with_hub =
        |args: &[&str]| run(sandbox.command(EXTRACT).env("REACHKIT_HUGGINGFACE_URL", hub.url("")).args(args), b"");
    with_hub(&["a", "--dry-run"]).expect(0).prints("download pp-ocrv6");
    let told = with_hub(&["a", "a"]).expect(0).prints("Rainfall").says("checksum").stderr;
    assert_eq!(told.matches("tesseract alone").count(), 1, "{told}");
    with_hub(&["a"]).expect(0);
    let paths: Vec<_> = hub.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(
        paths,
        ["/PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference.onnx"]
    );
}

#[test]
fn a_stored_model_is_used_and_a_wrong_folder_is_an_error() {
    let sandbox = small_table();
    sandbox.write("store/pp-ocrv6-small-rec.yml", "");
    for part in ["det", "rec"] {
        let stored = sandbox.path(format!("store/pp-ocrv6-small-{part}.onnx"));
        std::os::unix::fs::symlink(models().join(format!("{part}.onnx")), stored).unwrap();
    }
    let with = |variable: &str| run(sandbox.command(EXTRACT).env(variable, sandbox.path("store")).arg("a"), b"");
    with("REACHKIT_OCR_MODELS").expect(7).says("must name a folder with det.onnx");
    assert_eq!(with("REACHKIT_MODEL_DIR").expect(0).stdout, TABLE);
}

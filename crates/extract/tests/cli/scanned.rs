//! Pages and pictures that need OCR.

use raster::image::{ImageFormat, imageops};
use serde_json::json;
use testkit::{Ran, Sandbox, run};

use crate::EXTRACT;
use crate::made::{self, CLAUSE, Page};

const SENTENCE: &str = "The notice period is ninety days";

fn with(bytes: Vec<u8>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a", bytes);
    sandbox
}

fn extract(bytes: Vec<u8>) -> Ran {
    with(bytes).run(EXTRACT, &["a"]).expect(0)
}

fn mixed() -> Vec<u8> {
    made::pdf(&[Page::new().text(72.0, 700.0, 12.0, "Rent is due monthly."), Page::clause().scanned()])
}

#[test]
fn only_the_scanned_page_is_recognised_and_only_once() {
    let sandbox = with(mixed());
    let calls = made::count_ocr(&sandbox);
    let plan = sandbox.run(EXTRACT, &["a", "--dry-run"]).expect(0);
    plan.prints(
        "a: page 1: no OCR, since its text layer is good\na: page 2: OCR, since it is a scan\na: paid calls: 0\n",
    );
    assert!(calls() == 0 && !sandbox.home().join(".cache").exists());

    sandbox
        .run(EXTRACT, &["a", "--find", "notice period"])
        .expect(0)
        .prints("<!-- page 2, OCR; under \"Termination\" -->")
        .prints(SENTENCE);
    let data = &sandbox.run(EXTRACT, &["a", "--json"]).expect(0).json()["data"];
    assert_eq!((&data["ocr_pages"], &data["pages"], calls()), (&json!([2]), &json!(2), 1));
    sandbox.run(EXTRACT, &["a", "--no-cache"]).expect(0).prints(SENTENCE);
    assert_eq!(calls(), 2);
}

#[test]
fn a_second_run_goes_on_where_the_first_stopped() {
    let sandbox = with(made::pdf(&[Page::clause().scanned(), Page::new().lines(72.0, 660.0, &CLAUSE[2..]).scanned()]));
    let calls = made::count_ocr(&sandbox);
    sandbox.run(EXTRACT, &["a", "--pages", "1"]).expect(0);
    sandbox.run(EXTRACT, &["a"]).expect(0).prints("<!-- page 2, OCR -->");
    assert_eq!(calls(), 2);
}

#[test]
fn a_stamp_does_not_hide_the_scan_under_it() {
    let text = extract(made::pdf(&[Page::clause().scanned().text(72.0, 30.0, 9.0, "Received ZX-4471")]))
        .prints(SENTENCE)
        .stdout;
    assert!(text.ends_with("Received ZX-4471\n") && text.matches("Received").count() == 1, "{text}");
}

#[test]
fn nor_does_an_invisible_stamp() {
    let stamp = "Envelope 4471-ZX, signed and sealed by both parties on the second of May";
    extract(made::pdf(&[Page::clause().scanned().raw("3 Tr").text(72.0, 30.0, 9.0, stamp)])).prints(SENTENCE);
}

#[test]
fn a_small_picture_of_a_figure_is_read() {
    let label = imageops::crop_imm(&made::banner("Revenue $4.2M"), 0, 50, 360, 90).to_image();
    extract(made::pdf(&[Page::clause().image(label, [72, 300, 144, 36])])).prints("Revenue $4.2M");
}

#[test]
fn a_layer_that_maps_to_garbage_is_replaced() {
    let page = CLAUSE
        .iter()
        .zip(0..)
        .fold(Page::new(), |page, (line, row)| page.set("X", 72.0, 660.0 - 15.0 * row as f32, 12.0, line));
    assert!(!extract(made::pdf(&[page])).prints("<!-- page 1, OCR -->").prints(SENTENCE).stdout.contains("qrwlfh"));
}

#[test]
fn text_drawn_as_shapes_is_read() {
    let dots = made::banner(SENTENCE);
    let ink = dots.enumerate_pixels().filter(|(_, _, pixel)| pixel.0[0] < 128);
    let shapes: String =
        ink.map(|(x, y, _)| format!("{} {} .5 .5 re ", x as f32 / 2.0, 700.0 - y as f32 / 2.0)).collect();
    extract(made::pdf(&[Page::new().raw(&(shapes + "f"))])).prints(SENTENCE);
}

#[test]
fn an_earlier_ocr_layer_is_used() {
    let sandbox = with(made::pdf(&[Page::clause().scanned().raw("3 Tr").lines(72.0, 660.0, &CLAUSE)]));
    let calls = made::count_ocr(&sandbox);
    let text = sandbox.run(EXTRACT, &["a"]).expect(0).stdout;
    assert_eq!((text, calls()), (format!("<!-- page 1 -->\n\n{}\n", CLAUSE.join(" ")), 0));
}

#[test]
fn pages_are_turned_straightened_and_enlarged() {
    let (upright, png) = (Page::clause().drawn(150.0), ImageFormat::Png);
    let skewed = Page::new().raw("0.9925 -0.1219 0.1219 0.9925 -60 20 cm").lines(72.0, 660.0, &CLAUSE).drawn(150.0);
    let mut inverted = upright.clone();
    imageops::invert(&mut inverted);
    let mut shaded = upright.clone();
    shaded
        .enumerate_pixels_mut()
        .for_each(|(x, _, pixel)| pixel.0[0] = (f32::from(pixel.0[0]) * (1.0 - x as f32 / 1800.0)) as u8);
    for (image, format) in [
        (imageops::rotate180(&upright), png),
        (imageops::rotate90(&upright), ImageFormat::Tiff),
        (imageops::rotate270(&skewed), png),
        (skewed, ImageFormat::WebP),
        (Page::clause().drawn(70.0), png),
        (inverted, png),
        (shaded, ImageFormat::Jpeg),
    ] {
        extract(made::encoded(&image, format))
            .prints("<!-- page 1, OCR -->")
            .prints(SENTENCE)
            .prints("hand back the keys");
    }
}

#[test]
fn each_page_of_a_tiff_is_read() {
    let sandbox = with(made::encoded(&made::banner("Rent is due monthly"), ImageFormat::Tiff));
    sandbox.write("b", made::encoded(&made::banner(SENTENCE), ImageFormat::Tiff));
    sandbox.run("tiffcp", &["a", "b", "both"]).expect(0);
    let second = format!("<!-- page 2, OCR -->\n\n{SENTENCE}\n");
    let both = format!("<!-- page 1, OCR -->\n\nRent is due monthly\n\n{second}");
    assert_eq!(sandbox.run(EXTRACT, &["both"]).expect(0).stdout, both);
    assert_eq!(sandbox.run(EXTRACT, &["both", "--pages", "2"]).expect(0).stdout, second);
}

#[test]
fn a_scanned_table_keeps_every_cell() {
    let rows: [&[&str]; 4] =
        [&["Region", "Units", "Revenue"], &["North", "12", "7,250"], &["South", "9", "310"], &["West", "4", "88"]];
    let bare = Page::clause().table(&[80.0, 230.0, 370.0], 480.0, &rows);
    let level = (0..5).map(|row| format!("72 {0} m 500 {0} l ", 496 - 22 * row));
    let grid: String = level.chain([72, 220, 360, 500].map(|x| format!("{x} 408 m {x} 496 l "))).collect();
    for page in [bare.clone(), bare.raw(&(grid + "S"))] {
        let table = "| Region | Units | Revenue |\n| --- | --- | --- |\n| North | 12 | 7,250 |\n| South | 9 | 310 |\n| West | 4 | 88 |\n";
        extract(made::encoded(&page.drawn(200.0), ImageFormat::Png)).prints(table);
    }
}

#[test]
fn a_column_of_single_digits_stays_in_its_table() {
    let names = ["Bolts", "Nuts", "Washers", "Screws", "Pins"];
    let cells: Vec<_> =
        names.into_iter().zip(["1", "7", "2", "0", "5"]).map(|(name, count)| [name, count, "4.50", "9.00"]).collect();
    let rows: Vec<&[&str]> =
        [&["Item", "Qty", "Price", "Total"]].into_iter().chain(&cells).map(|row| &row[..]).collect();
    let page = Page::clause().table(&[72.0, 250.0, 360.0, 470.0], 580.0, &rows);
    let table: String = cells.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    extract(made::encoded(&page.drawn(200.0), ImageFormat::Png)).prints(&table);
}

#[test]
fn a_picture_of_text_is_read_once_however_often_it_repeats() {
    let page = Page::clause().image(made::banner("Churn fell to 3.7 percent"), [72, 300, 400, 100]);
    let sandbox = with(made::pdf(&[page.clone(), page]));
    let calls = made::count_ocr(&sandbox);
    sandbox.run(EXTRACT, &["a", "--pictures", "none"]).expect(0).prints("<!-- picture not read -->");
    sandbox
        .run(EXTRACT, &["a", "--no-cache"])
        .expect(0)
        .prints("tidy.\n\n<!-- picture, OCR -->\n\nChurn fell to 3.7 percent\n\n<!-- end of picture -->")
        .prints("<!-- picture repeated, its text is above -->");
    assert_eq!(calls(), 1);
}

#[test]
fn without_tesseract_the_digital_pages_still_come() {
    let sandbox = with(mixed());
    sandbox.write("blank", made::pdf(&[Page::new().scanned()]));
    let bare = |args: &[&str]| run(sandbox.command(EXTRACT).env("PATH", sandbox.bin()).args(args), b"");
    bare(&["a"])
        .expect(9)
        .prints("Rent is due monthly.")
        .prints("<!-- page 2, not read: it is a scan, and tesseract was not found -->")
        .says("hint: install");
    bare(&["a", "--find", "notice period"]).expect(9).prints("part of the file was not read");
    assert_eq!(bare(&["a", "--pages", "2", "--json"]).expect(7).json()["error"]["kind"], "missing_program");
    bare(&["blank"]).expect(0).prints("<!-- page 1, blank -->");
    sandbox
        .run(EXTRACT, &["a", "--ocr", "never"])
        .expect(9)
        .says("page 2: not read: it is a scan, and --ocr never was given");
}

#[test]
fn a_missing_language_names_its_package() {
    let ran = with(made::pdf(&[Page::clause().scanned()])).run(EXTRACT, &["a", "--language", "en+tlh"]);
    ran.expect(7).says("no data for the language tlh").says(if cfg!(target_os = "macos") {
        "tesseract-lang"
    } else {
        "tesseract-ocr-tlh"
    });
}

#[test]
fn a_locked_file_needs_its_password_and_stays_out_of_the_cache() {
    let sandbox = with(mixed());
    sandbox.run("qpdf", &["--encrypt", "pass word", "owner", "256", "--", "a", "locked"]).expect(0);
    sandbox.run("qpdf", &["--encrypt", "", "owner", "256", "--extract=n", "--", "a", "restricted"]).expect(0);
    sandbox.write("right", "pass word\r\n");
    sandbox.write("wrong", "password\n");
    sandbox.run(EXTRACT, &["locked"]).expect(4).says("--password-file");
    sandbox.run(EXTRACT, &["locked", "--password-file", "wrong"]).expect(4).says("the password is wrong");
    sandbox.run(EXTRACT, &["locked", "--password-file", "right"]).expect(0).prints(SENTENCE);
    assert!(!sandbox.home().join(".cache").exists());
    sandbox.run(EXTRACT, &["restricted", "--pages", "1", "--password-file", "wrong"]).expect(0).prints("Rent is due");
}

#[test]
fn white_print_on_a_dark_band_is_read() {
    let edges = [80.0, 300.0, 420.0];
    let page = Page::clause()
        .raw(".2 g 72 494 430 20 re 72 428 430 20 re f 1 g")
        .table(&edges, 500.0, &[&["Service", "Hours", "Charge"], &[], &[], &["Total due", "43", "3,130.00"]])
        .raw("0 g")
        .table(&edges, 478.0, &[&["Survey", "12", "960.00"], &["Cabling", "31", "2,170.00"]]);
    extract(made::encoded(&page.drawn(200.0), ImageFormat::Jpeg)).prints(
        "| Service | Hours | Charge |\n| --- | --- | --- |\n| Survey | 12 | 960.00 |\n| Cabling | 31 | 2,170.00 |\n| Total due | 43 | 3,130.00 |\n",
    );
}

#[test]
fn a_sideways_receipt_on_a_dark_table_keeps_each_sum_with_its_label() {
    let rows: [&[&str]; 5] = [
        &["Brown rice", "3.20"],
        &["Olive oil", "12.85"],
        &["Green tea", "4.15"],
        &["Lemons", "1.75"],
        &["Total", "21.95"],
    ];
    let page =
        Page::new().raw(".35 g 0 0 612 792 re f .85 g 150 330 270 200 re f .1 g").table(&[170.0, 370.0], 480.0, &rows);
    let ran = extract(made::encoded(&imageops::rotate270(&page.drawn(170.0)), ImageFormat::Jpeg));
    let text = ran.stdout;
    assert!(rows.iter().all(|row| text.contains(&format!("| {} |", row.join(" | ")))), "{text}");
}

#[test]
fn print_on_the_dots_that_a_fax_makes_of_a_grey_band_is_read() {
    let banded =
        Page::clause().raw(".72 g 66 530 400 30 re f 0 g").text(72.0, 540.0, 12.0, "Deposit held in trust 1450.00");
    let mut page = banded.drawn(200.0);
    for (x, y, pixel) in page.enumerate_pixels_mut().filter(|(_, _, pixel)| (170..200).contains(&pixel.0[0])) {
        pixel.0[0] = if (x + y / 2 % 2 * 2) % 4 < 2 && y % 2 == 0 { 0 } else { 255 };
    }
    extract(made::encoded(&page, ImageFormat::Png)).prints("Deposit held in trust 1450.00");
}

#[test]
fn a_heavy_title_is_not_taken_for_a_band() {
    let title = Page::new().raw("2 Tr 2.5 w").set("B", 72.0, 700.0, 44.0, "THE ELITE FLEET").raw("0 Tr");
    let page = title.lines(72.0, 660.0, &CLAUSE).lines(72.0, 590.0, &CLAUSE).drawn(200.0);
    extract(made::encoded(&page, ImageFormat::Png)).prints("THE ELITE FLEET");
}

#[test]
fn a_page_of_pale_print_keeps_its_short_words() {
    let rows: [&[&str]; 3] = [&["Pale ale", "2", "7.80"], &["Rye bread", "1", "3.15"], &["Butter", "4", "9.60"]];
    let page = Page::new().raw(".66 g").lines(72.0, 700.0, &CLAUSE).table(&[72.0, 250.0, 330.0], 600.0, &rows);
    let ran = extract(made::encoded(&page.drawn(200.0), ImageFormat::Png));
    assert!(rows.iter().all(|row| ran.stdout.contains(&format!("| {} |", row.join(" | ")))), "{}", ran.stdout);
}

#[test]
fn a_crash_while_the_script_is_sought_is_an_error() {
    let sandbox = with(std::fs::read(crate::languages::fixture("ru.png")).unwrap());
    let real = contract::programs::TESSERACT.find().unwrap();
    sandbox.script(
        "tesseract",
        &format!("case \"$*\" in *'--psm 0'*) kill -SEGV $$;; esac; exec '{}' \"$@\"", real.display()),
    );
    sandbox.run(EXTRACT, &["a"]).expect(1).says("tesseract");
}

#[test]
fn a_stopped_search_prints_what_the_pages_read_so_far_hold() {
    let sandbox = with(made::pdf(&[Page::clause().scanned(), Page::new().lines(72.0, 660.0, &CLAUSE[2..]).scanned()]));
    sandbox.run(EXTRACT, &["a", "--pages", "1"]).expect(0);
    // As a timeout would, while the second page is being read.
    let hanging = sandbox.script("tesseract", "kill -TERM $PPID; exec sleep 60");
    let stopped = sandbox.command(EXTRACT).args(["a", "--find", "notice period"]).output().unwrap();
    let text = String::from_utf8(stopped.stdout).unwrap();
    assert!(text.contains(SENTENCE) && text.contains("<!-- partial: the run was stopped"), "{text}");
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&stopped.status), Some(15));
    std::fs::remove_file(hanging).unwrap();
    sandbox.run(EXTRACT, &["a"]).expect(0).prints("<!-- page 2, OCR -->");
}

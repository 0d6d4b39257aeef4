//! Each kernel against the same sums in plain arithmetic, on random shapes.

use fastrand::Rng;
use half::f16;

use super::attention::{self, Cached, HEAD};
use super::ggml::Q8;
use super::product::Matrix;
use super::{USABLE, activations, bytes, product};

fn random(rng: &mut Rng, count: usize) -> Vec<f32> {
    assert!(*USABLE, "these tests need a CPU with AVX2");
    // Cubed, so that a few values dwarf the rest, as in a real network.
    (0..count).map(|_| (rng.f32() * 3.0 - 1.5).powi(3)).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_close(got: &[f32], want: &[f32]) {
    assert_within(got, want, 2e-3);
}

#[track_caller]
fn assert_within(got: &[f32], want: &[f32], share: f32) {
    let size = want.iter().fold(0.0_f32, |most, value| most.max(value.abs()));
    assert_eq!(got.len(), want.len());
    got.iter().zip(want).for_each(|(got, want)| assert!((got - want).abs() <= size * share, "{got} is not {want}"));
}

fn attended(query: &[f32], keys: &[f32], values: &[f32], scale: f32) -> Vec<f32> {
    let weights: Vec<f32> = keys.chunks(HEAD).map(|key| (dot(query, key) * scale).exp()).collect();
    let axis = |axis: usize| values.chunks(HEAD).zip(&weights).map(|(value, weight)| value[axis] * weight).sum::<f32>();
    (0..HEAD).map(|index| axis(index) / weights.iter().sum::<f32>()).collect()
}

#[test]
fn products() {
    let mut rng = Rng::with_seed(1);
    for round in 0..20 {
        let (depth, width, rows) = (128 * rng.usize(1..17), 16 * rng.usize(1..6), rng.usize(1..90));
        // The first round has every number at its largest, where a sum could overflow.
        let mut block = || Q8 {
            scale: f16::from_f32(if round == 0 { 1.0 } else { rng.f32() }).to_bits(),
            weights: [0; 32].map(|_| if round == 0 { 127 } else { rng.i8(-127..) }),
        };
        let weights: Vec<Q8> = (0..width * depth / 32).map(|_| block()).collect();
        let plain: Vec<f32> =
            weights.iter().flat_map(|b| b.weights.map(|w| f32::from(w) * f16::from_bits(b.scale).to_f32())).collect();
        let input: Vec<f32> =
            random(&mut rng, rows * depth).iter().map(|value| if round == 0 { 1.0 } else { *value }).collect();
        let want: Vec<f32> =
            input.chunks(depth).flat_map(|row| plain.chunks(depth).map(|column| dot(row, column))).collect();
        let (mut all, mut floats, mut first) = (vec![0.0; rows * width], vec![0.0; rows * width], vec![0.0; width]);
        // SAFETY: `random` has checked the CPU.
        unsafe {
            for (matrix, out) in [(Matrix::Blocks(&weights), &mut all), (Matrix::Floats(&plain), &mut floats)] {
                for columns in [0..16, 16..width] {
                    product::many_rows(matrix, columns, &input, depth, |row, column, values| {
                        out[row * width + column..][..16].copy_from_slice(values);
                    });
                }
            }
            product::one_row(&weights, &input[..depth], &mut first);
        }
        assert_close(&all, &want);
        assert_close(&floats, &want);
        assert_close(&first, &want[..width]);
        if bytes::is_usable() {
            let mut got = vec![0.0; rows * width];
            let take = |row: usize, column: usize, values: &[f32; 16]| {
                got[row * width + column..][..16].copy_from_slice(values);
            };
            // SAFETY: the CPU has just been checked.
            unsafe { bytes::many_rows(&weights, 0..width, &input, depth, take) };
            assert_within(&got, &want, 1e-2);
        }
    }
}

#[test]
fn the_encoders_attention() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20 {
        let (asking, count) = (rng.usize(1..40), rng.usize(1..300));
        let [queries, keys, values] = [asking, count, count].map(|rows| random(&mut rng, rows * HEAD));
        let mut got = vec![0.0; queries.len()];
        let take = |query: usize, result: &[f32]| got[query * HEAD..][..HEAD].copy_from_slice(result);
        // SAFETY: `random` has checked the CPU.
        unsafe { attention::many_queries(&queries, &keys, &values, 0.125, take) };
        assert_close(
            &got,
            &queries.chunks(HEAD).flat_map(|query| attended(query, &keys, &values, 0.125)).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn the_decoders_attention_skips_what_is_masked() {
    let mut rng = Rng::with_seed(3);
    for seen in 1..40 {
        let query: Vec<f32> = random(&mut rng, HEAD).iter().map(|value| value / 8.0).collect();
        let [keys, values] = [0; 2].map(|_| random(&mut rng, seen * HEAD));
        // The second of three heads, and after it five positions of rubbish.
        let [key_cache, value_cache] = [&keys, &values].map(|rows| {
            let mut cache: Vec<Cached> = vec![[f16::NAN.to_bits(); HEAD]; (seen + 5) * 3];
            rows.iter()
                .enumerate()
                .for_each(|(at, value)| cache[at / HEAD * 3 + 1][at % HEAD] = f16::from_f32(*value).to_bits());
            cache
        });
        let (mask, mut got) = ([vec![0; seen], vec![f16::NEG_INFINITY.to_bits(); 5]].concat(), [0.0; HEAD]);
        // SAFETY: `random` has checked the CPU.
        unsafe { attention::one_query(&query, [&key_cache, &value_cache], 3, 1, Some(&mask), &mut got) };
        assert_close(&got, &attended(&query, &keys, &values, 1.0));
    }
}

#[test]
fn gelu() {
    assert!(*USABLE);
    let mut values = [-100.0, -2.0, -0.5, 0.0, 1.0, 3.0, 1e4];
    // SAFETY: the CPU is checked.
    unsafe { activations::gelu(&mut values) };
    let want = [0.0, -0.045_500_3, -0.154_268_8, 0.0, 0.841_344_7, 2.995_950_3, 1e4];
    values.iter().zip(want).for_each(|(got, want)| assert!((got - want).abs() < 2e-6, "{got} is not {want}"));
}

#[test]
fn the_builds_assertions_reject_a_header_with_another_layout() {
    let (ggml, folder) = (std::path::Path::new(env!("GGML_SOURCE")), contract::Scratch::new().unwrap());
    let header = std::fs::read_to_string(ggml.join("include/ggml.h")).unwrap();
    for file in std::fs::read_dir(ggml.join("include")).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let complaints = |old: &str, new: &str| {
        assert!(header.contains(old), "{old}");
        std::fs::write(folder.path().join("ggml.h"), header.replace(old, new)).unwrap();
        let mut compiler = std::process::Command::new("cc");
        compiler.args(["-fsyntax-only", "-w", concat!(env!("OUT_DIR"), "/layout.c")]);
        for headers in [folder.path(), &ggml.join("src")] {
            compiler.arg("-I").arg(headers);
        }
        let output = compiler.output().unwrap();
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert_eq!(complaints("view_offs;", "view_offs;"), None);
    for (old, new, named) in [
        ("view_offs;", "view_offs, added;", "ggml_tensor, data"),
        ("int32_t flags;", "float flags;", "ggml_tensor *)0)->flags"),
        ("GGML_TYPE_Q8_0    = 8", "GGML_TYPE_Q8_0 = 5", "GGML_TYPE_Q8_0 == 8"),
        ("bool ggml_is_contiguous  (", "int ggml_is_contiguous(", "ggml_is_contiguous"),
    ] {
        assert!(complaints(old, new).is_some_and(|text| text.contains(named)), "{new}");
    }
}

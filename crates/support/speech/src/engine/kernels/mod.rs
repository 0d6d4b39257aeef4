//! Faster AVX2 forms of the three operations that take most of a model's time in ggml: products
//! with weights, attention, and GELU. The first also has a form for AVX-512 VNNI.
//!
//! Before each operation ggml asks `ggml_cpu_extra_compute_forward` whether someone else computes
//! it. `build/link.rs` has the linker send that question here. Any shape that these kernels were not
//! written for goes back to ggml, and so does everything with `REACHKIT_STOCK_KERNELS=1`.
//!
//! Every thread of ggml asks, and computes its own share. A value does not depend on how many
//! threads there are, so a transcript does not either.

mod activations;
mod attention;
mod bytes;
mod ggml;
mod product;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, c_char, c_int};
use std::ops::Range;
use std::slice;
use std::sync::LazyLock;

use self::attention::HEAD;
use self::ggml::{F16, F32, Q8, Q8_0, Tensor, Thread};
use self::product::{DEPTH, Matrix, PANEL};

/// With fewer rows or queries than these, packing the other side costs more than it saves.
const MANY_ROWS: usize = 6;
const MANY_QUERIES: usize = 24;

unsafe extern "C" {
    fn __real_ggml_cpu_extra_compute_forward(thread: &Thread, node: &Tensor) -> bool;
    fn ggml_op_desc(node: &Tensor) -> *const c_char;
    fn ggml_is_contiguous(tensor: &Tensor) -> bool;
}

static USABLE: LazyLock<bool> = LazyLock::new(|| {
    let capable =
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c");
    capable && !contract::settings::flag("STOCK_KERNELS")
});

/// # Safety
/// Only ggml calls this, with a node whose sources are computed and whose own data is allocated.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_ggml_cpu_extra_compute_forward(thread: &Thread, node: &Tensor) -> bool {
    // SAFETY: the caller's promise, and `USABLE` has checked the CPU. The names are static C strings.
    unsafe {
        __real_ggml_cpu_extra_compute_forward(thread, node)
            || (*USABLE
                && node.is_dense(F32)
                && match (CStr::from_ptr(ggml_op_desc(node)).to_bytes(), node.sources) {
                    (b"MUL_MAT", [Some(weights), Some(input), ..]) => multiply(thread, node, weights, input),
                    (b"GELU_ERF", [Some(input), ..]) => gelu(thread, node, input),
                    (b"FLASH_ATTN_EXT", [Some(q), Some(k), Some(v), mask, None, ..]) => {
                        attend(thread, node, [q, k, v], mask)
                    }
                    _ => false,
                })
    }
}

impl Thread {
    /// This thread's part of `count` items.
    fn share(&self, count: usize) -> Range<usize> {
        let edge = |number: c_int| count * number as usize / self.count as usize;
        edge(self.number)..edge(self.number + 1)
    }
}

impl Tensor {
    fn is_dense(&self, kind: c_int) -> bool {
        // SAFETY: it only reads the shape and the strides.
        self.kind == kind && unsafe { ggml_is_contiguous(self) }
    }

    /// # Safety
    /// The tensor holds at least `range.end` values of type `T`, and nobody writes these meanwhile.
    unsafe fn values<'a, T>(&self, range: Range<usize>) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.data.cast::<T>().add(range.start), range.len()) }
    }

    /// # Safety
    /// The tensor holds at least `range.end` floats, and nobody else touches these meanwhile.
    unsafe fn output<'a>(&self, range: Range<usize>) -> &'a mut [f32] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.data.cast::<f32>().add(range.start), range.len()) }
    }
}

fn scaled(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start * by..range.end * by
}

/// # Safety
/// As for the hook, on a CPU that `USABLE` accepts.
unsafe fn multiply(thread: &Thread, node: &Tensor, weights: &Tensor, input: &Tensor) -> bool {
    let ([depth, width, 1, 1], [_, rows, 1, 1]) = (weights.shape, input.shape) else { return false };
    let is_packed = rows >= MANY_ROWS && depth % DEPTH == 0 && width % PANEL == 0;
    let is_quantized = weights.is_dense(Q8_0);
    let fits = if is_packed { is_quantized || weights.is_dense(F32) } else { is_quantized && rows < MANY_QUERIES };
    // A parameter other than zero asks for a special precision or transform.
    let is_plain = node.parameters.iter().all(|parameter| parameter.to_bits() == 0);
    if !(fits && is_plain && input.is_dense(F32)) {
        return false;
    }
    let blocks = depth / Q8::WEIGHTS;
    // SAFETY: all three are dense in these shapes, and no two threads' shares overlap.
    unsafe {
        if is_packed {
            let matrix = if is_quantized {
                Matrix::Blocks(weights.values(0..width * blocks))
            } else {
                Matrix::Floats(weights.values(0..width * depth))
            };
            let mine = scaled(&thread.share(width / PANEL), PANEL);
            let input = input.values(0..rows * depth);
            let take = |row: usize, column: usize, values: &[f32; PANEL]| {
                node.output(row * width + column..row * width + column + PANEL).copy_from_slice(values);
            };
            match matrix {
                Matrix::Blocks(blocks) if bytes::is_usable() => bytes::many_rows(blocks, mine, input, depth, take),
                _ => product::many_rows(matrix, mine, input, depth, take),
            }
            return true;
        }
        let mine = thread.share(width);
        for row in 0..rows {
            let out = node.output(row * width + mine.start..row * width + mine.end);
            product::one_row(weights.values(scaled(&mine, blocks)), input.values(scaled(&(row..row + 1), depth)), out);
        }
    }
    true
}

/// # Safety
/// As for the hook, on a CPU that `USABLE` accepts.
unsafe fn gelu(thread: &Thread, node: &Tensor, input: &Tensor) -> bool {
    if !input.is_dense(F32) {
        return false;
    }
    // SAFETY: both are dense and of one shape. They may be one tensor, which `copy` allows.
    unsafe {
        let mine = thread.share(node.shape.iter().product());
        let at = |tensor: &Tensor| tensor.data.cast::<f32>().add(mine.start);
        std::ptr::copy(at(input), at(node), mine.len());
        activations::gelu(node.output(mine));
    }
    true
}

/// # Safety
/// As for the hook, on a CPU that `USABLE` accepts.
unsafe fn attend(thread: &Thread, node: &Tensor, [q, k, v]: [&Tensor; 3], mask: Option<&Tensor>) -> bool {
    let ([HEAD, queries, heads, 1], [scale, 0.0, 0.0, ..]) = (q.shape, node.parameters) else { return false };
    let keys = k.shape[1];
    if k.shape != [HEAD, keys, heads, 1] || v.shape != k.shape || q.kind != F32 || q.strides[0] != 4 {
        return false;
    }
    // A cache holds the heads of each position side by side.
    let is_cache = |tensor: &Tensor| tensor.kind == F16 && tensor.strides[..3] == [2, 2 * HEAD * heads, 2 * HEAD];
    let is_shared = |mask: &Tensor| {
        mask.is_dense(F16) && mask.shape[0] == keys && mask.shape[1] >= queries && mask.shape[2..] == [1, 1]
    };
    let row = |query: usize, head: usize| scaled(&(query * heads + head..query * heads + head + 1), HEAD);
    // SAFETY: the shapes and strides are checked, and each thread writes only its own rows of the output.
    unsafe {
        if queries < MANY_QUERIES && is_cache(k) && is_cache(v) && mask.is_none_or(is_shared) {
            let (mine, cache) = (thread.share(heads), 0..keys * heads);
            for query in 0..queries {
                let start = |head: usize| (query * q.strides[1] + head * q.strides[2]) / 4;
                let asking: Vec<f32> = mine
                    .clone()
                    .flat_map(|head| q.values::<f32>(start(head)..start(head) + HEAD))
                    .map(|value| value * scale)
                    .collect();
                let mask = mask.map(|mask| mask.values(scaled(&(query..query + 1), keys)));
                let out = node.output(row(query, mine.start).start..row(query, mine.end).start);
                attention::one_query(
                    &asking,
                    [k.values(cache.clone()), v.values(cache.clone())],
                    heads,
                    mine.start,
                    mask,
                    out,
                );
            }
            return true;
        }
        if queries < MANY_QUERIES || mask.is_some() || ![q, k, v].iter().all(|tensor| tensor.is_dense(F32)) {
            return false;
        }
        let mine = thread.share(heads * queries);
        for head in mine.start / queries..mine.end.div_ceil(queries) {
            let asking = mine.start.max(head * queries)..mine.end.min((head + 1) * queries);
            let (first, own) = (asking.start - head * queries, scaled(&(head..head + 1), keys * HEAD));
            attention::many_queries(
                q.values(scaled(&asking, HEAD)),
                k.values(own.clone()),
                v.values(own),
                scale,
                |query, values| {
                    node.output(row(first + query, head)).copy_from_slice(values);
                },
            );
        }
    }
    true
}

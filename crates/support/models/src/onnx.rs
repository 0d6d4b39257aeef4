//! Runs ONNX models with rten, which is pure Rust and links statically.
//!
//! A run takes one thread, so its result is the same whatever the number of jobs. Callers spread pages or
//! passages over threads themselves, and those threads share one [`Network`].

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use contract::{Error, Result, guard};
use rten::{Dimension, ModelOptions, NodeId, RunOptions, ThreadPool, ValueView};

thread_local! {
    static ONE_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(crate) fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    ONE_THREAD.with(|pool| pool.run(work))
}

/// One input of a model. Its values are in row-major order.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Floats {
        shape: &'a [usize],
        values: &'a [f32],
    },
    /// Also for an input that the model declares as `int64`.
    Integers {
        shape: &'a [usize],
        values: &'a [i32],
    },
}

/// An output of a model. Its values are in row-major order.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub struct Network {
    model: rten::Model,
    path: PathBuf,
}

impl Network {
    /// The file's name must end in `.onnx`. One that cannot be run is `missing_program`.
    pub fn load(path: &Path) -> Result<Self> {
        let load = || ModelOptions::with_all_ops().prepack_weights(true).load_file(path);
        let loaded = guard("rten", || on_one_thread(load).map_err(|cause| unusable(path, cause)));
        let model = loaded.map_err(|error| error.with_kind(contract::Kind::MissingProgram))?;
        Ok(Self { model, path: path.to_owned() })
    }

    /// A value that the file's makers stored in it, such as a recogniser's `character`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.model.metadata().get(key)
    }

    /// The shape of an input, with `None` where the caller chooses the size.
    pub fn input_shape(&self, index: usize) -> Option<Vec<Option<usize>>> {
        let fixed = |dimension| if let Dimension::Fixed(size) = dimension { Some(size) } else { None };
        Some(self.model.input_shape(index)?.into_iter().map(fixed).collect())
    }

    /// The first output for these inputs, which stand in the model's own order.
    pub fn run(&self, inputs: &[Input]) -> Result<Tensor> {
        let output = self.model.output_ids().first().ok_or_else(|| unusable(&self.path, "it has no output"))?;
        self.evaluate(inputs, *output)
    }

    /// The output or inner value of this name. Only what leads to it is computed.
    pub fn run_to(&self, inputs: &[Input], value: &str) -> Result<Tensor> {
        self.evaluate(inputs, self.model.node_id(value).map_err(|cause| unusable(&self.path, cause))?)
    }

    fn evaluate(&self, inputs: &[Input], output: NodeId) -> Result<Tensor> {
        let mut given = Vec::new();
        for (id, input) in self.model.input_ids().iter().zip(inputs) {
            let view = match *input {
                Input::Floats { shape, values } => ValueView::from_shape(shape, values).ok(),
                Input::Integers { shape, values } => ValueView::from_shape(shape, values).ok(),
            };
            given.push((*id, view.expect("as many values as the shape holds").into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(ONE_THREAD.with(Arc::clone)));
        let run = || self.model.run_n(given, [output], Some(options));
        // Two thirds of some weights in PP-OCR's detector are subnormal, which Intel multiplies fifty times slower.
        // SAFETY: only the network's own arithmetic runs meanwhile, where such a number is as good as zero.
        let flushed = || unsafe { no_denormals::no_denormals(run) };
        let [value] = guard("rten", || on_one_thread(flushed).map_err(|cause| unusable(&self.path, cause)))?;
        let tensor = value.into_tensor::<f32>().ok_or_else(|| unusable(&self.path, "its output is not of floats"))?;
        Ok(Tensor { shape: rten_tensor::Layout::shape(&tensor).to_vec(), values: tensor.into_data() })
    }
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::missing_program(format!("the model {} cannot be run: {cause}", path.display()))
        .hint("delete that file, and it is downloaded again")
}

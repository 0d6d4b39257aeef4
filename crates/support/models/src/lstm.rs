//! One layer of an LSTM, for a model that its makers publish only as PyTorch weights.

use contract::{Error, Result};
use rten::BufferPool;
use rten::ops::{Direction, lstm};
use rten_tensor::{AsView, NdTensor, NdTensorView};

use crate::onnx::on_one_thread;

pub struct Lstm {
    input: NdTensor<f32, 3>,
    recurrent: NdTensor<f32, 3>,
    bias: NdTensor<f32, 2>,
}

impl Lstm {
    /// From PyTorch's `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh`.
    pub fn new(weights: [Vec<f32>; 4]) -> Self {
        let [input, recurrent, input_bias, recurrent_bias] = weights.map(|gates| in_onnx_order(&gates));
        let rows = input_bias.len();
        Self {
            input: NdTensor::from_data([1, rows, input.len() / rows], input),
            recurrent: NdTensor::from_data([1, rows, rows / 4], recurrent),
            bias: NdTensor::from_data([1, 2 * rows], [input_bias, recurrent_bias].concat()),
        }
    }

    /// Its output at each step. Like the input, that goes by step, then by sequence, then by feature.
    pub fn run(&self, steps: usize, sequences: usize, values: &[f32]) -> Result<Vec<f32>> {
        let values = NdTensorView::from_data([steps, sequences, values.len() / (steps * sequences)], values);
        let (input, recurrent, bias) = (self.input.view(), self.recurrent.view(), Some(self.bias.view()));
        on_one_thread(|| lstm(&BufferPool::new(), Direction::Forward, values, input, recurrent, bias, None, None))
            .map(|mut outputs| outputs.swap_remove(0).into_data())
            .map_err(|cause| Error::failed(format!("an LSTM cannot be run: {cause}")))
    }
}

/// PyTorch's gates are input, forget, cell and output. ONNX has the output second.
fn in_onnx_order(gates: &[f32]) -> Vec<f32> {
    let size = gates.len() / 4;
    [0, 3, 1, 2].map(|gate| &gates[gate * size..][..size]).concat()
}

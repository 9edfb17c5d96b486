//! Compares the outputs of two runs.

use super::{Difference, Verdict, results};
use experiment::Experiment;
use ir::{Program, Scalar};
use step::Buffers;

pub fn compare(
    experiment: &Experiment,
    program: &Program,
    first: &Buffers,
    second: &Buffers,
) -> Verdict {
    let mut verdict = Verdict::Identical;
    for (id, memory, argument) in
        results(program).filter(|(id, ..)| first[id.index()] != second[id.index()])
    {
        let shape = experiment.args[argument].shape(&experiment.sizes).unwrap_or_default();
        let mut offset = 0;
        for scalar in
            shape.into_iter().flat_map(|(scalar, len)| std::iter::repeat_n(scalar, len as usize))
        {
            let bits =
                [first, second].map(|buffers| scalar.read(&buffers[id.index()][offset as usize..]));
            let [a, b] = bits.map(|bits| scalar.to_f64(bits));
            let difference = || Difference {
                element: memory.element(offset, scalar.size()),
                values: bits.map(|bits| scalar.show(bits)),
            };
            // WGSL allows its sine an absolute error of 2^-11.
            let latitude =
                if scalar == Scalar::F64 { 1e-9 } else { 1e-3 } * a.abs().min(b.abs()).max(1.0);
            if bits[0] == bits[1] || (scalar.is_float() && (a == b || (a.is_nan() && b.is_nan()))) {
            } else if !(scalar.is_float() && (a - b).abs() <= latitude) {
                return Verdict::Differs(difference());
            } else if verdict == Verdict::Identical {
                verdict = Verdict::Rounding(difference());
            }
            offset += scalar.size();
        }
    }
    verdict
}

/// The first few values of each output, a line for each.
pub fn digest(experiment: &Experiment, program: &Program, buffers: &Buffers) -> String {
    const SHOWN: usize = 6;
    let line = |(id, memory, argument): (ir::MemoryId, &ir::Memory, usize)| {
        let shape = experiment.args[argument].shape(&experiment.sizes).unwrap_or_default();
        let (mut bytes, mut values) = (&buffers[id.index()][..], vec![]);
        for scalar in shape
            .into_iter()
            .flat_map(|(scalar, len)| std::iter::repeat_n(scalar, len as usize))
            .take(SHOWN)
        {
            values.push(scalar.show(scalar.read(bytes)));
            bytes = &bytes[scalar.size() as usize..];
        }
        values.extend((!bytes.is_empty()).then(|| "…".to_owned()));
        format!("{} = {}", memory.name, values.join(", "))
    };
    results(program).take(3).map(line).collect::<Vec<_>>().join("\n")
}

//! Compares the outputs of two runs.

use crate::buffers::{ResultBuffer, results};
use experiment::Experiment;
use experiment::report::{Difference, Verdict};
use ir::{Program, Scalar};
use step::Buffers;

/// The offset and type of each value of a result: as the experiment gave them, or in a program as
/// the kernel sees them.
fn values_of(
    experiment: &Experiment,
    result: ResultBuffer,
) -> Box<dyn Iterator<Item = (u32, Scalar)>> {
    let memory = result.memory;
    if let (Some(_), Some((element, _, stride))) = (&experiment.main, memory.ty.elements()) {
        let scalars = element.scalars();
        let starts = (0..memory.size / stride.max(1)).map(move |index| index * stride);
        return Box::new(starts.flat_map(move |start| {
            scalars.clone().into_iter().map(move |(offset, scalar)| (start + offset, scalar))
        }));
    }
    let shape = experiment.args[result.position].shape(&experiment.sizes).unwrap_or_default();
    let scalars =
        shape.into_iter().flat_map(|(scalar, len)| std::iter::repeat_n(scalar, len as usize));
    Box::new(scalars.scan(0, |next, scalar| {
        let offset = std::mem::replace(next, *next + scalar.size());
        Some((offset, scalar))
    }))
}

/// Whether rounding, or the order of operations, could explain the difference between two floats.
fn are_close(first: f64, second: f64, scalar: Scalar) -> bool {
    // WGSL allows its sine an absolute error of 2^-11.
    let latitude = if scalar == Scalar::F64 { 1e-9 } else { 1e-3 };
    (first - second).abs() <= latitude * first.abs().min(second.abs()).max(1.0)
}

pub fn compare(
    experiment: &Experiment,
    program: &Program,
    first: &Buffers,
    second: &Buffers,
) -> Verdict {
    let mut verdict = Verdict::Identical;
    for result in results(program) {
        let both = [first, second].map(|buffers| &buffers[result.id.index()]);
        if both[0] == both[1] {
            continue;
        }
        for (offset, scalar) in values_of(experiment, result) {
            let bits = both.map(|bytes| scalar.read(&bytes[offset as usize..]));
            let [one, other] = bits.map(|bits| scalar.to_f64(bits));
            let are_equal_floats = one == other || (one.is_nan() && other.is_nan());
            if bits[0] == bits[1] || (scalar.is_float() && are_equal_floats) {
                continue;
            }
            let difference = || Difference {
                element: result.memory.element(offset, scalar.size()),
                values: bits.map(|bits| scalar.show(bits)),
            };
            if !(scalar.is_float() && are_close(one, other, scalar)) {
                return Verdict::Differs(difference());
            } else if verdict == Verdict::Identical {
                verdict = Verdict::Rounding(difference());
            }
        }
    }
    verdict
}

/// The same for what two runs of a program printed, line by line.
pub fn compare_printed(first: &str, second: &str) -> Verdict {
    let mut verdict = Verdict::Identical;
    let count = first.lines().count().max(second.lines().count());
    let [first, second] = [first, second].map(|text| text.lines().chain(std::iter::repeat("")));
    for (number, (one, other)) in (1..=count).zip(first.zip(second)) {
        if one == other {
            continue;
        }
        let values = [one, other].map(|line| format!("“{line}”"));
        let difference = Difference { element: format!("line {number}"), values };
        if !differ_only_in_rounding(one, other) {
            return Verdict::Differs(difference);
        } else if verdict == Verdict::Identical {
            verdict = Verdict::Rounding(difference);
        }
    }
    verdict
}

fn differ_only_in_rounding(one: &str, other: &str) -> bool {
    let words = |line| str::split(line, |c: char| c.is_whitespace() || ",;:=()[]".contains(c));
    let fraction = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains('.'));
    let agree = |(one, other): (&str, &str)| match (fraction(one), fraction(other)) {
        (Some(one), Some(other)) => are_close(one, other, Scalar::F32),
        _ => one == other,
    };
    words(one).count() == words(other).count() && words(one).zip(words(other)).all(agree)
}

/// The first few values of each output, a line for each.
pub fn digest(experiment: &Experiment, program: &Program, buffers: &Buffers) -> String {
    const MOST_OUTPUTS: usize = 3;
    const MOST_VALUES: usize = 6;
    let mut lines = vec![];
    for result in results(program).take(MOST_OUTPUTS) {
        let bytes = &buffers[result.id.index()];
        let show =
            |(offset, scalar): (u32, Scalar)| scalar.show(scalar.read(&bytes[offset as usize..]));
        let mut values: Vec<String> =
            values_of(experiment, result).take(MOST_VALUES + 1).map(show).collect();
        if let Some(further) = values.get_mut(MOST_VALUES) {
            *further = "…".into();
        }
        lines.push(format!("{} = {}", result.memory.name, values.join(", ")));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(first: &str, second: &str) -> String {
        match compare_printed(first, second) {
            Verdict::Identical => "identical".into(),
            Verdict::Rounding(difference) => format!("rounding in {}", difference.element),
            Verdict::Differs(difference) => format!("differs in {}", difference.element),
        }
    }

    #[test]
    fn printed_fractions_may_differ_a_little() {
        assert_eq!(kind("a\nsum=1.5\n", "a\nsum=1.5\n"), "identical");
        assert_eq!(kind("a\nsum=1000.5, 2", "a\nsum=1000.6, 2"), "rounding in line 2");
        assert_eq!(kind("sum=1.5", "sum=1.6"), "differs in line 1");
        assert_eq!(kind("10000", "10001"), "differs in line 1");
        assert_eq!(kind("a", "a\nb"), "differs in line 2");
    }
}

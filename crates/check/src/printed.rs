//! Collects what a kernel's `printf` prints.

use base::finding::Printed;
use base::limits;
use fish_printf::Arg;
use ir::{Inst, Reg, Scalar};
use step::{Event, Now};

pub(super) fn observe(now: &Now, event: Event, printed: &mut Vec<Printed>) {
    let Event::Executed(Inst::Print { format, values }, _) = event else { return };
    for lane in now.group.lanes().take(limits::PRINTED_LINES - printed.len()) {
        let value = |&reg: &Reg| (now.kernel.ty(reg), now.group.register(reg)[lane]);
        printed.push(Printed {
            step: now.step,
            workgroup: now.group.index,
            lane: lane as u32,
            text: formatted(format, values.iter().map(value)),
        });
    }
}

/// What one lane prints for an [`Inst::Print`], given the type and bits of each value.
pub fn formatted(format: &str, values: impl IntoIterator<Item = (Scalar, u64)>) -> String {
    let argument = |(scalar, bits): (Scalar, u64)| match scalar {
        _ if scalar.is_float() => Arg::Float(scalar.to_f64(bits)),
        _ if scalar.is_signed() => Arg::SInt(scalar.signed(bits), 64),
        _ => Arg::UInt(bits),
    };
    let mut arguments: Vec<Arg> = values.into_iter().map(argument).collect();
    let mut text = String::new();
    // The front end has matched each conversion with its value.
    _ = fish_printf::printf_c_locale(&mut text, format, &mut arguments);
    text
}

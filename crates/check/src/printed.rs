//! Collects what `printf` prints.

use base::finding::Printed;
use base::limits;
use fish_printf::Arg;
use ir::{Inst, Reg};
use step::{Event, Now};

pub(super) fn observe(now: &Now, event: Event, printed: &mut Vec<Printed>) {
    let Event::Executed(Inst::Print { format, values }, _) = event else { return };
    for &lane in now.group.active.iter().take(limits::PRINTED_LINES - printed.len()) {
        let argument =
            |&reg: &Reg| match (now.kernel.ty(reg), now.group.register(reg)[usize::from(lane)]) {
                (scalar, bits) if scalar.is_float() => Arg::Float(scalar.to_f64(bits)),
                (scalar, bits) if scalar.is_signed() => Arg::SInt(scalar.signed(bits), 64),
                (_, bits) => Arg::UInt(bits),
            };
        let mut text = String::new();
        _ = fish_printf::printf_c_locale(
            &mut text,
            &**format,
            &mut values.iter().map(argument).collect::<Vec<_>>(),
        );
        printed.push(Printed {
            step: now.step,
            workgroup: now.group.index,
            lane: lane.into(),
            text,
        });
    }
}

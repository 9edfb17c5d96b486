//! The pictures, as markup. Each is a function of the trace and of what the learner is looking at.
//!
//! They are drawn in the worker, where the trace is, and hold only what is on screen. An element that can be clicked
//! carries an [`Action`] for the page to apply.

mod bits;
mod compiled;
mod cost;
mod flow;
mod frame;
mod lanes;
mod memory;
mod seek;
mod sentence;
mod summary;
mod table;

pub use frame::frame;
pub use seek::seek;
pub use summary::summary;

use engine::Session;
use protocol::{Action, Pane, Picture, Pinned, View, Viewing, markup};

use ir::{Reg, Scalar};
use step::Now;
use trace::Detail;

/// One moment of a run, ready to be drawn.
struct Scene<'a> {
    session: &'a Session,
    viewing: &'a Viewing,
    /// The machine after the step.
    now: Now<'a>,
    detail: Option<&'a Detail>,
    /// The lane that the sentence is about.
    lane: u32,
}

impl Scene<'_> {
    fn show(&self, scalar: Scalar, bits: u64) -> String {
        self.viewing.radix.show(scalar, bits)
    }

    /// What `registers` held in `lane` during the step: a number, or several in brackets.
    fn show_all(&self, registers: &[Reg], lane: u32) -> String {
        let value = |reg: &Reg| {
            self.detail.and_then(|detail| detail.values.get(reg)).map_or("?".into(), |lanes| {
                self.show(self.now.kernel.ty(*reg), lanes[lane as usize])
            })
        };
        tuple(registers.iter().map(value).collect())
    }
}

fn tuple(mut values: Vec<String>) -> String {
    const MOST: usize = 8;
    if values.len() > MOST {
        values.splice(MOST.., ["…".to_owned()]);
    }
    if values.len() == 1 { values.concat() } else { format!("({})", values.join(", ")) }
}

/// A number in at most `room` characters, rounded if it is a float.
fn fitted(shown: String, scalar: Scalar, bits: u64, room: usize) -> String {
    if shown.len() <= room {
        return shown;
    }
    if scalar == Scalar::Bool {
        return shown[..1].to_uppercase();
    }
    let value = scalar.to_f64(bits);
    let decimals = (0..room)
        .rev()
        .map(|digits| format!("{value:.digits$}"))
        .filter(|short| !short.ends_with("00") || !short.contains('.'))
        .filter(|_| scalar.is_float() && value.abs() >= 0.01);
    let exponents = (0..room)
        .rev()
        .map(|digits| format!("{value:.digits$e}"))
        .filter(|_| !shown.starts_with("0x") && !shown.starts_with("0b"));
    decimals
        .chain(exponents)
        .find(|short| short.len() <= room)
        .unwrap_or_else(|| markup::clipped(&shown, room))
}

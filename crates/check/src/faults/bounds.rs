//! Accesses outside their array or memory, told in terms of what the learner wrote.

use crate::findings::{Findings, Happened, subject};
use crate::{Access, access_of};
use base::finding::{Finding, Kind};
use base::source::Span;
use base::words;
use ir::{Address, Inst, Memory, Space, Subscript};
use step::{Now, OUTSIDE};

pub(super) fn report(
    now: &Now,
    inst: &Inst,
    address: &Address,
    span: Span,
    findings: &mut Findings,
) {
    let Some((access, bytes)) = access_of(now, inst) else { return };
    let all = now.group.lanes().zip(&now.group.offsets);
    let outside = all.filter(|&(_, &offset)| offset == OUTSIDE).map(|(lane, _)| lane);
    for lane in outside.clone() {
        findings.report(Kind::OutOfBounds, span, || {
            let memory = now.program.memory(address.memory);
            let offset = now.group.register(address.offset)[lane] as u32;
            let stray = Stray { now, address, memory, span, lane, access, offset, bytes };
            stray.describe(outside.clone().map(|lane| lane as u32).collect())
        });
    }
}

/// One lane's access.
struct Stray<'a> {
    now: &'a Now<'a>,
    address: &'a Address,
    memory: &'a Memory,
    span: Span,
    lane: usize,
    access: Access,
    offset: u32,
    bytes: u32,
}

/// What follows "Lane 3 reads", and the element that the views should mark.
struct Account {
    rest: String,
    element: String,
}

impl Stray<'_> {
    fn describe(&self, lanes: Vec<u32>) -> Finding {
        let Stray { now, memory, span, offset, .. } = *self;
        let beginning = format!("{} {}", subject(now, self.lane), self.access.verb());
        let is_broken = |subscript: &&Subscript| !subscript.admits(self.index(subscript));
        let broken = self.address.subscripts.iter().rfind(is_broken);
        let is_inside = u64::from(offset) + u64::from(self.bytes) <= memory.size.into();
        if broken.is_none() && is_inside {
            let name = &memory.name;
            let message = format!(
                "{beginning} `{name}` at byte {offset}, which is not a multiple of the value's \
                 size."
            );
            let finding = Finding::new(Kind::UndefinedOperation, message).label(span, "");
            return finding.at(now, lanes, Some(memory.element(offset, self.bytes)));
        }

        let Account { rest, element } = self.account(broken);
        let help = format!("{} {}", self.repair(), now.program.rules.out_of_bounds_effect);
        Finding::new(Kind::OutOfBounds, format!("{beginning} {rest}"))
            .help(help)
            .label(span, words::lanes(&lanes))
            .at(now, lanes, Some(element))
    }

    fn is_through_null(&self) -> bool {
        self.memory.size == 0 && self.memory.name.is_empty()
    }

    fn lacks_shared_bytes(&self) -> bool {
        self.memory.size == 0 && self.memory.space == Space::Workgroup
    }

    fn repair(&self) -> &'static str {
        if self.lacks_shared_bytes() {
            "Give its size in bytes: the third number in `<<<…>>>`, or an experiment's \
             `shared_bytes`."
        } else if self.is_through_null() {
            "Check that the pointer is given a value. A function that allocates for its caller \
             needs the pointer's address."
        } else {
            "Guard the access with a test of the index, or size the array for the launch."
        }
    }

    fn index(&self, subscript: &Subscript) -> i64 {
        let bits = self.now.group.register(subscript.index)[self.lane];
        self.now.kernel.ty(subscript.index).signed(bits)
    }

    fn account(&self, broken: Option<&Subscript>) -> Account {
        let name = &self.memory.name;
        match broken {
            Some(subscript) if subscript.len == 0 => self.huge_index(self.index(subscript)),
            _ if self.lacks_shared_bytes() => {
                let element = self.memory.element(self.offset, self.bytes);
                let rest = format!("`{element}`, but the launch gives `{name}` no bytes.");
                Account { rest, element }
            }
            Some(subscript) if self.is_outermost(subscript) => {
                self.past(format!("{name}[{}]", self.index(subscript)), subscript.len)
            }
            Some(subscript) => {
                let index = self.index(subscript);
                let last = subscript.len - 1;
                let rest = format!("`{name}` at index {index}, where the indices are 0 to {last}.");
                Account { rest, element: self.now.program.source.quote(self.span) }
            }
            None => self.outside_memory(),
        }
    }

    /// Whether `subscript` is the only one, and counts the memory's own elements.
    fn is_outermost(&self, subscript: &Subscript) -> bool {
        self.address.subscripts.len() == 1
            && self.memory.element_count() == Some(subscript.len)
            && self.memory.ty.elements().is_some()
    }

    fn past(&self, element: String, len: u32) -> Account {
        let count = words::count(len, "element");
        Account { rest: format!("`{element}`, but `{}` has {count}.", self.memory.name), element }
    }

    /// An index so large that its offset would wrap round.
    fn huge_index(&self, index: i64) -> Account {
        let element = format!("{}[{index}]", self.memory.name);
        let mut account = self.past(element, self.memory.element_count().unwrap_or(1));
        if index >> 16 == 0xFFFF {
            account.rest += " An unsigned index that goes below 0 wraps round to this.";
        }
        account
    }

    fn outside_memory(&self) -> Account {
        let Memory { name, size, .. } = self.memory;
        let element = self.memory.element(self.offset, self.bytes);
        let rest = match self.memory.element_count() {
            _ if self.is_through_null() => "through a null pointer.".to_owned(),
            Some(len) => return self.past(element, len),
            None => {
                let bytes = words::count(*size, "byte");
                format!("byte {} of `{name}`, which has {bytes}.", self.offset as i32)
            }
        };
        Account { rest, element }
    }
}

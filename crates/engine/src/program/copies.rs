//! `cudaMemcpy` and `cudaMemset`, with the checks that the runtime makes and some that it does not.

use super::faults::byte_range;
use super::memory::Target;
use super::output::{CallKind, Direction};
use super::runtime::{Halt, Serving, Status};
use crate::heap::{AllocationId, Intent};
use base::finding::{Finding, Kind, Label};
use base::words;
use host::Pointer;
use std::ops::Range;

/// One end of a copy.
struct Stretch {
    target: Target,
    /// Within its allocation or variable.
    bytes: Range<u32>,
    is_for_host: bool,
    is_for_device: bool,
}

impl Stretch {
    fn allocation(&self) -> Option<AllocationId> {
        if let Target::Allocation(allocation) = self.target { Some(allocation.id) } else { None }
    }
}

impl Direction {
    /// As `cudaMemcpyKind` numbers them. `None` leaves it to the pointers, as the runtime also does
    /// for a copy that is said to be within the host.
    fn numbered(kind: u64) -> Option<Direction> {
        match kind {
            1 => Some(Direction::ToDevice),
            2 => Some(Direction::ToHost),
            3 => Some(Direction::WithinDevice),
            _ => None,
        }
    }

    fn between(is_from_device: bool, is_to_device: bool) -> Direction {
        match (is_from_device, is_to_device) {
            (false, false) => Direction::WithinHost,
            (false, true) => Direction::ToDevice,
            (true, false) => Direction::ToHost,
            (true, true) => Direction::WithinDevice,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Direction::WithinHost => "cudaMemcpyHostToHost",
            Direction::ToDevice => "cudaMemcpyHostToDevice",
            Direction::ToHost => "cudaMemcpyDeviceToHost",
            Direction::WithinDevice => "cudaMemcpyDeviceToDevice",
        }
    }

    fn fits(self, from: &Stretch, to: &Stretch) -> bool {
        match self {
            Direction::WithinHost => from.is_for_host && to.is_for_host,
            Direction::ToDevice => from.is_for_host && to.is_for_device,
            Direction::ToHost => from.is_for_device && to.is_for_host,
            Direction::WithinDevice => from.is_for_device && to.is_for_device,
        }
    }
}

impl Serving<'_> {
    /// `deed` begins the sentence if it is not there, as in "This copy reads".
    fn stretch(&self, pointer: Pointer, len: u64, deed: &str) -> Result<Stretch, Box<Finding>> {
        let target = self.target(pointer.number);
        let what = self.name_of(target);
        let (size, is_for_host, is_for_device) = match target {
            Target::Allocation(own) if own.freed_at.is_none() => {
                (own.size, own.is_for_host(), own.is_for_device())
            }
            Target::Variable { size: size @ 1.., .. } => (size, true, false),
            Target::Null | Target::Nothing => {
                return Err(self.fault(format!("{deed} through {what}.")).into());
            }
            _ => {
                return Err(self
                    .with_history(self.fault(format!("{deed} {what}.")), target)
                    .into());
            }
        };
        if len.saturating_add(pointer.offset.into()) > size.into() {
            let range = byte_range(pointer.offset, len);
            let message =
                format!("{deed} {range} of {what}, which has {}.", words::count(size, "byte"));
            let help =
                "Check both sizes, and that they count bytes. A pointer is passed without `&`.";
            return Err(self.with_history(self.fault(message).help(help), target).into());
        }
        Ok(Stretch {
            target,
            bytes: pointer.offset..pointer.offset + len as u32,
            is_for_host,
            is_for_device,
        })
    }

    async fn address_of(&mut self, stretch: &Stretch, intent: Intent) -> Result<u32, Halt> {
        let start = match stretch.target {
            Target::Allocation(allocation) => {
                self.heap.bring_to_arena(allocation.id, intent).await?
            }
            Target::Variable { address, .. } => address,
            Target::Null | Target::Nothing => unreachable!("a stretch is somewhere"),
        };
        Ok(start + stretch.bytes.start)
    }

    pub async fn copy(
        &mut self,
        to: Pointer,
        from: Pointer,
        len: u64,
        kind: u64,
    ) -> Result<u64, Halt> {
        self.wait_for_device();
        if len == 0 || self.runtime.is_device_lost {
            return Ok(self.runtime.status(Status::Success));
        }
        let ends = self
            .stretch(to, len, "This copy writes")
            .and_then(|to| Ok((to, self.stretch(from, len, "This copy reads")?)));
        let (to, from) = match ends {
            Ok(ends) => ends,
            Err(finding) => return Ok(self.refuse(*finding, Status::InvalidValue)),
        };
        let actual = Direction::between(!from.is_for_host, !to.is_for_host);
        let direction = Direction::numbered(kind).unwrap_or(actual);
        if !direction.fits(&from, &to) {
            let finding = self.wrong_direction(direction, actual, &from, &to);
            return Ok(self.refuse(finding, Status::InvalidValue));
        }

        let bytes = len as u32;
        self.record(CallKind::Copy { direction, bytes })?;
        self.follow_written(&from, &to);
        let from = self.address_of(&from, Intent::Read).await?;
        let to = self.address_of(&to, Intent::Write).await?;
        self.heap.arena.copy(to, from, bytes);
        Ok(self.runtime.status(Status::Success))
    }

    fn wrong_direction(
        &self,
        stated: Direction,
        actual: Direction,
        from: &Stretch,
        to: &Stretch,
    ) -> Finding {
        let message = format!(
            "This copy is `{}`, but it goes from {} to {}.",
            stated.name(),
            self.name_of(from.target),
            self.name_of(to.target),
        );
        let help = match stated.fits(to, from) {
            true => format!(
                "The destination comes first. Swap the pointers, or use `{}`.",
                actual.name()
            ),
            false => format!("Check both pointers. As they stand, it is `{}`.", actual.name()),
        };
        self.fault(message).help(help)
    }

    /// The destination has a value wherever the source has one.
    fn follow_written(&mut self, from: &Stretch, to: &Stretch) {
        let written: Vec<Range<u32>> = match from.allocation() {
            Some(id) => self.heap.written(id).within(from.bytes.clone()).collect(),
            None => vec![from.bytes.clone()],
        };
        // After a launch that failed, this would only repeat its finding.
        if written.is_empty() && to.is_for_host && !self.runtime.kernels.has_failed {
            let message = format!(
                "This copy reads {}, which nothing has written.",
                self.name_of(from.target)
            );
            let help = "Check that it is the kernel's output, and that the launch comes first.";
            let finding =
                Finding::new(Kind::UninitializedRead, message).help(help).label(self.span, "");
            self.runtime.findings.add(self.with_history(finding, from.target));
        }
        if let Some(id) = to.allocation() {
            let text =
                format!("this copy writes {}", byte_range(to.bytes.start, to.bytes.len() as u64));
            self.heap.set_history(id, Label { span: self.span, text });
            let moved = |byte: u32| byte - from.bytes.start + to.bytes.start;
            for part in written {
                self.heap.mark_written(id, moved(part.start)..moved(part.end));
            }
        }
    }

    pub async fn fill(&mut self, to: Pointer, byte: u8, len: u64) -> Result<u64, Halt> {
        if len == 0 || self.runtime.is_device_lost {
            return Ok(self.runtime.status(Status::Success));
        }
        let to = match self.stretch(to, len, "`cudaMemset` writes") {
            Ok(to) => to,
            Err(finding) => return Ok(self.refuse(*finding, Status::InvalidValue)),
        };
        let Some(id) = to.allocation().filter(|_| to.is_for_device) else {
            let message = format!("`cudaMemset` is given {}.", self.name_of(to.target));
            let finding =
                self.fault(message).help("It is for device memory. The host has `memset`.");
            return Ok(self.refuse(self.with_history(finding, to.target), Status::InvalidValue));
        };
        let bytes = len as u32;
        self.record(CallKind::Fill { bytes })?;
        self.heap.mark_written(id, to.bytes.clone());
        let text = format!("this sets {}", byte_range(to.bytes.start, len));
        self.heap.set_history(id, Label { span: self.span, text });
        let address = self.address_of(&to, Intent::Write).await?;
        self.heap.arena.fill(address, bytes, byte);
        Ok(self.runtime.status(Status::Success))
    }
}

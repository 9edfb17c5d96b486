//! What host code asks of the runtime. The rest of its library is written in C on top of these.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// `(allocator, bytes)` gives a pointer, or null.
    Allocate,
    /// `(allocator, pointer)` gives an error code.
    Release,
    /// `(pointer)` gives the size of its allocation.
    SizeOf,
    /// `(to, from, bytes, direction)` gives an error code.
    Copy,
    /// `(to, byte, bytes)` gives an error code.
    Fill,
    /// Waits for the device, and gives an error code.
    Synchronise,
    /// Says that the program has made a stream.
    AddStream,
    /// `(is_cleared)` gives the code of the last error.
    LastError,
    /// `(format, values…)` gives how many bytes it printed, as do the next three.
    Print,
    /// `(stream, format, values…)`.
    PrintToStream,
    /// `(text, format, values…)`.
    PrintToText,
    /// `(text, room, format, values…)`.
    PrintToBoundedText,
    /// `(stream, data, bytes)`.
    Write,
    /// `(text, len)` gives the number that `text` begins with, and stores how long it is.
    ReadNumber,
    /// Gives the milliseconds since the program began.
    Clock,
    /// Gives `argc`.
    ArgumentCount,
    /// Gives `argv`.
    Arguments,
    /// `(code)` does not return.
    Exit,
}

impl Service {
    /// The one that the library calls as `__service_NAME`.
    pub fn named(name: &str) -> Option<Service> {
        Some(match name {
            "allocate" => Service::Allocate,
            "release" => Service::Release,
            "size_of" => Service::SizeOf,
            "copy" => Service::Copy,
            "fill" => Service::Fill,
            "synchronise" => Service::Synchronise,
            "add_stream" => Service::AddStream,
            "last_error" => Service::LastError,
            "write" => Service::Write,
            "read_number" => Service::ReadNumber,
            "clock" => Service::Clock,
            "exit" => Service::Exit,
            _ => return None,
        })
    }
}

/// The function that made an allocation, which decides who may touch it and what frees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    Malloc,
    Device,
    Managed,
    Pinned,
    New,
}

impl Allocator {
    /// Whether it is one of the CUDA runtime's, all of whose memory a kernel can reach.
    pub fn is_runtimes(self) -> bool {
        !matches!(self, Allocator::Malloc | Allocator::New)
    }

    /// As the library numbers them.
    pub fn numbered(number: u64) -> Option<Allocator> {
        match number {
            0 => Some(Allocator::Malloc),
            1 => Some(Allocator::Device),
            2 => Some(Allocator::Managed),
            3 => Some(Allocator::Pinned),
            4 => Some(Allocator::New),
            _ => None,
        }
    }
}

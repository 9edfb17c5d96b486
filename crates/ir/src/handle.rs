//! Typed indices into the tables of a program and its kernels.

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    /// One of a kernel's `registers`.
    Reg,
    /// One of a program's `memories`.
    MemoryId,
    /// Names a block or loop. It is less than the kernel's `label_count`.
    Label,
    /// One of a kernel's `sites`.
    SiteId,
    /// One of a kernel's `variables`.
    VariableId,
    /// One of a program's `kernels`.
    KernelId,
}

impl Label {
    /// The kernel's whole body.
    pub const KERNEL: Label = Label(0);
}

impl MemoryId {
    const THROUGH: u32 = 1 << 31;

    /// Whichever memory has the number that `number` holds. A front end resolves these before it
    /// finishes a kernel; [host code](crate::host) keeps them.
    pub fn through(number: Reg) -> MemoryId {
        MemoryId(MemoryId::THROUGH | number.0)
    }

    /// The register that it goes [through](Self::through), if it is not one of a program's own.
    pub fn pointer(self) -> Option<Reg> {
        (self.0 & MemoryId::THROUGH != 0).then_some(Reg(self.0 & !MemoryId::THROUGH))
    }
}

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

//! WebAssembly cannot run code that is in its memory.

pub(crate) enum Executable {}

impl Executable {
    pub fn new(_code: &[u8]) -> Option<Self> {
        None
    }

    pub fn as_ptr(&self) -> *const u8 {
        match *self {}
    }
}

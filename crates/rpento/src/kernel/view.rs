//! The cells as they are stored, which may not be as the rule sees them.

/// How the stored cells relate to those that the rule speaks of.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub invert_input: bool,
    pub invert_output: bool,
    pub transposed: bool,
}

impl View {
    pub fn offset(self, dx: i32, dy: i32) -> (i32, i32) {
        if self.transposed { (dy, dx) } else { (dx, dy) }
    }
}

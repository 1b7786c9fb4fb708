//! What a client has said that it can do.

use super::question::QuestionKind;

/// A set of the flags below. A session id holds the number, so their values are fixed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Capabilities(pub u8);

impl Capabilities {
    pub const FORMS: u8 = 1;
    /// Forms with a choice of several values, which came a revision later.
    pub const LISTS: u8 = 2;
    pub const URLS: u8 = 4;
    pub const SAMPLING: u8 = 8;
    pub const SAMPLING_WITH_TOOLS: u8 = 16;
    pub const ROOTS: u8 = 32;
    pub const TASKS: u8 = 64;

    pub fn has(self, flags: u8) -> bool {
        self.0 & flags == flags
    }

    pub fn needed_for(kind: QuestionKind) -> u8 {
        match kind {
            QuestionKind::Confirmation | QuestionKind::Form => Self::FORMS,
            QuestionKind::Url => Self::URLS,
            QuestionKind::Sampling => Self::SAMPLING,
            QuestionKind::Roots => Self::ROOTS,
        }
    }
}

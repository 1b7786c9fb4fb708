//! One thing that is wrong with a value.

use super::Node;

#[derive(PartialEq)]
pub(crate) struct Fault {
    pub token: u32,
    /// A key that is missing from the object at `token`.
    pub missing: Option<&'static str>,
    pub text: String,
}

impl Fault {
    pub fn new(value: Node<'_>, text: impl Into<String>) -> Self {
        Self {
            token: value.index,
            missing: None,
            text: text.into(),
        }
    }
}

pub type Decoded<T> = Result<T, Unfit>;

/// A value that the schema allows and the Rust type cannot hold.
pub struct Unfit(pub(crate) Box<Fault>);

impl Unfit {
    #[cold]
    pub(crate) fn new(node: Node<'_>, text: impl Into<String>) -> Self {
        Self(Box::new(Fault::new(node, text)))
    }
}

impl Node<'_> {
    /// The fault for a value that no Rust value stands for.
    #[cold]
    pub fn unfit(self) -> Unfit {
        Unfit::new(
            self,
            format!(
                "{} does not fit the type that the server uses for it",
                self.excerpt()
            ),
        )
    }
}

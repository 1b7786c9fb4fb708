//! Tests that a declared schema makes possible.
//!
//! ```no_run
//! # async fn example(server: toolc::Server) {
//! toolc::testing::exercise(&server).await.assert_ok();
//! # }
//! ```
//!
//! With this feature, generated code also has a module `calls`, with a [`Typed`] for each tool.

mod exercise;
mod generate;
mod report;
mod scalars;
mod shrink;
pub(crate) mod typed;

pub use exercise::{Exercise, exercise};
pub use generate::arguments;
pub use report::{Finding, Report};
pub use typed::Typed;

use crate::Value;
use crate::json::{DEEPEST, Document};
use crate::schema::{Rules, Schema};

/// Whether a value passes as it stands.
fn fits(schemas: &[Rules], value: &Value) -> bool {
    let json = value.to_string();
    Document::parse(&json, DEEPEST).is_ok_and(|document| {
        schemas
            .iter()
            .all(|rules| document.root().matches(&Schema(rules)))
    })
}

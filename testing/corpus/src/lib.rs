//! Generated servers for the public tool definitions and the JSON Schema test suite.
//!
//! It is empty unless `TOOLC_DATA` is set when it is built.

use toolc::__private::{Deserialize, Serialize};
use toolc::{Context, Server, ToolError, Value};

/// Handlers that show what they were given.
pub struct Echo;

/// What a handler with a declared output is to return.
pub struct Output(pub Value);

/// A server's name, and a function that makes it.
pub type Entry = (&'static str, fn() -> Server);

/// Totals over the real tools.
#[derive(Debug)]
pub struct Counts {
    pub needing_full_schema: usize,
    pub fields: usize,
    pub value_fields: usize,
    pub warnings: usize,
}

/// The decoded arguments, encoded again, as a shown error: that fits any output type.
pub fn echo(arguments: &impl Serialize) -> ToolError {
    serde_json::to_string(arguments).map_or_else(ToolError::from, ToolError::new)
}

pub fn output_or_echo<T: for<'a> Deserialize<'a>>(
    arguments: &impl Serialize,
    cx: &Context,
) -> toolc::Result<T> {
    match cx.get::<Output>() {
        Some(Output(value)) => {
            T::deserialize(value).map_err(|error| ToolError::new(error.to_string()))
        }
        None => Err(echo(arguments)),
    }
}

include!(concat!(env!("OUT_DIR"), "/corpus.rs"));

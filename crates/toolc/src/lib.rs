//! The runtime of MCP servers that `toolc-build` generates from a `tools.yaml`.
//!
//! Declare the tools, and let `build.rs` call `toolc_build::compile("tools.yaml")`:
//!
//! ```yaml
//! server:
//!   name: greeter
//! tools:
//!   greet:
//!     description: Greet someone by name.
//!     input:
//!       name: str
//! ```
//!
//! [`include_tools!`] then brings in a trait `GreeterTools` with a method `greet`, a
//! struct `GreetArgs`, and a function `server` that turns your implementation into a
//! [`Server`]. Handlers get a [`Context`], and return [`Content`], their declared
//! output, or a [`ToolError`].
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `http` | Streamable HTTP: `serve --http ADDR`, `Server::serve_http`, `Server::http_service` |
//! | `rmcp` | Generated tools inside an rmcp server: `Server::rmcp_tools`, `Server::rmcp_call` |
//! | `full-schema` | The rare JSON Schema keywords, such as `not` and `if` |

#![warn(missing_docs)]

mod call;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod codec;
mod command;
mod content;
mod context;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod dispatch;
mod error;
mod future;
mod gauge;
mod hook;
#[cfg(feature = "http")]
mod http;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod json;
mod limits;
mod log;
mod outcome;
mod patch;
mod progress;
#[cfg(any(feature = "http", feature = "rmcp"))]
mod rmcp;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod schema;
mod server;
mod signal;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod spec;
mod tool;
mod version;
mod wire;

pub use content::{Block, Content};
pub use context::Context;
pub use error::{DuplicateTool, InvalidValue, Result, ToolError, UnknownTool};
pub use hook::Call;
#[cfg(feature = "http")]
pub use http::{HttpOptions, HttpService};
pub use limits::Limits;
pub use outcome::{Outcome, Status};
pub use patch::Patch;
pub use progress::Progress;
pub use serde_json::{Value, json};
pub use server::Server;
pub use tool::{FromCall, Tool, ToolSet};

/// Includes the code generated from `tools.yaml`, or from the manifest with the given file stem.
///
/// Put it in a module of its own: `mod tools { toolc::include_tools!(); }`.
#[macro_export]
macro_rules! include_tools {
    () => {
        $crate::include_tools!("tools");
    };
    ($stem:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $stem, ".rs"));
    };
}

/// The text that the build rendered from a template: `"prompt.md"` for `templates/prompt.md.j2`.
#[macro_export]
macro_rules! include_template {
    ($name:literal) => {
        ::core::include_str!(::core::concat!(
            ::core::env!("OUT_DIR"),
            "/templates/",
            $name
        ))
    };
}

/// For generated code and `toolc-agent` only. Items here may be added to, and are never changed.
#[doc(hidden)]
pub mod __private {
    pub use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

    pub use crate::codec::{Codec, Decoded, Foreign, Writer, deserialize, serialize};
    pub use crate::dispatch::{
        Invocation, Started, content, parse_call, tool_set, typed, unknown_call, wrapped,
    };
    pub use crate::error::unknown_variant;
    pub use crate::json::Node;
    pub use crate::json::kinds::*;
    pub use crate::log::masked as log_masked;
    pub use crate::spec::ServerSpec;
    pub use crate::{__needs_full_schema as needs_full_schema, __serde_impls as serde_impls};

    pub mod rules {
        pub use crate::json::Number::*;
        pub use crate::json::kinds::*;
        pub use crate::schema::Member::*;
        pub use crate::schema::Rule::*;
        pub use crate::schema::{Branch, FullSchema, NOTHING, Pattern, Schema};
        pub use crate::spec::ToolSpec;
    }
}

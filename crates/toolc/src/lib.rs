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
//! | `oauth` | Access tokens from an issuer: `serve --issuer URL --resource URL`, `OAuth` |
//! | `forward` | Tools that call an HTTP API: `http` in a manifest, `--upstream URL`, `Credentials` |
//! | `redis` | State that replicas share: `--store URL`, `Store::redis` |
//! | `telemetry` | A log line and metrics for each call: `--log json`, `--metrics ADDR`, `Server::telemetry` |
//! | `otlp` | Spans, sent to the collector that the `OTEL_*` variables name |
//! | `clap` | [`ServerArgs`] as `clap::Args`, to flatten into your own flags |
//! | `rmcp` | Generated tools inside an rmcp server: `Server::rmcp_tools`, `Server::rmcp_call` |
//! | `uuid`, `jiff`, `url` | The manifest's types `uuid`; `date`, `datetime` and `duration`; `url`. Each crate is re-exported |
//! | `testing` | The module `testing`, and the generated `calls` |
//! | `full-schema` | The rare JSON Schema keywords, such as `not` and `if` |

#![warn(missing_docs)]

#[allow(missing_docs, reason = "reached only through `__private`")]
mod codec;
mod command;
#[cfg(feature = "forward")]
mod forward;
mod handler;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod json;
mod limits;
mod optional;
mod protocol;
mod questions;
mod record;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod schema;
mod server;
mod store;
mod support;
#[cfg(feature = "telemetry")]
mod telemetry;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
mod transport;
mod version;

pub use codec::{Patch, lenient};
pub use command::ServerArgs;
#[cfg(feature = "forward")]
pub use forward::{Credentials, Upstream, UpstreamReply, UpstreamRequest};
pub use handler::ask::{Asked, Form};
pub use handler::caller::Caller;
pub use handler::content::{Block, Content};
pub use handler::context::Context;
pub use handler::error::{
    DuplicateName, DuplicateTool, InvalidValue, Result, ToolError, UnknownTool,
};
pub use handler::log::LogLevel;
pub use handler::outcome::Outcome;
pub use handler::progress::Progress;
pub use handler::prompt::{Completion, Messages};
pub use handler::provider::Provider;
pub use handler::resource::{Contents, Listed, Page};
pub use handler::status::Status;
pub use handler::structured::Structured;
#[cfg(feature = "jiff")]
pub use jiff;
pub use limits::Limits;
pub use questions::question::{Answer, Question, QuestionKind};
pub use record::Record;
#[cfg(feature = "decimal")]
pub use rust_decimal;
pub use serde_json::{Value, json};
pub use server::Server;
pub use server::call::hook::Call;
pub use server::changes::Changes;
pub use server::item::{Item, ItemKind};
pub use store::Store;
pub use tool::sets::{PromptSet, ResourceSet};
pub use tool::{FromCall, Tool, ToolSet};
pub use transport::direct::RequestError;
#[cfg(feature = "oauth")]
pub use transport::http::OAuth;
#[cfg(feature = "http")]
pub use transport::http::{HttpOptions, HttpService, Verifier};
#[cfg(feature = "url")]
pub use url;
#[cfg(feature = "uuid")]
pub use uuid;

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

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[doc(hidden)]
pub use __private::needs_full_schema as __needs_full_schema;

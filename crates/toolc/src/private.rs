//! All that generated code and `toolc-agent` may use. Users commit generated code, so items here
//! are only added to. So are the public methods and variants of what they name.

pub use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

#[cfg(not(feature = "testing"))]
pub use crate::__nothing as if_testing;
pub use crate::__serde_impls as serde_impls;
pub use crate::__start as start;
pub use crate::codec::{Codec, Decoded, Foreign, Writer, blank, constant, deserialize, serialize};
#[cfg(feature = "forward")]
pub use crate::forward::{upstream, with_routes};
pub use crate::handler::ask::FormSpec;
pub use crate::handler::error::unknown_variant;
pub use crate::json::Node;
pub use crate::json::kinds::*;
pub use crate::optional::{with_prompts, with_resources};
pub use crate::server::late::Late;
pub use crate::server::settings::settings;
pub use crate::server::spec::ServerSpec;
#[cfg(feature = "redis")]
pub use crate::store::redis::Redis;
pub use crate::tool::dispatch::{
    Boxed, Invocation, Started, content, parse_call, tool_set, typed, unknown_call, wrapped,
};
pub use crate::tool::sets::{Cursor, contents, messages, page, prompt_set, resource_set};
pub use crate::transport::check_start;
pub use crate::transport::local::Local;
#[cfg(feature = "testing")]
pub use crate::{
    __everything as if_testing,
    testing::typed::{Typed, read_outcome, read_typed, read_wrapped, typed_tool},
};

/// Logs a masked error, and gives its id.
pub fn log_masked(cause: std::fmt::Arguments<'_>) -> String {
    crate::support::log::masked(cause).to_string()
}

/// For `toolc eval`, which judges arguments as a server does and runs no handler.
pub mod judge {
    pub use crate::schema::{Form, Member, Rule};

    /// The arguments as a handler would get them, after any repair, or the refusal that a model would read.
    pub fn admit(spec: &super::rules::ToolSpec, arguments: &str) -> Result<String, String> {
        spec.repaired(arguments, &crate::Limits::new())
            .map_err(|refusal| refusal.text())
    }

    /// How deep arguments may be.
    pub fn nesting() -> usize {
        crate::Limits::new().nesting
    }
}

/// For a crate that serves tools with no handler, as `toolc-sql` does.
#[cfg(feature = "service")]
pub mod service {
    pub use crate::server::service::{
        Answer, Arguments, Served, bound, failure, shared, variable, with_served,
    };
    pub use crate::tool::service::{Checked, Service};
}

pub mod rules {
    #[cfg(any(
        feature = "decimal",
        feature = "jiff",
        feature = "url",
        feature = "uuid"
    ))]
    pub use crate::codec::forms::*;
    #[cfg(feature = "forward")]
    pub use crate::forward::tables::{Api, Encoding, Grant, Paging, Place, Route, Style, Term};
    pub use crate::json::Number::*;
    pub use crate::json::kinds::*;
    pub use crate::optional::{FIT, TASKS};
    pub use crate::schema::Member::*;
    pub use crate::schema::Rule::*;
    pub use crate::schema::{Branch, FullSchema, NOTHING, Pattern, Schema};
    pub use crate::tool::binding::{Binding, Bindings, Source};
    pub use crate::tool::settings::{Setting, Settings};
    pub use crate::tool::spec::{About, ToolSpec};
    pub use crate::tool::text::Part;
}

// A build script cannot see toolc's features, so generated code asks through these.
macro_rules! needs {
    ($($feature:literal $name:ident,)*) => {$(
        #[cfg(feature = $feature)]
        pub use crate::__nothing as $name;
        #[cfg(not(feature = $feature))]
        pub use ::core::compile_error as $name;
    )*};
}

needs! {
    "decimal" needs_decimal,
    "forward" needs_forward,
    "full-schema" needs_full_schema,
    "jiff" needs_jiff,
    "url" needs_url,
    "uuid" needs_uuid,
}

#[doc(hidden)]
#[macro_export]
macro_rules! __nothing {
    ($($ignored:tt)*) => {};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __everything {
    ($($kept:tt)*) => { $($kept)* };
}

/// A debug build boxes a handler's future, which keeps rebuilds short.
#[cfg(debug_assertions)]
#[doc(hidden)]
#[macro_export]
macro_rules! __start {
    ($call:ident, $codec:ty, $method:expr, $boxer:expr, $reply:expr) => {
        $call.start_boxed::<$codec, _>($boxer, $reply)
    };
}

/// An optimized build saves that allocation.
#[cfg(not(debug_assertions))]
#[doc(hidden)]
#[macro_export]
macro_rules! __start {
    ($call:ident, $codec:ty, $method:expr, $boxer:expr, $reply:expr) => {
        $call.start::<$codec, _>($method, $reply)
    };
}

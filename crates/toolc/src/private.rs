//! All that generated code and `toolc-agent` may use. Users commit generated code, so items here
//! are only added to. So are the public methods and variants of what they name.

pub use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

pub use crate::codec::{Codec, Decoded, Foreign, Writer, deserialize, serialize};
#[cfg(feature = "forward")]
pub use crate::forward::{upstream, with_routes};
pub use crate::handler::ask::FormSpec;
pub use crate::handler::error::unknown_variant;
pub use crate::json::Node;
pub use crate::json::kinds::*;
pub use crate::optional::{with_prompts, with_resources};
pub use crate::server::spec::ServerSpec;
#[cfg(feature = "redis")]
pub use crate::store::redis::Redis;
pub use crate::support::log::masked as log_masked;
pub use crate::tool::dispatch::{
    Invocation, Started, content, parse_call, tool_set, typed, unknown_call, wrapped,
};
pub use crate::tool::sets::{Cursor, contents, messages, page, prompt_set, resource_set};
pub use crate::transport::check_start;
pub use crate::transport::local::Local;
pub use crate::{
    __needs_forward as needs_forward, __needs_full_schema as needs_full_schema,
    __serde_impls as serde_impls,
};

pub mod rules {
    #[cfg(feature = "forward")]
    pub use crate::forward::tables::{Api, Encoding, Place, Route, Style, Term};
    pub use crate::json::Number::*;
    pub use crate::json::kinds::*;
    pub use crate::optional::TASKS;
    pub use crate::schema::Member::*;
    pub use crate::schema::Rule::*;
    pub use crate::schema::{Branch, FullSchema, NOTHING, Pattern, Schema};
    pub use crate::tool::spec::{About, ToolSpec};
    pub use crate::tool::text::Part;
}

/// Fails the build unless the feature `forward` is on. A build script cannot see that.
#[cfg(not(feature = "forward"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_forward {
    ($message:literal) => {
        ::core::compile_error!($message);
    };
}

/// Does nothing, because the feature `forward` is on.
#[cfg(feature = "forward")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_forward {
    ($message:literal) => {};
}

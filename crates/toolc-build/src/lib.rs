//! Compiles a `tools.yaml` to typed Rust handlers, from a build script.
//!
//! Add `toolc` to `[dependencies]` and `toolc-build` to `[build-dependencies]`. Declare a
//! tool in `tools.yaml`:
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
//! Compile it in the `main` of `build.rs`:
//!
//! ```no_run
//! toolc_build::compile("tools.yaml");
//! ```
//!
//! In the crate, `mod tools { toolc::include_tools!(); }` then holds the trait
//! `GreeterTools` to implement, and `tools::server(handlers).run()` serves it. [`Config`]
//! has the options, such as templates.

mod compilation;
mod config;
mod diagnostic;
mod emit;
mod export;
mod files;
mod graph;
mod keywords;
mod kinds;
mod limits;
mod link;
mod lint;
mod loader;
mod lower;
mod model;
mod names;
mod node;
mod number;
mod pattern;
mod pointer;
mod read;
mod resolve;
mod save;
mod shape;
mod source;
mod templates;
mod view;
mod yaml;

pub use config::{Compiled, Config, Error, compile};

/// The compiler's insides, for the `toolc` command of exactly this version. They change freely.
#[doc(hidden)]
pub mod __private {
    pub use crate::compilation::Compilation;
    pub use crate::diagnostic::{Diagnostic, Report};
    pub use crate::diagnostic::{Lint, Target};
    pub use crate::files::{files_in, normalize, read_bytes, read_text};
    pub use crate::kinds::Kinds;
    pub use crate::limits::{INLINED, INLINED_IN_ALL, with_stack};
    pub use crate::loader::ReadFile;
    pub use crate::lower::TYPES;
    pub use crate::resolve::uri::join as join_uri;

    pub use crate::model::integer_bounds;
    pub use crate::node::{Entry, Node, Value, is_invisible};
    pub use crate::number::Number;
    pub use crate::pattern::Spelling;
    pub use crate::read::{
        ANNOTATION_KEYS, DATABASE_KEYS, EVAL_KEYS, EXPECTED_CALL_KEYS, PAGE_KEYS, PROMPT_KEYS,
        RESOURCE_KEYS, ROUTE_KEYS, SERVER_KEYS, TOOL_KEYS, TOP_KEYS, UPSTREAM_KEYS,
    };
    pub use crate::save::save;
    pub use crate::source::Sources;
    pub use crate::templates::{environment, render as render_templates, to_template_value};
    pub use crate::view::view;

    pub mod emit {
        pub use crate::emit::{Names, input_rules, rust, signature};
    }
    pub mod export {
        pub use crate::export::definition;
    }
    pub mod field_keys {
        pub use crate::lower::field_keys::{PASSED, Takes, all};
    }
    pub mod keywords {
        pub use crate::keywords::*;
    }
    pub mod model {
        pub use crate::model::*;
    }
    pub mod names {
        pub use crate::names::{pascal, snake, written};
    }
    pub mod yaml {
        pub use crate::yaml::{parse, plain_value};
    }
}

//! Everything that this server does is in `tools.yaml` and `schema.sql`.

mod tools {
    toolc::include_tools!();
}

pub use tools::server;

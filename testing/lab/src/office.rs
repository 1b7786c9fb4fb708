//! A confirmation, a bound field, a role and a resource, for the tests of agents.

use toolc::{Content, Context, Result, Server};

pub use tools::ToolCall;

mod tools {
    toolc::include_tools!("office");
}

struct Office;

pub fn server() -> Server {
    tools::server(Office)
}

impl tools::OfficeTools for Office {
    async fn shred(&self, args: tools::ShredArgs, _: &Context) -> Result<Content> {
        Ok(format!("{} shredded {} pages.", args.clerk, args.pages).into())
    }

    async fn hire(&self, _: tools::HireArgs, _: &Context) -> Result<Content> {
        Ok("Hired.".into())
    }
}

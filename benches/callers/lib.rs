use toolc::{Content, Context, Result};

pub mod tools {
    toolc::include_tools!();
}

pub fn server() -> toolc::Server {
    tools::server(Handlers)
}

struct Handlers;

impl tools::BenchTools for Handlers {
    async fn add(&self, args: tools::AddArgs, _cx: &Context) -> Result<Content> {
        assert_eq!(args.tenant, "acme");
        Ok((args.a + args.b).to_string().into())
    }
}

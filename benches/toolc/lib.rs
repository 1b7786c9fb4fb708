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
        Ok((args.a + args.b).to_string().into())
    }

    async fn order(&self, args: tools::OrderArgs, _cx: &Context) -> Result<Content> {
        let total: f64 = args
            .lines
            .iter()
            .map(|line| line.quantity as f64 * line.price)
            .sum();
        Ok(format!("{} owes {total}", args.customer.name).into())
    }

    async fn echo(&self, args: tools::EchoArgs, _cx: &Context) -> Result<Content> {
        Ok(args.text.into())
    }
}

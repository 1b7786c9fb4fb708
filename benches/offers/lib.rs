use toolc::{Contents, Context, Messages, Result};

pub mod tools {
    toolc::include_tools!();
}

pub fn server() -> toolc::Server {
    tools::server(Handlers)
}

struct Handlers;

impl tools::BenchResources for Handlers {
    async fn user(&self, args: tools::UserResourceArgs, _cx: &Context) -> Result<Contents> {
        Ok(format!("User {}", args.id).into())
    }
}

impl tools::BenchPrompts for Handlers {
    async fn greeting(&self, args: tools::GreetingPromptArgs, _cx: &Context) -> Result<Messages> {
        Ok(Messages::new().user(format!("Greet {}.", args.name)))
    }
}

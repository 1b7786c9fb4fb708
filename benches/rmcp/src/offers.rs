//! The benchmark's resource and prompt.

use std::sync::LazyLock;

use rmcp::handler::server::router::prompt::PromptRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, prompt, prompt_handler, prompt_router, schemars};

pub struct Peer;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greeting {
    name: String,
}

#[prompt_router]
impl Peer {
    #[prompt(description = "Ask for a greeting.")]
    async fn greeting(&self, Parameters(args): Parameters<Greeting>) -> Vec<PromptMessage> {
        let text = format!("Greet {}.", args.name);
        vec![PromptMessage::new_text(Role::User, text)]
    }
}

static ROUTER: LazyLock<PromptRouter<Peer>> = LazyLock::new(Peer::prompt_router);

#[prompt_handler(router = ROUTER)]
impl ServerHandler for Peer {
    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let id = read.uri.strip_prefix("bench://users/");
        let id: Option<u64> = id.and_then(|id| id.parse().ok());
        let id = id.ok_or_else(|| ErrorData::resource_not_found("no such user", None))?;
        let contents = ResourceContents::text(format!("User {id}"), read.uri);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

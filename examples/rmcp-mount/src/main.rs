//! An rmcp server with a macro tool, a resource and a prompt of its own, and generated ones beside them.

use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt, prompt, prompt_handler, prompt_router, tool,
    tool_router,
};

mod tools {
    toolc::include_tools!();
}

struct Text;

impl tools::TextTools for Text {
    async fn repeat(
        &self,
        args: tools::RepeatArgs,
        _cx: &toolc::Context,
    ) -> toolc::Result<toolc::Content> {
        Ok(args.text.repeat(args.times).into())
    }
}

impl tools::TextResources for Text {
    async fn letter(
        &self,
        args: tools::LetterResourceArgs,
        _cx: &toolc::Context,
    ) -> toolc::Result<toolc::Contents> {
        Ok(char::from(b'a' + args.place - 1).to_string().into())
    }
}

struct Existing {
    generated: toolc::Server,
}

#[tool_router]
impl Existing {
    #[tool(description = "Say hello.")]
    fn hello(&self) -> String {
        "hello".to_owned()
    }
}

#[prompt_router]
impl Existing {
    #[prompt(description = "Ask for a greeting.")]
    async fn greeting(&self) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(Role::User, "Greet me.")]
    }
}

type Request = RequestContext<RoleServer>;

#[prompt_handler]
impl ServerHandler for Existing {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_prompts()
                .enable_resources()
                .enable_tools()
                .build(),
        )
    }

    // These two methods take the place of `#[tool_handler]`.
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            [
                Self::tool_router().list_all(),
                self.generated.rmcp_tools(&request),
            ]
            .concat(),
        ))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.generated.tool(&call.name) {
            Some(_) => self.generated.rmcp_call(call, request).await,
            None => {
                Self::tool_router()
                    .call(ToolCallContext::new(self, call, request))
                    .await
            }
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(vec![Resource::new(
            "memo://motto",
            "motto",
        )]))
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        self.generated
            .rmcp_list_resource_templates(page, request)
            .await
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        match read.uri.as_str() {
            "memo://motto" => Ok(ReadResourceResult::new(vec![ResourceContents::text(
                "Declare it once.",
                read.uri,
            )])
            .into()),
            _ => Ok(self
                .generated
                .rmcp_read_resource(read, request)
                .await?
                .into()),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    Existing {
        generated: tools::server(Text),
    }
    .serve(rmcp::transport::stdio())
    .await?
    .waiting()
    .await?;
    Ok(())
}

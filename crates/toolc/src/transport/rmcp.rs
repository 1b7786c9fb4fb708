//! Generated tools, resources and prompts, behind rmcp's types.

use super::direct;
use crate::server::call::ActiveCall;
use crate::version::Version;
use crate::{Block, Context, Outcome, Progress, Server, Tool, UnknownTool};
use rmcp::model::{
    self, CallToolResponse, CallToolResult, ContentBlock, Extensions, ProgressNotificationParam,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

impl Server {
    /// The tools that this caller may see, for an rmcp server's `list_tools`.
    pub fn rmcp_tools(&self, request: &RequestContext<RoleServer>) -> Vec<rmcp::model::Tool> {
        self.listed_tools(&context(self, request, request.extensions.clone()))
            .iter()
            .filter_map(to_rmcp_tool)
            .collect()
    }

    /// Calls a tool, for an rmcp server's `call_tool`. The request's extensions reach the [`Context`].
    ///
    /// # Errors
    ///
    /// With code -32602, if there is no such tool for this caller.
    pub async fn rmcp_call(
        &self,
        call: rmcp::model::CallToolRequestParams,
        mut request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = serde_json::Value::Object(call.arguments.unwrap_or_default()).to_string();
        let unknown = |unknown: UnknownTool| ErrorData::invalid_params(unknown.0, None);
        let extensions = std::mem::take(&mut request.extensions);
        let mut cx = context(self, &request, extensions);
        let reports = request
            .meta
            .get_progress_token()
            .map(|token| (token, cx.queue_progress()));
        if request.ct.is_cancelled() {
            cx.cancel();
        }
        let call = ActiveCall::for_host(self, &call.name, &arguments, cx).map_err(unknown)?;
        // Boxed, because rmcp moves this future several times, and waiting makes it large.
        let running = Box::pin(call.run_for_host(request.ct.cancelled(), None));
        let outcome = match reports {
            None => running.await,
            Some((token, queue)) => {
                let send = |report: Progress| {
                    let mut notification =
                        ProgressNotificationParam::new(token.clone(), report.done);
                    notification.total = report.total;
                    notification.message = report.message;
                    request.peer.notify_progress(notification)
                };
                Box::pin(queue.send_during(running, send)).await
            }
        };
        let outcome = outcome.map_err(unknown)?;
        let result = to_rmcp_result(outcome, &request);
        result
            .map(Into::into)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    /// For an rmcp server's `list_resources`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_list_resources(
        &self,
        params: Option<model::PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<model::ListResourcesResult, ErrorData> {
        answer(
            self,
            "resources/list",
            serde_json::to_string(&params),
            request,
        )
        .await
    }

    /// For an rmcp server's `list_resource_templates`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_list_resource_templates(
        &self,
        params: Option<model::PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<model::ListResourceTemplatesResult, ErrorData> {
        answer(
            self,
            "resources/templates/list",
            serde_json::to_string(&params),
            request,
        )
        .await
    }

    /// For an rmcp server's `read_resource`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_read_resource(
        &self,
        params: model::ReadResourceRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<model::ReadResourceResult, ErrorData> {
        answer(
            self,
            "resources/read",
            serde_json::to_string(&params),
            request,
        )
        .await
    }

    /// For an rmcp server's `list_prompts`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_list_prompts(
        &self,
        params: Option<model::PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<model::ListPromptsResult, ErrorData> {
        answer(
            self,
            "prompts/list",
            serde_json::to_string(&params),
            request,
        )
        .await
    }

    /// For an rmcp server's `get_prompt`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_get_prompt(
        &self,
        params: model::GetPromptRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<model::GetPromptResult, ErrorData> {
        answer(self, "prompts/get", serde_json::to_string(&params), request).await
    }

    /// For an rmcp server's `complete`.
    ///
    /// # Errors
    ///
    /// Those that toolc's own server gives.
    pub async fn rmcp_complete(
        &self,
        params: model::CompleteRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<model::CompleteResult, ErrorData> {
        answer(
            self,
            "completion/complete",
            serde_json::to_string(&params),
            request,
        )
        .await
    }
}

/// Puts a request through the protocol core. rmcp has taken its `_meta` out, and adds its era's keys to the result.
async fn answer<T: serde_core::de::DeserializeOwned>(
    server: &Server,
    method: &str,
    params: serde_json::Result<String>,
    mut request: RequestContext<RoleServer>,
) -> Result<T, ErrorData> {
    let internal = |error: serde_json::Error| ErrorData::internal_error(error.to_string(), None);
    let extensions = std::mem::take(&mut request.extensions);
    let cx = context(server, &request, extensions);
    let params = params.map_err(internal)?;
    let result = cx
        .cancel_at(
            request.ct.cancelled(),
            direct::request(server, method, &params, &cx),
        )
        .await;
    let result = result.map_err(|error| {
        let data = error.data.and_then(|data| serde_json::from_str(&data).ok());
        ErrorData::new(model::ErrorCode(error.code), error.message, data)
    })?;
    serde_json::from_str(&result).map_err(internal)
}

fn context(
    server: &Server,
    request: &RequestContext<RoleServer>,
    extensions: Extensions,
) -> Context {
    let mut cx = Context::new().with(extensions).serving(server);
    if !request.meta.is_empty()
        && let Ok(meta) = serde_json::to_string(&request.meta)
    {
        cx.set_meta(&meta);
    }
    cx
}

fn to_rmcp_tool(tool: &Tool) -> Option<rmcp::model::Tool> {
    serde_json::from_str(tool.definition())
        .inspect_err(|error| {
            crate::support::log::error(format_args!("rmcp cannot list {}: {error}", tool.name()))
        })
        .ok()
}

fn to_rmcp_result(
    outcome: Outcome,
    request: &RequestContext<RoleServer>,
) -> serde_json::Result<CallToolResult> {
    let (is_error, structured) = (outcome.is_error(), outcome.structured());
    let blocks = outcome.blocks.into_iter().map(|block| match block {
        Block::Text { text } => Ok(ContentBlock::text(text)),
        other => {
            let mut json = String::new();
            let version = request
                .protocol_version()
                .and_then(|version| Version::parse(version.as_str().as_bytes()));
            other.write(version.unwrap_or(Version::DEFAULT), &mut json);
            serde_json::from_str(&json)
        }
    });
    let blocks = blocks.collect::<Result<_, _>>()?;
    let mut result = if is_error {
        CallToolResult::error(blocks)
    } else {
        CallToolResult::success(blocks)
    };
    result.structured_content = structured;
    Ok(result)
}

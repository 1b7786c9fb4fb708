//! Generated tools, behind rmcp's types.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Extensions,
    ProgressNotificationParam, ProgressToken,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use crate::call::unless;
use crate::wire::Version;
use crate::{Block, Context, Outcome, Progress, Server, Tool, UnknownTool};

const MOST_QUEUED_REPORTS: usize = 256;

impl Server {
    /// The tools that this caller may see, for an rmcp server's `list_tools`.
    pub fn rmcp_tools(&self, request: &RequestContext<RoleServer>) -> Vec<rmcp::model::Tool> {
        self.tools(&context(request, request.extensions.clone())).filter_map(to_rmcp_tool).collect()
    }

    /// Calls a tool, for an rmcp server's `call_tool`. The request's extensions reach the [`Context`].
    ///
    /// # Errors
    ///
    /// With code -32602, if there is no such tool for this caller.
    pub async fn rmcp_call(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = serde_json::Value::Object(call.arguments.unwrap_or_default()).to_string();
        self.rmcp_call_text(&call.name, &arguments, request).await
    }

    pub(crate) async fn rmcp_call_text(
        &self,
        name: &str,
        arguments: &str,
        mut request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let extensions = std::mem::take(&mut request.extensions);
        let cx = context(&request, extensions);
        let outcome = match request.meta.get_progress_token() {
            // Boxed, because rmcp moves this future several times, and sending progress makes it large.
            Some(token) => Box::pin(self.call_with_progress(name, arguments, cx, &request, token)).await,
            None => self.call_until(name, arguments, &cx, request.ct.cancelled()).await,
        };
        let version = request.protocol_version().and_then(|version| Version::parse(version.as_str()));
        let outcome = outcome.map_err(|unknown| ErrorData::invalid_params(unknown.0, None))?;
        let result = to_rmcp_result(outcome, version.unwrap_or(Version::V2025_11_25));
        result.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_with_progress(
        &self,
        name: &str,
        arguments: &str,
        cx: Context,
        request: &RequestContext<RoleServer>,
        token: ProgressToken,
    ) -> Result<Outcome, UnknownTool> {
        let (sender, mut reports) = tokio::sync::mpsc::channel::<Progress>(MOST_QUEUED_REPORTS);
        let cx = cx.on_progress(move |report| drop(sender.try_send(report)));
        let forward = async |report: Progress| {
            let mut notification = ProgressNotificationParam::new(token.clone(), report.done);
            (notification.total, notification.message) = (report.total, report.message);
            unless(request.ct.cancelled(), request.peer.notify_progress(notification)).await;
        };
        let mut call = std::pin::pin!(self.call_until(name, arguments, &cx, request.ct.cancelled()));
        let mut outcome = None;
        while let Some(Some(report)) =
            unless(async { outcome = Some(call.as_mut().await) }, reports.recv()).await
        {
            forward(report).await;
        }
        reports.close();
        while let Ok(report) = reports.try_recv() {
            forward(report).await;
        }
        match outcome {
            Some(outcome) => outcome,
            None => call.await,
        }
    }
}

pub(crate) fn context(request: &RequestContext<RoleServer>, extensions: Extensions) -> Context {
    let mut cx = Context::new().with(extensions);
    if !request.meta.is_empty()
        && let Ok(meta) = serde_json::to_string(&request.meta)
    {
        cx.set_meta(&meta);
    }
    cx
}

/// A value in rmcp's extensions, or in those of the HTTP request that they hold.
pub(crate) fn extension<T: Send + Sync + 'static>(extensions: &Extensions) -> Option<&T> {
    extensions.get().or_else(|| extensions.get::<::http::request::Parts>()?.extensions.get())
}

pub(crate) fn to_rmcp_tool(tool: &Tool) -> Option<rmcp::model::Tool> {
    serde_json::from_str(tool.definition())
        .inspect_err(|error| crate::log::error(format_args!("rmcp cannot list {}: {error}", tool.name())))
        .ok()
}

fn to_rmcp_result(outcome: Outcome, version: Version) -> serde_json::Result<CallToolResult> {
    let (is_error, structured) = (outcome.is_error(), outcome.structured());
    let blocks = outcome.blocks.into_iter().map(|block| match block {
        Block::Text { text } => Ok(ContentBlock::text(text)),
        other => {
            let mut json = String::new();
            other.write(version, &mut json);
            serde_json::from_str(&json)
        }
    });
    let blocks = blocks.collect::<Result<_, _>>()?;
    let mut result = if is_error { CallToolResult::error(blocks) } else { CallToolResult::success(blocks) };
    result.structured_content = structured;
    Ok(result)
}

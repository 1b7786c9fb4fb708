//! Generated tools, behind rmcp's types.

use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, Extensions, ProgressNotificationParam,
    ProgressToken,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::mpsc;

use crate::server::call::{Arguments, Running};
use crate::support::future::run_until;
use crate::version::Version;
use crate::{Block, Context, Outcome, Progress, Server, Tool, UnknownTool};

const MOST_QUEUED_REPORTS: usize = 256;

/// The progress of a call whose client asked for it.
struct Reports {
    token: ProgressToken,
    queue: mpsc::Receiver<Progress>,
}

#[cfg(feature = "rmcp")]
impl Server {
    /// The tools that this caller may see, for an rmcp server's `list_tools`.
    pub fn rmcp_tools(&self, request: &RequestContext<RoleServer>) -> Vec<rmcp::model::Tool> {
        self.tools(&context(request, request.extensions.clone()))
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
        self.rmcp_call_text(&call.name, &arguments, &mut request)
            .await
    }
}

impl Server {
    pub(crate) async fn rmcp_call_text(
        &self,
        name: &str,
        arguments: &str,
        request: &mut RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let extensions = std::mem::take(&mut request.extensions);
        let (mut cx, mut reports) = (context(request, extensions), None);
        if let Some(token) = request.meta.get_progress_token() {
            let (sender, queue) = mpsc::channel(MOST_QUEUED_REPORTS);
            cx = cx.on_progress(move |report| drop(sender.try_send(report)));
            reports = Some(Reports { token, queue });
        }
        if request.ct.is_cancelled() {
            cx.cancel();
        }
        let unknown = |unknown: UnknownTool| ErrorData::invalid_params(unknown.0, None);
        let outcome = match self
            .start(name, Arguments::Text(arguments), &cx)
            .map_err(unknown)?
        {
            Running::Done(outcome) if reports.is_none() => outcome,
            // Boxed, because rmcp moves this future several times, and waiting makes it large.
            running => Box::pin(self.follow(running, &cx, request, reports)).await,
        };
        let result = to_rmcp_result(outcome.for_caller(name).map_err(unknown)?, request);
        result
            .map(Into::into)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    /// Waits for a call, and passes its cancellation in and its progress out.
    async fn follow(
        &self,
        running: Running,
        cx: &Context,
        request: &RequestContext<RoleServer>,
        reports: Option<Reports>,
    ) -> Outcome {
        let mut call = std::pin::pin!(running.finish_or_cancel(self, cx, request.ct.cancelled()));
        let Some(Reports { token, mut queue }) = reports else {
            return call.await;
        };
        let forward = async |report: Progress| {
            let mut notification = ProgressNotificationParam::new(token.clone(), report.done);
            (notification.total, notification.message) = (report.total, report.message);
            run_until(
                request.ct.cancelled(),
                request.peer.notify_progress(notification),
            )
            .await;
        };
        let mut outcome = None;
        while let Some(Some(report)) =
            run_until(async { outcome = Some(call.as_mut().await) }, queue.recv()).await
        {
            forward(report).await;
        }
        queue.close();
        while let Ok(report) = queue.try_recv() {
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

pub(crate) fn to_rmcp_tool(tool: &Tool) -> Option<rmcp::model::Tool> {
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
                .and_then(|version| Version::parse(version.as_str()));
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

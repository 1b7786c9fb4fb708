//! A scope guards every way to an item, on toolc's own server and through the rmcp mount.

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use toolc::{Caller, Content, Context, Server};
use toolc_lab::scoped::{self, PeekArgs, ScopedTools};
use toolc_testkit::{assert_has, call, initialize, request, subscription};

struct Vault;

impl ScopedTools for Vault {
    async fn peek(&self, _: PeekArgs, cx: &Context) -> toolc::Result<Content> {
        Ok(format!("Hello, {}.", cx.caller().unwrap().subject()).into())
    }
}

fn caller(scope: &str) -> Caller {
    Caller::new("li").with_scopes([scope])
}

/// Each request, and what only a caller with the scope gets for it.
fn guarded() -> Vec<(Value, &'static str)> {
    let complete = json!({"ref": {"type": "ref/prompt", "name": "plan"}, "argument": {"name": "tool", "value": ""}});
    let get = json!({"name": "plan", "arguments": {"tool": "key"}});
    vec![
        (call(1, "peek", json!({})), "Hello, li."),
        (
            request(1, "resources/read", json!({"uri": "vault://secret"})),
            "Swordfish.",
        ),
        (request(1, "prompts/get", get), "Use the key."),
        (request(1, "completion/complete", complete), "crowbar"),
    ]
}

async fn ask(stream: &mut BufReader<DuplexStream>, request: &Value) -> String {
    let mut line = format!("{request}\n");
    stream.write_all(line.as_bytes()).await.unwrap();
    line.clear();
    stream.read_line(&mut line).await.unwrap();
    line
}

async fn check(near: DuplexStream, scope: &str, cases: Vec<(Value, &str)>) {
    let mut stream = BufReader::new(near);
    ask(&mut stream, &initialize("2025-11-25")).await;
    for (list, name) in [("resources/list", "secret"), ("prompts/list", "plan")] {
        assert_has(&ask(&mut stream, &request(1, list, json!({}))).await, name);
    }
    for (request, part) in cases {
        let reply = ask(&mut stream, &request).await;
        assert_eq!(reply.contains(part), scope == "vault", "{scope}: {reply}");
    }
}

#[tokio::test]
async fn on_its_own_server() {
    for scope in ["vault", "lobby"] {
        let (near, far) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(far);
        let cx = Context::new().with(caller(scope));
        let server = scoped::server(Vault).search();
        tokio::spawn(async move { server.serve(input, output, &cx).await });
        let mut cases = guarded();
        cases[0].0 = call(1, "call_read_only_tool", json!({"name": "peek"}));
        cases.push((subscription("vault://secret"), "vault://secret"));
        check(near, scope, cases).await;
    }
}

struct Mounted(Server, Caller);

type Request = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

impl Mounted {
    fn signed(&self, mut request: Request) -> Request {
        request.extensions.insert(self.1.clone());
        request
    }
}

impl ServerHandler for Mounted {
    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.rmcp_call(call, self.signed(request)).await
    }

    async fn list_resources(
        &self,
        page: Page,
        request: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.0.rmcp_list_resources(page, request).await
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let result = self.0.rmcp_read_resource(read, self.signed(request));
        result.await.map(Into::into)
    }

    async fn list_prompts(
        &self,
        page: Page,
        request: Request,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.0.rmcp_list_prompts(page, request).await
    }

    async fn get_prompt(
        &self,
        get: GetPromptRequestParams,
        request: Request,
    ) -> Result<GetPromptResponse, ErrorData> {
        let result = self.0.rmcp_get_prompt(get, self.signed(request));
        result.await.map(Into::into)
    }

    async fn complete(
        &self,
        typed: CompleteRequestParams,
        request: Request,
    ) -> Result<CompleteResult, ErrorData> {
        self.0.rmcp_complete(typed, self.signed(request)).await
    }
}

#[tokio::test]
async fn through_rmcp() {
    for scope in ["vault", "lobby"] {
        let (near, far) = tokio::io::duplex(1 << 16);
        let mounted = Mounted(scoped::server(Vault), caller(scope));
        tokio::spawn(async { mounted.serve(far).await.unwrap().waiting().await });
        check(near, scope, guarded()).await;
    }
}

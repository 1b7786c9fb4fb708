//! The official clients, over stdio and HTTP, in both eras of the protocol.

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use toolc_testkit::clients::{script, shell, succeed};
use toolc_testkit::http::listen;
use toolc_testkit::manual::{cargo_run, curl_block, line};
use toolc_testkit::required_path;

use crate::{Database, SHOP};

const SERVE: [&str; 3] = ["serve", "--http", "127.0.0.1:0"];

#[tokio::test]
async fn rmcp_lists_and_calls() {
    let modern = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    let database = Database::new();
    let (_server, url) = listen(database.command().args(SERVE));
    let mut clients = Vec::new();
    for lifecycle in [ClientLifecycleMode::Initialize, modern] {
        let stdio =
            TokioChildProcess::new(tokio::process::Command::from(database.command())).unwrap();
        clients.push(
            ().serve_with_lifecycle(stdio, lifecycle.clone())
                .await
                .unwrap(),
        );
        let http = StreamableHttpClientTransport::from_uri(&*url);
        clients.push(().serve_with_lifecycle(http, lifecycle).await.unwrap());
    }
    for client in clients {
        let names: Vec<_> = client
            .list_all_tools()
            .await
            .unwrap()
            .into_iter()
            .map(|tool| tool.name)
            .collect();
        assert_eq!(names, ["find_orders", "get_order", "refund_order"]);
        let call = CallToolRequestParams::new("get_order")
            .with_arguments(serde_json::from_str(r#"{"order_id":"A1002"}"#).unwrap());
        assert_eq!(
            client
                .call_tool(call)
                .await
                .unwrap()
                .structured_content
                .unwrap()["item"],
            "降噪耳机"
        );
        client.cancel().await.unwrap();
    }
}

#[test]
#[ignore = "needs TOOLC_PYTHON and TOOLC_NPM"]
fn the_python_and_typescript_clients_list_and_call() {
    let database = Database::new();
    let (_server, url) = listen(database.command().args(SERVE));
    for client in ["tests/clients/shop.py", "tests/clients/shop.cjs"] {
        for target in [SHOP, &url] {
            succeed(script(client).arg(target).env("SHOP_DB", database.path()));
        }
    }
}

#[test]
#[ignore = "needs TOOLC_NPM and TOOLC_CHROMIUM"]
fn a_page_calls_across_origins() {
    let database = Database::new();
    let mut command = database.command();
    command
        .args(SERVE)
        .args(["--allow-origin", "http://app.example:*"]);
    let (_server, url) = listen(command.env("TOOLC_TOKEN", "sesame"));
    succeed(
        script("tests/clients/page.cjs")
            .arg(url)
            .arg(required_path("TOOLC_CHROMIUM")),
    );
}

#[test]
#[ignore = "needs curl"]
fn the_manuals_lines_get_an_order() {
    let called = succeed(&mut cargo_run(&line("README.md", "get_order"), SHOP));
    toolc_testkit::assert_has(&called, r#""isError":false"#);
    let (_server, url) = listen(&mut cargo_run(&line("docs/serving.md", "--http"), SHOP));
    toolc_testkit::assert_has(
        &shell(&curl_block("docs/serving.md", &url)),
        r#""isError":false"#,
    );
}

//! The official clients, over stdio, in both eras of the protocol.

use std::process::Command;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::TokioChildProcess;
use toolc_testkit::project::printed;
use toolc_testkit::{required_path, workspace};

use crate::{Database, SHOP};

#[tokio::test]
async fn rmcp_lists_and_calls() {
    let modern = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    for lifecycle in [ClientLifecycleMode::Initialize, modern] {
        let database = Database::new();
        let transport =
            TokioChildProcess::new(tokio::process::Command::from(database.command())).unwrap();
        let client = ().serve_with_lifecycle(transport, lifecycle).await.unwrap();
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
#[ignore = "needs TOOLC_PYTHON"]
fn the_python_client_lists_and_calls() {
    let script = workspace().join("tests/python_client.py");
    let (succeeded, output) = printed(
        &Command::new(required_path("TOOLC_PYTHON"))
            .arg(script)
            .arg(SHOP)
            .output()
            .unwrap(),
    );
    assert!(succeeded, "{output}");
}

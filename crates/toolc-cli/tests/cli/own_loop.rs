//! Definitions and results for a program that calls a model's API by itself.

use serde_json::json;
use toolc::{Block, Call, Context, Provider};
use toolc_lab::desk::Desk;
use toolc_testkit::{assert_has, workspace};

use crate::toolc;

#[test]
fn a_server_gives_the_definitions_that_export_prints() {
    let server = Desk::default().server();
    for (provider, target) in [
        (Provider::Anthropic, "anthropic"),
        (Provider::AnthropicStrict, "anthropic-strict"),
        (Provider::OpenAi, "openai"),
        (Provider::OpenAiStrict, "openai-strict"),
        (Provider::Gemini, "gemini"),
    ] {
        let printed = toolc(
            workspace(),
            &[
                "export",
                "testing/lab/manifests/desk.yaml",
                "--target",
                target,
            ],
        )
        .exits(0)
        .json();
        let given = json!(server.definitions(provider, &Context::new()).unwrap());
        assert_eq!(
            &given,
            printed.get("functionDeclarations").unwrap_or(&printed)
        );
    }
    let filtered = server.filter(|tool, _| tool.is_read_only());
    assert_eq!(
        filtered
            .definitions(Provider::Gemini, &Context::new())
            .unwrap()
            .len(),
        1
    );
    let other = toolc_lab::lab::server(&Default::default());
    assert_has(
        &other
            .definitions(Provider::OpenAi, &Context::new())
            .unwrap_err()
            .to_string(),
        "`exports`",
    );
}

#[tokio::test]
async fn an_outcome_becomes_each_apis_result() {
    let server = Desk::default().server().hook(|call: Call| async move {
        call.context().attach([
            Block::image([0], "image/png"),
            Block::audio([0], "audio/wav"),
        ]);
        call.run().await
    });
    let call = async |text| {
        server
            .call(
                "note",
                json!({"text": text, "urgent": null}),
                &Context::new(),
            )
            .await
            .unwrap()
    };
    let done = call("a").await;
    let sound = "[audio/wav, 1 bytes, not shown]";
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}});
    let content =
        json!([{"type": "text", "text": "Noted a."}, image, {"type": "text", "text": sound}]);
    assert_eq!(
        done.to_provider(Provider::Anthropic, "c1", "note"),
        json!({"type": "tool_result", "tool_use_id": "c1", "content": content, "is_error": false})
    );
    let parts = json!([{"inlineData": {"mimeType": "image/png", "data": "AA=="}}]);
    assert_eq!(
        done.to_provider(Provider::Gemini, "", "note"),
        json!({"functionResponse": {"name": "note", "response": {"output": format!("Noted a.\n{sound}")}, "parts": parts}})
    );
    let failed = call("fail").await;
    assert_eq!(
        failed.to_provider(Provider::OpenAi, "c1", "note"),
        json!({"role": "tool", "tool_call_id": "c1", "content": "Error: The pen is dry."})
    );
    assert_eq!(
        failed.to_provider(Provider::Gemini, "c1", "note")["functionResponse"]["response"],
        json!({"error": "The pen is dry."})
    );
}

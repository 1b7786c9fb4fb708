//! Hosts that call a server themselves.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use toolc::{Context, Server, Status};
use toolc_lab::lab::{self, Caller, Lab, tools};
use toolc_testkit::assert_has;
use tracing_subscriber::fmt::format::FmtSpan;

async fn await_event(lab: &Lab, event: &str) {
    let happened = async {
        while !lab.has(event) {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), happened)
        .await
        .expect(event);
}

#[test]
fn tool_sets_combine_and_refuse_duplicates() {
    let lab = Arc::new(Lab::default());
    let cx = Context::new();
    let slow = Server::new("mine", "1")
        .with_tools(tools::slow_tools(Arc::clone(&lab)))
        .unwrap();
    assert_eq!(
        slow.tools(&cx).map(|tool| tool.group()).collect::<Vec<_>>(),
        [Some("slow"); 6]
    );
    let both = slow.with_tools(tools::lab_tools(Arc::clone(&lab))).unwrap();
    assert_eq!(both.tool("sum").unwrap().name(), tools::names::ADD);
    assert_eq!(
        both.with_tools(tools::slow_tools(lab))
            .unwrap_err()
            .to_string(),
        "the server already has a tool named read"
    );
}

#[tokio::test]
async fn a_host_sets_values_and_hears_progress() {
    let server = lab::server(&Lab::default());
    let reports = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&reports);
    let cx = Context::new()
        .with(Caller("old"))
        .with(Caller("li"))
        .on_progress(move |report| heard.lock().unwrap().push(report.done));
    assert_eq!(
        server.call("whoami", "", &cx).await.unwrap().text(),
        "li None null"
    );
    for _ in 0..2 {
        server.call("count", json!({"to": 2}), &cx).await.unwrap();
    }
    assert_eq!(*reports.lock().unwrap(), [1.0, 2.0, 1.0, 2.0]);
    server.call("hasty_read", "{}", &cx).await.unwrap();
    assert!(
        !cx.is_cancelled(),
        "one call's timeout must not cancel the host's context"
    );
}

#[tokio::test]
async fn a_hook_reads_the_arguments_that_the_handler_will_get() {
    let server = lab::server(&Lab::default()).hook(|call: toolc::Call| async move {
        assert!(call.parse::<toolc_lab::shapes::ToolCall>().is_none());
        match call.parse() {
            Some(Ok(tools::ToolCall::Add(args))) if args.a == 13 => {
                toolc::Outcome::refused("Unlucky.")
            }
            _ => call.run().await,
        }
    });
    for (a, status) in [
        ("13", Status::Refused),
        ("12", Status::Ok),
        ("x", Status::InvalidArguments),
    ] {
        assert_eq!(
            server
                .call("sum", json!({"a": a, "b": 1}), &Context::new())
                .await
                .unwrap()
                .status(),
            status
        );
    }
}

#[tokio::test]
async fn only_a_write_that_times_out_has_an_unknown_outcome() {
    let outcome = lab::server(&Lab::default())
        .call("hasty_block", "{}", &Context::new())
        .await
        .unwrap();
    assert_eq!(outcome.text(), "The tool timed out after 30ms.");
}

#[tokio::test]
async fn cancelling_or_dropping_a_call_never_cuts_a_write() {
    let lab = Lab::default();
    let cx = Context::new();
    let server = lab::server(&lab);
    let read = tokio::spawn(server.call("read", json!({"label": "r"}), &cx));
    let write = tokio::spawn(server.call("write", json!({"label": "w"}), &Context::new()));
    await_event(&lab, "w: started").await;
    cx.cancel();
    write.abort();
    assert_eq!(read.await.unwrap().unwrap().status(), Status::Cancelled);
    await_event(&lab, "w: finished, though cancelled").await;
    assert!(server.drain().await && lab.has("r: dropped"));
    assert_eq!(
        server.call("write", "{}", &cx).await.unwrap().status(),
        Status::Cancelled
    );
}

#[tokio::test]
async fn each_call_is_one_span_without_its_arguments() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(log.reopen().unwrap())
        .finish();
    // With a single subscriber, tracing would cache the interest of whichever thread came first.
    let _second = tracing::Dispatch::new(tracing_subscriber::fmt().finish());
    let _guard = tracing::subscriber::set_default(subscriber);
    let server = lab::server(&Lab::default());
    server
        .call(
            "write",
            json!({"label": "private", "ms": 1}),
            &Context::new(),
        )
        .await
        .unwrap();
    server
        .call("fail", json!({"how": "io"}), &Context::new())
        .await
        .unwrap();
    let hooked = lab::with_policies(&Lab::default());
    hooked
        .call("fail_blocking", "{}", &Context::new())
        .await
        .unwrap();
    let log = std::fs::read_to_string(log.path()).unwrap();
    for part in [
        r#"tool_call{tool="write" outcome="ok" duration_ms="#,
        r#"outcome="internal_error""#,
        "no route to db.internal",
        r#"ERROR tool_call{tool="fail_blocking"}"#,
    ] {
        assert_has(&log, part);
    }
    assert_eq!(
        (log.matches("close").count(), log.contains("private")),
        (3, false),
        "{log}"
    );
}

#[tokio::test]
async fn a_hook_can_add_blocks_after_the_call() {
    let server = lab::server(&Lab::default()).hook(|call: toolc::Call| async move {
        let outcome = call.run().await;
        call.context().attach("Audited.");
        outcome
    });
    for (tool, arguments, text) in [
        ("echo", json!({"text": "Hi."}), "Hi."),
        ("fail", json!({"how": "shown"}), "Try another way."),
    ] {
        let outcome = server.call(tool, arguments, &Context::new()).await.unwrap();
        assert_eq!(outcome.text(), format!("{text}\nAudited."));
    }
}

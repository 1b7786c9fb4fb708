//! Subscriptions under load, and tools that come and go.

use serde_json::json;
use toolc::{Context, Status, ToolSet};
use toolc_testkit::http::{mirrored, post};
use toolc_testkit::socket::Socket;
use toolc_testkit::{assert_has, call, subscription, text};

const WATCHED: &str = "test://watched-resource";

pub fn subscribe(url: &str, uri: &str) -> Socket {
    let request = subscription(uri);
    let mut stream = Socket::open(url);
    stream.send("POST /mcp", &mirrored(&request, ""), request.to_string());
    assert_eq!(stream.response_head().unwrap().status, 200);
    await_notice(&mut stream, "acknowledged");
    stream
}

pub fn await_notice(stream: &mut Socket, part: &str) {
    loop {
        let chunk = stream.chunk().filter(|chunk| !chunk.is_empty());
        if String::from_utf8(chunk.expect(part))
            .unwrap()
            .contains(part)
        {
            return;
        }
    }
}

#[test]
#[cfg(unix)]
fn a_thousand_subscriptions_hold_up_neither_a_call_nor_the_end() {
    // A drain that waited for them would outlast the test's patience.
    let (mut server, url) = crate::lab_http(&[
        ("LAB_EVERYTHING", "1"),
        ("LAB_CALLS", "1"),
        ("LAB_GRACE_MS", "600000"),
    ]);
    let mut streams: Vec<_> = (0..1000).map(|_| subscribe(&url, WATCHED)).collect();
    let touch = call(1, "touch", json!({"uri": WATCHED}));
    assert_eq!(text(&post(&url, &[], &touch).reply()), "Said.");
    for stream in &mut streams {
        await_notice(stream, WATCHED);
    }
    server.signal("TERM");
    for stream in &mut streams {
        await_notice(stream, "\"complete\"");
    }
    assert!(server.wait().success());
}

#[test]
#[cfg(target_os = "linux")]
fn a_subscription_that_is_never_read_takes_bounded_memory() {
    let (server, url) = crate::lab_http(crate::EVERYTHING);
    let uri = format!("test://files/a/{}", "b".repeat(4000));
    let _unread = subscribe(&url, &uri);
    let touch = call(1, "touch", json!({"uri": uri, "times": 100}));
    let before = server.memory("VmRSS");
    // 120 MB of notices.
    for _ in 0..300 {
        post(&url, &[], &touch);
    }
    let growth = server.memory("VmHWM") - before;
    assert!(growth < 24 << 20, "{growth}");
}

#[tokio::test]
async fn a_tool_that_is_defined_at_run_time_is_checked_like_any() {
    let server = toolc_lab::everything::server();
    let changes = server.changes();
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer", "maximum": 9}}, "required": ["n"]});
    let definition = json!({"name": "echo_n", "inputSchema": schema});
    let tool = || {
        ToolSet::from_definition(&definition, |arguments, _| async move {
            Ok(arguments["n"].clone())
        })
        .unwrap()
    };
    let cx = Context::new();
    let run = async |n| server.call("echo_n", json!({"n": n}), &cx).await;

    changes.add_tools(tool()).unwrap();
    assert!(changes.add_tools(tool()).is_err());
    assert_eq!(server.current_tools(&cx).last().unwrap().name(), "echo_n");
    assert_eq!(run(json!("7")).await.unwrap().text(), "7");
    let refused = run(json!(10)).await.unwrap();
    assert_eq!(refused.status(), Status::InvalidArguments);
    assert_has(&refused.text(), "9");

    assert!(changes.remove_tool("echo_n") && changes.remove_tool("greet"));
    assert!(run(json!(7)).await.is_err());
    assert!(
        server
            .current_tools(&cx)
            .iter()
            .all(|tool| tool.name() != "greet")
    );
}

#[tokio::test]
async fn a_notice_waits_for_a_client_that_is_behind_with_its_reading() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    let server = toolc_lab::everything::server();
    let changes = server.changes();
    let (near, far) = tokio::io::duplex(4096);
    let (input, output) = tokio::io::split(far);
    tokio::spawn(async move { server.serve(input, output, &Context::new()).await });
    let mut near = BufReader::new(near);
    let mut line = String::new();
    near.write_all(format!("{}\n", subscription(WATCHED)).as_bytes())
        .await
        .unwrap();
    near.read_line(&mut line).await.unwrap();
    let large = toolc_testkit::modern(call(1, "greet", json!({"name": "a".repeat(2 << 20)})));
    near.write_all(format!("{large}\n").as_bytes())
        .await
        .unwrap();
    near.fill_buf().await.unwrap();

    changes.resource_updated(WATCHED);
    near.read_line(&mut line).await.unwrap();
    line.clear();
    let notice = tokio::time::timeout(
        std::time::Duration::from_secs(30),
        near.read_line(&mut line),
    );
    notice.await.unwrap().unwrap();
    assert_has(&line, "notifications/resources/updated");
}

//! Subagents, in the foreground and the background.

use toolc_agent::testing::Turn;
use toolc_agent::{Client, Message, Options, Rule, Subagent};
use toolc_lab::desk::Desk;
use toolc_lab::desk::tools::names;
use toolc_testkit::eventually;
use toolc_testkit::rig::{Rig, converse};

use crate::{Seen, all, asked, note, say, turn, until, with_desk};

/// `Say front` and `Say back` start the scribe, which writes once `gate` has `go`.
fn office(gate: &Seen) -> (Rig, Desk, Options) {
    let gate = gate.clone();
    let rig = Rig::answering(move |request| {
        if request.system().contains("You write.") {
            gate.add("waiting");
            eventually("the scribe may go", || gate.has("go"));
            return if request.tool_results().is_empty() {
                note("by the scribe")
            } else {
                say("Written.")
            };
        }
        match asked(request).as_deref() {
            Some("front") => Turn::new().subagent("scribe", "Write."),
            Some("back") => Turn::new().background_subagent("scribe", "Write."),
            Some(word) => say(word),
            None if format!("{:?}", request.latest()).contains("Written.") => say("It is written."),
            None => say("It has begun."),
        }
    });
    let desk = Desk::default();
    let scribe = Subagent::new("Writes notes.", "You write.")
        .tools([Rule::tool("desk", names::NOTE)])
        .model("small-1");
    let options = with_desk(&rig, &desk)
        .subagent("scribe", scribe)
        .forward_subagent_text();
    (rig, desk, options)
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_query_ends_only_when_its_subagent_has() {
    for place in ["front", "back"] {
        let gate = Seen::default();
        let (rig, desk, options) = office(&gate);
        let release = async {
            until(|| {
                place == "front"
                    || rig
                        .model
                        .requests()
                        .iter()
                        .any(|request| !request.tool_results().is_empty())
            })
            .await;
            gate.add("go");
        };
        let prompt = format!("Say {place}");
        let ((messages, result), ()) = tokio::join!(converse(&prompt, options), release);
        assert_eq!(result.text.as_deref(), Some("It is written."));
        assert_eq!(desk.written(), ["by the scribe"]);
        let interim: Vec<_> = messages
            .iter()
            .filter_map(|message| message.interim_result()?.text)
            .collect();
        assert_eq!(interim, ["It has begun."][..usize::from(place == "back")]);
        assert!(
            !messages
                .iter()
                .any(|message| matches!(message, Message::Result(_)))
        );
        let is_scribes = |message: &&Message| {
            message
                .subagent()
                .is_some_and(|author| author.name.as_deref() == Some("scribe"))
        };
        assert!(messages.iter().filter(is_scribes).any(
            |message| matches!(message, Message::Assistant(body) if body.text() == "Written.")
        ));
        let own = rig
            .model
            .requests()
            .into_iter()
            .find(|request| request.model() == "small-1")
            .unwrap();
        assert_eq!(own.tools(), ["mcp__desk__note"]);
        let sessions = rig.sessions();
        let [subagent] = &sessions.subagents(&result.session_id).await.unwrap()[..] else {
            panic!("not one subagent")
        };
        assert_eq!(
            sessions
                .subagent_messages(&result.session_id, subagent)
                .await
                .unwrap()
                .len(),
            4
        );
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_turn_that_background_work_begins_answers_no_prompt() {
    let gate = Seen::default();
    let (rig, _, options) = office(&gate);
    let client = Client::connect(options).await.unwrap();
    assert_eq!(
        turn(&client, "Say back").await.text.as_deref(),
        Some("It has begun.")
    );
    gate.add("go");
    until(|| rig.last().text().contains("Written.")).await;
    assert_eq!(turn(&client, "Say two").await.text.as_deref(), Some("two"));
    assert_eq!(
        client
            .receive_response()
            .result()
            .await
            .unwrap()
            .text
            .as_deref(),
        Some("It is written.")
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_task_is_stopped() {
    let gate = Seen::default();
    let (_rig, desk, options) = office(&gate);
    let client = Client::connect(options).await.unwrap();
    client.query("Say back").unwrap();
    let task = all(client.receive_response())
        .await
        .iter()
        .find_map(Message::task)
        .unwrap();
    until(|| gate.has("waiting")).await;
    client.stop_task(&task.id).await.unwrap();
    gate.add("go");
    let rest = all(client.receive_until_idle()).await;
    assert!(
        rest.iter()
            .filter_map(Message::task)
            .any(|news| news.id == task.id && news.status == "stopped")
    );
    assert!(desk.written().is_empty());
}

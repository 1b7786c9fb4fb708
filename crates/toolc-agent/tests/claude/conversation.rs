//! Prompts, answers, and which belongs to which.

use serde_json::json;
use toolc_agent::testing::Turn;
use toolc_agent::{Client, Delta, Error, Message, Prompt, Query, ask};
use toolc_lab::desk::Desk;
use toolc_lab::desk::tools::{Mood, Verdict, names};
use toolc_testkit::rig::{Rig, converse, finish};
use toolc_testkit::{assert_has, eventually};

use crate::{Seen, asked, note, say, turn, until, with_desk};

const PIXEL: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB`\x82";

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_prompt_of_blocks_goes_verbatim() {
    let rig = Rig::of([say("Seen.")]);
    let file = rig.cwd().join("private");
    std::fs::write(&file, "swordfish").unwrap();
    let prompt = Prompt::new()
        .image(PIXEL, "image/png")
        .pdf("Invoice", b"%PDF-1.4")
        .document("Terms", "No returns.");
    finish(Query::new(
        prompt.text(format!("See @{}", file.display())),
        rig.options(),
    ))
    .await;
    for part in [
        r#""media_type":"image/png""#,
        r#""data":"JVBERi0xLjQ=""#,
        r#""data":"No returns.""#,
        "See @",
    ] {
        assert_has(&rig.log(), part);
    }
    assert!(!rig.log().contains("swordfish"));
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_typed_answer_is_held_to_the_rules_of_arguments() {
    let answer = |address| Turn::new().answer(json!({"score": 7, "address": address}));
    let rig = Rig::of([answer("somewhere"), answer("10.0.0.1")]);
    // The last type that is named replaces any other.
    let verdict: Verdict = ask("Judge.", rig.options().answer::<Mood>()).await.unwrap();
    assert_eq!(
        (verdict.score, verdict.address.octets()),
        (7, [10, 0, 0, 1])
    );
    assert_eq!(
        rig.requests()[0]["tools"][0]["input_schema"]["properties"]["score"]["maximum"],
        255
    );
    rig.assert_results(&[(true, "address: invalid IPv4 address")]);
    let silent = Rig::answering(|_| say("I would rather not."));
    let error = ask::<Verdict>("Judge.", silent.options().max_turns(3))
        .await
        .unwrap_err();
    assert!(matches!(error, Error::NoAnswer { .. }), "{error}");
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_reply_streams_and_a_tools_progress_arrives() {
    let first = Turn::new()
        .thinking("Let me look.")
        .tool("desk", names::NOTES, json!({}));
    let rig = Rig::of([first, note("a b"), say("All is well.")]);
    let seen = Seen::default();
    let reports = seen.clone();
    let options = with_desk(&rig, &Desk::default())
        .stream_deltas()
        .on_progress(move |report| {
            assert!(report.tool_use_id.starts_with("toolu_"));
            reports.add(format!(
                "{} {:?} {:?}",
                report.tool, report.progress.total, report.progress.message
            ));
        });
    let (messages, _) = converse("Look.", options).await;
    let pieces = messages
        .iter()
        .filter_map(Message::delta)
        .map(|delta| match delta {
            Delta::Text(text) => format!("<{text}>"),
            Delta::Thinking(text) => format!("({text})"),
            Delta::ToolStart { name, .. } => name,
            Delta::ToolInput(json) => json,
            other => panic!("{other:?}"),
        });
    assert_eq!(
        pieces.collect::<String>(),
        r#"(Let )(me )(look.)mcp__desk__notes{}mcp__desk__note{"text":"a b"}<All ><is ><well.>"#
    );
    assert_eq!(
        seen.all(),
        [r#"mcp__desk__notes Some(2.0) Some("Reading")"#]
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn each_result_answers_its_own_prompt() {
    let seen = Seen::default();
    let gate = seen.clone();
    let rig = Rig::answering(move |request| {
        let word = asked(request).unwrap();
        gate.add(&word);
        if word.starts_with("slow") {
            eventually("the test lets it go", || {
                gate.has(&format!("{word} may go"))
            });
        }
        say(&word)
    });
    let client = Client::connect(rig.options()).await.unwrap();
    let first = turn(&client, "Say one").await;

    client.query("Say slow").unwrap();
    until(|| seen.has("slow")).await;
    client.interrupt().await.unwrap();
    seen.add("slow may go");
    let second = turn(&client, "Say two").await;
    assert_eq!(second.text.as_deref(), Some("two"));
    let turn_cost = second.turn_cost_usd().unwrap();
    assert!(
        turn_cost > 0.0
            && (first.cost_usd.unwrap() + turn_cost - second.cost_usd.unwrap()).abs() < 1e-9
    );

    client.query("Say slower").unwrap();
    client.receive_response().next().await.unwrap().unwrap();
    until(|| seen.has("slower")).await;
    let ids = ["Say three", "Say four"].map(|prompt| client.send(prompt).unwrap());
    client.server_status().await.unwrap();
    seen.add("slower may go");
    for id in ids {
        let result = client.receive_response().result().await.unwrap();
        assert!(
            result.prompt_ids().contains(&id) && result.text.as_deref() != Some("slower"),
            "{result:?}"
        );
    }
    assert!(client.close().await);
}

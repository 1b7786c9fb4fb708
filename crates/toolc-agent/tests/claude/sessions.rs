//! Going on with a conversation, here and in another process.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use toolc_agent::{Client, Error, Message, Options, SessionStore, Sessions};
use toolc_testkit::assert_has;
use toolc_testkit::rig::{Rig, converse};
use toolc_testkit::servers::Valkey;

use crate::{asked, say, turn};

const ID: &str = "11111111-2222-4333-8444-555555555555";

fn parrot() -> Rig {
    Rig::answering(|request| say(&asked(request).unwrap().to_uppercase()))
}

/// The model's earlier replies, as its last request shows them.
fn remembered(rig: &Rig) -> String {
    let text = rig.last().text();
    text.lines()
        .filter(|line| ["ONE", "TWO", "THREE", "FOUR"].contains(line))
        .collect::<Vec<_>>()
        .join(" ")
}

async fn spoken(sessions: &Sessions, id: &str) -> Vec<String> {
    let text = |message| match message {
        Message::User(body) | Message::Assistant(body) => body.text(),
        other => panic!("{other:?}"),
    };
    sessions
        .messages(id)
        .await
        .unwrap()
        .into_iter()
        .map(text)
        .collect()
}

/// Each step runs on the rig that `next` gives, with the options that `keep` makes.
async fn a_life_of_sessions<'a>(
    sessions: &Sessions,
    next: impl Fn() -> &'a Rig,
    keep: impl Fn(Options) -> Options,
) {
    let step = async |prompt: &str, change: &dyn Fn(Options) -> Options| {
        let rig = next();
        let (messages, result) = converse(prompt, change(keep(rig.options()))).await;
        (rig, messages, result)
    };
    let (_, first, result) = step("Say one", &|options| {
        options.session_id(ID).system_prompt("Be old.")
    })
    .await;
    assert_eq!(result.session_id, ID);
    let (rig, _, second) = step("Say two", &|options| {
        options.continue_conversation().system_prompt("Be new.")
    })
    .await;
    assert_eq!(remembered(rig), "ONE");
    assert!(rig.last().system().contains("Be new.") && !rig.last().system().contains("Be old."));
    assert_eq!(second.turn_cost_usd(), result.turn_cost_usd());
    let (rig, _, fork) = step("Say three", &|options| options.resume(ID).fork_session()).await;
    assert_eq!(remembered(rig), "ONE TWO");
    assert_eq!(sessions.list().await.unwrap(), [&fork.session_id, ID]);
    assert_eq!(
        spoken(sessions, &fork.session_id).await,
        ["Say one", "ONE", "Say two", "TWO", "Say three", "THREE"]
    );
    let reply = first
        .iter()
        .find(|message| matches!(message, Message::Assistant(_)))
        .unwrap();
    let (rig, ..) = step("Say four", &|options| {
        options.resume(ID).resume_at(reply.id().unwrap())
    })
    .await;
    assert_eq!(remembered(rig), "ONE");
    assert_eq!(
        spoken(sessions, ID).await,
        ["Say one", "ONE", "Say four", "FOUR"]
    );

    sessions.rename(ID, "Counting").await.unwrap();
    sessions.tag(ID, Some("done")).await.unwrap();
    let copy = Sessions::memory();
    sessions.copy_to(ID, &copy).await.unwrap();
    let info = copy.info(ID).await.unwrap();
    assert_eq!(
        [info.title, info.tag, info.first_prompt].map(Option::unwrap),
        ["Counting", "done", "Say one"]
    );
    sessions.delete(ID).await.unwrap();
    assert_eq!(sessions.list().await.unwrap(), [fork.session_id]);
    for id in [ID, "../../etc/passwd"] {
        assert_eq!(
            sessions.messages(id).await.unwrap_err().kind(),
            io::ErrorKind::NotFound
        );
    }
    let error = Client::connect(keep(next().options()).resume(ID))
        .await
        .unwrap_err();
    assert!(
        matches!(&error, Error::SessionNotFound(reason) if reason.contains(ID)),
        "{error}"
    );
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn claude_codes_own_are_continued_forked_and_read() {
    let rig = parrot();
    a_life_of_sessions(&rig.sessions(), || &rig, |options| options).await;
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_VALKEY"]
async fn those_in_redis_go_on_where_no_file_is_shared() {
    let valkey = Valkey::start();
    let connect = |namespace| Sessions::redis(&valkey.url, namespace).unwrap();
    let rigs = [(); 5].map(|()| parrot());
    let unused = Mutex::new(rigs.iter());
    a_life_of_sessions(
        &connect("li"),
        || unused.lock().unwrap().next().unwrap(),
        |options| options.session_store(connect("li")),
    )
    .await;
    assert!(connect("wang").list().await.unwrap().is_empty());
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_resume_drops_only_the_turn_that_it_names() {
    let rig = parrot();
    let client = Client::connect(rig.options().session_id(ID)).await.unwrap();
    let mut turns = Vec::new();
    for prompt in ["Say one", "Say two", "Say three"] {
        let prompt_id = client.send(prompt).unwrap();
        let messages = crate::all(client.receive_response()).await;
        let reply = messages
            .iter()
            .find(|message| matches!(message, Message::Assistant(_)));
        turns.push((prompt_id, reply.unwrap().id().unwrap().to_owned()));
    }
    assert!(client.close().await);
    let dropping_the_last = |kept: usize| {
        rig.options()
            .resume(ID)
            .resume_at(&turns[kept].1)
            .resume_drops_turn(&turns[2].0)
    };
    let refusal = Client::connect(dropping_the_last(0)).await.unwrap_err();
    assert_has(&refusal.to_string(), "resume-drops-turn");
    converse("Say four", dropping_the_last(1)).await;
    assert_eq!(remembered(&rig), "ONE TWO");
}

static IS_DOWN: AtomicBool = AtomicBool::new(true);

/// It holds one session. While it is down, it takes each write and says that it failed.
#[derive(Default)]
struct Flaky(Mutex<Vec<String>>);

impl SessionStore for Flaky {
    async fn append(&self, _: &str, records: &[String]) -> io::Result<()> {
        self.0.lock().unwrap().extend_from_slice(records);
        if IS_DOWN.load(Ordering::SeqCst) {
            Err(io::Error::other("timed out"))
        } else {
            Ok(())
        }
    }

    async fn load(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(self.0.lock().unwrap().clone())
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        Ok(vec![ID.to_owned()])
    }

    async fn delete(&self, _: &str) -> io::Result<()> {
        self.0.lock().unwrap().clear();
        Ok(())
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_turn_that_is_not_saved_says_so_and_is_saved_with_the_next() {
    let rig = parrot();
    let sessions = Sessions::new(Flaky::default());
    let client = Client::connect(rig.options().session_store(sessions.clone()))
        .await
        .unwrap();
    client.query("Say one").unwrap();
    let error = client.receive_response().result().await.unwrap_err();
    assert!(
        matches!(&error, Error::NotSaved { result, .. } if result.text.as_deref() == Some("ONE")),
        "{error}"
    );
    IS_DOWN.store(false, Ordering::SeqCst);
    turn(&client, "Say two").await;
    assert_eq!(
        spoken(&sessions, ID).await,
        ["Say one", "ONE", "Say two", "TWO"]
    );
}

#[tokio::test]
async fn records_of_format_1_are_read_and_others_are_refused() {
    let stored = |record: &str| Sessions::new(Flaky(Mutex::new(vec![record.to_owned()])));
    let first = r#"{"format":1,"entry":{"type":"user","uuid":"a","message":{"content":"Hello"}}}"#;
    assert_eq!(spoken(&stored(first), ID).await, ["Hello"]);
    for (record, part) in [
        (r#"{"format":2}"#, "upgrade"),
        (r#"{"format":1,"part":"../x"}"#, "cannot be a part"),
    ] {
        let options = Options::new()
            .cli_path("/nowhere/claude")
            .session_store(stored(record))
            .resume(ID);
        assert_has(
            &Client::connect(options).await.unwrap_err().to_string(),
            part,
        );
    }
}

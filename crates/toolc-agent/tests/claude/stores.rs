//! The stores' rules, one writer for each session, owners, and a session's cost.

use toolc_agent::hooks::{PreToolUse, Reply};
use toolc_agent::testing::{Turn, check_store};
use toolc_agent::{Client, Error, Sessions, Subagent};
use toolc_lab::desk::Desk;
use toolc_testkit::assert_has;
use toolc_testkit::postgres::Postgres;
use toolc_testkit::rig::{Rig, converse};
use toolc_testkit::servers::Valkey;

use crate::{asked, note, say, turn, with_desk};

#[tokio::test]
async fn memory_passes_the_checks_and_two_stores_that_share_nothing_do_not() {
    let memory = Sessions::memory();
    check_store(&memory, &memory).await.unwrap();
    assert_has(
        &check_store(&memory, &Sessions::memory())
            .await
            .unwrap_err()
            .to_string(),
        "breaks a rule",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs TOOLC_POSTGRES and TOOLC_VALKEY"]
async fn so_do_postgres_and_valkey() {
    let postgres = Postgres::start("create schema app authorization app");
    let (_pgbouncer, pooled) = postgres.pgbouncer();
    let [first, second] =
        [postgres.url(), pooled].map(|url| Sessions::postgres(&url, "it's").unwrap());
    let (here, there) = tokio::join!(first.list(), second.list());
    assert!(here.unwrap().is_empty() && there.unwrap().is_empty());
    check_store(&first, &second).await.unwrap();
    for (valkey, namespace) in [
        (Valkey::start(), "a"),
        (Valkey::cluster(), "a"),
        (Valkey::cluster(), "{a}"),
    ] {
        let [first, second] = [(); 2].map(|()| Sessions::redis(&valkey.url, namespace).unwrap());
        check_store(&first, &second).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn of_two_that_resume_at_once_the_later_is_told_so() {
    let (rig, desk) = (
        Rig::answering(|request| asked(request).map_or_else(|| say("Done."), |word| note(&word))),
        Desk::default(),
    );
    let options = with_desk(&rig, &desk).session_store(Sessions::memory());
    let id = converse("Hello", options.clone()).await.1.session_id;
    let resume = || Client::connect(options.clone().resume(&id));
    let (first, second) = (resume().await.unwrap(), resume().await.unwrap());
    first.query("Say one").unwrap();
    second.query("Say two").unwrap();
    let ended = tokio::join!(
        first.receive_response().result(),
        second.receive_response().result()
    );
    assert!(
        matches!(
            ended,
            (Ok(_), Err(Error::SessionChanged)) | (Err(Error::SessionChanged), Ok(_))
        ),
        "{ended:?}"
    );
    turn(&resume().await.unwrap(), "Hello").await;
    assert_eq!(desk.written().len(), 1);
    rig.assert_results(&[(false, &desk.written()[0])]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE and TOOLC_VALKEY"]
async fn a_write_does_not_run_while_its_call_cannot_be_saved() {
    let (mut valkey, rig, desk) = (
        Valkey::start(),
        Rig::of([say("Hello."), note("one"), say("Sorry.")]),
        Desk::default(),
    );
    let client = Client::connect(
        with_desk(&rig, &desk).session_store(Sessions::redis(&valkey.url, "a").unwrap()),
    )
    .await
    .unwrap();
    turn(&client, "Hello").await;
    valkey.kill();
    client.query("Note it").unwrap();
    assert!(matches!(
        client.receive_response().result().await,
        Err(Error::NotSaved { .. })
    ));
    rig.assert_results(&[(true, "did not run")]);
    assert!(desk.written().is_empty());
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_guessed_id_opens_nothing_of_another_owner() {
    let (rig, all) = (Rig::answering(|_| say("Hello.")), Sessions::memory());
    let (ada, eve) = (all.owned_by("ada"), all.owned_by("eve"));
    let id = converse("Hello", rig.options().session_store(ada.clone()))
        .await
        .1
        .session_id;
    let elsewhere = Rig::of([]);
    let as_eve = elsewhere.options().session_store(eve.clone());
    assert!(matches!(
        Client::connect(as_eve.clone().resume(&id)).await,
        Err(Error::SessionNotFound(_))
    ));
    let squatter = Client::connect(as_eve.session_id(&id)).await.unwrap();
    squatter.query("Mine now").unwrap();
    assert!(matches!(
        squatter.receive_response().result().await,
        Err(Error::SessionChanged)
    ));
    eve.delete(&id).await.unwrap();
    assert!(
        eve.list().await.unwrap().is_empty()
            && eve.messages(&id).await.is_err()
            && eve.rename(&id, "Mine").await.is_err()
    );
    assert_eq!(
        (
            ada.list().await.unwrap(),
            all.messages(&id).await.unwrap().len()
        ),
        (vec![id.clone()], 2)
    );
    converse("Hello", rig.options().session_store(ada).resume(&id)).await;
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_cost_and_its_cap_outlast_a_dropped_client() {
    let rig = Rig::answering(|_| Turn::new().text("Hello."));
    let options = rig.options().session_store(Sessions::memory());
    let first = turn(&Client::connect(options.clone()).await.unwrap(), "Hello").await;
    let each = first.cost_usd.unwrap();
    let capped = options.resume(&first.session_id).max_budget_usd(2.5 * each);
    for (turns, subtype) in [(2.0, "success"), (3.0, "error_max_budget_usd")] {
        let result = turn(&Client::connect(capped.clone()).await.unwrap(), "Hello").await;
        assert_eq!(
            ((result.cost_usd.unwrap() / each).round(), &*result.subtype),
            (turns, subtype)
        );
    }
    assert!(matches!(
        Client::connect(capped).await,
        Err(Error::BudgetSpent)
    ));
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_subagents_write_and_a_deferred_one_are_saved_and_run() {
    let turns = [
        Turn::new().subagent("clerk", "Note it"),
        note("one"),
        say("Noted."),
        note("later"),
        say("Done."),
        say("Done."),
    ];
    let (rig, desk) = (Rig::of(turns), Desk::default());
    let options = with_desk(&rig, &desk)
        .session_store(Sessions::memory())
        .subagent("clerk", Subagent::new("Notes.", "You note."));
    let deferring = options.clone().hook(|event: PreToolUse, _| async move {
        Ok(if event.call.input["text"] == "later" {
            Reply::defer()
        } else {
            Reply::pass()
        })
    });
    let (_, result) = converse("Hello", deferring).await;
    assert!(result.deferred().is_some() && desk.written() == ["one"]);
    converse("Go on", options.resume(&result.session_id)).await;
    assert_eq!(desk.written(), ["one", "later"]);
}

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn a_deleted_session_does_not_come_back() {
    let (rig, sessions) = (Rig::answering(|_| say("Hello.")), Sessions::memory());
    let client = Client::connect(rig.options().session_store(sessions.clone()))
        .await
        .unwrap();
    sessions
        .delete(&turn(&client, "Hello").await.session_id)
        .await
        .unwrap();
    client.query("Again").unwrap();
    assert!(matches!(
        client.receive_response().result().await,
        Err(Error::SessionChanged)
    ));
    assert!(client.close().await && sessions.list().await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs TOOLC_CLAUDE"]
async fn an_interrupt_ends_the_wait_for_another_writer() {
    let (go_on, gate) = std::sync::mpsc::channel::<()>();
    let gate = std::sync::Mutex::new(gate);
    let rig = Rig::answering(move |request| {
        let _ = asked(request).map(|_| gate.lock().unwrap().recv());
        say("Hello.")
    });
    let options = rig.options().session_store(Sessions::memory());
    let options = options
        .clone()
        .resume(converse("Hello", options).await.1.session_id);
    let (first, second) = (
        Client::connect(options.clone()).await.unwrap(),
        Client::connect(options).await.unwrap(),
    );
    first.query("Say it slowly").unwrap();
    crate::until(|| rig.model.requests().len() == 2).await;
    second.query("Hello").unwrap();
    second.interrupt().await.unwrap();
    assert!(matches!(
        second.receive_response().result().await,
        Err(Error::SessionBusy)
    ));
    drop(go_on);
    first.receive_response().result().await.unwrap();
    turn(&first, "Hello").await;
}

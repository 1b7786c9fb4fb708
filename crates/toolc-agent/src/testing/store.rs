//! The checks that a store of your own must pass.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use crate::Sessions;

const LONG: Duration = Duration::from_secs(600);
const SLOT: &str = "check";

fn require(holds: bool, rule: &str) -> io::Result<()> {
    holds
        .then_some(())
        .ok_or_else(|| io::Error::other(format!("the store breaks a rule: {rule}")))
}

fn lines(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

/// Checks a store against the rules of [`SessionStore`](crate::SessionStore) and [`SharedSessionStore`](crate::SharedSessionStore).
///
/// Give it two connections to one store, as two replicas would have. For a store that only one process uses, give the same one
/// twice. It uses sessions of its own, which it deletes, and takes about a second.
///
/// # Errors
///
/// The first rule that is broken, or the store's own error.
pub async fn check_store(first: &Sessions, second: &Sessions) -> io::Result<()> {
    let ids = [(); 2].map(|()| uuid::Uuid::new_v4().to_string());
    let checked = async {
        check_records(first, second, &ids).await?;
        check_slots(first, second, &ids).await?;
        check_races(first, second, &ids[0]).await
    };
    let checked = checked.await;
    for id in &ids {
        first.store.delete(id).await?;
    }
    checked?;
    let is_gone = second.store.load(&ids[0]).await?.is_empty()
        && !second.store.list().await?.contains(&ids[0]);
    require(
        is_gone,
        "a deleted session has no records, and is not listed",
    )
}

async fn check_records(
    first: &Sessions,
    second: &Sessions,
    [id, other]: &[String; 2],
) -> io::Result<()> {
    let (first, second) = (&first.store, &second.store);
    require(
        second.load(id).await?.is_empty(),
        "an unknown session has no records",
    )?;
    first.delete(id).await?;
    let mut records = lines(&[
        "z",
        r#"{"text":"'\"\\u0000 $1 ü 💶"}"#,
        "z",
        &"x".repeat(1 << 20),
    ]);
    records.extend((0..300).rev().map(|number| number.to_string()));
    first.append(id, &records[..2]).await?;
    first.append(other, &records[..1]).await?;
    second.append(id, &records[2..]).await?;
    require(
        second.load(id).await? == records,
        "records come back unchanged and in order, repeats included",
    )?;
    require(
        first.load(other).await? == records[..1],
        "a session has only its own records",
    )?;
    let listed = first
        .list()
        .await?
        .into_iter()
        .filter(|listed| listed == id || listed == other);
    require(
        listed.eq([id.clone(), other.clone()]),
        "each session is listed once, and the one last added to comes first",
    )
}

async fn check_slots(
    first: &Sessions,
    second: &Sessions,
    [id, other]: &[String; 2],
) -> io::Result<()> {
    let (first, second) = (&first.store, &second.store);
    require(
        first.swap(id, SLOT, None, "a", LONG).await?,
        "an empty slot can be filled",
    )?;
    require(
        second.get(id, SLOT).await?.as_deref() == Some("a"),
        "every connection sees a slot; `Sessions::new` has slots for one process only",
    )?;
    require(
        second
            .get(other, SLOT)
            .await?
            .or(second.get(id, "other").await?)
            .is_none(),
        "a slot belongs to one session and one name",
    )?;
    let is_taken = second.swap(id, SLOT, None, "b", LONG).await?
        || second.swap(id, SLOT, Some("c"), "b", LONG).await?;
    require(!is_taken, "a slot changes only if it holds `old`")?;
    require(
        first.append_while(id, SLOT, "a", &lines(&["held"])).await?,
        "the holder of a slot can append",
    )?;
    require(
        !second
            .append_while(id, SLOT, "b", &lines(&["not held"]))
            .await?,
        "no one else can",
    )?;
    require(
        first
            .swap(id, SLOT, Some("a"), "a", Duration::from_millis(200))
            .await?,
        "a slot that holds `old` changes",
    )?;
    tokio::time::sleep(Duration::from_millis(700)).await;
    require(
        second.get(id, SLOT).await?.is_none(),
        "a slot is empty after its lifetime",
    )?;
    let is_late = first.append_while(id, SLOT, "a", &lines(&["late"])).await?
        || first.swap(id, SLOT, Some("a"), "a", LONG).await?;
    require(
        !is_late,
        "a holder whose time is up can neither append nor renew",
    )?;
    require(
        second
            .load(id)
            .await?
            .last()
            .is_some_and(|last| last == "held"),
        "a refused append adds nothing",
    )?;
    let is_freed = second.swap(id, SLOT, None, "b", LONG).await?
        && second
            .swap(id, SLOT, Some("b"), "b", Duration::ZERO)
            .await?;
    require(
        is_freed && first.get(id, SLOT).await?.is_none(),
        "a lifetime of zero empties a slot",
    )
}

async fn check_races(first: &Sessions, second: &Sessions, id: &str) -> io::Result<()> {
    let mut old = None;
    for round in 0..10 {
        let mut racers = JoinSet::new();
        for racer in 0..8 {
            let store = Arc::clone(&[first, second][racer % 2].store);
            let (id, old, new): (_, Option<String>, _) =
                (id.to_owned(), old.clone(), format!("{round} {racer}"));
            racers.spawn(async move {
                Ok(store
                    .swap(&id, SLOT, old.as_deref(), &new, LONG)
                    .await?
                    .then_some(new))
            });
        }
        let mut winners = racers
            .join_all()
            .await
            .into_iter()
            .filter_map(io::Result::transpose)
            .collect::<io::Result<Vec<_>>>()?;
        require(
            winners.len() == 1,
            "of those who swap a slot at once, exactly one succeeds",
        )?;
        old = winners.pop();
    }
    Ok(())
}

//! Two trackers on one database and one Valkey, behind nginx.

use serde_json::json;
use toolc_testkit::http::post;
use toolc_testkit::servers::{Valkey, nginx};
use toolc_testkit::stdio::Process;
use toolc_testkit::{assert_has, call, eventually, text};

use crate::{Database, TOKEN, delete, with_yes};

pub fn replicas(database: &Database, valkey: &Valkey) -> [(Process, String); 2] {
    let shared = [
        ("TOOLC_STATE_KEY", "0123456789abcdef0123456789abcdef"),
        ("TOOLC_STORE", &valkey.url),
    ];
    [database.serve(&shared), database.serve(&shared)]
}

#[test]
#[ignore = "needs TOOLC_NGINX and TOOLC_VALKEY"]
fn one_asks_and_the_other_acts_once() {
    [Valkey::start(), Valkey::cluster()]
        .into_iter()
        .for_each(confirm_across);
}

fn confirm_across(mut valkey: Valkey) {
    let database = Database::new();
    let [first, second] = replicas(&database, &valkey);
    let (_nginx, front) = nginx(database.0.path(), [&first.1, &second.1]);
    let send = |url: &str, request| post(url, &[TOKEN], &request).reply();

    // nginx takes the replicas in turn.
    let used = with_yes(delete("WEB"), &send(&front, delete("WEB")));
    assert_eq!(text(&send(&front, used.clone())), "Deleted.");

    for round in 2..12 {
        let yes = &with_yes(delete("GONE"), &send(&first.1, delete("GONE")));
        std::thread::scope(|scope| {
            for url in [&first.1, &second.1] {
                scope.spawn(|| send(url, yes.clone()));
            }
        });
        assert_eq!(database.deletions().len(), round);
    }

    let pending = with_yes(delete("APP"), &send(&front, delete("APP")));
    valkey.kill();
    for request in [pending, delete("APP")] {
        assert_has(text(&send(&front, request)), "cannot be recorded now");
    }
    assert_has(
        text(&send(&front, call(1, "list_projects", json!({})))),
        "APP",
    );

    valkey.restart();
    for replica in [&first.1, &second.1] {
        eventually("the store is back", || {
            send(replica, used.clone())
                .to_string()
                .contains("has been used")
        });
    }
    assert_eq!(database.deletions().len(), 11);
    assert_eq!(
        text(&send(
            &front,
            with_yes(delete("APP"), &send(&front, delete("APP")))
        )),
        "Deleted."
    );
    assert_eq!(database.texts("SELECT key FROM projects"), [""; 0]);
}

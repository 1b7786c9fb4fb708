//! Schemas and values that would take a careless pass exponential or quadratic time, or the wrong branch.

use serde_json::{Value, json};
use toolc::{Context, Status};
use toolc_lab::lab::{self, Lab};
use toolc_lab::tangles::{Kennel, Link};
use toolc_testkit::assert_has;

#[tokio::test]
async fn quoted_json_with_a_repeated_key_is_not_repaired() {
    let unique = format!("[{}]", vec![r#"{"a":1,"a":2}"#; 19_000].join(","));
    let arguments: Value = json!({"unique": unique});
    let server = lab::server(&Lab::default());
    let outcome = server
        .call("absorb", arguments, &Context::new())
        .await
        .unwrap();
    assert_eq!(outcome.status(), Status::InvalidArguments);
    assert_has(&outcome.text(), "unique: expected");
}

#[test]
fn a_field_in_two_parts_of_an_all_of_is_followed_once() {
    let chain = |end| (0..50).fold(end, |next, _| json!({"next": next}));
    let refused = serde_json::from_value::<Link>(chain(json!({"count": []})));
    assert_has(
        &refused.unwrap_err().to_string(),
        "count: expected an integer",
    );
    let read: Link = toolc::lenient(chain(json!({"count": 1, "extra": 2}))).unwrap();
    assert_eq!(json!(read), chain(json!({"count": 1})));
}

#[test]
fn a_lenient_read_tells_branches_apart_by_what_is_inside() {
    let kennel = |dog: Value| json!({"bare": [dog], "wrapped": {"data": [dog]}});
    let theirs = kennel(json!({"name": "Rex", "breed": "pug", "chip": 7}));
    let read: Kennel = toolc::lenient(theirs).unwrap();
    assert_eq!(json!(read), kennel(json!({"name": "Rex", "breed": "pug"})));
}

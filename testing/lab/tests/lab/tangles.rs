//! Schemas and values that would take a careless pass exponential or quadratic time.

use serde_json::{Value, json};
use toolc::{Context, Status};
use toolc_lab::lab::{self, Lab};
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

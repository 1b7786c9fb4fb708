//! The tracker in-process, under the real Claude Code. The model is scripted.

use serde_json::json;
use toolc::{Answer, Caller, Context};
use toolc_agent::Rule;
use toolc_testkit::rig::{Rig, converse, says, uses};

use crate::Database;

#[tokio::test]
#[ignore = "needs TOOLC_CLAUDE"]
async fn the_host_confirms_one_call_and_declines_another() {
    let delete = |key| [uses("tracker__delete_project", json!({"key": key}))];
    let rig = Rig::new(json!([delete("WEB"), delete("APP"), [says("Done.")]]));
    let database = Database::new();
    let options = rig
        .options()
        .mcp_server("tracker", database.server())
        .allowed_tools([Rule::server("tracker")])
        .on_question(|question| async move {
            Ok(if question.message().contains("WEB") {
                Answer::yes()
            } else {
                Answer::Declined
            })
        })
        .context(Context::new().with(Caller::new("li").with_scopes(["projects:write"])));
    converse("Clean up.", options).await;
    rig.assert_results(&[(false, "Deleted."), (true, "The user declined")]);
    assert_eq!(database.deletions(), ["WEB li"]);
}

//! Each employee acts as themselves, in one organisation.

use serde_json::{Value, json};
use toolc_testkit::http::post;
use toolc_testkit::{assert_has, call, text};

use crate::{company, issuer, serve};

#[test]
#[ignore = "needs TOOLC_GITEA"]
fn two_act_as_themselves_and_only_one_may_write() {
    let (gitea, issuer) = (company(), issuer());
    let (_server, url) = serve(&gitea, &issuer);
    let ask = |name: &str, tool, arguments: Value| {
        post(
            &url,
            &[("authorization", &format!("Bearer {name}"))],
            &call(1, tool, arguments),
        )
        .reply()
    };

    let issue = json!({"repo": "site", "title": "Broken"});
    assert_has(
        &ask("okonkwo", "create_issue", issue.clone()).to_string(),
        "Unknown tool",
    );
    let made = ask("martinez", "create_issue", issue);
    let commented = ask(
        "okonkwo",
        "comment",
        json!({"repo": "site", "number": 1, "body": "Seen in acme-corp too, @martinez."}),
    );
    assert_has(text(&made), "\"martinez\"");
    assert_has(text(&commented), "\"okonkwo\"");
    assert_has(text(&commented), "Seen in acme-corp too, @martinez.");
    assert_eq!(
        gitea.shows("/repos/acme-corp/site/issues/1")["user"]["login"],
        "martinez"
    );
    assert_eq!(
        gitea.shows("/repos/acme-corp/site/issues/1/comments")[0]["user"]["login"],
        "okonkwo"
    );

    for elsewhere in [
        json!({"owner": "other", "repo": "site", "title": "x"}),
        json!({"repo": "../other/site", "title": "x"}),
    ] {
        assert_has(
            text(&ask("martinez", "create_issue", elsewhere)),
            "Invalid arguments",
        );
    }
    assert_eq!(gitea.shows("/repos/other/site/issues"), json!([]));
}

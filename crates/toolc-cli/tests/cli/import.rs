use serde_json::{Value, json};
use toolc_testkit::http::listen;
use toolc_testkit::{assert_has, generate::Generator};

use crate::{Folder, real_servers};

#[test]
fn a_closed_object_becomes_fields_and_an_open_one_stays_open() {
    let open = json!({"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "array", "items": {"type": "integer"}}}, "required": ["a"]});
    let mut closed = open.clone();
    closed["additionalProperties"] = json!(false);
    let description = "Two lines: one\n# and two";
    for definitions in [
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "shut", "description": description, "inputSchema": closed}, {"name": "no", "inputSchema": open}]}}),
        json!([{"name": "shut", "description": description, "input_schema": closed}, {"name": "no", "input_schema": open}]),
        json!([{"type": "function", "function": {"name": "shut", "description": description, "parameters": closed}}, {"type": "function", "name": "no", "parameters": open}]),
    ] {
        let manifest = Folder::with(&[("demo.json", &format!("\u{feff}{definitions:#}"))])
            .toolc(&["import", "demo.json"])
            .exits(0)
            .out;
        let start = "server:\n  name: demo\n\ntools:\n  shut:\n    description: |-\n      Two lines: one\n      # and two\n    input:\n      a: str\n      b: list[int]?\n\n";
        assert_has(&manifest, &format!("{start}  \"no\":\n    input_schema:\n"));
    }
    let folder = Folder::with(&[
        ("a.json", "[]"),
        ("b.json", "5"),
        (
            "c.json",
            r#"[{"name": "t", "parameters": {"properties": {"a": {"$ref": "a.json"}}}}]"#,
        ),
    ]);
    folder.toolc(&["import", "a.json", "-o", "b.json"]).exits(2);
    folder.toolc(&["import", "b.json"]).exits(2);
    assert_has(
        &folder.toolc(&["import", "c.json"]).exits(1).err,
        "self-contained",
    );
}

#[cfg(unix)]
#[test]
fn a_live_servers_pages_are_followed() {
    let server = r#"while read -r line; do case "$line" in
        *'"initialize"'*) echo '{"id":1,"error":{"code":-32601}}';;
        *server/discover*) echo 'noise'; echo '{"id":2,"result":{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"paged","version":"1.10"}}}}';;
        *'"cursor":"2"'*) echo '{"id":4,"result":{"tools":[{"name":"second","description":"2"}]}}';;
        *) echo '{"id":3,"result":{"tools":[{"name":"first","description":"1"}],"nextCursor":"2"}}';;
    esac; done"#;
    let manifest = Folder::with(&[])
        .toolc(&["import", "--", "sh", "-c", server])
        .exits(0)
        .out;
    assert_eq!(
        manifest,
        "server:\n  name: paged\n  version: \"1.10\"\n\ntools:\n  first:\n    description: \"1\"\n\n  second:\n    description: \"2\"\n"
    );
    Folder::with(&[]).toolc(&["import", "--", "true"]).exits(2);
}

#[test]
#[ignore = "needs the whole workspace to be built"]
fn the_shop_imports_over_stdio_and_http() {
    let shop = std::path::Path::new(env!("CARGO_BIN_EXE_toolc")).with_file_name("shop");
    let (_server, url) = listen(
        std::process::Command::new(&shop)
            .args(["serve", "--http", "127.0.0.1:0"])
            .env("TOOLC_TOKEN", "sesame"),
    );
    let folder = Folder::with(&[]);
    assert_has(&folder.toolc(&["import", &url]).exits(2).err, "401");
    folder
        .toolc(&[
            "import",
            &url,
            "--header",
            "Authorization: Bearer sesame",
            "-o",
            "tools.yaml",
        ])
        .exits(0);
    assert_eq!(
        folder.toolc(&["import", "--", shop.to_str().unwrap()]).out,
        folder.read("tools.yaml")
    );
    // MCP publishes no types for resources and prompts, so only the tools come back whole.
    let original = toolc_testkit::workspace().join("tools.yaml");
    let header = "Authorization: Bearer sesame";
    let live = folder.toolc(&["diff", original.to_str().unwrap(), &url, "--header", header]);
    assert_eq!(live.exits(0).out, "no changes\n");
    let changes = folder.toolc(&["diff", original.to_str().unwrap()]).out;
    let is_of_no_tool = |line: &str| line.contains(": resource ") || line.contains(": prompt ");
    assert!(changes.lines().all(is_of_no_tool), "{changes}");
    for part in [
        "shop://refund-policy",
        "shop://orders/{order_id}",
        "complaint",
    ] {
        assert_has(&folder.read("tools.yaml"), part);
    }
}

#[test]
#[ignore = "needs TOOLC_DATA"]
fn every_real_server_keeps_its_meaning() {
    let mut rng = fastrand::Rng::with_seed(3);
    for path in real_servers() {
        let folder = Folder::with(&[]);
        folder
            .toolc(&["import", &path, "--name", "plain", "-o", "tools.yaml"])
            .exits(0);
        let exported = folder.toolc(&["export", "--target", "mcp"]).exits(0);
        let original: Value =
            serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        // As plain schemas, so that this side does not pass through `import`.
        let mut plain = json!({"server": {"name": "plain"}, "tools": {}});
        for (before, after) in original["tools"]
            .as_array()
            .unwrap()
            .iter()
            .zip(exported.json()["tools"].as_array().unwrap())
        {
            assert_eq!(
                (&before["name"], &before["description"]),
                (&after["name"], &after["description"])
            );
            for side in ["inputSchema", "outputSchema"]
                .into_iter()
                .filter(|side| before[side] != after[side])
            {
                let [old, new] = [before, after].map(|tool| {
                    jsonschema::options()
                        .should_validate_formats(false)
                        .build(&tool[side])
                        .unwrap()
                });
                let mut generator = Generator {
                    rng: &mut rng,
                    root: &before[side],
                };
                for case in 0..30 {
                    let mut value = generator.value();
                    for _ in 0..case % 2 {
                        generator.mutate(&mut value);
                    }
                    assert_eq!(
                        old.is_valid(&value),
                        new.is_valid(&value),
                        "{path} {}: {value}",
                        before["name"]
                    );
                }
            }
            let mut declared = before.clone();
            let name = declared.as_object_mut().unwrap().remove("name").unwrap();
            plain["tools"][name.as_str().unwrap()] = declared;
        }
        folder.write("plain.json", &plain.to_string());
        folder.write("exported.json", &exported.out);
        for [old, new] in [["plain.json", "tools.yaml"], [&path, "exported.json"]] {
            assert_eq!(
                folder.toolc(&["diff", old, new]).out,
                "no changes\n",
                "{path}"
            );
        }
    }
}

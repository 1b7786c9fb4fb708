//! Real applications on FastAPI and Django REST framework, through servers made from what they emit.

use std::process::Command;

use serde_json::{Value, json};
use toolc_testkit::clients::script;
use toolc_testkit::http::{free_address, get};
use toolc_testkit::stdio::{Client, Process};
use toolc_testkit::{eventually, workspace};

use super::build;

struct Library {
    _application: Process,
    folder: tempfile::TempDir,
    url: String,
    server: Client,
}

impl Library {
    fn start(name: &str, description: &str) -> Self {
        let (address, folder) = (free_address(), tempfile::tempdir().unwrap());
        let mut command = script(workspace().join(format!(
            "crates/toolc-cli/tests/cli/apis/frameworks/{name}.py"
        )));
        let application = Process::spawn(
            command
                .arg(address.split_once(':').unwrap().1)
                .current_dir(folder.path()),
        );
        let url = format!("http://{address}");
        eventually("the application", || get(&format!("{url}/books/")).is_ok());
        let binary = build(name, format!("{url}{description}").as_ref());
        Self {
            _application: application,
            folder,
            url,
            server: Client::spawn(Command::new(binary).env_clear()),
        }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut reply = self.server.call(tool, arguments);
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        reply["result"]["structuredContent"].take()
    }

    /// Asks the application itself.
    fn book(&self, path: &str) -> Value {
        serde_json::from_str(&get(&format!("{}{path}", self.url)).unwrap().body).unwrap()
    }

    /// `id` is the argument that names a book, and `end` what follows it in a path.
    fn do_a_days_work(&mut self, [create, list, update, delete]: [&str; 4], id: &str, end: &str) {
        for number in 1..=25 {
            self.call(
                create,
                json!({"title": format!("Bök {number}"), "note": "new"}),
            );
        }
        self.call(update, json!({id: 1, "pages": 7}));
        self.call(update, json!({id: 1, "note": null}));
        let book = self.book(&format!("/books/1{end}"));
        assert_eq!(
            [&book["title"], &book["pages"], &book["note"]],
            [&json!("Bök 1"), &json!(7), &Value::Null]
        );
        self.call(delete, json!({id: 25}));
        assert!(self.book(&format!("/books/25{end}"))["detail"].is_string());
        let (mut ids, mut arguments) = (Vec::new(), json!({}));
        loop {
            let page = self.call(list, arguments);
            ids.extend(
                page["items"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|book| book["id"].as_u64().unwrap()),
            );
            let Some(cursor) = page.get("next_cursor") else {
                break;
            };
            arguments = json!({"cursor": cursor});
        }
        assert_eq!(ids, Vec::from_iter(1..25));
    }
}

#[test]
#[ignore = "needs TOOLC_PYTHON"]
fn fastapi() {
    let mut library = Library::start("library_fastapi", "/openapi.json");
    let tools = [
        "create_book_books_post",
        "read_books_books_get",
        "update_book_books_book_id_patch",
        "delete_book_books_book_id_delete",
    ];
    library.do_a_days_work(tools, "book_id", "");
    library.call(
        "upload_cover_books_book_id_cover_post",
        json!({"book_id": 2, "file": "AP8K", "file_filename": "a.png"}),
    );
    assert_eq!(library.book("/books/2")["cover"], "a.png 00ff0a");
}

#[test]
#[ignore = "needs TOOLC_PYTHON"]
fn django_rest_framework() {
    let mut library = Library::start("library_drf", "/api/schema/");
    library.do_a_days_work(
        [
            "books_create",
            "books_list",
            "books_partial_update",
            "books_destroy",
        ],
        "id",
        "/",
    );
    library.call(
        "covers_create",
        json!({"book": 2, "picture": "AP8K", "picture_filename": "a.png"}),
    );
    assert_eq!(
        std::fs::read(library.folder.path().join("media/a.png")).unwrap(),
        [0, 255, 10]
    );
}

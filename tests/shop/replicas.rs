//! Two shops on one database behind nginx, one of them killed under load.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Mutex;

use serde_json::json;
use toolc_testkit::http::{get, listen, post_bytes};
use toolc_testkit::stdio::Process;
use toolc_testkit::{call, eventually, required_path};

use crate::Database;

const ORDERS: usize = 200;

#[test]
#[ignore = "needs TOOLC_NGINX"]
fn every_acknowledged_refund_is_recorded_once() {
    let database = Database::new();
    let rows: Vec<_> = (0..ORDERS)
        .map(|number| {
            format!("('B{number:03}', 'Load', 'load@example.com', 'Thing', 'paid', 100, NULL)")
        })
        .collect();
    database.execute(&format!("INSERT INTO orders VALUES {}", rows.join(",")));
    let [(doomed, first), (_survivor, second)] =
        [(); 2].map(|()| listen(database.command().args(["serve", "--http", "127.0.0.1:0"])));

    let folder = database.0.path();
    let front = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let address = |url: &str| {
        url.trim_start_matches("http://")
            .trim_end_matches("/mcp")
            .to_owned()
    };
    let config = include_str!("nginx.conf")
        .replace("FRONT", &front.to_string())
        .replace("FIRST", &address(&first))
        .replace("SECOND", &address(&second));
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let _nginx = Process::spawn(
        Command::new(required_path("TOOLC_NGINX"))
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder),
    );
    eventually("nginx is up", || {
        get(&format!("http://{front}/health")).is_ok()
    });

    // Every client asks for every refund, and asks again until it gets an answer.
    let acknowledged = Mutex::new(Vec::new());
    let refund_all = |client: usize| {
        for order in
            (0..ORDERS).map(|number| format!("B{:03}", (number + client / 2 * 50) % ORDERS))
        {
            let body = call(
                1,
                "refund_order",
                json!({"order_id": order, "reason": format!("client {client}")}),
            )
            .to_string();
            eventually("a refund is answered", || {
                let response =
                    post_bytes(&format!("http://{front}/mcp"), &[], body.as_bytes()).unwrap();
                if response.status == 200 && response.reply()["result"]["isError"] == false {
                    acknowledged
                        .lock()
                        .unwrap()
                        .push(format!("{order} client {client}"));
                }
                response.status == 200
            });
        }
    };
    std::thread::scope(|scope| {
        for client in 0..6 {
            scope.spawn(move || refund_all(client));
        }
        eventually("the load is under way", || {
            acknowledged.lock().unwrap().len() >= ORDERS / 4
        });
        doomed.signal("KILL");
    });

    let recorded = database.refunds();
    let mut acknowledged = acknowledged.into_inner().unwrap();
    acknowledged.sort();
    assert!(
        acknowledged.iter().all(|refund| recorded.contains(refund))
            && acknowledged
                .windows(2)
                .all(|pair| pair[0][..4] != pair[1][..4])
    );
    assert!(recorded.len() == ORDERS && !recorded.concat().contains("unrecorded"));
    assert!(
        acknowledged.len() >= ORDERS - 6,
        "only calls in flight at the kill may go unacknowledged"
    );
}

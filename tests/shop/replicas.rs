//! Two shops on one database behind nginx, one of them killed under load.

use std::sync::Mutex;

use serde_json::json;
use toolc_testkit::http::{listen, post_bytes};
use toolc_testkit::servers::nginx;
use toolc_testkit::{call, eventually};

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

    let (_nginx, front) = nginx(database.0.path(), [&first, &second]);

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
                let response = post_bytes(&front, &[], body.as_bytes()).unwrap();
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

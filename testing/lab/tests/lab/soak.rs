//! Many mixed calls on one connection.

use std::io::{BufWriter, Write};

use serde_json::{Value, json};
use toolc_testkit::{call, cancel};

/// `TOOLC_SOAK` sets the number of calls.
#[test]
fn a_mixed_load_loses_no_reply_and_holds_its_memory() {
    let calls: usize = std::env::var("TOOLC_SOAK").map_or(10_000, |calls| calls.parse().unwrap());
    let mut client = crate::lab(&[]);
    let mut input = BufWriter::new(client.input.take().unwrap());
    let is_cancelled = |id: usize| id % 10 == 9;
    let writer = std::thread::spawn(move || {
        for id in 0..calls {
            let message = match id % 10 {
                0 => call(id, "add", json!({"a": "many", "c": []})),
                1 => call(
                    id,
                    "fail",
                    json!({"how": if id % 20 == 1 { "panic" } else { "late_panic" }}),
                ),
                2 => call(id, "block", json!({"ms": 0})),
                3 => call(id, "missing", json!({})),
                4 => call(id, "write", json!({"ms": 1})),
                9 => call(id, "read", json!({})),
                _ => call(id, "add", json!({"a": 1, "b": id})),
            };
            writeln!(input, "{message}").unwrap();
            if is_cancelled(id) {
                writeln!(input, "{{broken\n{}", cancel(id)).unwrap();
            }
        }
        input.into_inner().unwrap()
    });
    let mut replies = vec![0; calls];
    let mut memory = Vec::new();
    for count in 1..=calls {
        if let Some(id) = client.receive()["id"].as_u64() {
            replies[id as usize] += 1;
        }
        if count % (calls / 5) == 0 {
            memory.push(client.process.memory("VmRSS") >> 10);
        }
    }
    client.input = Some(writer.join().unwrap());
    assert_eq!(client.finish(), [] as [Value; 0]);
    assert!(
        replies
            .iter()
            .enumerate()
            .all(|(id, count)| *count == usize::from(!is_cancelled(id)))
    );
    println!("resident KiB after each fifth of {calls} calls: {memory:?}");
    assert!(memory[4] < memory[0] + (16 << 10));
}

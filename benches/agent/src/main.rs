//! Prints a chat's time to its first word, and the memory that it holds between turns. The argument is Claude Code's path.

use std::time::{Duration, Instant};

use toolc_agent::testing::{ScriptedModel, Turn};
use toolc_agent::{Chats, Event, Options, Sessions};

const TURNS: usize = 15;

/// The resident memory of the processes that this one has started.
fn children_mb() -> f64 {
    let parent = format!("PPid:\t{}\n", std::process::id());
    let statuses = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|process| std::fs::read_to_string(process.path().join("status")).ok());
    let resident = |status: String| {
        status
            .split("VmRSS:")
            .nth(1)?
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()
    };
    statuses
        .filter(|status| status.contains(&parent))
        .filter_map(resident)
        .fold(0.0, |sum, kb| sum + kb * 1.024e-3)
}

#[tokio::main]
async fn main() {
    let model = ScriptedModel::answering(|_| Turn::new().text("Hello there.")).unwrap();
    let options = Options::new()
        .cli_path(std::env::args().nth(1).unwrap())
        .no_built_in_tools()
        .hide_host();
    for warmth in [Duration::ZERO, Duration::from_secs(60)] {
        let chats = Chats::new(model.serve(options.clone()), Sessions::memory()).keep_warm(warmth);
        let (chat, mut times) = (
            chats.create(toolc::Caller::new("ada")).await.unwrap(),
            Vec::new(),
        );
        for _ in 0..TURNS {
            let (began, mut events) = (Instant::now(), chat.send("Hello."));
            assert!(matches!(events.next().await, Some(Event::Text { .. })));
            times.push(began.elapsed());
            while events.next().await.is_some() {}
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        times.sort();
        println!("{} {}", times[TURNS / 2].as_secs_f64() * 1e3, children_mb());
    }
}

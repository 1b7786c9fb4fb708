//! All that was done to a fleet, and all that it told its clients.

use std::time::Instant;

#[derive(Default)]
pub struct History {
    /// Each process that was ever a replica.
    pub processes: Vec<Life>,
    /// When the store was made full, and when it came back empty.
    pub fills: Vec<Instant>,
    pub wipes: Vec<Instant>,
    pub jobs: Vec<Job>,
    pub changes: Vec<Change>,
    pub subscriptions: Vec<Subscription>,
}

#[derive(Default)]
pub struct Life {
    pub url: String,
    /// When it got SIGTERM or SIGKILL.
    pub signalled: Option<Instant>,
}

/// One effect that a client wanted, with every request that it made for it.
#[derive(Debug, Default)]
pub struct Job {
    pub label: String,
    pub needs_yes: bool,
    pub got_yes: bool,
    pub got_no: bool,
    pub was_cancelled: bool,
    /// What each request that could have run it was told. `None` if the connection broke.
    pub replies: Vec<Option<String>>,
    pub task: Option<Task>,
}

#[derive(Debug)]
pub struct Task {
    pub process: usize,
    pub asked_for: Instant,
    /// Its last status or error, and the text that came with that. `None` if it never ended.
    pub end: Option<(String, String)>,
    pub ended: Instant,
    /// Whether the reply to a poll was lost, which may have held the result.
    pub lost_a_poll: bool,
}

/// One that a replica acknowledged.
pub struct Change {
    pub board: usize,
    pub process: usize,
    pub asked_for: Instant,
}

pub struct Subscription {
    pub process: usize,
    pub acknowledged: Instant,
    /// Each board that it heard of, and when.
    pub heard: Vec<(usize, Instant)>,
}

/// Each names its job, or its board.
#[derive(Debug, PartialEq)]
pub enum Violation {
    DoneTwice(String),
    DoneWithoutYes(String),
    SaidDoneAndWasNot(String),
    SaidNotRunAndRan(String),
    NeverEnded(String),
    /// A task gave no result, for a reason that is not true.
    FalseReason(String, String),
    Unheard(usize),
}

//! Runs each case as a conversation, several at once.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};

use super::api::{Ending, Sampling};
use super::judge::{Judge, Made};
use super::replies::Replies;
use super::suite::{Case, Suite};

pub enum Ended {
    Passed,
    Failed(String),
    /// The provider failed, which is no verdict on the case.
    Unjudged(String),
}

pub struct Run {
    pub ended: Ended,
    pub calls: Vec<Made>,
    /// The text of the model's last reply.
    pub said: String,
    pub confusion: Option<(Option<String>, String)>,
}

pub struct Runner<'a> {
    pub sampling: &'a Sampling,
    pub replies: &'a Replies,
    pub repeats: usize,
    pub jobs: usize,
    pub most_turns: usize,
}

pub fn opening(case: &Case) -> Vec<Value> {
    vec![json!({"role": "user", "content": case.ask})]
}

impl Runner<'_> {
    /// The runs of each case.
    pub fn run_all(&self, suite: &Suite, label: &str) -> Vec<Vec<Run>> {
        let total = suite.cases.len() * self.repeats;
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|number| *number < total);
            Vec::from_iter(numbers.map(|number| {
                let run = self.run(
                    suite,
                    &suite.cases[number / self.repeats],
                    number % self.repeats,
                );
                show_progress(label, done.fetch_add(1, Relaxed) + 1, total);
                (number, run)
            }))
        };
        let mut runs: Vec<_> = std::thread::scope(|scope| {
            let workers = Vec::from_iter((0..self.jobs.min(total)).map(|_| scope.spawn(work)));
            workers
                .into_iter()
                .flat_map(|worker| {
                    worker
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        runs.sort_by_key(|(number, _)| *number);
        let mut runs = runs.into_iter().map(|(_, run)| run);
        suite
            .cases
            .iter()
            .map(|_| runs.by_ref().take(self.repeats).collect())
            .collect()
    }

    fn run(&self, suite: &Suite, case: &Case, repeat: usize) -> Run {
        let (mut judge, mut said) = (Judge::new(suite, case), String::new());
        let fault = self
            .converse(suite, &mut judge, opening(case), repeat, &mut said)
            .err();
        Run {
            ended: fault
                .map(Ended::Unjudged)
                .or(judge.failure.map(Ended::Failed))
                .unwrap_or(Ended::Passed),
            calls: judge.made,
            said,
            confusion: judge.confusion,
        }
    }

    fn converse(
        &self,
        suite: &Suite,
        judge: &mut Judge<'_>,
        mut messages: Vec<Value>,
        repeat: usize,
        said: &mut String,
    ) -> Result<(), String> {
        let mut when = format!(" within {} turns", self.most_turns);
        for _ in 0..self.most_turns {
            if judge.is_settled() {
                break;
            }
            let reply = self
                .replies
                .get(&self.sampling.request(suite, &messages), repeat)?;
            *said = reply.text;
            match reply.ending {
                Ending::Refused => judge.fail("it refused"),
                Ending::Cut => {
                    judge.fail("its reply was cut at the limit of tokens; see --max-tokens")
                }
                Ending::Whole if reply.calls.is_empty() => {
                    when.clear();
                    break;
                }
                Ending::Whole => {
                    let answers = Vec::from_iter(reply.calls.iter().zip(judge.take(&reply.calls)));
                    messages.push(reply.message);
                    messages.extend(self.sampling.api.results(&answers));
                }
            }
        }
        if let Some(due) = judge.due() {
            judge.fail(format!("it did not call {}{when}", due.tool));
        }
        Ok(())
    }
}

/// At a terminal, one line that changes. In a log, a line for each tenth.
fn show_progress(label: &str, done: usize, total: usize) {
    use std::io::Write;
    let (mut out, line) = (
        std::io::stderr().lock(),
        format!("{label}: {done} of {total} runs"),
    );
    let _ = match out.is_terminal() {
        true => write!(out, "\r{line}{}", if done == total { "\n" } else { "" }),
        false if done * 10 / total > (done - 1) * 10 / total => writeln!(out, "{line}"),
        false => Ok(()),
    };
}

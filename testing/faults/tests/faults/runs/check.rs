//! Holds what a fleet said to what it did.

use std::time::Instant;

use super::history::{History, Job, Task, Violation};

fn says_done(label: &str, said: &str) -> bool {
    said.trim_end() == format!("Done {label}") || said.contains("did run")
}

fn says_not_run(said: &str) -> bool {
    ["not carried out", "did not run"]
        .iter()
        .any(|words| said.contains(words))
}

pub fn check(history: &History, effects: &[String]) -> Vec<Violation> {
    let mut violations = unheard(history);
    for job in &history.jobs {
        let label = || job.label.clone();
        let times = effects
            .iter()
            .filter(|effect| **effect == job.label)
            .count();
        let ending = job
            .task
            .as_ref()
            .map(|task| task.end.as_ref().map(|(_, said)| &**said));
        let said: Vec<_> = job
            .replies
            .iter()
            .map(Option::as_deref)
            .chain(ending)
            .collect();
        let claims = said
            .iter()
            .flatten()
            .filter(|said| says_done(&job.label, said))
            .count();
        if times > 1 || claims > 1 {
            violations.push(Violation::DoneTwice(label()));
        }
        if times > 0 && job.needs_yes && !job.got_yes {
            violations.push(Violation::DoneWithoutYes(label()));
        }
        if times == 0 && claims > 0 {
            violations.push(Violation::SaidDoneAndWasNot(label()));
        }
        if times > 0 && said.iter().all(|said| said.is_some_and(says_not_run)) {
            violations.push(Violation::SaidNotRunAndRan(label()));
        }
        match job.task.as_ref().map(|task| (task, &task.end)) {
            Some((_, None)) => violations.push(Violation::NeverEnded(label())),
            Some((task, Some((status, said))))
                if !is_true_ending(history, job, task, status, said) =>
            {
                violations.push(Violation::FalseReason(label(), format!("{status}: {said}")));
            }
            _ => {}
        }
    }
    violations
}

fn is_true_ending(history: &History, job: &Job, task: &Task, status: &str, said: &str) -> bool {
    let was_signalled = history.processes[task.process]
        .signalled
        .is_some_and(|when| when < task.ended);
    let has_happened = |events: &[Instant]| events.iter().any(|when| *when < task.ended);
    let was_wiped = history
        .wipes
        .iter()
        .any(|when| (task.asked_for..task.ended).contains(when));
    match status {
        "completed" if said.contains("no room") => has_happened(&history.fills),
        "completed" if said.contains("declined") => job.got_no,
        "completed" if said.contains("server stopped") => was_signalled,
        "completed" if said.contains("told to stop") => was_signalled || job.was_cancelled,
        "completed" => says_done(&job.label, said),
        "cancelled" => job.was_cancelled,
        "failed" => was_signalled && said.contains("outcome is unknown"),
        // A result that has been read, or given up, is not kept against a loss.
        _ => {
            was_wiped
                && (was_signalled || task.lost_a_poll || job.was_cancelled)
                && said.contains("may have run")
        }
    }
}

/// A process that ends can neither pass a change on nor hear one, so only those that lived count.
pub fn unheard(history: &History) -> Vec<Violation> {
    let lived = |process: usize| history.processes[process].signalled.is_none();
    let mut violations = Vec::new();
    for change in history
        .changes
        .iter()
        .filter(|change| lived(change.process))
    {
        let listening = history.subscriptions.iter().filter(|subscription| {
            lived(subscription.process) && subscription.acknowledged < change.asked_for
        });
        for subscription in listening {
            if !subscription
                .heard
                .iter()
                .any(|(board, when)| *board == change.board && *when > change.asked_for)
            {
                violations.push(Violation::Unheard(change.board));
            }
        }
    }
    violations
}

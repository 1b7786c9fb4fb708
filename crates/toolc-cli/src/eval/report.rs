//! The results as one value, which is printed as JSON or fills a template.

use std::collections::BTreeMap;

use toolc_build::__private::{Entry, Node, yaml};

use super::replies::Usage;
use super::runs::{Ended, Run};
use super::statistics::{interval, sign_flip_test};
use super::suite::{Case, Suite};

/// A difference that chance gives more often than this is within noise.
const SIGNIFICANCE: f64 = 0.05;

pub struct Results {
    pub suite: Suite,
    /// The runs of each case.
    pub runs: Vec<Vec<Run>>,
}

fn fraction(value: f64) -> Node {
    yaml::plain_value(&((value * 1e4).round() / 1e4).to_string()).into()
}

fn passed(runs: &[Run]) -> usize {
    runs.iter()
        .filter(|run| matches!(run.ended, Ended::Passed))
        .count()
}

fn judged(runs: &[Run]) -> usize {
    runs.iter()
        .filter(|run| !matches!(run.ended, Ended::Unjudged(_)))
        .count()
}

/// JSON with its keys in order, or the text itself if it is no JSON.
fn arguments(text: &str) -> Node {
    let is_json = serde_json::from_str::<serde_json::Value>(text).is_ok();
    is_json
        .then(|| crate::manifest::parse("arguments", text).ok())
        .flatten()
        .unwrap_or_else(|| text.into())
}

impl Results {
    /// The mean of the cases' shares of passes, and how many cases have one.
    pub fn rate(&self) -> (f64, usize) {
        let judged_cases = self.runs.iter().filter(|runs| judged(runs) > 0);
        let shares =
            Vec::from_iter(judged_cases.map(|runs| passed(runs) as f64 / judged(runs) as f64));
        (
            shares.iter().fold(0.0, |sum, share| sum + share) / shares.len().max(1) as f64,
            shares.len(),
        )
    }

    pub fn unjudged(&self) -> impl Iterator<Item = &str> {
        self.runs
            .iter()
            .flatten()
            .filter_map(|run| match &run.ended {
                Ended::Unjudged(cause) => Some(&**cause),
                _ => None,
            })
    }

    fn summary(&self) -> Node {
        let (rate, cases) = self.rate();
        let all = || self.runs.iter().flatten();
        let calls = || all().flat_map(|run| &run.calls);
        let mut confusions = BTreeMap::<_, usize>::new();
        for confusion in all().filter_map(|run| run.confusion.as_ref()) {
            *confusions.entry(confusion).or_default() += 1;
        }
        let mut confusions = Vec::from_iter(confusions);
        confusions.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let confusion = |((expected, called), count): (&(Option<String>, String), usize)| {
            Node::object([
                ("expected", expected.as_deref().into()),
                ("called", called.as_str().into()),
                ("runs", Node::count(count)),
            ])
        };
        let cases_by_name = self
            .suite
            .cases
            .iter()
            .zip(&self.runs)
            .map(|(case, runs)| Entry::new(&case.name, case_report(case, runs)));
        Node::object([
            ("rate", fraction(rate)),
            ("interval", Node::list(interval(rate, cases).map(fraction))),
            (
                "passed",
                Node::count(self.runs.iter().map(|runs| passed(runs)).sum()),
            ),
            (
                "runs",
                Node::count(self.runs.iter().map(|runs| judged(runs)).sum()),
            ),
            ("unjudged", Node::count(self.unjudged().count())),
            ("calls", Node::count(calls().count())),
            (
                "invalid_calls",
                Node::count(calls().filter(|call| call.refusal.is_some()).count()),
            ),
            (
                "confusions",
                Node::list(confusions.into_iter().map(confusion)),
            ),
            ("cases", Node::map(cases_by_name)),
        ])
    }

    pub fn report(&self, model: &str, usage: &Usage, against: Option<(&str, &Self)>) -> Node {
        let usage = Node::object([
            ("requests", Node::count(usage.sent)),
            ("cached_requests", Node::count(usage.cached)),
            ("input_tokens", i128::from(usage.input_tokens).into()),
            ("output_tokens", i128::from(usage.output_tokens).into()),
        ]);
        let against = against.map(|(label, before)| self.comparison(label, before));
        self.summary()
            .with("model", model)
            .with("usage", usage)
            .with("against", against)
    }

    /// Only the cases that were judged as often on both sides are compared.
    fn comparison(&self, label: &str, before: &Self) -> Node {
        let sides = self
            .suite
            .cases
            .iter()
            .zip(before.runs.iter().zip(&self.runs));
        let counts = sides
            .filter(|(_, (old, new))| judged(old) == judged(new))
            .map(|(case, (old, new))| (case, passed(old), passed(new)));
        let flipped = Vec::from_iter(counts.filter(|(_, old, new)| old != new));
        let chance = sign_flip_test(&Vec::from_iter(
            flipped
                .iter()
                .map(|(_, old, new)| *new as i64 - *old as i64),
        ));
        let flip = |(case, old, new): (&Case, usize, usize)| {
            Node::object([
                ("case", case.name.as_str().into()),
                ("before", Node::count(old)),
                ("after", Node::count(new)),
            ])
        };
        before
            .summary()
            .with("name", label)
            .with("flipped", Node::list(flipped.into_iter().map(flip)))
            .with("p_value", fraction(chance))
            .with("within_noise", chance > SIGNIFICANCE)
    }
}

fn case_report(case: &Case, runs: &[Run]) -> Node {
    let expected = case.calls.iter().map(|call| {
        Node::object([
            ("tool", call.tool.as_str().into()),
            ("with", arguments(&call.arguments.to_string())),
            ("optional", call.is_optional.into()),
        ])
    });
    Node::object([
        ("passed", Node::count(passed(runs))),
        ("runs", Node::count(judged(runs))),
        ("ask", case.ask.as_str().into()),
        ("expected", Node::list(expected)),
        (
            "never",
            Node::list(case.never.iter().map(|name| name.as_str().into())),
        ),
        ("attempts", Node::list(runs.iter().map(run_report))),
    ])
}

fn run_report(run: &Run) -> Node {
    let (verdict, reason) = match &run.ended {
        Ended::Passed => ("passed", None),
        Ended::Failed(reason) => ("failed", Some(&**reason)),
        Ended::Unjudged(cause) => ("unjudged", Some(&**cause)),
    };
    let calls = run.calls.iter().map(|call| {
        Node::object([
            ("tool", call.tool.as_str().into()),
            ("arguments", arguments(&call.arguments)),
            ("refusal", call.refusal.as_deref().into()),
        ])
    });
    Node::object([
        ("verdict", verdict.into()),
        ("reason", reason.into()),
        ("calls", Node::list(calls)),
        ("said", run.said.as_str().into()),
    ])
}

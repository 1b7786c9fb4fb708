//! Holds a model's calls to those that a case expects.

use serde_json::Value;
use toolc::__private::judge::admit;

use super::api::Call;
use super::suite::{Case, Expected, Suite};

const NO_RESULT: &str = "This tool is not available right now.";

/// One call, as the report shows it.
pub struct Made {
    pub tool: String,
    /// The arguments as the model wrote them.
    pub arguments: String,
    /// What a server would have said of the tool's name or the arguments.
    pub refusal: Option<String>,
    /// The arguments that a handler would have got, with their defaults.
    admitted: Value,
}

pub struct Judge<'a> {
    suite: &'a Suite,
    case: &'a Case,
    /// The expected calls that are still to come.
    pending: &'a [Expected],
    pub made: Vec<Made>,
    pub failure: Option<String>,
    /// The tool that was due, and the first other one that the model called in its place.
    pub confusion: Option<(Option<String>, String)>,
}

impl<'a> Judge<'a> {
    pub fn new(suite: &'a Suite, case: &'a Case) -> Self {
        let absent = case
            .calls
            .iter()
            .find(|call| !call.is_optional && !suite.tools.contains_key(&call.tool));
        Self {
            suite,
            case,
            pending: &case.calls,
            made: Vec::new(),
            failure: absent.map(|call| format!("these definitions have no tool {}", call.tool)),
            confusion: None,
        }
    }

    /// The next call that the model must make.
    pub fn due(&self) -> Option<&'a Expected> {
        self.pending.iter().find(|call| !call.is_optional)
    }

    fn wants_a_call(&self) -> bool {
        self.case.calls.iter().any(|call| !call.is_optional)
    }

    /// Whether no further reply could change the verdict.
    pub fn is_settled(&self) -> bool {
        self.failure.is_some()
            || self.wants_a_call() && self.due().is_none() && self.case.never.is_empty()
    }

    pub fn fail(&mut self, reason: impl Into<String>) {
        self.failure.get_or_insert_with(|| reason.into());
    }

    /// Judges the calls of one reply, which have no order among themselves. Gives what each is answered.
    pub fn take(&mut self, calls: &[Call]) -> Vec<Result<String, String>> {
        let made = Vec::from_iter(calls.iter().map(|call| self.check(call)));
        let matched = self.matching(&made);
        let results = Vec::from_iter(
            matched
                .iter()
                .map(|place| Some(self.pending[(*place)?].result.clone())),
        );
        self.pending = &self.pending[matched.iter().flatten().max().map_or(0, |last| last + 1)..];
        for (call, _) in made
            .iter()
            .zip(&results)
            .filter(|(_, result)| result.is_none())
        {
            self.judge_unmatched(call);
        }
        self.made.extend(made);
        results
            .into_iter()
            .map(|result| result.ok_or_else(|| NO_RESULT.to_owned()))
            .collect()
    }

    fn check(&self, call: &Call) -> Made {
        let tool = self.suite.tools.get(&call.tool);
        let admitted = tool
            .ok_or_else(|| format!("Unknown tool: {}", call.tool))
            .and_then(|tool| {
                let mut arguments = tool.defaults.clone();
                arguments.extend(
                    serde_json::from_str::<serde_json::Map<_, _>>(&admit(
                        tool.spec,
                        &call.arguments,
                    )?)
                    .unwrap_or_default(),
                );
                Ok(Value::Object(arguments))
            });
        Made {
            tool: tool.map_or(&call.tool, |tool| &tool.name).clone(),
            arguments: call.arguments.clone(),
            refusal: admitted.as_ref().err().cloned(),
            admitted: admitted.unwrap_or_default(),
        }
    }

    /// For each call that was made, the pending call that it fulfils.
    /// Required calls are matched first, up to the first that nothing fits.
    fn matching(&self, made: &[Made]) -> Vec<Option<usize>> {
        let mut matched = vec![None; made.len()];
        let mut assign =
            |place| self.assign(place, made, &mut matched, &mut vec![false; made.len()]);
        let is_optional = |place: &usize| self.pending[*place].is_optional;
        let unmet = (0..self.pending.len()).find(|place| !is_optional(place) && !assign(*place));
        for place in (0..unmet.unwrap_or(self.pending.len())).filter(is_optional) {
            assign(place);
        }
        matched
    }

    /// Finds a call for a pending one. If that call is taken, its holder looks for another, as in bipartite matching.
    fn assign(
        &self,
        place: usize,
        made: &[Made],
        matched: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        let expected = &self.pending[place];
        made.iter().enumerate().any(|(at, call)| {
            let fits = call.tool == expected.tool
                && call.refusal.is_none()
                && agrees(&expected.arguments, &call.admitted);
            let is_free = fits
                && !std::mem::replace(&mut tried[at], true)
                && matched[at].is_none_or(|holder| self.assign(holder, made, matched, tried));
            if is_free {
                matched[at] = Some(place);
            }
            is_free
        })
    }

    fn judge_unmatched(&mut self, call: &Made) {
        let (tool, due) = (&call.tool, self.due());
        let is_listed = self
            .case
            .calls
            .iter()
            .any(|expected| expected.tool == *tool);
        if !is_listed && (due.is_some() || !self.wants_a_call()) {
            self.confusion
                .get_or_insert((due.map(|due| due.tool.clone()), tool.clone()));
        }
        let comes_later = self
            .pending
            .iter()
            .any(|expected| !expected.is_optional && expected.tool == *tool);
        match (&call.refusal, due) {
            _ if self.case.never.contains(tool) => {
                self.fail(format!("it called {tool}, which is under `never`"))
            }
            (Some(refusal), _) => self.fail(refusal.replace(":\n- ", ": ").replace("\n- ", "; ")),
            (_, Some(due)) if due.tool == *tool => {
                self.fail(format!("it called {tool} with other arguments"))
            }
            (_, Some(due)) if comes_later => {
                self.fail(format!("it called {tool} before {}", due.tool))
            }
            _ if !self.wants_a_call() => {
                self.fail(format!("it called {tool}, and should not have"))
            }
            _ => {}
        }
    }
}

/// Whether an argument is as `with` has it. A field that `with` leaves out can be anything.
fn agrees(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(matcher), Value::String(text))
            if matcher.len() == 1 && matcher.contains_key("contains") =>
        {
            let part = matcher["contains"]
                .as_str()
                .map_or_else(|| matcher["contains"].to_string(), str::to_owned);
            text.to_lowercase().contains(&part.to_lowercase())
        }
        (Value::Object(fields), Value::Object(_)) => fields
            .iter()
            .all(|(name, value)| agrees(value, &actual[name])),
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len()
                && expected
                    .iter()
                    .zip(actual)
                    .all(|(expected, actual)| agrees(expected, actual))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        // A `decimal` is a string.
        (Value::Number(number), Value::String(digits)) => number.as_f64() == digits.parse().ok(),
        _ => expected == actual,
    }
}

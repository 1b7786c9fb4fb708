//! Calls each tool with generated arguments, and shrinks those that make it fail.

use std::collections::HashSet;
use std::pin::Pin;
use std::time::Duration;

use super::report::NO_SUCH_TOOL;
use super::shrink::smaller;
use super::{Finding, Report, arguments, fits};
use crate::support::causes::Recorder;
use crate::{Answer, Context, QuestionKind, Server, Status, Tool, Value};

/// The most findings that are reported for each tool.
const MOST_FINDINGS: usize = 8;
/// The candidates that are tried for one finding.
const MOST_STEPS: usize = 10_000;

/// Calls every read-only tool with valid arguments, edges included, and reports each panic, masked
/// error and invalid output. An error that is shown to the model is no failure.
///
/// Await it, in a tokio runtime with time enabled.
pub fn exercise(server: &Server) -> Exercise {
    Exercise {
        server: server.clone().change(|inner| inner.ignores_rates = true),
        context: Context::new(),
        seed: 0,
        cases: 100,
        timeout: Duration::from_secs(5),
        is_writing: false,
        is_reaching_upstream: false,
        only: None,
        recorder: Recorder::default(),
    }
}

/// The options of an [`exercise`].
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "await it"]
pub struct Exercise {
    server: Server,
    context: Context,
    seed: u64,
    cases: usize,
    timeout: Duration,
    is_writing: bool,
    is_reaching_upstream: bool,
    only: Option<Vec<String>>,
    recorder: Recorder,
}

impl Exercise {
    /// Sets the seed of the generated arguments. The same seed gives the same arguments.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The most calls of each tool. The default is 100.
    pub fn cases(self, cases: usize) -> Self {
        Self { cases, ..self }
    }

    /// The context of each call. Unless it names a caller, the caller has every scope and role.
    /// A bound field that neither the caller nor the settings give a value gets a generated one.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// How long a call may take before it is cancelled, and its tool is skipped. The default is 5 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Calls only these tools.
    pub fn only(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            only: Some(names.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// Also calls the tools that write and destroy, and says yes to their confirmations.
    pub fn with_writes(self) -> Self {
        Self {
            is_writing: true,
            ..self
        }
    }

    /// Also calls the tools of a manifest that has an `upstream`, which send real requests.
    pub fn with_upstream(self) -> Self {
        Self {
            is_reaching_upstream: true,
            ..self
        }
    }

    async fn run(mut self) -> Report {
        self.context = self.context.or_local_caller();
        if self.is_writing && !self.context.can_ask(QuestionKind::Confirmation) {
            self.context = self.context.on_question(|question| async move {
                Ok(if question.kind() == QuestionKind::Confirmation {
                    Answer::yes()
                } else {
                    Answer::Declined
                })
            });
        }
        self.recorder.start();
        let mut report = Report::default();
        let tools = self.server.current_tools(&self.context);
        for name in self
            .only
            .iter()
            .flatten()
            .filter(|name| tools.iter().all(|tool| tool.name() != *name))
        {
            report.skipped.push((name.clone(), NO_SUCH_TOOL.to_owned()));
        }
        let is_chosen = |tool: &&Tool| {
            self.only
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| name == tool.name()))
        };
        for tool in tools.iter().filter(is_chosen) {
            if let Err(reason) = self.tool(tool, &mut report).await {
                report
                    .skipped
                    .push((tool.name().to_owned(), reason.to_owned()));
            }
        }
        report
    }

    async fn tool(&self, tool: &Tool, report: &mut Report) -> Result<(), &'static str> {
        if !tool.is_read_only() && !self.is_writing {
            return Err("it is not read-only; see `with_writes`");
        } else if tool.operation.spec.upstream.is_some() && !self.is_reaching_upstream {
            return Err("it has an upstream; see `with_upstream`");
        }
        let cases = arguments(tool, self.seed, self.cases);
        if cases.is_empty() {
            return Err("no valid arguments were found; give it `examples`");
        }
        let mut kinds = HashSet::new();
        for case in cases {
            report.calls += 1;
            if let Some(finding) = self.call(tool, case).await?
                && kinds.len() < MOST_FINDINGS
                && kinds.insert(kind(&finding))
            {
                report.findings.push(self.shrink(tool, finding).await);
            }
        }
        Ok(())
    }

    async fn call(&self, tool: &Tool, arguments: Value) -> Result<Option<Finding>, &'static str> {
        let mut cx = self.context.clone();
        cx.links_mut().stand_ins = super::generate::stand_ins(tool, self.seed).map(Into::into);
        let call = self.server.call(tool.name(), &arguments, &cx);
        let outcome = tokio::time::timeout(self.timeout, call)
            .await
            .map_err(|_| "a call took too long; see `timeout`")?;
        let outcome = outcome.map_err(|_| "it was removed")?;
        let status = outcome.status();
        let is_failure = matches!(
            status,
            Status::Panicked | Status::InternalError | Status::InvalidOutput
        );
        Ok(is_failure.then(|| Finding {
            tool: tool.name().to_owned(),
            status,
            arguments,
            cause: self
                .recorder
                .cause_of(&outcome.text())
                .unwrap_or_else(|| outcome.text()),
        }))
    }

    async fn shrink(&self, tool: &Tool, mut finding: Finding) -> Finding {
        let wanted = kind(&finding);
        let mut steps = 0..MOST_STEPS;
        'smaller: loop {
            let arguments = finding.arguments.clone();
            for (candidate, _) in smaller(&arguments).zip(&mut steps) {
                if !fits(&[tool.operation.spec.input.0], &candidate) {
                    continue;
                }
                match self.call(tool, candidate).await {
                    Ok(Some(found)) if kind(&found) == wanted => {
                        finding = found;
                        continue 'smaller;
                    }
                    Ok(_) => {}
                    Err(_) => break,
                }
            }
            return finding;
        }
    }
}

/// What tells one failure from another: the start of its cause, up to where it may quote a value.
fn kind(finding: &Finding) -> (Status, String) {
    const WORDS: usize = 12;
    let cause = finding.cause.replacen(&finding.tool, "", 1);
    let start = cause
        .split(|c: char| c.is_ascii_digit() || c == '"')
        .next()
        .unwrap_or_default();
    let words: Vec<_> = start
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .take(WORDS)
        .collect();
    (finding.status, words.join(" "))
}

impl IntoFuture for Exercise {
    type Output = Report;
    type IntoFuture = Pin<Box<dyn Future<Output = Report> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

//! `toolc eval`: puts the manifest's cases to a model, and judges its calls. No handler runs.

mod api;
mod cache;
mod judge;
mod print;
mod provider;
mod replies;
mod report;
mod runs;
mod statistics;
mod suite;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::builder::RangedU64ValueParser;
use toolc_build::__private::model::Model;
use toolc_build::__private::{Compilation, Node, read_bytes};

use crate::manifest::{self, Manifest};
use crate::output::{note, print};
use crate::{Verdict, git, tokens};
use api::Sampling;
use provider::Provider;
use replies::Replies;
use report::Results;
use runs::Runner;
use suite::Suite;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifest: Manifest,
    #[command(flatten)]
    sampling: Sampling,
    /// As in the vendor's SDK: with `/v1` for openai, and without it for anthropic.
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Run only this case. Repeatable.
    #[arg(long, value_name = "NAME")]
    case: Vec<String>,
    /// Run each case this many times.
    #[arg(long, value_name = "N", default_value = "1", value_parser = up_to(100))]
    repeat: usize,
    /// Also run today's cases on the definitions of a git revision, or of another manifest.
    #[arg(long, value_name = "GIT_REF_OR_FILE")]
    against: Option<String>,
    /// Fail if the pass rate is below this, such as 0.9 or 90%.
    #[arg(long, value_name = "RATE", default_value = "1", value_parser = rate)]
    min: f64,
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// The most requests at once.
    #[arg(long, value_name = "N", default_value = "4", value_parser = up_to(256))]
    jobs: usize,
    /// The most replies in one run.
    #[arg(long, value_name = "N", default_value = "8", value_parser = up_to(100))]
    max_turns: usize,
    /// Where replies are kept [default: .toolc/evals, beside the manifest].
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor write the cache.
    #[arg(long, conflicts_with_all = ["cache", "replay"])]
    no_cache: bool,
    /// Send nothing, and take every reply from the cache.
    #[arg(long)]
    replay: bool,
    /// Send nothing, and print each case's first request with its estimated tokens.
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |number| (number, 100.0));
    let rate = number
        .trim()
        .parse::<f64>()
        .ok()
        .map(|number| number / whole);
    rate.filter(|rate| (0.0..=1.0).contains(rate))
        .ok_or("write a share from 0 to 1, or a percentage such as 90%")
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let Arguments {
        sampling, manifest, ..
    } = arguments;
    let today = chosen_cases(arguments)?;
    if let Some((what, _)) = today
        .tools()
        .iter()
        .flat_map(|tool| today.reachable(tool.input))
        .find_map(|id| today[id].full.as_ref())
    {
        note(format_args!(
            "warning: {what} needs `full-schema`, so it is taken to hold here"
        ));
    }
    let suite = Suite::new(&today, &today, sampling.export())?;
    let other = arguments.against.as_ref().map(|label| {
        Suite::new(
            &today,
            &definitions_of(label, &manifest.path)?,
            sampling.export(),
        )
    });
    let other = other.transpose()?;
    let cache = arguments
        .cache
        .clone()
        .unwrap_or_else(|| manifest.path.with_file_name(".toolc").join("evals"));
    let replies = Replies {
        api: sampling.api,
        provider: Provider::new(sampling.api, arguments.base_url.as_deref(), arguments.jobs)?,
        cache: (!arguments.no_cache).then_some(cache),
        is_replay: arguments.replay,
        usage: Default::default(),
        failures_in_a_row: Default::default(),
    };
    if arguments.dry_run {
        return dry_run(arguments, &replies, [suite].iter().chain(&other)).map(|()| Verdict::Fine);
    }
    let runner = Runner {
        sampling,
        replies: &replies,
        repeats: arguments.repeat,
        jobs: arguments.jobs,
        most_turns: arguments.max_turns,
    };
    let results_of = |suite, label: &str| Results {
        runs: runner.run_all(&suite, label),
        suite,
    };
    let results = results_of(suite, &manifest.path.to_string_lossy());
    let before = arguments
        .against
        .as_deref()
        .zip(other)
        .map(|(label, suite)| (label, results_of(suite, label)));
    let before = before.as_ref().map(|(label, results)| (*label, results));
    let usage = replies.usage.into_inner().unwrap_or_default();
    let report = results.report(&sampling.model, &usage, before);
    print(&match arguments.format {
        Format::Human => print::human(&report)?,
        Format::Json => report.pretty() + "\n",
        Format::Junit => print::junit(&report)?,
    })?;
    if let Some(cause) = results
        .unjudged()
        .chain(before.iter().flat_map(|(_, results)| results.unjudged()))
        .next()
    {
        bail!("not every run has a verdict. For the first, {cause}");
    }
    // The tolerance is for rounding: shares such as thirds do not add up exactly.
    Ok(Verdict::findings_if(
        results.rate().0 + 1e-9 < arguments.min,
    ))
}

fn chosen_cases(arguments: &Arguments) -> anyhow::Result<Model> {
    let (mut model, _) = manifest::model(arguments.manifest.compile(&[])?)?;
    ensure!(
        !model.evals.is_empty(),
        "the manifest has no cases; write some under `evals`"
    );
    if let Some(name) = arguments
        .case
        .iter()
        .find(|name| model.evals.iter().all(|case| case.name != **name))
    {
        let known = Vec::from_iter(model.evals.iter().take(30).map(|case| &*case.name));
        bail!(
            "there is no case `{name}`; expected one of `{}`",
            known.join("`, `")
        );
    }
    model
        .evals
        .retain(|case| arguments.case.is_empty() || arguments.case.contains(&case.name));
    Ok(model)
}

fn definitions_of(label: &str, manifest: &Path) -> anyhow::Result<Model> {
    let compilation = if Path::new(label).is_file() {
        Compilation::new(Path::new(label), &read_bytes, &[])
    } else {
        let read = |path: &Path| git::read(label, path);
        read(manifest).with_context(|| {
            format!(
                "there is no file {label}, and git has no {} at that revision",
                manifest.display()
            )
        })?;
        Compilation::new(manifest, &read, &[])
    };
    Ok(manifest::model(compilation)?.0)
}

fn dry_run<'a>(
    arguments: &Arguments,
    replies: &Replies,
    suites: impl Iterator<Item = &'a Suite>,
) -> anyhow::Result<()> {
    let (mut listed, mut text, mut total, mut count) = (Vec::new(), String::new(), 0, 0);
    for (suite, case) in suites.flat_map(|suite| suite.cases.iter().map(move |case| (suite, case)))
    {
        let body = arguments.sampling.request(suite, &runs::opening(case));
        let unsent = (0..arguments.repeat)
            .filter(|&repeat| replies.cached(&body, repeat).is_none())
            .count();
        let tokens = tokens::estimate(&body);
        (total, count) = (total + tokens * unsent, count + unsent);
        if arguments.format == Format::Json {
            listed.push(Node::object([
                ("case", case.name.as_str().into()),
                ("tokens", Node::count(tokens)),
                ("times", Node::count(unsent)),
                ("body", manifest::parse("request", &body)?),
            ]));
        } else {
            text += &format!(
                "{}: about {tokens} tokens, {unsent} to send\n{body}\n\n",
                Node::from(&*case.name)
            );
        }
    }
    let url = &*replies.provider.url;
    print(&match arguments.format {
        Format::Json => {
            Node::object([
                ("url", url.into()),
                ("tokens", Node::count(total)),
                ("requests", Node::list(listed)),
            ])
            .pretty()
                + "\n"
        }
        _ => format!(
            "{text}Requests to {url}: {count}, of about {total} input tokens. Each further turn of a run costs about as much again.\n"
        ),
    })
}

//! Finds tools whose descriptions give a model too little to tell them apart.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use toolc_build::__private::model::{Model, Operation};
use toolc_build::__private::{Diagnostic, Lint};

const FILLERS: &[&str] = &[
    "a", "an", "and", "by", "for", "its", "of", "one", "or", "the", "their", "this", "with",
];
/// In a shorter description, one more word is likely to be the one that matters.
const LEAST_FOR_ONE_MORE: usize = 6;

fn words(description: &str) -> BTreeSet<String> {
    let lowercase = description.to_lowercase();
    let all = lowercase.split(|c: char| !c.is_alphanumeric());
    let telling = all.filter(|word| !word.is_empty() && !FILLERS.contains(word));
    telling
        .map(|word| word.trim_end_matches(['e', 's']).to_owned())
        .collect()
}

/// Two descriptions are nearly the same if they have the same words, or if a long one has only one more.
pub fn warnings(model: &Model) -> Vec<Diagnostic> {
    let is_checked = |tool: &&Operation| {
        let is_allowed = [&model.server.allow, &tool.allow]
            .iter()
            .any(|allow| allow.contains(&Lint::SimilarDescription));
        !is_allowed && !tool.is_hidden_from_models() && tool.deprecated.is_none()
    };
    // A set of words is known by the XOR of their hashes, so no two tools have to be compared.
    let hasher = RandomState::new();
    let hashed = |tool| {
        (
            tool,
            Vec::from_iter(
                words(Operation::description(tool).unwrap_or_default())
                    .iter()
                    .map(|word| hasher.hash_one(word)),
            ),
        )
    };
    let tools = Vec::from_iter(
        model
            .tools()
            .iter()
            .filter(is_checked)
            .map(hashed)
            .filter(|(_, words)| !words.is_empty()),
    );
    let whole = |words: &[u64]| words.iter().fold(0, |all, word| all ^ word);
    let first_with: HashMap<_, _> = tools
        .iter()
        .rev()
        .map(|(tool, words)| (whole(words), *tool))
        .collect();
    let warning = |(tool, words): &(&Operation, Vec<u64>)| {
        let all = whole(words);
        let with_one_less = words
            .iter()
            .filter(|_| words.len() > LEAST_FOR_ONE_MORE)
            .map(|word| all ^ word);
        let other = [all]
            .into_iter()
            .chain(with_one_less)
            .filter_map(|key| first_with.get(&key))
            .find(|other| other.name != tool.name)?;
        Some(Diagnostic {
            span: Some(tool.span),
            message: format!(
                "`{}` and `{}` have nearly the same description",
                other.name, tool.name
            ),
            help: Some("say in each when a model should choose it".to_owned()),
            is_error: false,
            lint: Some(Lint::SimilarDescription),
        })
    };
    tools.iter().filter_map(warning).collect()
}

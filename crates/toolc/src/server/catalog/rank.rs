//! Orders tools by how well they fit a query.
//!
//! The base is BM25 over weighted fields. A word also matches its synonyms, for less. Of tools that
//! fit alike, the one whose name and summary say least beyond the query is the plain one, and wins.

use std::sync::Arc;

use super::words::{synonyms, words};

const LONGEST_SUMMARY: usize = 200;
/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.5;
const SYNONYM_WEIGHT: f32 = 0.85;
/// How much the share of a tool's heading that the query covers adds to its score.
const COVERAGE_WEIGHT: f32 = 1.0;

pub(super) struct Texts<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub group: &'a str,
    pub parameters: &'a str,
}

struct Term {
    stem: String,
    weight: f32,
    /// Whether it is in the name, the title or the summary.
    is_heading: bool,
}

pub(super) struct Entry {
    name: String,
    pub summary: String,
    terms: Vec<Term>,
    length: f32,
}

impl Entry {
    pub fn new(texts: &Texts<'_>) -> Self {
        let description = texts.description.trim();
        let end = [
            description.find('\n'),
            description.find(". ").map(|at| at + 1),
        ];
        let end = end.into_iter().flatten().min().unwrap_or(description.len());
        let (summary, details) =
            description.split_at(description.floor_char_boundary(end.min(LONGEST_SUMMARY)));
        let mut terms: Vec<Term> = Vec::new();
        for (text, weight, is_heading) in [
            (texts.name, 1.5, true),
            (texts.title, 1.0, true),
            (summary, 1.5, true),
            (texts.group, 0.5, false),
            (details, 0.15, false),
            (texts.parameters, 0.25, false),
        ] {
            let mut stems = words(text);
            stems.dedup();
            for stem in stems {
                match terms.iter_mut().find(|term| term.stem == stem) {
                    Some(term) => term.weight += weight,
                    None => terms.push(Term {
                        stem,
                        weight,
                        is_heading,
                    }),
                }
            }
        }
        let length = terms.iter().filter(|term| term.is_heading).count() as f32;
        Self {
            name: texts.name.to_owned(),
            summary: summary.to_owned(),
            terms,
            length,
        }
    }

    fn weight(&self, stem: &str) -> f32 {
        self.terms
            .iter()
            .find(|term| term.stem == stem)
            .map_or(0.0, |term| term.weight)
    }
}

/// A word of the query, or one of its synonyms.
struct Reading {
    stem: String,
    worth: f32,
}

/// The places of the entries that fit at all, best first.
pub(super) fn rank(entries: &[Arc<Entry>], query: &str) -> Vec<usize> {
    let count = entries.len() as f32;
    let rarity = |stem: &str| {
        let holders: f32 = entries
            .iter()
            .map(|entry| entry.weight(stem).min(1.0))
            .sum();
        ln(1.0 + (count - holders + 0.5) / (holders + 0.5))
    };
    let readings = |word: String| {
        let others = synonyms(&word);
        // A word is only as rare as its most common synonym, so that an unusual spelling gains no weight.
        let least = others
            .iter()
            .map(|stem| rarity(stem))
            .fold(rarity(&word), f32::min);
        let others = others.into_iter().map(|stem| Reading {
            worth: SYNONYM_WEIGHT * least,
            stem,
        });
        others
            .chain([Reading {
                stem: word.clone(),
                worth: least,
            }])
            .collect::<Vec<_>>()
    };
    let asked: Vec<_> = words(query).into_iter().map(readings).collect();
    let usual_length = (entries.iter().map(|entry| entry.length).sum::<f32>() / count).max(1.0);
    let score = |entry: &Entry| {
        if entry.name == query.trim() {
            return f32::INFINITY;
        }
        let damping =
            SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * entry.length / usual_length);
        let of_reading = |reading: &Reading| {
            let weight = entry.weight(&reading.stem);
            reading.worth * weight / (weight + damping)
        };
        let base: f32 = asked
            .iter()
            .map(|word| word.iter().map(of_reading).fold(0.0, f32::max))
            .sum();
        let is_asked = |term: &&Term| {
            asked
                .iter()
                .flatten()
                .any(|reading| reading.stem == term.stem)
        };
        let covered = entry
            .terms
            .iter()
            .filter(|term| term.is_heading)
            .filter(is_asked)
            .count();
        base * (1.0 + COVERAGE_WEIGHT * covered as f32 / entry.length.max(1.0))
    };
    // A positive float's bits are in the order of its value. Ties keep the order of the list.
    let mut found = std::collections::BinaryHeap::new();
    for (place, entry) in entries.iter().enumerate() {
        let score = score(entry);
        found.extend((score > 0.0).then_some(u64::from(!score.to_bits()) << 32 | place as u64));
    }
    found
        .into_sorted_vec()
        .into_iter()
        .map(|key| key as u32 as usize)
        .collect()
}

/// By repeated roots. `f32::ln` would make every server load the system's libm as it starts.
fn ln(number: f32) -> f32 {
    const HALVINGS: u32 = 24;
    let root = (0..HALVINGS).fold(f64::from(number), |root, _| root.sqrt());
    ((root - 1.0) * f64::from(1 << HALVINGS)) as f32
}

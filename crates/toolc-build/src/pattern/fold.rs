//! Shrinks a pattern such as `\p{L}{1,200}`, whose class has hundreds of ranges for each repetition.
//!
//! Characters that no part of the pattern tells apart are replaced by one of them, in the pattern
//! and in the text. ASCII stays as it is, for the sake of `\b`.

use std::collections::{BTreeSet, HashMap};

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// Sets times stretches, which bounds the work.
const MOST_COMPARISONS: usize = 2_000_000;

type Ranges = Vec<(char, char)>;

/// The smaller pattern, and the first character of each stretch with its stand-in.
pub(super) fn fold(pattern: &Hir) -> Option<(Hir, Vec<(char, char)>)> {
    let mut sets = BTreeSet::new();
    gather(pattern, &mut sets);
    let ends = sets
        .iter()
        .flatten()
        .flat_map(|&(first, last)| [Some(first), (last..=char::MAX).nth(1)]);
    let starts: BTreeSet<_> = ends
        .flatten()
        .filter(|c| !c.is_ascii())
        .chain(['\u{80}'])
        .collect();
    if sets.len().saturating_mul(starts.len()) > MOST_COMPARISONS {
        return None;
    }
    let holds = |set: &Ranges, c: char| {
        set.get(set.partition_point(|range| range.1 < c))
            .is_some_and(|range| range.0 <= c)
    };
    let mut stand_ins = HashMap::new();
    let mut table = Vec::new();
    for start in starts {
        let memberships: Vec<_> = sets.iter().map(|set| holds(set, start)).collect();
        table.push((start, *stand_ins.entry(memberships).or_insert(start)));
    }
    let kept = stand_ins
        .into_values()
        .map(|c| ClassUnicodeRange::new(c, c));
    let kept = ClassUnicode::new(kept.chain([ClassUnicodeRange::new('\0', '\x7f')]));
    Some((narrow(pattern, &kept), table))
}

pub(super) fn text(table: &[(char, char)], text: &str) -> String {
    let stand_in = |c| {
        table[..table.partition_point(|fold| fold.0 <= c)]
            .last()
            .map_or(c, |fold| fold.1)
    };
    text.chars().map(stand_in).collect()
}

fn gather(hir: &Hir, sets: &mut BTreeSet<Ranges>) {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => drop(
            sets.insert(
                class
                    .iter()
                    .map(|range| (range.start(), range.end()))
                    .collect(),
            ),
        ),
        HirKind::Literal(literal) => sets.extend(
            String::from_utf8_lossy(&literal.0)
                .chars()
                .map(|c| vec![(c, c)]),
        ),
        kind => kind.subs().iter().for_each(|inner| gather(inner, sets)),
    }
}

fn narrow(hir: &Hir, kept: &ClassUnicode) -> Hir {
    let each = |all: &[Hir]| all.iter().map(|inner| narrow(inner, kept)).collect();
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.intersect(kept);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(narrow(&repeat.sub, kept))),
        HirKind::Concat(all) => Hir::concat(each(all)),
        HirKind::Alternation(all) => Hir::alternation(each(all)),
        _ => hir.clone(),
    }
}

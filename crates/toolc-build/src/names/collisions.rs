//! Settles who gets a name that several things want.

use std::collections::{BTreeMap, HashSet};

use crate::diagnostic::{Lint, Report};
use crate::source::Span;

/// The prefix of the identity of a claim that gives way to others, so that a new prompt never renames a tool's type.
pub const YIELDING: &str = "\0";

/// Something that wants a name.
pub struct Claim {
    pub name: String,
    /// What the manifest calls it. It decides who keeps a contested name, and the others' suffixes.
    pub identity: String,
    /// Whether the user wrote this very name.
    pub is_chosen: bool,
    pub span: Span,
}

/// Gives each claim a distinct name, whatever the order of the claims.
pub fn settle(claims: &[Claim], reserved: &[&str], report: &mut Report) -> Vec<String> {
    let mut rivals: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, claim) in claims.iter().enumerate() {
        rivals.entry(&claim.name).or_default().push(index);
    }
    let mut names: Vec<_> = claims.iter().map(|claim| claim.name.clone()).collect();
    let mut added = HashSet::new();
    for (name, indices) in &rivals {
        let mut indices = indices.clone();
        indices.sort_by_key(|&index| {
            let claim = &claims[index];
            (
                !claim.is_chosen,
                claim.identity.starts_with(YIELDING),
                claim.identity != *name,
                claim.identity.len(),
                &claim.identity,
            )
        });
        for &index in &indices[usize::from(!reserved.contains(name))..] {
            let claim = &claims[index];
            let hash = claim.identity.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            });
            let joint = if name.starts_with(char::is_lowercase) {
                "_"
            } else {
                "X"
            };
            let mut suffixed = format!("{}{joint}{:04x}", name.trim_end_matches('_'), hash >> 16);
            while rivals.contains_key(&*suffixed) || !added.insert(suffixed.clone()) {
                suffixed.push('x');
            }
            let help = "give one of the two another name with `x-rust-name`; an enum's value takes it in a `oneOf` of `const`s";
            report
                .warn(
                    Lint::NameCollision,
                    claim.span,
                    format!("the Rust name `{name}` is taken, so this is `{suffixed}`"),
                )
                .help(help);
            names[index] = suffixed;
        }
    }
    names
}

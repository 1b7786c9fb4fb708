//! The part of the search that looks for a branch of a union to take the values.

use toolc_build::__private::model::{Case, SchemaId, Union};
use toolc_build::__private::{Kinds, Node};

use super::gap::{Gap, Reason, gap};
use super::subset::Search;

impl Search<'_> {
    pub(super) fn union(&mut self, given: &Case, all: &[SchemaId], union: &Union) -> Vec<Gap> {
        let from = self.from;
        let to = self.to;
        let own_tags = union
            .tag
            .as_ref()
            .filter(|(key, _)| given.kinds == Kinds::OBJECT && from.requires(all, key))
            .and_then(|(key, _)| {
                let tag = from.member(all, key);
                self.listed(
                    &tag.with_kinds(from.kinds(&tag)),
                    &from.conjuncts(&tag.parts),
                )
            });
        let may_match = |&(at, branch): &(usize, SchemaId)| {
            let tag = union.tag.as_ref().and_then(|(_, tags)| tags[at].as_ref());
            to[branch].kinds.overlaps(given.kinds)
                && tag
                    .zip(own_tags.as_ref())
                    .is_none_or(|(tag, own)| own.contains(tag))
        };
        let candidates: Vec<_> = union
            .branches
            .iter()
            .copied()
            .enumerate()
            .filter(may_match)
            .map(|(_, branch)| branch)
            .collect();
        let mut best: Option<(SchemaId, Vec<Gap>)> = None;
        for &branch in &candidates {
            let gaps = self.gaps(given, branch);
            if best.as_ref().is_none_or(|best| gaps.len() < best.1.len())
                && best.insert((branch, gaps)).1.is_empty()
            {
                break;
            }
        }
        let Some((closest, gaps)) = best else {
            let form = union.tag.as_ref().zip(own_tags).map(|((key, _), tags)| {
                format!(
                    "the form whose {key} is {}",
                    tags.iter()
                        .map(Node::to_string)
                        .collect::<Vec<_>>()
                        .join(" or ")
                )
            });
            return gap(
                "",
                Reason::Refuses(
                    form.unwrap_or_else(|| format!("the type {}", given.kinds.names().concat())),
                ),
            );
        };
        let is_tagged = union.tag.is_some() && given.kinds == Kinds::OBJECT;
        if gaps.is_empty()
            && union.is_exclusive
            && !is_tagged
            && !candidates
                .iter()
                .all(|&other| other == closest || self.was_excluded(given, other))
        {
            return gap(
                "",
                Reason::Unknown("a value may fit more than one branch of a `oneOf`".to_owned()),
            );
        }
        gaps
    }

    /// Whether the given values are known to miss a branch, having been chosen over its twin in a `oneOf`.
    fn was_excluded(&mut self, given: &Case, branch: SchemaId) -> bool {
        let from = self.from;
        let unions = given
            .chosen
            .iter()
            .map(|&union| &from[union])
            .filter(|union| union.is_exclusive);
        let mut passed_over = unions
            .flat_map(|union| &union.branches)
            .filter(|twin| !given.parts.contains(twin));
        passed_over.any(|&twin| self.same.holds(twin, branch))
    }
}

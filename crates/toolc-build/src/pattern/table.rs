//! Compiles a small pattern to a finite automaton, so that a server needs no regex engine for it.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;

/// The largest table, and the largest NFA that one is tried for, in bytes.
const MOST_STEPS: usize = 4096;
const MOST_NFA_BYTES: usize = 64 << 10;

/// The two states that end a search. The rows of the others follow in order, the start first.
const REFUSED: u8 = 0;
const MATCHED: u8 = 1;

/// The operands of the runtime's `Pattern::table`.
pub(crate) struct Table {
    /// Each byte's column.
    pub columns: Vec<u8>,
    /// The next state, by row and column. A row's last column is for the end of the text.
    pub steps: Vec<u8>,
}

impl Table {
    /// Visits every state of the lazy DFA, or gives up when there are too many.
    pub fn of(translated: &str) -> Option<Self> {
        let config = thompson::Config::new()
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MOST_NFA_BYTES));
        let dfa = DFA::builder()
            // Clearing the cache would renumber the states.
            .configure(DFA::config().minimum_cache_clear_count(Some(0)))
            .thompson(config)
            .build(translated)
            .ok()?;
        let nfa = dfa.get_nfa();
        // An automaton over bytes would find `\B` in the middle of a character.
        if nfa.has_empty() && nfa.look_set_any().contains_word() {
            return None;
        }
        let classes = dfa.byte_classes();
        let mut cache = dfa.create_cache();
        let mut rows = vec![dfa.start_state(&mut cache, &start::Config::new()).ok()?];
        let mut steps = Vec::new();
        let mut done = 0;
        while let Some(&state) = rows.get(done) {
            for byte in classes.representatives(..).filter_map(|unit| unit.as_u8()) {
                let next = dfa.next_state(&mut cache, state, byte).ok()?;
                steps.push(number(next, &mut rows)?);
            }
            let last = dfa.next_eoi_state(&mut cache, state).ok()?;
            steps.push(if last.is_match() { MATCHED } else { REFUSED });
            if steps.len() > MOST_STEPS {
                return None;
            }
            done += 1;
        }
        let columns = (0..=u8::MAX).map(|byte| classes.get(byte)).collect();
        Some(Self { columns, steps })
    }
}

/// A state's number in the table. A state that is new gets the next row.
fn number(state: LazyStateID, rows: &mut Vec<LazyStateID>) -> Option<u8> {
    if state.is_match() {
        return Some(MATCHED);
    }
    if state.is_dead() {
        return Some(REFUSED);
    }
    let row = rows.iter().position(|&known| known == state);
    let row = row.unwrap_or_else(|| {
        rows.push(state);
        rows.len() - 1
    });
    u8::try_from(row + 2).ok()
}

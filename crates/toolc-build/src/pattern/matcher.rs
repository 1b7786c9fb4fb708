//! Matches the manifest's own values. They are few, so the engine is the one that builds quickest.

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Config, WhichCaptures};

pub(crate) struct Matcher(PikeVM);

impl Matcher {
    pub fn new(translated: &str) -> Option<Self> {
        let config = Config::new().which_captures(WhichCaptures::Implicit);
        let engine = PikeVM::builder().thompson(config).build(translated);
        engine.ok().map(Self)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(&mut self.0.create_cache(), text)
    }
}

//! Keeps the causes of masked errors during `exercise`.
//! Its report shows each once, and logging them all would bury that report.

use std::collections::VecDeque;
use std::fmt::Arguments;
use std::sync::{Arc, Mutex, Weak};

use super::lock;

const MOST_KEPT: usize = 256;

type Kept = Mutex<VecDeque<(String, String)>>;

static RECORDERS: Mutex<Vec<Weak<Kept>>> = Mutex::new(Vec::new());

/// Keeps the latest causes of the whole process, for as long as it lives.
#[derive(Debug, Default)]
pub(crate) struct Recorder(Arc<Kept>);

impl Recorder {
    pub fn start(&self) {
        lock(&RECORDERS).push(Arc::downgrade(&self.0));
    }

    /// What was logged under the id that this text names.
    pub fn cause_of(&self, text: &str) -> Option<String> {
        lock(&self.0)
            .iter()
            .find(|(id, _)| text.contains(id))
            .map(|(_, cause)| cause.clone())
    }
}

/// Gives a cause to every live recorder, and says whether there was any.
pub(super) fn keep(id: &str, cause: Arguments<'_>) -> bool {
    let mut recorders = lock(&RECORDERS);
    recorders.retain(|recorder| recorder.strong_count() > 0);
    for recorder in recorders.iter().filter_map(Weak::upgrade) {
        let mut kept = lock(&recorder);
        kept.truncate(MOST_KEPT);
        kept.push_front((id.to_owned(), cause.to_string()));
    }
    !recorders.is_empty()
}

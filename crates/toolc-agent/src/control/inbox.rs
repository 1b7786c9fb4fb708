//! Messages that wait to be read, each with the turn that it belongs to.
//!
//! A result does not always answer the last prompt: background work begins turns of its own, and
//! prompts that wait together share one. So each prompt has an id, which Claude Code reports as
//! the prompt starts and in the result. One that reports no ids is taken to answer in order.

use std::collections::VecDeque;
use std::task::{Context, Poll, Waker};

use crate::{Error, Message};

/// Past this, the oldest messages of turns that no prompt began are dropped.
const MOST_UNPROMPTED: usize = 4096;

#[derive(Clone, PartialEq)]
pub(crate) enum Owner {
    /// The message came between turns, and goes to whoever reads next.
    Nobody,
    Unprompted,
    Prompt(String),
}

pub(crate) struct Delivery {
    pub item: Result<Message, Error>,
    pub ends_turn: bool,
    owner: Owner,
    /// Whether this repeats a result, for another prompt that shared the turn.
    is_repeat: bool,
}

/// A prompt whose result has not been read.
struct Waiting {
    id: String,
    readers: usize,
    /// Whether the prompt was interrupted, or its reader gave up. If so, the next prompt discards it.
    is_left: bool,
}

/// What a reader wants.
pub(crate) enum Scope {
    /// One turn, which is chosen at the reader's first read.
    Turn(Option<Owner>),
    UntilIdle,
    Everything,
}

#[derive(Default)]
pub(crate) struct Inbox {
    queue: VecDeque<Delivery>,
    waiting: Vec<Waiting>,
    /// The prompts with no result yet, and whether Claude Code has said that it is done with each.
    unanswered: Vec<(String, bool)>,
    /// The prompts of the turn under way.
    started: Vec<String>,
    is_in_turn: bool,
    is_busy: bool,
    reports_ids: bool,
    has_ended: bool,
    wakers: Vec<Waker>,
}

impl Inbox {
    pub fn sent(&mut self, id: &str) {
        self.waiting
            .retain(|prompt| !prompt.is_left || prompt.readers > 0);
        let mut queue = std::mem::take(&mut self.queue);
        queue.retain(|delivery| self.is_wanted(&delivery.owner));
        self.queue = queue;
        self.waiting.push(Waiting {
            id: id.to_owned(),
            readers: 0,
            is_left: false,
        });
        self.unanswered.push((id.to_owned(), false));
        self.wake();
    }

    /// Ends a prompt that was never passed on to Claude Code.
    pub fn refuse(&mut self, id: &str, error: Error) {
        self.unanswered.retain(|prompt| prompt.0 != id);
        self.push(Err(error), Owner::Prompt(id.to_owned()), true, false);
    }

    /// Marks the prompts of the interrupted turn as left. Prompts that are queued behind it are not affected.
    pub fn interrupted(&mut self) {
        let running = self.current();
        let is_queued = |id: &String| {
            !running.contains(id) && self.unanswered.iter().skip(1).any(|prompt| prompt.0 == *id)
        };
        for prompt in &mut self.waiting {
            prompt.is_left |= !is_queued(&prompt.id);
        }
    }

    pub fn prompt_changed(&mut self, id: &str, state: &str) {
        self.reports_ids = true;
        let Some(prompt) = self.unanswered.iter_mut().find(|prompt| prompt.0 == id) else {
            return;
        };
        match state {
            "started" => self.started.push(id.to_owned()),
            "completed" | "cancelled" | "discarded" => prompt.1 = true,
            _ => {}
        }
    }

    pub fn state_changed(&mut self, state: &str) {
        self.is_busy = state != "idle";
        if !self.is_busy {
            let dropped: Vec<_> = self.unanswered.extract_if(.., |prompt| prompt.1).collect();
            for (id, _) in dropped {
                let error = Error::Protocol("it dropped the prompt without a result".to_owned());
                self.push(Err(error), Owner::Prompt(id), true, false);
            }
            self.started.clear();
            self.is_in_turn = false;
        }
        self.wake();
    }

    fn current(&self) -> Vec<String> {
        match self.unanswered.first() {
            Some((oldest, _)) if !self.reports_ids => vec![oldest.clone()],
            _ => self.started.clone(),
        }
    }

    fn is_wanted(&self, owner: &Owner) -> bool {
        match owner {
            Owner::Prompt(id) => self.waiting.iter().any(|prompt| prompt.id == *id),
            _ => true,
        }
    }

    /// The prompts that are still wanted, as owners. If none is wanted, all are kept.
    fn owners(&self, prompts: Vec<String>) -> Vec<Owner> {
        let mut owners: Vec<_> = prompts.into_iter().map(Owner::Prompt).collect();
        if owners.iter().any(|owner| self.is_wanted(owner)) {
            owners.retain(|owner| self.is_wanted(owner));
        }
        owners
    }

    pub fn deliver(&mut self, item: Result<Message, Error>) {
        self.is_in_turn |= matches!(item, Ok(Message::Init(_)));
        let otherwise = if self.is_in_turn {
            Owner::Unprompted
        } else {
            Owner::Nobody
        };
        let owner = self.owners(self.current()).into_iter().next();
        self.push(item, owner.unwrap_or(otherwise), false, false);
    }

    /// `item` makes the result, once for each prompt that it answers.
    pub fn deliver_result(
        &mut self,
        mut listed: Vec<String>,
        item: impl Fn() -> Result<Message, Error>,
    ) {
        listed.retain(|id| self.unanswered.iter().any(|prompt| prompt.0 == *id));
        if listed.is_empty() {
            listed = self.current();
        }
        self.unanswered.retain(|prompt| !listed.contains(&prompt.0));
        self.started.clear();
        self.is_in_turn = false;
        let mut owners = self.owners(listed);
        owners.extend(owners.is_empty().then_some(Owner::Unprompted));
        for (place, owner) in owners.into_iter().enumerate() {
            self.push(item(), owner, true, place > 0);
        }
    }

    fn push(
        &mut self,
        item: Result<Message, Error>,
        owner: Owner,
        ends_turn: bool,
        is_repeat: bool,
    ) {
        let is_spare = |delivery: &Delivery| delivery.owner == Owner::Unprompted;
        if owner == Owner::Unprompted
            && self.queue.len() >= MOST_UNPROMPTED
            && self
                .queue
                .iter()
                .filter(|delivery| is_spare(delivery))
                .count()
                >= MOST_UNPROMPTED
            && let Some(oldest) = self.queue.iter().position(is_spare)
        {
            self.queue.remove(oldest);
        }
        if self.is_wanted(&owner) {
            self.queue.push_back(Delivery {
                item,
                ends_turn,
                owner,
                is_repeat,
            });
        }
        self.wake();
    }

    pub fn ended(&mut self) {
        self.has_ended = true;
        self.wake();
    }

    fn wake(&mut self) {
        self.wakers.drain(..).for_each(Waker::wake);
    }

    pub fn is_idle(&self) -> bool {
        !self.is_busy && !self.is_in_turn && self.unanswered.is_empty()
    }

    /// The next message in the scope, or `None` if no more will come.
    pub fn poll(&mut self, scope: &mut Scope, cx: &Context<'_>) -> Poll<Option<Delivery>> {
        if let Scope::Turn(turn @ None) = scope
            && let Some(prompt) = self.waiting.iter_mut().find(|prompt| prompt.readers == 0)
        {
            prompt.readers += 1;
            *turn = Some(Owner::Prompt(prompt.id.clone()));
        }
        let fits = |scope: &Scope, owner: &Owner| match (scope, owner) {
            (Scope::Turn(Some(turn)), _) => turn == owner || *owner == Owner::Nobody,
            (Scope::Turn(None), Owner::Prompt(_)) => false,
            _ => true,
        };
        while let Some(place) = self
            .queue
            .iter()
            .position(|delivery| fits(scope, &delivery.owner))
            && let Some(delivery) = self.queue.remove(place)
        {
            if let (Owner::Prompt(id), true) = (&delivery.owner, delivery.ends_turn) {
                self.waiting.retain(|prompt| prompt.id != *id);
            }
            match scope {
                Scope::Turn(turn @ None) if delivery.owner == Owner::Unprompted => {
                    *turn = Some(Owner::Unprompted)
                }
                Scope::UntilIdle | Scope::Everything if delivery.is_repeat => continue,
                _ => {}
            }
            return Poll::Ready(Some(delivery));
        }
        if self.has_ended || matches!(scope, Scope::UntilIdle) && self.is_idle() {
            return Poll::Ready(None);
        }
        if !self.wakers.iter().any(|waker| waker.will_wake(cx.waker())) {
            self.wakers.push(cx.waker().clone());
        }
        Poll::Pending
    }

    pub fn reader_left(&mut self, scope: &Scope) {
        if let Scope::Turn(Some(Owner::Prompt(id))) = scope
            && let Some(prompt) = self.waiting.iter_mut().find(|prompt| prompt.id == *id)
        {
            prompt.readers -= 1;
            prompt.is_left = true;
        }
    }
}

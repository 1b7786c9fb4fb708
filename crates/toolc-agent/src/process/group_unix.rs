//! Claude Code leads a process group of its own, so that its servers and commands end with it.

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::process::Child;

#[derive(Clone)]
pub(crate) struct Group(Pid);

impl Group {
    pub fn led_by(child: &Child) -> std::io::Result<Self> {
        let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        leader
            .map(Self)
            .ok_or_else(|| std::io::Error::other("it has no process id"))
    }

    /// Says whether the group still had a member.
    pub fn stop(&self, by_force: bool) -> bool {
        kill_process_group(self.0, if by_force { Signal::KILL } else { Signal::TERM }).is_ok()
    }

    pub fn has_members(&self) -> bool {
        test_kill_process_group(self.0).is_ok()
    }
}

//! Claude Code runs in a job object. When its handle closes, which a host that is killed does too,
//! Windows ends every process in it.

use std::io;
use std::sync::{Arc, Mutex};

use tokio::process::Child;
use win32job::{ExtendedLimitInfo, Job};

#[derive(Clone)]
pub(crate) struct Group(Arc<Mutex<Option<Job>>>);

impl Group {
    pub fn led_by(child: &Child) -> io::Result<Self> {
        let handle = child
            .raw_handle()
            .ok_or_else(|| io::Error::other("it has no handle"))?;
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        job.assign_process(handle as isize)?;
        Ok(Self(Arc::new(Mutex::new(Some(job)))))
    }

    /// Always by force. Says whether the job was still open.
    pub fn stop(&self, _by_force: bool) -> bool {
        crate::lock(&self.0).take().is_some()
    }

    pub fn has_members(&self) -> bool {
        crate::lock(&self.0).is_some()
    }
}

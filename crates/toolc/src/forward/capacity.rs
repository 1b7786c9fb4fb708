//! The sockets and the memory that requests to upstreams share.

use std::sync::LazyLock;

use reqwest::Response;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::support::descriptors;
use crate::support::web::read_into;

/// A reply up to this size counts against no budget, so large ones cannot hold it up.
const SMALL: usize = 64 << 10;

/// Waits until the process can afford another socket.
pub(super) async fn socket() -> Option<SemaphorePermit<'static>> {
    static SOCKETS: LazyLock<Semaphore> =
        LazyLock::new(|| Semaphore::new(descriptors::for_upstreams()));
    SOCKETS.acquire().await.ok()
}

/// The memory of the replies that are being read.
pub(super) struct ReplyBudget {
    /// In units of [`SMALL`].
    free: Semaphore,
    whole: u32,
}

impl ReplyBudget {
    pub fn new(bytes: usize) -> Self {
        let whole = units(bytes);
        Self {
            free: Semaphore::new(whole as usize),
            whole,
        }
    }

    /// The body, or `None` if it is past the limit.
    ///
    /// A reply takes its whole share at once, so two that are half read cannot wait for each other.
    pub async fn read(
        &self,
        response: &mut Response,
        limit: usize,
    ) -> reqwest::Result<Option<Vec<u8>>> {
        let announced = response
            .content_length()
            .map(|length| length.try_into().unwrap_or(usize::MAX));
        if announced.is_some_and(|length: usize| length > limit) {
            return Ok(None);
        }
        let mut body = Vec::new();
        if read_into(&mut body, response, SMALL.min(limit)).await? {
            return Ok(Some(body));
        }
        let share = units(announced.unwrap_or(limit)).min(self.whole);
        let _share = self.free.acquire_many(share).await;
        body.reserve_exact(announced.unwrap_or_default().saturating_sub(body.len()));
        Ok(read_into(&mut body, response, limit).await?.then_some(body))
    }
}

fn units(bytes: usize) -> u32 {
    bytes.div_ceil(SMALL).clamp(1, 1 << 24) as u32
}

//! Reads request bodies within the limits on size, time and calls in flight.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Rejection;
use crate::Limits;
use crate::support::future::run_until;

/// A client that sends its body slowly must not hold a slot for ever.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// A request's share of the calls in flight. A large one has several.
pub(super) type Slots = OwnedSemaphorePermit;

pub(super) struct Intake {
    limits: Limits,
    free_slots: Arc<Semaphore>,
}

impl Intake {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            free_slots: Arc::new(Semaphore::new(limits.calls_in_flight)),
        }
    }

    /// Waits for room, and only then reads the body.
    pub async fn receive(&self, body: Body) -> Result<(Bytes, Slots), Rejection> {
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let mut slots = self.acquire(self.slots_for(announced)?).await?;
        // The block is only entered if the body is not all there, so most requests set no timer.
        let deadline = async { tokio::time::sleep(BODY_TIMEOUT).await };
        match run_until(deadline, self.read(body, &mut slots)).await {
            Some(bytes) => Ok((bytes?, slots)),
            None => Err(Rejection::new(
                StatusCode::REQUEST_TIMEOUT,
                "The body did not arrive in time",
            )),
        }
    }

    fn slots_for(&self, bytes: usize) -> Result<usize, Rejection> {
        let Limits {
            message_size,
            calls_in_flight,
            ..
        } = self.limits;
        if bytes > message_size {
            return Err(Rejection::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                self.limits.too_large(),
            ));
        }
        Ok(bytes
            .div_ceil(self.limits.bytes_in_flight() / calls_in_flight)
            .clamp(1, calls_in_flight))
    }

    async fn acquire(&self, count: usize) -> Result<Slots, Rejection> {
        let slots = Arc::clone(&self.free_slots)
            .acquire_many_owned(count as u32)
            .await;
        slots.map_err(|closed| Rejection::new(StatusCode::SERVICE_UNAVAILABLE, closed.to_string()))
    }

    /// A body of unknown length takes slots as it arrives, so a stalled one holds few.
    async fn read(&self, mut body: Body, slots: &mut Slots) -> Result<Bytes, Rejection> {
        let mut bytes = Vec::new();
        while let Some(frame) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await {
            let frame = frame
                .map_err(|_| Rejection::new(StatusCode::BAD_REQUEST, "The body was cut short"))?;
            let Ok(data) = frame.into_data() else {
                continue;
            };
            let lacking = self
                .slots_for(bytes.len() + data.len())?
                .saturating_sub(slots.num_permits());
            if lacking > 0 {
                slots.merge(self.acquire(lacking).await?);
            }
            // Polling once more would wait a turn for the connection's task, only to learn this.
            if bytes.is_empty() && body.size_hint().upper() == Some(0) {
                return Ok(data);
            }
            bytes.extend_from_slice(&data);
        }
        Ok(bytes.into())
    }
}

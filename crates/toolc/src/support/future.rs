//! A few combinators, so that the runtime needs no crate for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::Poll;

pub(crate) type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Each type of future that is spawned adds a copy of tokio's task code to the binary.
pub(crate) fn boxed(work: impl Future<Output = ()> + Send + 'static) -> BoxFuture<()> {
    Box::pin(work)
}

/// The output of `work`, or `None` if `stop` ends first.
pub(crate) async fn run_until<T>(
    stop: impl Future<Output = ()>,
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut stop = pin!(stop);
    let mut work = pin!(work);
    std::future::poll_fn(|cx| match work.as_mut().poll(cx) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => stop.as_mut().poll(cx).map(|()| None),
    })
    .await
}

/// Turns a panic in `work` into an error.
pub(crate) fn catching<F: Future + Unpin>(
    mut work: F,
) -> impl Future<Output = std::thread::Result<F::Output>> + Unpin {
    std::future::poll_fn(move |cx| {
        match catch_unwind(AssertUnwindSafe(|| Pin::new(&mut work).poll(cx))) {
            Ok(polled) => polled.map(Ok),
            Err(panic) => Poll::Ready(Err(panic)),
        }
    })
}

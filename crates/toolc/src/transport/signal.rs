//! The request to stop, from the operating system.

use std::io;

/// Starts listening at once, and gives a future that ends at SIGINT or SIGTERM.
#[cfg(unix)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()> + Send> {
    use std::task::Poll;
    use tokio::signal::unix::{SignalKind, signal};

    let mut signals = [
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    ];
    Ok(std::future::poll_fn(move |cx| {
        if signals
            .iter_mut()
            .any(|signal| signal.poll_recv(cx).is_ready())
        {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }))
}

/// Starts listening at once, and gives a future that ends at Ctrl-C.
#[cfg(windows)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

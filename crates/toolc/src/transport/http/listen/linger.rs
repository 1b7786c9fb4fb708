//! Closes a connection so that its last response arrives.
//!
//! Closing a socket that has unread input resets it, and a client that is still sending then never
//! sees the response. So the server only stops writing, and drops what else comes for a while.

use std::io::ErrorKind;
use std::net::Shutdown;
use std::time::Duration;

use socket2::SockRef;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::activity::Activity;
use crate::support::future::run_until;

/// How long a client that sends nothing is waited for.
const QUIET: Duration = Duration::from_secs(5);
/// As `QUIET`, for a server that is stopping.
const QUIET_IN_HASTE: Duration = Duration::from_millis(100);

pub(super) async fn close(stream: TcpStream, activity: &Activity, most: Duration) {
    let _ = SockRef::from(&stream).shutdown(Shutdown::Write);
    activity.end_request();
    let patiently = timeout(most, discard_input(&stream, QUIET));
    if run_until(activity.dismissed(), patiently).await.is_none() {
        let _ = timeout(QUIET_IN_HASTE * 10, discard_input(&stream, QUIET_IN_HASTE)).await;
    }
}

async fn discard_input(stream: &TcpStream, quiet: Duration) {
    while let Ok(Ok(())) = timeout(quiet, stream.readable()).await {
        match stream.try_read(&mut [0; 16 << 10]) {
            Ok(0) => return,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return,
            // A client that sends without pause must not keep the thread.
            _ => tokio::task::yield_now().await,
        }
    }
}

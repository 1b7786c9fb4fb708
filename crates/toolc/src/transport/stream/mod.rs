//! Moves bytes between a connection and its session, on one task.

mod lines;

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Sleep, sleep, timeout};

use super::session::Session;
use crate::support::counter::Counter;
use crate::support::future::run_until;
use crate::support::log;
use crate::{Context, Server};
use lines::Lines;

/// How long a full queue may stand still before new calls are refused to get at what follows them.
const STALL: Duration = Duration::from_secs(2);
/// How long the last replies get, after the grace period.
const LAST_WRITE: Duration = Duration::from_millis(200);

impl Server {
    /// Serves one client on any byte stream, one message a line, until its input ends.
    ///
    /// Every call gets the values of `cx`. Cancelling `cx` stops the server gracefully.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, other than by the client hanging up.
    pub async fn serve(
        &self,
        input: impl AsyncRead + Send,
        output: impl AsyncWrite + Send,
        cx: &Context,
    ) -> io::Result<()> {
        // Other connections may share the server, and their calls are not this one's to wait for.
        self.serve_then_await(input, output, cx, &self.0.overdue)
            .await
    }

    /// Serves, and spends what is left of the grace period on `stragglers`.
    pub(crate) async fn serve_then_await(
        &self,
        input: impl AsyncRead + Send,
        output: impl AsyncWrite + Send,
        cx: &Context,
        stragglers: &Counter,
    ) -> io::Result<()> {
        let (input, output) = (pin!(input), pin!(output));
        let connection = Connection {
            session: Session::new(self, cx.clone()),
            lines: Lines::new(self.0.limits.message_size),
            input,
            output,
            is_reading: true,
            is_writing: true,
            stall: None,
            error: None,
        };
        connection.run(self.0.limits.grace, cx, stragglers).await
    }
}

struct Connection<'a> {
    session: Session,
    lines: Lines,
    input: Pin<&'a mut (dyn AsyncRead + Send)>,
    output: Pin<&'a mut (dyn AsyncWrite + Send)>,
    is_reading: bool,
    is_writing: bool,
    stall: Option<Pin<Box<Sleep>>>,
    error: Option<io::Error>,
}

impl Connection<'_> {
    async fn run(
        mut self,
        grace: Duration,
        host: &Context,
        stragglers: &Counter,
    ) -> io::Result<()> {
        if run_until(
            host.cancelled(),
            self.until(|connection| !connection.is_reading),
        )
        .await
        .is_none()
        {
            self.is_reading = false;
            self.session.refuse_waiting();
        }
        let finish = async {
            self.until(|connection| {
                connection.session.is_idle() && connection.session.outbox.is_empty()
            })
            .await;
            stragglers.idle().await;
        };
        if timeout(grace, finish).await.is_err() {
            log::grace_ended();
            self.session.abandon();
            let _ = timeout(
                LAST_WRITE,
                self.until(|connection| connection.session.outbox.is_empty()),
            )
            .await;
        }
        self.error.take().map_or(Ok(()), Err)
    }

    async fn until(&mut self, is_done: fn(&Self) -> bool) {
        poll_fn(|cx| {
            loop {
                // No short cut: each step must get its turn to register the waker.
                let moved = self.read(cx) | self.advance(cx) | self.write(cx);
                if is_done(self) {
                    return Poll::Ready(());
                } else if !moved {
                    return Poll::Pending;
                }
            }
        })
        .await;
    }

    fn advance(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        if self.session.advance(cx) {
            self.stall = None;
            return true;
        }
        if !self.is_reading || self.session.can_receive() || self.session.outbox.is_full() {
            self.stall = None;
            return false;
        }
        self.session.is_shedding = self
            .stall
            .get_or_insert_with(|| Box::pin(sleep(STALL)))
            .as_mut()
            .poll(cx)
            .is_ready();
        self.session.is_shedding
    }

    /// Handles the buffered lines, or else reads once, so that replies go out between reads.
    fn read(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut moved = false;
        while self.is_reading && self.session.can_receive() {
            if let Some(line) = self.lines.next() {
                self.session.receive(line);
            } else if self.lines.is_finished() {
                self.is_reading = false;
            } else if moved {
                break;
            } else {
                match self.lines.poll_fill(cx, self.input.as_mut()) {
                    Poll::Pending => break,
                    Poll::Ready(result) => self.note(result),
                }
            }
            moved = true;
        }
        moved
    }

    /// Says whether writing made room for more work.
    fn write(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let outbox = &mut self.session.outbox;
        let was_full = outbox.is_full();
        if !self.is_writing {
            outbox.clear();
        } else if !outbox.is_empty()
            && let Poll::Ready(Err(error)) = outbox.poll_write(cx, self.output.as_mut())
        {
            (self.is_reading, self.is_writing) = (false, false);
            self.session.refuse_waiting();
            self.session.cancel_reads();
            self.note(Err(error));
            return true;
        }
        was_full && !self.session.outbox.is_full()
    }

    fn note(&mut self, result: io::Result<()>) {
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        self.error = self.error.take().or(result
            .err()
            .filter(|error| !matches!(error.kind(), BrokenPipe | ConnectionReset)));
    }
}

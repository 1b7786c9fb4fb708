//! MCP on a byte stream, one message a line. One task moves the bytes both ways.

mod lines;

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Sleep, sleep, timeout};

use super::session::Session;
use crate::protocol::error::RpcError;
use crate::protocol::jsonrpc::Unreadable;
use crate::questions::unanswered::{GONE, STOPPED};
use crate::support::counter::Counter;
use crate::support::future::run_until;
use crate::support::log;
use crate::{Context, Limits, Server};
use lines::{Line, Lines};

/// How long a full queue may stand still before new calls are refused to get at what follows them.
const STANDSTILL: Duration = Duration::from_secs(2);
/// How long the last replies get, after the grace period.
const LAST_WRITE: Duration = Duration::from_millis(200);

type Input<'a> = Pin<&'a mut (dyn AsyncRead + Send)>;
type Output<'a> = Pin<&'a mut (dyn AsyncWrite + Send)>;

impl Server {
    /// Serves one client on any byte stream, one message a line, until its input ends.
    ///
    /// Every call gets the values of `cx`. Cancelling `cx` stops the server gracefully.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, other than by the client hanging up, or if the client
    /// leaves finished replies unread.
    pub async fn serve(
        &self,
        input: impl AsyncRead + Send,
        output: impl AsyncWrite + Send,
        cx: &Context,
    ) -> io::Result<()> {
        serve(self, pin!(input), pin!(output), cx, Ends::Driver).await
    }
}

/// What ends with the stream.
#[derive(PartialEq)]
pub(super) enum Ends {
    /// Only this connection ends. Others may share the server, so their calls are not waited for.
    Driver,
    Server,
}
pub(super) async fn serve<'a>(
    server: &Server,
    input: Input<'a>,
    output: Output<'a>,
    host: &Context,
    ends: Ends,
) -> io::Result<()> {
    let limits = *server.get_limits();
    let mut connection = Driver {
        session: Session::new(server, host.clone()),
        lines: Lines::new(limits.message_size),
        limits,
        input,
        output,
        is_reading: true,
        is_writing: true,
        needs_flush: false,
        was_blocked: false,
        standstill: None,
        stall: None,
        error: None,
    };
    let read_all = connection.until(|connection| !connection.is_reading);
    let is_stopped = run_until(host.cancelled(), read_all).await.is_none();
    if is_stopped {
        connection.is_reading = false;
        connection.session.refuse_waiting();
    }
    connection
        .session
        .stop_listening(if is_stopped { STOPPED } else { GONE });
    let _grace = (ends == Ends::Server).then(|| server.begin_shutdown());
    let stragglers = match ends {
        Ends::Driver => &server.supervisor().overdue_writes,
        Ends::Server => &server.supervisor().running,
    };
    connection.wind_down(host, stragglers).await;
    connection.error.map_or(Ok(()), Err)
}

struct Driver<'a> {
    session: Session,
    lines: Lines,
    limits: Limits,
    input: Input<'a>,
    output: Output<'a>,
    is_reading: bool,
    is_writing: bool,
    needs_flush: bool,
    /// Whether the output has refused bytes since this was last cleared.
    was_blocked: bool,
    /// Runs while the queue of requests is full and nothing ends.
    standstill: Option<Pin<Box<Sleep>>>,
    /// Runs while the client holds the server up by not reading.
    stall: Option<Pin<Box<Sleep>>>,
    error: Option<io::Error>,
}

impl Driver<'_> {
    async fn wind_down(&mut self, host: &Context, stragglers: &Counter) {
        loop {
            self.was_blocked = false;
            let grace = self.limits.grace;
            let finish = async {
                self.until(|connection| connection.session.is_idle() && connection.is_flushed())
                    .await;
                stragglers.idle().await;
            };
            if timeout(grace, finish).await.is_ok() {
                return;
            }
            // The grace period is for handlers. A client that reads slowly has the stall timeout.
            if !self.was_blocked || host.is_cancelled() {
                break;
            }
        }
        log::grace_ended();
        self.session.abandon();
        if timeout(LAST_WRITE, self.until(Self::is_flushed))
            .await
            .is_err()
        {
            self.note(Err(io::Error::other(
                "stopped with replies that the client had not read",
            )));
        }
    }

    fn is_flushed(&self) -> bool {
        self.session.outbox.is_empty() && !self.needs_flush
    }

    async fn until(&mut self, is_done: fn(&Self) -> bool) {
        poll_fn(|cx| {
            loop {
                // `|` and not `||`: each step must run, to register the waker.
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
            self.standstill = None;
            return true;
        }
        if !self.is_reading || self.session.can_receive() || self.session.outbox.is_full() {
            self.standstill = None;
            return false;
        }
        self.session.is_shedding = has_lasted(&mut self.standstill, STANDSTILL, cx);
        self.session.is_shedding
    }

    /// Handles the buffered lines, or else reads once, so that replies go out between reads.
    fn read(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let mut moved = false;
        while self.is_reading && self.session.can_receive() {
            match self.lines.next() {
                Some(Line::Whole(bytes)) if bytes.trim_ascii().is_empty() => {}
                Some(Line::Whole(bytes)) => self.session.receive(Ok(bytes), None),
                Some(Line::TooLarge(scanner)) => {
                    let too_large =
                        Unreadable::new(scanner.id(), RpcError::too_large(&self.limits));
                    self.session.receive(Err(too_large), None);
                }
                None => {
                    if self.lines.is_finished() {
                        self.is_reading = false;
                    } else if !moved
                        && let Poll::Ready(result) = self.lines.poll_fill(cx, self.input.as_mut())
                    {
                        self.note(result);
                    } else {
                        break;
                    }
                }
            }
            moved = true;
        }
        moved
    }

    /// Says whether writing made room for more work.
    fn write(&mut self, cx: &mut std::task::Context<'_>) -> bool {
        let was_full = self.session.outbox.is_full();
        if !self.is_writing {
            self.session.outbox.clear();
        } else if !self.is_flushed() {
            let written = match self.poll_write(cx) {
                Poll::Ready(written) => written,
                Poll::Pending => self.check_stall(cx),
            };
            if written.is_err() {
                self.is_reading = false;
                self.is_writing = false;
                self.needs_flush = false;
                self.session.refuse_waiting();
                self.session.cancel_reads();
                self.note(written);
                return true;
            }
        }
        was_full && !self.session.outbox.is_full()
    }

    fn poll_write(&mut self, cx: &mut std::task::Context<'_>) -> Poll<io::Result<()>> {
        let outbox = &mut self.session.outbox;
        while !outbox.is_empty() {
            match ready!(self.output.as_mut().poll_write(cx, outbox.unwritten()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => outbox.consume(count),
            }
            self.stall = None;
        }
        let flushed = self.output.as_mut().poll_flush(cx);
        self.needs_flush = flushed.is_pending();
        flushed
    }

    /// Fails if unread replies have held the server up for the stall timeout.
    /// They do so only once the outbox is full, or the input has ended.
    fn check_stall(&mut self, cx: &mut std::task::Context<'_>) -> io::Result<()> {
        self.was_blocked = true;
        let limit = self.limits.stall_timeout;
        let holds_up = self.session.outbox.is_full() || !self.is_reading;
        if holds_up && has_lasted(&mut self.stall, limit, cx) {
            let problem =
                format!("the client read none of its replies for {limit:?} (stall_timeout)");
            return Err(io::Error::new(io::ErrorKind::TimedOut, problem));
        }
        Ok(())
    }

    fn note(&mut self, result: io::Result<()>) {
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        let error = result
            .err()
            .filter(|error| !matches!(error.kind(), BrokenPipe | ConnectionReset));
        self.error = self.error.take().or(error);
    }
}

/// Starts the timer if it is not running, and says whether it has run out.
fn has_lasted(
    timer: &mut Option<Pin<Box<Sleep>>>,
    duration: Duration,
    cx: &mut std::task::Context<'_>,
) -> bool {
    let timer = timer.get_or_insert_with(|| Box::pin(sleep(duration)));
    timer.as_mut().poll(cx).is_ready()
}

//! The process's standard input and output, as a connection.

mod thread_reader;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::pin::pin;

use tokio::io::{AsyncRead, AsyncWrite};

use super::signal::stopping_at_signals;
use super::stream;
use crate::support::future::run_until;
use crate::{Context, Server};
#[cfg(unix)]
use unix::take;
#[cfg(windows)]
use windows::take;

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

impl Server {
    /// Serves standard input and output on the caller's runtime, until end of input or a signal.
    ///
    /// SIGINT, SIGTERM and SIGHUP stay captured afterwards. A program that goes on should use
    /// [`Server::serve_stdio_until`].
    ///
    /// It takes both streams for good: from then on standard output goes to
    /// standard error and standard input is empty, so that neither a `println!` nor a
    /// child process can corrupt the protocol.
    ///
    /// # Errors
    ///
    /// If a setting of the upstream or the store is wrong. If the streams cannot be set up, or fail
    /// other than by the client hanging up.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        self.serve_stdio_with(&Context::new()).await
    }

    /// [`Server::serve_stdio`], with the values of `cx` in every call.
    ///
    /// # Errors
    ///
    /// As for [`Server::serve_stdio`].
    pub async fn serve_stdio_with(&self, cx: &Context) -> io::Result<()> {
        stopping_at_signals(cx, serve(self, cx)).await
    }

    /// [`Server::serve_stdio_with`], until end of input or `stop`. It captures no signal.
    ///
    /// # Errors
    ///
    /// As for [`Server::serve_stdio`].
    pub async fn serve_stdio_until(
        &self,
        cx: &Context,
        stop: impl Future<Output = ()>,
    ) -> io::Result<()> {
        // The program goes on, so its own context must not end up cancelled.
        let own = cx.for_new_call();
        let stop = async {
            run_until(cx.cancelled(), stop).await;
        };
        own.cancel_at(stop, serve(self, &own)).await
    }
}

async fn serve(server: &Server, cx: &Context) -> io::Result<()> {
    super::check_services(server).await?;
    let (input, output, _restore) = take()?;
    stream::serve(
        server,
        pin!(input),
        pin!(output),
        &cx.or_local_caller(),
        stream::Ends::Server,
    )
    .await
}

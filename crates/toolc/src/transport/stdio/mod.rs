//! The process's standard input and output, as a connection.

mod thread_reader;
#[cfg(unix)]
mod unix;

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

use crate::{Context, Server};
#[cfg(unix)]
use unix::take;

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

impl Server {
    /// Serves standard input and output on the caller's runtime, until end of input, SIGINT or SIGTERM.
    ///
    /// On Unix it takes both streams for good: from then on standard output goes to
    /// standard error and standard input is empty, so that neither a `println!` nor a
    /// child process can corrupt the protocol.
    ///
    /// # Errors
    ///
    /// If the streams cannot be set up, or fail other than by the client hanging up.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        self.serve_stdio_with(&Context::new()).await
    }

    /// [`Server::serve_stdio`], with the values of `cx` in every call.
    ///
    /// # Errors
    ///
    /// As for [`Server::serve_stdio`].
    pub async fn serve_stdio_with(&self, cx: &Context) -> io::Result<()> {
        let (stop_requested, host) = (crate::transport::signal::stop_requested()?, cx.clone());
        let (input, output, _restore) = take()?;
        let watcher = tokio::spawn(async move {
            stop_requested.await;
            host.cancel();
        });
        let result = self
            .serve_then_await(input, output, cx, &self.0.running)
            .await;
        watcher.abort();
        result
    }
}

#[cfg(not(unix))]
fn take() -> io::Result<(Input, Output, ())> {
    Ok((
        Box::new(thread_reader::ThreadReader::new(io::stdin())?),
        Box::new(tokio::io::stdout()),
        (),
    ))
}

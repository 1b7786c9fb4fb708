//! The process's standard input and output, as a connection.

use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;

use crate::{Context, Server};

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
        let (stop_requested, host) = (crate::signal::stop_requested()?, cx.clone());
        let (input, output, _restore) = streams::take()?;
        let watcher = tokio::spawn(async move {
            stop_requested.await;
            host.cancel();
        });
        let result = self.serve_then_await(input, output, cx, &self.0.running).await;
        watcher.abort();
        result
    }
}

#[cfg(unix)]
mod streams {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;

    use tokio::net::{UnixStream, unix::pipe};

    use super::{Input, Output, ThreadReader};

    /// Makes the streams blocking again when dropped: a parent shell may share them.
    pub struct Restore([OwnedFd; 2]);

    impl Drop for Restore {
        fn drop(&mut self) {
            for stream in &self.0 {
                let _ = rustix::io::ioctl_fionbio(stream, false);
            }
        }
    }

    /// Pipes and socket pairs (which Node uses) are polled. Files and terminals cannot be.
    pub fn take() -> io::Result<(Input, Output, Restore)> {
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let restore = Restore([input.try_clone()?.into(), output.try_clone()?.into()]);
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        let input: Input = match input.metadata()?.file_type() {
            kind if kind.is_fifo() => Box::new(pipe::Receiver::from_file(input)?),
            kind if kind.is_socket() => Box::new(socket(input)?),
            _ => Box::new(ThreadReader::new(input)?),
        };
        let output: Output = match output.metadata()?.file_type() {
            kind if kind.is_fifo() => Box::new(pipe::Sender::from_file(output)?),
            kind if kind.is_socket() => Box::new(socket(output)?),
            _ => Box::new(tokio::fs::File::from_std(output)),
        };
        Ok((input, output, restore))
    }

    fn socket(file: File) -> io::Result<UnixStream> {
        let stream = std::os::unix::net::UnixStream::from(OwnedFd::from(file));
        stream.set_nonblocking(true)?;
        UnixStream::from_std(stream)
    }
}

#[cfg(not(unix))]
mod streams {
    use super::{Input, Output, ThreadReader};

    pub fn take() -> std::io::Result<(Input, Output, ())> {
        Ok((Box::new(ThreadReader::new(std::io::stdin())?), Box::new(tokio::io::stdout()), ()))
    }
}

/// Reads on a thread of its own. A read on tokio's pool could not be interrupted, and would hang the exit.
struct ThreadReader {
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    unread: Vec<u8>,
}

impl ThreadReader {
    fn new(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = mpsc::channel(1);
        std::thread::Builder::new().name("toolc-stdin".to_owned()).spawn(move || {
            let mut buffer = vec![0; 32 << 10];
            loop {
                let chunk = match source.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                if sender.blocking_send(chunk).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, unread: Vec::new() })
    }
}

impl AsyncRead for ThreadReader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut std::task::Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.unread.is_empty() {
            self.unread = ready!(self.chunks.poll_recv(cx)).transpose()?.unwrap_or_default();
        }
        let count = self.unread.len().min(space.remaining());
        space.put_slice(self.unread.drain(..count).as_slice());
        Poll::Ready(Ok(()))
    }
}

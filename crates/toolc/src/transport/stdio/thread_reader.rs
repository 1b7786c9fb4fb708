//! Input that cannot be polled: a file, a terminal, or any stream on Windows.

use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc;

/// Reads on a thread of its own. A read on tokio's pool could not be interrupted, and would hang the exit.
pub(super) struct ThreadReader {
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    unread: Vec<u8>,
}

impl ThreadReader {
    pub fn new(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = mpsc::channel(1);
        std::thread::Builder::new()
            .name("toolc-stdin".to_owned())
            .spawn(move || {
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
        Ok(Self {
            chunks,
            unread: Vec::new(),
        })
    }
}

impl AsyncRead for ThreadReader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut std::task::Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.unread.is_empty() {
            self.unread = ready!(self.chunks.poll_recv(cx))
                .transpose()?
                .unwrap_or_default();
        }
        let count = self.unread.len().min(space.remaining());
        space.put_slice(self.unread.drain(..count).as_slice());
        Poll::Ready(Ok(()))
    }
}

//! Takes the standard streams for the protocol alone, and polls them where the system can.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;

use tokio::net::{UnixStream, unix::pipe};

use super::thread_reader::ThreadReader;
use super::{Input, Output};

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

//! Takes the standard handles for the protocol alone.

use std::fs::File;
use std::io;

use filedescriptor::{FileDescriptor, StdioDescriptor};

use super::thread_reader::ThreadReader;
use super::{Input, Output};

/// The handles that the process began with. They stay open, since a C library may have copied them.
pub type Originals = std::mem::ManuallyDrop<[FileDescriptor; 2]>;

pub fn take() -> io::Result<(Input, Output, Originals)> {
    let input = FileDescriptor::redirect_stdio(&File::open("NUL")?, StdioDescriptor::Stdin)
        .map_err(io::Error::other)?;
    let output = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)
        .map_err(io::Error::other)?;
    let reader = ThreadReader::new(input.as_file().map_err(io::Error::other)?)?;
    let writer = tokio::fs::File::from_std(output.as_file().map_err(io::Error::other)?);
    let originals = Originals::new([input, output]);
    Ok((Box::new(reader), Box::new(writer), originals))
}

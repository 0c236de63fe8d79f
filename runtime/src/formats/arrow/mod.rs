//! Arrow IPC data, in the file format or the stream format.

mod reader;

pub(crate) use reader::ArrowReader;

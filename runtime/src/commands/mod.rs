//! The operations: each combines a source, checks and a sink.

pub(crate) mod admit;
pub(crate) mod inspect;
pub(crate) mod pivot;
pub(crate) mod verify;

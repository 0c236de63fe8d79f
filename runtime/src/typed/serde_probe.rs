//! Whether a type implements serde's traits, as constants.
//!
//! A derive macro can't see the other derives on its type, so it emits assertions on these.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Has inherent constants for the traits that `T` implements. They shadow those of [`SerdeProbeFallback`].
#[derive(Debug)]
pub struct SerdeProbe<T>(PhantomData<T>);

impl<T: Serialize> SerdeProbe<T> {
    /// `T` implements `Serialize`.
    pub const HAS_SERIALIZE: bool = true;
}

impl<T: DeserializeOwned> SerdeProbe<T> {
    /// `T` implements `Deserialize`.
    pub const HAS_DESERIALIZE: bool = true;
}

/// The constants of [`SerdeProbe`] for the traits that its type does not implement.
pub trait SerdeProbeFallback {
    /// The type does not implement `Serialize`.
    const HAS_SERIALIZE: bool = false;
    /// The type does not implement `Deserialize`.
    const HAS_DESERIALIZE: bool = false;
}

impl<T> SerdeProbeFallback for SerdeProbe<T> {}

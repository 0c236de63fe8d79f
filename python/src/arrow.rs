//! Tables in and out by the Arrow PyCapsule interface, which copies no values and ties no versions together.
#![allow(unsafe_code)]

use std::ffi::CStr;

use indenture::arrow_array::ffi_stream::FFI_ArrowArrayStream;
use indenture::{ArrowTable, Refusal, RefusalCode};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors;

const CAPSULE_NAME: &CStr = c"arrow_array_stream";

/// A table that any Arrow library can import.
#[pyclass(frozen)]
pub struct Frame(pub ArrowTable);

#[pymethods]
impl Frame {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own types.
        drop(requested_schema);
        PyCapsule::new_with_value(py, self.0.clone().into_c_stream(), CAPSULE_NAME)
    }
}

/// Reads the table that `source.__arrow_c_stream__()` returns.
pub fn import_table(source: &Bound<'_, PyAny>) -> PyResult<ArrowTable> {
    let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(CAPSULE_NAME))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: by the protocol, a capsule of this name holds a stream. This leaves a released one in its place.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr()) };
    let is_polars_frame = source.get_type().is(source.py().import("polars")?.getattr("DataFrame")?);
    let table = if is_polars_frame {
        // SAFETY: Polars keeps its arrays valid, and its own kernels rely on that.
        unsafe { ArrowTable::from_c_stream_unchecked(stream) }
    } else {
        ArrowTable::from_c_stream(stream)
    };
    table.map_err(|error| {
        let message = format!("the frame can't be read: {error}");
        errors::convert_error(Refusal::for_table(RefusalCode::Schema, message).into())
    })
}

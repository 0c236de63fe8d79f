//! Converts errors to the package's exceptions, which carry the error code.

use std::str::FromStr;

use indenture::Error;
use pyo3::prelude::*;
use strum::{EnumMessage, VariantArray};

pyo3::import_exception!(indenture.errors, IndentureError);
pyo3::import_exception!(indenture.errors, ContractError);
pyo3::import_exception!(indenture.errors, RefusedError);

pub fn convert_error(error: Error) -> PyErr {
    match error {
        Error::Refused(refusal) => RefusedError::new_err((
            refusal.code.as_str(),
            refusal.message,
            refusal.count,
            refusal.rows,
            refusal.code.rank(),
        )),
        other => IndentureError::new_err((other.code(), other.to_string())),
    }
}

pub fn convert_contract_error(error: indenture::ContractError) -> PyErr {
    ContractError::new_err(("contract", error.to_string()))
}

pub fn build_usage_error(message: impl Into<String>) -> PyErr {
    convert_error(Error::Usage(message.into()))
}

/// Parses the value `name` of `parameter` as a variant of `T`.
pub fn parse_variant<T: FromStr + EnumMessage + VariantArray>(parameter: &str, name: &str) -> PyResult<T> {
    name.parse().map_err(|_| {
        let names: Vec<_> = T::VARIANTS.iter().flat_map(T::get_serializations).copied().collect();
        build_usage_error(format!("`{parameter}` must be one of: {}", names.join(", ")))
    })
}

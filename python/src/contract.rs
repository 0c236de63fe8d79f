//! A contract: its names, its schemas and its pivots.

use std::path::PathBuf;
use std::sync::Arc;

use indenture::bindings::{Document, Field, compile_stored_document, export_spark_schema};
use indenture::pivot::{Cells, RoundTrip, Side};
use indenture::{ArrowTable, Refusal, RefusalCode, TableSource};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrow::{Frame, import_table};
use crate::errors::{build_usage_error, convert_contract_error, convert_error};
use crate::task::run_task;

/// The fields of Python's `RoundTrip`.
type RoundTripFields = (&'static str, usize, u64, u64, u64, Vec<String>);

#[pyclass(frozen, module = "indenture._native")]
pub struct Contract(pub Arc<indenture::Contract>);

/// A pivot's table: a path, or an object with `__arrow_c_stream__`.
enum TableArgument {
    Path(PathBuf),
    Table(ArrowTable),
}

impl TableArgument {
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        source.extract().map(Self::Path).or_else(|_: PyErr| import_table(source).map(Self::Table))
    }

    fn to_source(&self) -> TableSource<'static> {
        match self {
            Self::Path(path) => path.into(),
            Self::Table(table) => table.into(),
        }
    }
}

fn list_field_names(fields: &[Field]) -> Vec<&str> {
    fields.iter().map(|field| field.name.as_str()).collect()
}

#[pymethods]
impl Contract {
    /// Compiles the JSON of a resolved contract, which is the pickled form.
    #[new]
    fn new(resolved: &str) -> PyResult<Self> {
        let document =
            Document::parse_stored(resolved).map_err(|error| build_usage_error(error.to_string()))?;
        Ok(Self(compile_stored_document(&document).map_err(convert_contract_error)?.into()))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_document().to_string(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(Self(indenture::load(path).map_err(convert_contract_error)?.into()))
    }

    fn names<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let contract = &*self.0;
        let names = PyDict::new(py);
        names.set_item("name", contract.name())?;
        names.set_item("version", &contract.header().version)?;
        names.set_item("fingerprint", contract.fingerprint())?;
        names.set_item("key", contract.key_paths())?;
        names.set_item("tables", contract.tables().iter().map(|table| &table.name).collect::<Vec<_>>())?;
        if let Some(pivot) = contract.pivot() {
            names.set_item("index", list_field_names(pivot.index))?;
            names.set_item("names", &pivot.names.name)?;
            names.set_item("metrics", pivot.metrics.values().to_vec())?;
            names.set_item("values", list_field_names(pivot.values))?;
            names.set_item("keep_order", pivot.options.keep_order)?;
            names.set_item("roster", pivot.options.roster)?;
        }
        Ok(names)
    }

    /// An empty frame with the schema of `table`, or without one, of the nested records or the long table.
    fn schema(&self, table: Option<&str>) -> PyResult<Frame> {
        let schema = match table {
            Some(name) => self
                .0
                .arrow_table_schema(name)
                .ok_or_else(|| build_usage_error(format!("the contract has no table `{name}`")))?,
            None => self.0.arrow_schema(),
        };
        Ok(Frame(ArrowTable::new(schema, [])))
    }

    fn spark_schema(&self, table: &str) -> PyResult<String> {
        let exported = export_spark_schema(&self.0, Some(table))
            .map_err(|message| convert_error(Refusal::for_table(RefusalCode::Schema, message).into()))?;
        Ok(exported.text)
    }

    /// Returns the value matrix and the presence matrix.
    fn pack(
        &self,
        py: Python<'_>,
        long: &Bound<'_, PyAny>,
        roster: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<(Frame, Frame)> {
        let contract = self.0.clone();
        let long = TableArgument::new(long)?;
        let roster = roster.map(TableArgument::new).transpose()?;
        run_task(py, move || {
            let reshape = contract.reshape()?;
            let matrix = match roster {
                Some(roster) => reshape.long_with_roster(long.to_source(), roster.to_source())?,
                None => reshape.long(long.to_source())?,
            };
            Ok((Frame(matrix.to_value_table()?), Frame(matrix.to_presence_table()?)))
        })
    }

    /// Returns the long table, and the index values that have no cells.
    fn unpack(
        &self,
        py: Python<'_>,
        values: &Bound<'_, PyAny>,
        present: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<(Frame, Frame)> {
        let contract = self.0.clone();
        let values = TableArgument::new(values)?;
        let present = present.map(TableArgument::new).transpose()?;
        run_task(py, move || {
            let matrix = contract
                .reshape()?
                .wide(values.to_source(), present.as_ref().map(TableArgument::to_source))?;
            Ok((Frame(matrix.to_long_table()?), Frame(matrix.to_roster_table()?)))
        })
    }

    fn round_trip(
        &self,
        py: Python<'_>,
        table: &Bound<'_, PyAny>,
        present: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<RoundTripFields> {
        let contract = self.0.clone();
        let table = TableArgument::new(table)?;
        let present = present.map(TableArgument::new).transpose()?;
        let RoundTrip { side, rows, cells, dropped_columns, .. } = run_task(py, move || {
            contract.reshape()?.round_trip(table.to_source(), present.as_ref().map(TableArgument::to_source))
        })?;
        let side = match side {
            Side::Long => "long",
            Side::Wide => "wide",
        };
        let Cells { values, nulls, absent } = cells;
        Ok((side, rows, values, nulls, absent, dropped_columns))
    }
}

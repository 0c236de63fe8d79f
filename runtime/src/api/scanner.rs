//! The builder of a scan that inspects records without admitting them.

use std::io::Read;
use std::path::PathBuf;

use crate::commands::inspect::{detect_drift, infer_profile, measure_impact};
use crate::formats::ReadOptions;
use crate::formats::input::Input;
use crate::profile::{Drift, Impact, InputProfile};
use crate::{Contract, Result};

/// Inputs to inspect. Add them, then call [`infer`](Self::infer), [`drift`](Self::drift) or
/// [`impact`](Self::impact).
#[derive(Default)]
#[must_use = "nothing is read until `infer`, `drift` or `impact`"]
pub struct InputScanner<'a> {
    inputs: Vec<Input<'a>>,
    options: ReadOptions,
}

impl<'a> InputScanner<'a> {
    /// Adds a file, or a directory's data files.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::Path(path.into()));
        self
    }

    /// Adds a stream. The extension of `name` is interpreted as a file's is.
    pub fn reader(mut self, name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        self.inputs.push(Input::Stream { name: name.into(), stream: Box::new(reader) });
        self
    }

    /// Replaces every option for reading the inputs.
    pub fn read_options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Profiles every record. All distinct values of the top-level field `listed_field` are kept.
    pub fn infer_profile(self, listed_field: Option<&str>) -> Result<InputProfile> {
        infer_profile(self.inputs, &self.options, listed_field)
    }

    /// Reports how the records deviate from `contract`. Duplicate primary keys are not detected.
    pub fn detect_drift(self, contract: &Contract) -> Result<Drift> {
        detect_drift(self.inputs, &self.options, contract)
    }

    /// Validates every record against both contracts, including their primary keys.
    pub fn measure_impact(self, old: &Contract, new: &Contract) -> Result<Impact> {
        measure_impact(self.inputs, &self.options, old, new)
    }
}

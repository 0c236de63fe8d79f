//! The options of an admission.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use crate::checks::{MaxRejects, RowLocation};
use crate::formats::ReadOptions;
use crate::sink::Output;
use crate::storage::{Counts, ProtectedFiles};

/// How much of its input a run has processed.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    /// The number of bytes read, before decompression.
    pub bytes: u64,
    /// The total number of bytes, unless an input is a pipe.
    pub total_bytes: Option<u64>,
    /// The verdicts so far.
    pub counts: Counts,
}

type ProgressCallback<'a> = Box<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a>;

/// The setters of [`Admission`](crate::Admission) document these.
pub(crate) struct AdmitOptions<'a> {
    pub read: ReadOptions,
    pub batch_id: Option<String>,
    pub max_rejects: MaxRejects,
    pub output: Option<Output>,
    pub overwrite: bool,
    pub keep_rejected: Option<bool>,
    pub protected: ProtectedFiles,
    pub on_progress: Option<ProgressCallback<'a>>,
    /// The records whose primary key occurs first in another partition of a distributed job.
    pub known_duplicates: HashSet<RowLocation>,
}

impl Default for AdmitOptions<'_> {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            batch_id: None,
            max_rejects: MaxRejects::Count(0),
            output: None,
            overwrite: false,
            keep_rejected: None,
            protected: ProtectedFiles::default(),
            on_progress: None,
            known_duplicates: HashSet::new(),
        }
    }
}

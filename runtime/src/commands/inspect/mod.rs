//! The commands that read records without admitting them: `infer`, `drift` and `diff --data`.

mod drift;
mod drift_detector;
mod drift_unions;
mod impact;
mod infer;
mod infer_sheet;
mod unaffected;

pub(crate) use drift::detect_drift;
pub(crate) use impact::measure_impact;
pub(crate) use infer::infer_profile;

//! Infers a pivot contract from a long table or a wide one.

use std::collections::HashSet;

use indenture_runtime::json::Document;
use indenture_runtime::model::PivotOptions;
use indenture_runtime::profile::{ObjectProfile, TypeCandidates, ValueProfile};
use indenture_runtime::util::parameter::Parameter;

use super::{AllowedFeatures, infer_definition, list_null_values};
use crate::draft::Draft;
use crate::lower::find_nearest;

const INDEX_FEATURES: AllowedFeatures = AllowedFeatures { tables: false, encoded: false, floats: false };
const VALUE_FEATURES: AllowedFeatures = AllowedFeatures { floats: true, ..INDEX_FEATURES };

/// The roles of a pivot's columns. A table that has the `names` column is long, and any other is wide.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PivotColumns {
    /// The columns that identify a wide row.
    pub index: Vec<String>,
    /// The long table's column of metric names.
    pub names: String,
    /// The long table's value columns. If empty, they are its other columns, or `value` for a wide table.
    pub values: Vec<String>,
}

impl PivotColumns {
    /// Assigns the roles. Each parameter sets the field of the same name.
    pub fn new(index: Vec<String>, names: String, values: Vec<String>) -> Self {
        Self { index, names, values }
    }
}

/// The profile of a table's cells.
struct CellProfile<'a> {
    metrics: Vec<&'a str>,
    values: Vec<(&'a str, ValueProfile)>,
    /// Whether a wide record omits the field of a metric.
    is_sparse: bool,
}

/// Adds the `pivot` section to `contract`.
pub(super) fn add_pivot(
    mut contract: Draft,
    record: &ObjectProfile,
    columns: &PivotColumns,
) -> Result<Draft, String> {
    let mut index = Draft::default();
    for name in &columns.index {
        index = index.with_nested(name, infer_definition(get_column(record, name)?, INDEX_FEATURES));
    }
    let mut unused_columns: Vec<_> = record
        .fields
        .keys()
        .filter(|name| **name != columns.names && !columns.index.contains(name))
        .map(String::as_str)
        .collect();
    let is_long = record.fields.contains_key(&columns.names);
    let cells = if is_long {
        profile_long_table(record, columns, &mut unused_columns)?
    } else {
        profile_wide_table(record, columns, &mut unused_columns)?
    };
    if !unused_columns.is_empty() {
        let dropped = Document::from_iter(unused_columns).to_inline_yaml();
        contract.add_comment(format!("`unknown: drop` leaves out {dropped}."));
        contract.set("unknown", "drop");
    }
    if !is_long && let Some(outliers) = find_non_numeric_outliers(record, &cells.metrics) {
        contract.add_comment(format!(
            "These metrics are unlike the others, and may belong in {}: {}",
            Parameter::Index,
            Document::from_iter(outliers).to_inline_yaml()
        ));
    }

    let mut pivot = Draft::default().with_nested("index", index);
    if columns.names != PivotOptions::DEFAULT_NAMES_COLUMN {
        pivot.push("names", columns.names.as_str());
    }
    pivot.push("metrics", Document::from_iter(cells.metrics));
    let mut values: Draft =
        cells.values.iter().map(|(name, values)| (name, infer_definition(values, VALUE_FEATURES))).collect();
    if cells.is_sparse {
        pivot.push("sparse", Document::Bool(true));
    } else if !is_long && cells.values.iter().any(|(_, values)| has_nulls(values)) {
        values.add_comment("If null means \"not given\", add `sparse: true` under `pivot`.");
    }
    Ok(contract.with_nested("pivot", pivot.with_nested("values", values)))
}

fn has_nulls(values: &ValueProfile) -> bool {
    values.null_count > 0 || !list_null_values(values, VALUE_FEATURES).is_empty()
}

/// The non-numeric `metrics`, if they are a minority. Any one of them makes every cell a string.
fn find_non_numeric_outliers<'a>(record: &ObjectProfile, metrics: &[&'a str]) -> Option<Vec<&'a str>> {
    let is_non_numeric = |name: &&str| {
        record.fields.get(*name).is_some_and(|cells| !cells.candidates.intersects(TypeCandidates::NUMBER))
    };
    let outliers: Vec<_> = metrics.iter().copied().filter(is_non_numeric).collect();
    (!outliers.is_empty() && outliers.len() * 2 < metrics.len()).then_some(outliers)
}

fn get_column<'a>(record: &'a ObjectProfile, name: &str) -> Result<&'a ValueProfile, String> {
    record.fields.get(name).ok_or_else(|| {
        match find_nearest(name, record.fields.keys().map(String::as_str)) {
            Some(nearest) => format!("the input has no column `{name}`; did you mean `{nearest}`?"),
            None => format!("the input has no column `{name}`"),
        }
    })
}

/// Profiles the cells of a long table, and removes the value columns from `unused_columns`.
fn profile_long_table<'a>(
    record: &'a ObjectProfile,
    columns: &'a PivotColumns,
    unused_columns: &mut Vec<&'a str>,
) -> Result<CellProfile<'a>, String> {
    let names = get_column(record, &columns.names)?;
    let is_string = names.candidates.intersects(TypeCandidates::STRING);
    let Some(metrics) = names.strings.as_ref().filter(|_| is_string) else {
        return Err(format!(
            "column `{}` must contain strings, with at most {} distinct values",
            columns.names,
            ValueProfile::MAX_LISTED
        ));
    };
    let value_columns = if columns.values.is_empty() {
        unused_columns.clone()
    } else {
        columns.values.iter().map(String::as_str).collect()
    };
    unused_columns.retain(|name| !value_columns.contains(name));
    let mut values = Vec::new();
    for name in value_columns {
        values.push((name, get_column(record, name)?.clone()));
    }
    Ok(CellProfile { metrics: metrics.keys().map(String::as_str).collect(), values, is_sparse: false })
}

/// Profiles the cells of a wide table, and removes the metric columns from `unused_columns`.
fn profile_wide_table<'a>(
    record: &'a ObjectProfile,
    columns: &'a PivotColumns,
    unused_columns: &mut Vec<&'a str>,
) -> Result<CellProfile<'a>, String> {
    if let Some(name) = unused_columns.iter().find(|name| name.eq_ignore_ascii_case(&columns.names)) {
        let assignment = Parameter::Names.format_assignment(name);
        return Err(format!("if `{name}` holds the metrics' names, pass {assignment}"));
    }
    // Each value's name, with the suffix of its wide columns.
    let suffixes: Vec<(&str, String)> = match &columns.values[..] {
        [] => vec![("value", String::new())],
        [name] => vec![(name, String::new())],
        names => names.iter().map(|name| (name.as_str(), format!("_{name}"))).collect(),
    };
    if let Some((name, _)) = suffixes.iter().find(|(name, _)| record.fields.contains_key(*name)) {
        // A value column implies a long table, so the missing `names` column is the likelier error.
        get_column(record, &columns.names)?;
        return Err(format!("`{name}` is a column of a long table"));
    }
    let metrics: Vec<_> =
        unused_columns.iter().filter_map(|name| name.strip_suffix(&suffixes[0].1)).collect();
    let mut used_columns = HashSet::new();
    let mut is_sparse = false;
    let mut values = Vec::new();
    for (name, suffix) in suffixes {
        let mut merged = ValueProfile::default();
        for metric in &metrics {
            let column_name = format!("{metric}{suffix}");
            let cells = get_column(record, &column_name)?;
            is_sparse |= cells.value_count + cells.null_count < record.count;
            merged.merge(cells.clone());
            used_columns.insert(column_name);
        }
        values.push((name, merged));
    }
    unused_columns.retain(|name| !used_columns.contains(*name));
    Ok(CellProfile { metrics, values, is_sparse })
}

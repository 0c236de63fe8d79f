//! A table that can be long or wide.

use super::{Field, StructSchema, Type, ValueSchema};
use crate::constraints::{EnumValues, IntConstraints, IntWidth, StringConstraints};
use crate::model::layout::{self, TableLayout};

/// The options of a pivot contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct PivotOptions {
    /// The number of leading fields of a long row that form the index.
    pub index_field_count: usize,
    /// Whether null means "not given" in a wide table that has no presence matrix.
    pub sparse: bool,
    /// Whether each cell's row in the long table is stored.
    pub keep_order: bool,
    /// Whether a row may have no cells.
    pub roster: bool,
    /// Whether a table may have no rows.
    pub allow_empty: bool,
}

impl PivotOptions {
    /// The default name of the long table's column of metric names.
    pub const DEFAULT_NAMES_COLUMN: &str = "metric";
}

/// A pivot's fields, grouped by role.
#[derive(Debug, Clone, Copy)]
pub struct PivotFields<'a> {
    /// The fields that identify a wide row.
    pub index: &'a [Field],
    /// The long table's column of metric names.
    pub names: &'a Field,
    /// The metrics, in the order of their columns.
    pub metrics: &'a EnumValues,
    /// The fields of each cell.
    pub values: &'a [Field],
    /// The pivot's options.
    pub options: PivotOptions,
}

impl<'a> PivotFields<'a> {
    pub(super) fn new(row: &'a StructSchema, options: PivotOptions) -> Self {
        let (index, rest) = row.fields().split_at(options.index_field_count);
        let [names @ Field { schema: ValueSchema { ty: Type::Enum(metrics), .. }, .. }, values @ ..] = rest
        else {
            unreachable!("the compiler puts the metrics after the index")
        };
        Self { index, names, metrics, values, options }
    }

    /// The long table's fields: the index, the metric's name as a string, and the values.
    pub fn build_long_fields(&self) -> Vec<Field> {
        let names =
            Field::new(&self.names.name, ValueSchema::new(Type::String(StringConstraints::default())));
        [self.index, &[names], self.values].concat()
    }

    /// The value matrix's fields: the index, then each metric's values.
    pub fn build_wide_fields(&self) -> Vec<Field> {
        let make_field = |metric: &str, value: &Field| {
            let name =
                if self.values.len() == 1 { metric.to_owned() } else { format!("{metric}_{}", value.name) };
            Field::new(name, ValueSchema { nullable: true, ..value.schema.clone() })
        };
        let cells = self
            .metrics
            .iter()
            .flat_map(|metric| self.values.iter().map(move |value| make_field(&metric.value, value)));
        self.index.iter().cloned().chain(cells).collect()
    }

    /// The presence matrix's fields: the index, a flag for each metric, and under `keep_order` each
    /// metric's row in the long table.
    pub fn build_presence_fields(&self) -> Vec<Field> {
        let flags = self
            .metrics
            .iter()
            .map(|metric| Field::new(&metric.value, ValueSchema::new(Type::Bool { coerce: false })));
        let ordered = self.metrics.iter().filter(|_| self.options.keep_order);
        let rows = ordered
            .map(|metric| Field::new(format!("{}_row", metric.value), Self::build_row_number_schema()));
        self.index.iter().cloned().chain(flags).chain(rows).collect()
    }

    pub(crate) fn build_row_number_schema() -> ValueSchema {
        ValueSchema { nullable: true, ..ValueSchema::new(Type::Int(IntConstraints::new(IntWidth::U32))) }
    }

    pub(super) fn build_tables(&self) -> Vec<TableLayout> {
        vec![
            TableLayout::new_root("values", layout::build_flat_layout(self.build_wide_fields())),
            TableLayout::new_root("present", layout::build_flat_layout(self.build_presence_fields())),
        ]
    }
}

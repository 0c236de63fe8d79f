//! The output tables of a contract: the name, type and source of each column.

mod column_type;
mod columns;
mod tables;

pub use column_type::ColumnType;
pub(crate) use columns::build_column_type;
pub use columns::{build_flat_layout, build_nested_layout};
pub(crate) use tables::build_table_layouts;

/// The column with the name of each record's input file.
pub const SOURCE_FILE: &str = "source_file";
/// The column with each record's line number in that file.
pub const SOURCE_LINE: &str = "source_line";

/// The origin of a column's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnSource {
    /// The record's input file.
    File,
    /// The record's line number.
    Line,
    /// The record's field with this index in the primary key.
    Key(usize),
    /// The row's index in the list that fills the table with this index in the contract.
    Index(usize),
    /// The value at `field_indices`.
    Value,
    /// Whether the field at `field_indices` was present, null or not.
    Present,
    /// Whether the flattened struct at `field_indices` was present and not null.
    Has,
    /// The length of the list at `field_indices`, whose elements are in a detail table.
    Count,
}

impl ColumnSource {
    /// Whether the column says which record or list element a row is, and holds none of its values.
    pub fn identifies_row(self) -> bool {
        match self {
            Self::File | Self::Line | Self::Key(_) | Self::Index(_) => true,
            Self::Value | Self::Present | Self::Has | Self::Count => false,
        }
    }
}

/// A table's column, or a field of a struct column.
#[derive(Debug, Clone, PartialEq)]
pub struct ColumnLayout {
    /// The column's name.
    pub name: String,
    /// The column's type.
    pub ty: ColumnType,
    /// Whether the column can contain null.
    pub nullable: bool,
    /// The origin of its values.
    pub source: ColumnSource,
    /// Member indices, from the enclosing row or struct column down through flattened structs.
    pub field_indices: Vec<usize>,
    /// The path of its field, such as `items[].qty`, which includes the name of any variant. Empty for a record's file and line.
    pub path: String,
}

/// The main table or a detail table.
#[derive(Debug, Clone, PartialEq)]
pub struct TableLayout {
    /// The table's name.
    pub name: String,
    /// The table's columns.
    pub columns: Vec<ColumnLayout>,
    /// The index of the table whose rows contain this table's list or variant. The main table has none.
    pub parent: Option<usize>,
    /// Member indices, from the parent's row down to that list or variant.
    pub field_indices: Vec<usize>,
    /// The path of that list or variant. Empty for the main table.
    pub path: String,
    /// Which of the parent's rows have a row in this table, if it stores a variant.
    pub variant: Option<VariantSelector>,
}

/// The tag that selects a variant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VariantSelector {
    /// Member indices, from the parent's row down to the tag.
    pub tag_indices: Vec<usize>,
    /// The tag's value.
    pub name: String,
}

impl TableLayout {
    /// A table without a parent.
    pub(super) fn new_root(name: &str, columns: Vec<ColumnLayout>) -> Self {
        Self {
            name: name.to_owned(),
            columns,
            parent: None,
            field_indices: Vec::new(),
            path: String::new(),
            variant: None,
        }
    }

    /// The columns that join this table to its parent in `tables`: each own name, with the parent's.
    pub fn find_join_columns<'a>(&'a self, tables: &'a [Self]) -> Vec<(&'a str, &'a str)> {
        let Some(parent_index) = self.parent else { return Vec::new() };
        let parent = &tables[parent_index];
        self.columns
            .iter()
            .filter_map(|column| Some((column.name.as_str(), parent.find_join_target(column)?)))
            .collect()
    }

    /// The name in this table of the column that `child`, a column of a detail table, refers to.
    fn find_join_target<'a>(&'a self, child: &'a ColumnLayout) -> Option<&'a str> {
        match child.source {
            ColumnSource::Key(_) => {
                let target = self.columns.iter().find(|column| {
                    column.path == child.path
                        && matches!(column.source, ColumnSource::Key(_) | ColumnSource::Value)
                });
                // In the main table, a key field may be inside a struct column.
                Some(target.map_or(&child.path, |column| &column.name))
            }
            ColumnSource::File | ColumnSource::Line | ColumnSource::Index(_) => {
                Some(&self.columns.iter().find(|column| column.source == child.source)?.name)
            }
            ColumnSource::Value | ColumnSource::Present | ColumnSource::Has | ColumnSource::Count => None,
        }
    }
}

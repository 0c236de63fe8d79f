//! Tagged unions as rows. A table has the columns of every variant, and a row fills only those of its own.

use super::cells::{CellContent, classify_cell, format_untyped_cell};
use super::columns::ColumnMatcher;
use super::{Cell, CsvHeader, HeaderColumn};
use crate::model::{ChildKey, ChildVisitor, Container, Field, StructSchema, Value};

/// Matches column names with the variants of a record. It matches nothing unless the record is a union.
pub(super) struct VariantMatcher<'a> {
    record: &'a StructSchema,
    matchers: Vec<ColumnMatcher<'a>>,
}

/// For each variant, the index of the field that a column holds. The column of an externally tagged variant
/// holds the whole variant, and has the index 0.
pub(super) type VariantFieldIndices = Vec<Option<usize>>;

impl<'a> VariantMatcher<'a> {
    pub fn new(record: &'a StructSchema) -> Self {
        let variants = record.as_union().into_iter().flat_map(|union| union.iter_variants());
        Self { record, matchers: variants.map(|(_, fields)| ColumnMatcher::new(fields)).collect() }
    }

    /// Returns `None` unless some variant declares `column`.
    pub fn match_column(&self, column: &HeaderColumn) -> Option<VariantFieldIndices> {
        let (HeaderColumn::Unknown(name), Some(union)) = (column, self.record.as_union()) else {
            return None;
        };
        let indices: VariantFieldIndices = if union.is_external() {
            union.variants.iter().map(|variant| (variant.name == *name).then_some(0)).collect()
        } else {
            self.matchers.iter().map(|matcher| matcher.find_field_index(name)).collect()
        };
        indices.iter().any(Option::is_some).then_some(indices)
    }

    /// The number of `columns` that some variant declares.
    pub fn count_columns(&self, columns: &[HeaderColumn]) -> usize {
        columns.iter().filter_map(|column| self.match_column(column)).count()
    }
}

/// The columns of the variants of `record`, in the contract's order and without repeats.
pub(super) fn list_variant_columns(record: &StructSchema) -> Vec<HeaderColumn> {
    let Some(union) = record.as_union() else { return Vec::new() };
    let mut columns = Vec::new();
    for (variant, members) in union.iter_variants() {
        for field in if union.is_external() { std::slice::from_ref(variant) } else { members.fields() } {
            let column = HeaderColumn::Unknown(field.name.clone());
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
    }
    columns
}

impl CsvHeader {
    /// The index of the variant that a row selects. `read_tag` gives the text in the column with an index.
    pub fn select_variant<T: AsRef<str>>(
        &self,
        record: &StructSchema,
        read_tag: impl FnOnce(usize) -> Option<T>,
    ) -> Option<usize> {
        let union = record.as_union()?;
        let tag_column = HeaderColumn::Field(union.tag_index());
        let tag = self.columns.iter().position(|column| *column == tag_column).and_then(read_tag);
        let find_index =
            |name: &str| union.names.find_index(name).or_else(|| union.names.find_index(name.trim()));
        tag.and_then(|tag| find_index(tag.as_ref())).or_else(|| record.find_partition_variant())
    }

    /// The field of `record` that the column at `column_index` holds in a row of the variant at `variant_index`.
    pub fn find_field<'a>(
        &self,
        record: &'a StructSchema,
        column_index: usize,
        variant_index: Option<usize>,
    ) -> Option<&'a Field> {
        if let HeaderColumn::Field(index) = self.columns[column_index] {
            return Some(&record.fields()[index]);
        }
        let indices = self.variant_columns[column_index].as_ref()?;
        let union = record.as_union()?;
        if union.is_external() {
            return Some(&union.variants[indices.iter().position(Option::is_some)?]);
        }
        Some(&union.get_variant(variant_index?).fields()[indices[variant_index?]?])
    }

    /// Whether the column at `column_index` belongs to variants other than a row's, if its cell is empty.
    /// `field` is the result of [`Self::find_field`].
    pub fn is_unselected_column(&self, column_index: usize, field: Option<&Field>) -> bool {
        self.variant_columns[column_index].is_some() && field.is_none_or(Field::is_variant)
    }

    /// Whether `cell`, which has `text`, is empty or one of the contract's null values.
    pub(super) fn is_null_cell(&self, text: &str, cell: &Cell) -> bool {
        let trimmed = text.trim();
        trimmed.is_empty() && (!cell.is_explicit || self.has_explicit_empty_cells())
            || self.null_values.iter().any(|null| null == trimmed)
    }
}

/// A row as the object of the union `record`.
pub(super) struct UnionRow<'a> {
    pub text: &'a str,
    pub cells: &'a [Cell],
    pub header: &'a CsvHeader,
    pub record: &'a StructSchema,
}

impl UnionRow<'_> {
    /// The index of the row's variant.
    pub fn select_variant(&self) -> Option<usize> {
        let mut unquoted = String::new();
        let buffer = &mut unquoted;
        self.header
            .select_variant(self.record, move |index| Some(self.cells[index].read_text(self.text, buffer)))
    }
}

impl Container for UnionRow<'_> {
    fn visit_children(&self, _row: usize, visit: &mut ChildVisitor<'_>) {
        let header = self.header;
        let variant_index = self.select_variant();
        let [mut unquoted, mut converted] = <[String; 2]>::default();
        for (column_index, (cell, column)) in self.cells.iter().zip(&header.columns).enumerate() {
            let text = cell.read_text(self.text, &mut unquoted);
            let field = header.find_field(self.record, column_index, variant_index);
            if header.is_unselected_column(column_index, field) && header.is_null_cell(text, cell) {
                continue;
            }
            let Some(field) = field else {
                if *column != HeaderColumn::Unnamed || !text.trim().is_empty() {
                    let json = format_untyped_cell(text, cell, &mut converted);
                    visit(ChildKey::Name(column.get_name(&[])), Value::Json(json));
                }
                continue;
            };
            let key = ChildKey::Name(&field.name);
            let content = classify_cell(text, cell, &field.schema, header, &mut converted);
            match content.and_then(CellContent::check_syntax) {
                Ok(CellContent::Absent) => {}
                Ok(CellContent::Scalar(json) | CellContent::Nested(json)) => visit(key, Value::Json(json)),
                Ok(CellContent::Text(text)) => visit(key, Value::String(text)),
                Ok(CellContent::Temporal(nanos, constraints)) => {
                    visit(key, Value::Temporal(nanos, constraints))
                }
                Err(violation) => visit(key, Value::Invalid(&violation, &Value::String(text))),
            }
        }
    }
}

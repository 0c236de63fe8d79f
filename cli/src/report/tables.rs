//! How the tables relate, and the null and empty rates of their columns.

use indenture::tooling::dataset::ColumnStatistics;
use indenture::{PublishedDataset, Result};
use maud::{Markup, html};

use super::elements::{render_bar, sanitize_text};
use crate::terminal::{format_count, format_percentage};

pub fn render_sections(dataset: &PublishedDataset) -> Result<Markup> {
    if find_row_count(dataset, 0).is_none() {
        return Ok(Markup::default());
    }
    Ok(html! {
        h2 { "How the tables relate" }
        ul.tree { (render_table_tree(dataset, 0)) }
        h2 { "Columns" }
        p.faint { i.key.value {} "value " i.key.empty {} "empty string or list " i.key.null {} "null" }
        @for (table_index, table) in dataset.contract().tables().iter().enumerate() {
            details open {
                summary { (sanitize_text(&table.name)) " " span.faint { (format_row_count(dataset, table_index)) } }
                table {
                    tr { th { "Column" } th.wide { "Type" } th.number { "Null" } th.number { "Empty" } th {} }
                    @for statistics in &dataset.compute_column_statistics(table_index)? {
                        (render_column(statistics))
                    }
                }
            }
        }
    })
}

/// Returns `None` if the run wrote NDJSON instead of tables.
fn find_row_count(dataset: &PublishedDataset, table_index: usize) -> Option<u64> {
    let file_name = format!("{}.parquet", dataset.contract().tables()[table_index].name);
    dataset.manifest().find_file(&file_name).map(|file| file.rows)
}

fn format_row_count(dataset: &PublishedDataset, table_index: usize) -> String {
    format_count(find_row_count(dataset, table_index).unwrap_or(0), "row")
}

/// Renders a table and its descendants as a list item.
fn render_table_tree(dataset: &PublishedDataset, table_index: usize) -> Markup {
    let tables = dataset.contract().tables();
    let table = &tables[table_index];
    let format_condition = |(column, parent_column): (&str, &str)| {
        if column == parent_column { column.to_owned() } else { format!("{column} = {parent_column}") }
    };
    let join_conditions: Vec<_> = table.find_join_columns(tables).into_iter().map(format_condition).collect();
    let child_indices = (0..tables.len()).filter(|&index| tables[index].parent == Some(table_index));
    html! {
        li {
            div {
                b { (sanitize_text(&table.name)) } " " (format_row_count(dataset, table_index))
                small {
                    @if let Some(parent_index) = table.parent {
                        "a row for each of " code { (sanitize_text(&table.path)) }
                        ", joined to " (sanitize_text(&tables[parent_index].name))
                        " on " code { (sanitize_text(join_conditions.join(", "))) }
                    } @else {
                        "a row for each record"
                    }
                }
            }
            ul { @for child_index in child_indices { (render_table_tree(dataset, child_index)) } }
        }
    }
}

fn render_column(statistics: &ColumnStatistics) -> Markup {
    let format_rate =
        |count| if count == 0 { "–".to_owned() } else { format_percentage(count, statistics.slot_count) };
    let empty_count = statistics.empty_count.unwrap_or(0);
    let value_count = statistics.slot_count - statistics.null_count - empty_count;
    let segments = [("value", value_count), ("empty", empty_count), ("null", statistics.null_count)];
    html! {
        tr {
            td { code { (sanitize_text(&statistics.path)) } }
            td.wide.faint { (sanitize_text(&statistics.ty)) }
            td.number { (format_rate(statistics.null_count)) }
            td.number { @if let Some(count) = statistics.empty_count { (format_rate(count)) } }
            td.chart { (render_bar(segments, statistics.slot_count)) }
        }
    }
}

//! A pivot's heat map of value, null and absent cells.

use indenture::pivot::Cells;
use indenture::{PublishedDataset, Result};
use maud::{Markup, html};

use super::elements::{Category, render_totals, sanitize_text};
use crate::terminal::{format_count, format_number, format_percentage};

const MAX_BLOCKS_PER_STRIP: usize = 160;
const MAX_STRIP_COUNT: usize = 120;
/// A map with more strips than this is drawn with thinner ones.
const DENSE_STRIP_COUNT: usize = 24;

pub fn render_sections(dataset: &PublishedDataset, cells: Cells) -> Result<Markup> {
    let heat_map = dataset.compute_heat_map(MAX_BLOCKS_PER_STRIP, MAX_STRIP_COUNT)?;
    let (rows_per_block, metrics_per_block) = heat_map.block_size;
    let metrics = dataset.contract().pivot().map_or(&[][..], |pivot| pivot.metrics.values());
    let categories = [
        Category { name: "values", css_class: "value", count: cells.values },
        Category { name: "explicit nulls", css_class: "null", count: cells.nulls },
        Category { name: "absent", css_class: "absent", count: cells.absent },
    ];
    Ok(html! {
        (render_totals("cells", &categories))
        h2 { "Cells" }
        p.faint {
            (format_count(heat_map.row_count as u64, "row")) " by " (format_count(metrics.len() as u64, "metric"))
            ", with the rows in order of index from left to right. A block is "
            (format_count(rows_per_block as u64, "row")) " by " (format_count(metrics_per_block as u64, "metric"))
            ", and its colours show their proportions."
        }
        div.heat.dense[heat_map.blocks.len() > DENSE_STRIP_COUNT] {
            span {}
            div.axis { span { "row 1" } span { (format_number(heat_map.row_count as u64)) } }
            span { "given" }
            @for (metric_names, blocks) in metrics.chunks(metrics_per_block).zip(&heat_map.blocks) {
                (render_strip(metric_names, blocks))
            }
        }
    })
}

fn render_strip(metric_names: &[String], blocks: &[Cells]) -> Markup {
    let label = sanitize_text(match metric_names {
        [first, .., last] => format!("{first} … {last}"),
        _ => metric_names.concat(),
    });
    let given_count: u64 = blocks.iter().map(Cells::given).sum();
    let absent_count: u64 = blocks.iter().map(|block| block.absent).sum();
    html! {
        code title=(label) { (label) }
        svg viewBox={ "0 0 " (blocks.len()) " 1" } preserveAspectRatio="none" {
            @for (block_index, block) in blocks.iter().enumerate() {
                (render_block(block_index, block))
            }
        }
        span { (format_percentage(given_count, given_count + absent_count)) }
    }
}

/// Values fill a block from the bottom, and nulls are stacked above them.
fn render_block(block_index: usize, cells: &Cells) -> Markup {
    let format_outline = |count: u64| {
        let height = count as f64 / (cells.given() + cells.absent) as f64;
        format!("M{block_index} 1h1v-{height:.2}h-1z")
    };
    html! {
        @if cells.nulls > 0 { path.null d=(format_outline(cells.given())) {} }
        @if cells.values > 0 { path.value d=(format_outline(cells.values)) {} }
    }
}

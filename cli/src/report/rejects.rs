//! Why records were rejected, and where in their sources they are.

use std::cmp::Reverse;
use std::collections::HashMap;

use indenture::publish::SourceEntry;
use indenture::{PublishedDataset, Result};
use maud::{Markup, html};

use super::elements::{render_bar, sanitize_text};
use crate::terminal::{format_count, format_number, format_percentage};

const MAX_BIN_COUNT: u64 = 100;
const MAX_HISTOGRAM_COUNT: usize = 20;
/// The height, in percent, that keeps a bin with few rejects visible.
const MIN_BIN_HEIGHT: u64 = 6;

pub fn render_sections(dataset: &PublishedDataset) -> Result<Markup> {
    let manifest = dataset.manifest();
    let Some(most_common) = manifest.rejections.first() else { return Ok(Markup::default()) };
    let histograms = build_histograms(dataset)?;
    let omitted_count = histograms.len().saturating_sub(MAX_HISTOGRAM_COUNT) as u64;
    Ok(html! {
        h2 { "Why records were rejected" }
        table {
            tr { th { "Path" } th { "Code" } th.number { "Records" } th.wide {} th.wide { "First at" } }
            @for reason in &manifest.rejections {
                tr {
                    td {
                        code { @if reason.path.is_empty() { "(record)" } @else { (sanitize_text(&reason.path)) } }
                        small { (sanitize_text(&reason.message)) }
                    }
                    td { span.code { (reason.code.as_str()) } }
                    td.number {
                        (format_number(reason.count))
                        small { (format_percentage(reason.count, manifest.counts.records())) }
                    }
                    td.chart.wide { (render_bar([("bad", reason.count)], most_common.count)) }
                    td.wide { small { (sanitize_text(&reason.source)) ":" (reason.line) } }
                }
            }
        }
        h2 { "Where they are in the input" }
        @for histogram in histograms.iter().take(MAX_HISTOGRAM_COUNT) {
            (histogram.render_figure())
        }
        @if omitted_count > 0 {
            p.faint { "And " (format_count(omitted_count, "more input")) " with fewer rejects." }
        }
    })
}

/// Returns a histogram for each source that has rejects, in descending order of their count.
fn build_histograms(dataset: &PublishedDataset) -> Result<Vec<Histogram<'_>>> {
    let sources = &dataset.manifest().sources;
    let source_indices: HashMap<&str, usize> =
        sources.iter().enumerate().map(|(index, source)| (source.name.as_str(), index)).collect();
    let mut histograms: Vec<_> =
        sources.iter().map(|source| Histogram { source, bins: Vec::new() }).collect();
    for reject in dataset.read_rejects()? {
        let reject = reject?;
        if let Some(&index) = source_indices.get(reject.source.as_str()) {
            histograms[index].add_reject(reject.line);
        }
    }
    histograms.retain(|histogram| !histogram.bins.is_empty());
    histograms.sort_by_key(|histogram| Reverse(histogram.count_rejects()));
    Ok(histograms)
}

/// The rejects of one source by line number.
struct Histogram<'a> {
    source: &'a SourceEntry,
    /// Empty until the first reject is added.
    bins: Vec<u64>,
}

impl Histogram<'_> {
    fn get_lines_per_bin(&self) -> u64 {
        self.source.lines.div_ceil(MAX_BIN_COUNT).max(1)
    }

    fn count_rejects(&self) -> u64 {
        self.bins.iter().sum()
    }

    fn add_reject(&mut self, line: u64) {
        let lines_per_bin = self.get_lines_per_bin();
        self.bins.resize(self.source.lines.div_ceil(lines_per_bin) as usize, 0);
        if let Some(bin) = self.bins.get_mut((line.saturating_sub(1) / lines_per_bin) as usize) {
            *bin += 1;
        }
    }

    fn render_figure(&self) -> Markup {
        let lines_per_bin = self.get_lines_per_bin();
        let max_count = self.bins.iter().copied().max().unwrap_or(0).max(1);
        html! {
            figure {
                figcaption {
                    code { (sanitize_text(&self.source.name)) } " "
                    span.faint { (format_count(self.count_rejects(), "reject")) }
                }
                div.histogram {
                    @for (bin_index, &count) in (0_u64..).zip(&self.bins) {
                        @let first_line = format_number(bin_index * lines_per_bin + 1);
                        @let last_line = format_number(self.source.lines.min((bin_index + 1) * lines_per_bin));
                        @let height = if count == 0 { 0 } else { (count * 100 / max_count).max(MIN_BIN_HEIGHT) };
                        i title={ "lines " (first_line) " to " (last_line) ": " (format_count(count, "reject")) }
                            style={ "height:" (height) "%" } {}
                    }
                }
                div.axis { span { "line 1" } span { (format_number(self.source.lines)) } }
            }
        }
    }
}

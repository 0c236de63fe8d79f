//! A published directory as one HTML page, with no script and no external resource.

mod elements;
mod heat_map;
mod rejects;
mod tables;

use indenture::{PublishedDataset, Result};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::elements::{Category, render_totals, sanitize_text};
use crate::terminal::format_count;

pub fn render_page(dataset: &PublishedDataset) -> Result<String> {
    let manifest = dataset.manifest();
    let header = dataset.contract().header();
    let name = sanitize_text(&header.name);
    let version = sanitize_text(&header.version);
    let sections = match manifest.cells {
        Some(cells) => heat_map::render_sections(dataset, cells)?,
        None => render_record_sections(dataset)?,
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (name) " " (version) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main {
                    header {
                        h1 { (name) " " small { (version) } }
                        @if manifest.passed { span.badge.good { "Passed" } } @else { span.badge.bad { "Failed" } }
                    }
                    p { (sanitize_text(header.description.as_deref().unwrap_or_default())) }
                    (sections)
                    footer { "Fingerprint " code { (sanitize_text(&manifest.fingerprint)) } }
                }
            }
        }
    };
    Ok(page.into_string() + "\n")
}

fn render_record_sections(dataset: &PublishedDataset) -> Result<Markup> {
    let manifest = dataset.manifest();
    let categories = [
        Category { name: "accepted", css_class: "good", count: manifest.counts.accepted },
        Category { name: "rejected", css_class: "bad", count: manifest.counts.rejected },
    ];
    Ok(html! {
        (render_totals("records", &categories))
        p.faint {
            "From " (format_count(manifest.sources.len() as u64, "input"))
            ", with " (format_count(manifest.counts.blank, "blank line"))
            " skipped and " (format_count(manifest.dropped_keys, "unknown field")) " dropped"
            @if !manifest.dropped_paths.is_empty() {
                " (" (sanitize_text(manifest.dropped_paths.join(", "))) ")"
            }
            "."
        }
        (rejects::render_sections(dataset)?)
        (tables::render_sections(dataset)?)
    })
}

//! The HTML elements that several sections use.

use std::fmt::Display;

use maud::{Markup, html};

use crate::terminal::{escape_control_chars, format_number, format_percentage};

/// A named part of a total.
pub struct Category {
    pub name: &'static str,
    pub css_class: &'static str,
    pub count: u64,
}

/// Returns text from a contract or from data on one line, with its control characters escaped.
pub fn sanitize_text(text: impl Display) -> String {
    escape_control_chars(&text.to_string().replace(['\n', '\t'], " "))
}

/// Renders a bar with a segment for each CSS class. The style sheet gives each segment a minimum width.
pub fn render_bar<'a>(segments: impl IntoIterator<Item = (&'a str, u64)>, total: u64) -> Markup {
    html! {
        div.bar {
            @for (css_class, count) in segments {
                @if count > 0 {
                    i class=(css_class) style=(format!("width:{:.2}%", count as f64 * 100.0 / total as f64)) {}
                }
            }
        }
    }
}

/// Renders a card for the total and for each category, above a bar of their proportions.
pub fn render_totals(total_name: &str, categories: &[Category]) -> Markup {
    let total = categories.iter().map(|category| category.count).sum();
    html! {
        div.cards {
            div { b { (format_number(total)) } span { (total_name) } }
            @for Category { name, css_class, count } in categories {
                div {
                    b { (format_number(*count)) }
                    span { i.key.(css_class) {} (name) ", " (format_percentage(*count, total)) }
                }
            }
        }
        (render_bar(categories.iter().map(|category| (category.css_class, category.count)), total))
    }
}

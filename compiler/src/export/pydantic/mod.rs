//! A Python module of Pydantic 2 models, whose `model_validate_json` reads a record as the contract does.

mod annotation;
mod models;
mod scalars;
mod values;

use std::collections::HashSet;
use std::fmt::Write;

use indenture_runtime::Contract;

use super::{Exported, Loss, format_generated_notice};

/// The functions that annotations call. Each calls only those before it, and two blank lines separate them.
const HELPERS: &str = include_str!("helpers.py");

/// Each import statement, after the text that needs it.
const IMPORTS: &[(&str, &str)] = &[
    ("base64.", "import base64"),
    ("contextlib.", "import contextlib"),
    ("datetime.", "import datetime"),
    ("decimal.", "import decimal"),
    ("fractions.", "import fractions"),
    ("ipaddress.", "import ipaddress"),
    ("json.", "import json"),
    ("re.compile", "import re"),
    ("Callable[", "from collections.abc import Callable"),
];

/// Generates the model of one record, or of one row of a pivot's long table, after those that it needs.
pub fn to_pydantic(contract: &Contract) -> Exported {
    let mut builder = ModuleBuilder::default();
    if !contract.key().is_empty() {
        builder.add_loss("", "key");
    }
    for hook in contract.hooks() {
        builder.add_loss("", hook);
    }
    builder.define_record(contract);

    let mut body = builder.classes.join("\n\n");
    for helper in HELPERS.rsplit("\n\n\n") {
        let call = helper.trim_start_matches("def ").split('(').next().unwrap_or_default();
        if body.contains(call) {
            body = format!("{}\n\n\n{body}", helper.trim_end());
        }
    }
    let mut text = format!("\"\"\"{}\"\"\"\n\n", format_generated_notice(contract));
    for (_, statement) in IMPORTS.iter().filter(|(usage, _)| body.contains(usage)) {
        _ = writeln!(text, "{statement}");
    }
    let typing_names: Vec<_> =
        ["Annotated", "Any", "Literal"].into_iter().filter(|name| body.contains(name)).collect();
    if !typing_names.is_empty() {
        _ = writeln!(text, "from typing import {}", typing_names.join(", "));
    }
    _ = write!(text, "{}import pydantic\n\n\n{body}", if text.ends_with("\n\n") { "" } else { "\n" });
    builder.losses.dedup();
    Exported { text, losses: builder.losses }
}

#[derive(Default)]
struct ModuleBuilder {
    /// The source of each class, after those that it uses.
    classes: Vec<String>,
    class_names: HashSet<String>,
    losses: Vec<Loss>,
}

impl ModuleBuilder {
    fn add_loss(&mut self, path: &str, rule: &str) {
        self.losses.push(Loss::new(path, rule));
    }
}

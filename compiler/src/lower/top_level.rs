//! The top level of a contract.

use indenture_runtime::Contract;
use indenture_runtime::model::ContractHeader;

use super::Lowering;
use super::context::LoweringContext;
use super::mapping::{Entry, Mapping};
use crate::Diagnostic;
use crate::node::{Node, Span, Value};

const SUBJECT: &str = "a contract";

impl<'a> Lowering<'a> {
    pub(super) fn read_top_level(&mut self, root: &'a Node, allowed: &[&'a str]) -> Option<Mapping<'a>> {
        let span = Span { end: root.span.start, ..root.span };
        if !matches!(root.value, Value::Map(_)) {
            let diagnostic = Diagnostic::new(root.span, "expected a mapping at the top of the file");
            return self.fail(diagnostic.hint("a contract has `contract`, `version` and `fields`"));
        }
        self.read_mapping(Entry { key: "", span, value: root }, allowed)
    }

    pub(super) fn lower_contract(&mut self, mapping: &Mapping<'a>) -> Option<Contract> {
        let header = self.lower_header(mapping);
        if let Some(pivot) = mapping.get("pivot") {
            return self.lower_pivot(header, mapping, pivot);
        }
        let record = if mapping.contains_key("tag") || mapping.contains_key("variants") {
            self.lower_union(mapping, "a contract with `tag`", &LoweringContext::default())?
        } else {
            self.lower_struct(mapping, SUBJECT, &LoweringContext::default())?
        };
        let key = self.lower_primary_key(mapping, &record);
        self.ensure_not_stopped()?;
        let contract = Contract::new(header, record, key);
        self.check_columns(&contract);
        Some(contract)
    }

    fn lower_header(&mut self, mapping: &Mapping<'a>) -> ContractHeader {
        let name = self.require_key(mapping, SUBJECT, "contract", "orders");
        self.source_map.name = name.map_or(mapping.span, |name| name.value.span);
        let null_values =
            mapping.get("null_values").and_then(|entry| self.read_names(entry)).unwrap_or_default();
        ContractHeader {
            name: name.and_then(|name| self.register_table_name(name, "")).unwrap_or_default(),
            version: self.lower_version(mapping).unwrap_or_default().to_owned(),
            description: self.read_optional_text(mapping, "description"),
            record: self.read_optional_text(mapping, "record"),
            null_values: null_values.iter().map(|entry| entry.key.to_owned()).collect(),
            csv: mapping.get("csv").and_then(|entry| self.lower_csv_options(entry)).unwrap_or_default(),
            examples: mapping
                .get("examples")
                .and_then(|entry| self.lower_examples(entry))
                .unwrap_or_default(),
        }
    }

    fn lower_version(&mut self, mapping: &Mapping<'a>) -> Option<&'a str> {
        let entry = self.require_key(mapping, SUBJECT, "version", "1.0.0")?;
        let version = self.read_text(entry)?;
        if semver::Version::parse(version).is_err() {
            let diagnostic =
                Diagnostic::new(entry.value.span, format!("`{version}` is not a semantic version"));
            self.report(diagnostic.hint("write three numbers, as in `1.0.0`"));
        }
        Some(version)
    }
}

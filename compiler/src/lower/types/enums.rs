//! Enums.

use indenture_runtime::constraints::{EnumValue, EnumValues};
use indenture_runtime::json::Document;

use crate::lower::context::LoweringContext;
use crate::lower::mapping::{Entry, Mapping};
use crate::lower::{Lowering, keywords};
use crate::node::Value;

impl<'a> Lowering<'a> {
    pub(super) fn lower_enum(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<EnumValues> {
        let entry = self.require_key(mapping, "an enum", "values", "[open, closed]")?;
        let entry = self.require_non_empty(
            entry,
            "an enum needs at least one value",
            "every value would be rejected",
        )?;
        self.lower_enum_values(entry, context)
    }

    /// Lowers a list of values, or a mapping from each value to its `rust` and `description`.
    pub(in crate::lower) fn lower_enum_values(
        &mut self,
        entry: Entry<'a>,
        context: &LoweringContext,
    ) -> Option<EnumValues> {
        let is_annotated = matches!(entry.value.value, Value::Map(_));
        let entries = if is_annotated { self.read_entries(entry) } else { self.read_names(entry) }?;
        self.source_map
            .enum_values
            .insert(context.path.clone(), entries.iter().map(|entry| entry.span).collect());
        Some(EnumValues::new(
            entries.into_iter().map(|entry| self.lower_enum_value(entry, is_annotated)).collect(),
        ))
    }

    fn lower_enum_value(&mut self, entry: Entry<'a>, is_annotated: bool) -> EnumValue {
        let mut enum_value = EnumValue { value: entry.key.to_owned(), ..EnumValue::default() };
        if is_annotated
            && entry.value.to_document() != Document::Null
            && let Some(mapping) = self.read_mapping(entry, keywords::ENUM_VALUE)
        {
            enum_value.rust = self.read_optional_text(&mapping, "rust");
            enum_value.description = self.read_optional_text(&mapping, "description");
        }
        enum_value
    }
}

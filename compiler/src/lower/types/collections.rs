//! Lists and maps.

use indenture_runtime::model::{ListSchema, MapSchema, ValueSchema};

use crate::lower::context::LoweringContext;
use crate::lower::mapping::Mapping;
use crate::lower::{Lowering, keywords};

impl<'a> Lowering<'a> {
    pub(super) fn lower_list(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<ListSchema> {
        let lengths = self.lower_length_bounds(mapping);
        let unique = self.read_flag(mapping, "unique");
        let mut list = ListSchema::new(self.lower_collection_element(mapping, "list", context)?, unique);
        list.lengths = lengths;
        self.lower_detail_table(&mut list, mapping, context);
        Some(list)
    }

    pub(super) fn lower_map(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<MapSchema> {
        let lengths = self.lower_length_bounds(mapping);
        let key_mapping = mapping.get("keys").and_then(|entry| self.read_mapping(entry, keywords::MAP_KEYS));
        let keys =
            key_mapping.map(|key_mapping| self.lower_string_constraints(&key_mapping)).unwrap_or_default();
        Some(MapSchema { keys, value: self.lower_collection_element(mapping, "map", context)?, lengths })
    }

    fn lower_collection_element(
        &mut self,
        mapping: &Mapping<'a>,
        ty: &'static str,
        context: &LoweringContext,
    ) -> Option<ValueSchema> {
        let entry = self.require_key(mapping, &format!("a {ty}"), "of", "string")?;
        let enclosing_collection = (!mapping.contains_key("table")).then_some((context.span, ty));
        Some(self.lower_element(entry, &LoweringContext { enclosing_collection, ..context.clone() }))
    }
}

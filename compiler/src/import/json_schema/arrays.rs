//! Converts an array to a list, or to `prefix_items` if its elements have different schemas.

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::combinators::{build_all_of, build_any_value};
use super::schema::Schema;
use crate::draft::Draft;
use crate::import::importer::scale_number;

impl<'a> SchemaConverter<'a> {
    pub(super) fn convert_array(&mut self, all_of: &AllOf<'a>) -> Result<Draft, String> {
        let mut list = Draft::from_type("list");
        self.add_length_bounds(&mut list, all_of, "Items");
        for (pointer, value) in all_of.find_all("unevaluatedItems") {
            self.importer.report_unenforced(&mut list, &pointer, value);
        }
        let element_schemas: Vec<_> = all_of.schemas.iter().map(split_element_schemas).collect();
        for (prefix, rest) in &element_schemas {
            if let Some(rest) = rest.as_ref().filter(|rest| rest.is_false()) {
                self.importer.add_bound(&mut list, "max_length", &prefix.len().into(), &rest.pointer);
            }
        }
        // The schemas of each element in the longest prefix, and then of the other elements if there can be any.
        let prefix_length = element_schemas.iter().map(|(prefix, _)| prefix.len()).max().unwrap_or(0);
        let max_length = list.get("max_length").and_then(|length| scale_number(length, 0));
        let has_rest = max_length.is_none_or(|(length, _)| length > prefix_length as i128);
        let list_schemas = |index: usize| -> Vec<_> {
            element_schemas
                .iter()
                .filter_map(|(prefix, rest)| prefix.get(index).or(rest.as_ref()))
                .cloned()
                .collect()
        };
        let positions: Vec<_> = (0..prefix_length + usize::from(has_rest)).map(list_schemas).collect();
        let is_uniform = positions.array_windows().all(|[left, right]| {
            left.iter().map(|schema| schema.document).eq(right.iter().map(|schema| schema.document))
        });
        let unique_pointer = all_of.find_true("uniqueItems");
        list.set_flag_if("unique", unique_pointer.is_some());
        if is_uniform {
            let element = self.convert_element(positions.first().map_or(&[], Vec::as_slice))?;
            if let Some(pointer) = unique_pointer.filter(|_| element.has_type("datetime")) {
                self.importer.report_gap(
                    &mut list,
                    &pointer,
                    "two representations of one instant count as duplicates",
                );
            }
            return Ok(list.with_nested("of", element));
        }
        let mut elements = Vec::new();
        for schemas in &positions {
            elements.push(self.convert_inside_json(|converter| converter.convert_element(schemas))?);
        }
        let rest = elements.split_off(prefix_length).pop().filter(|_| !positions[prefix_length].is_empty());
        let mut tuple = Draft::from_type("json").with_list("prefix_items", elements);
        if let Some(rest) = rest {
            tuple = tuple.with_nested("rest", rest);
        }
        if list.list_keys() == ["type"] {
            tuple.adopt_all_comments(&mut list);
            return Ok(tuple);
        }
        Ok(build_all_of(vec![list.with_nested("of", build_any_value()), tuple]))
    }
}

/// The schemas of the first elements, and that of the others. Before 2020-12, `items` could be an array.
fn split_element_schemas<'a>(schema: &Schema<'a>) -> (Vec<Schema<'a>>, Option<Schema<'a>>) {
    match schema.get("items") {
        Some(Document::Array(_)) => (schema.list_branches("items"), schema.get_subschema("additionalItems")),
        _ => (schema.list_branches("prefixItems"), schema.get_subschema("items")),
    }
}

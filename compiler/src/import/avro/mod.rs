//! Imports Avro schemas. The contract describes the decoded values, so a union is not wrapped in an object, and a
//! logical type is the column type of the same meaning.

mod names;
mod scalars;

use indenture_runtime::json::Document;
use indenture_runtime::util::parameter::Parameter;

use self::names::{NamedTypes, Node};
use super::importer::Importer;
use crate::draft::{Draft, to_contract_name};
use crate::limits::MAX_TYPE_DEPTH;

/// Whether `document` is a record, or a list of named types.
pub(super) fn is_avro_schema(document: &Document) -> bool {
    is_record(document) || document.items().iter().any(is_record)
}

fn is_record(schema: &Document) -> bool {
    matches!(schema.get("type").and_then(Document::as_str), Some("record" | "error"))
}

/// Imports the record called `record_name`, or else the only one at the top level.
pub(super) fn import_contract(
    importer: &mut Importer,
    document: &Document,
    record_name: Option<&str>,
) -> Result<Draft, String> {
    let root = Node::new_root(document);
    let named_types = NamedTypes::collect(&root)?;
    let mut records = if is_record(document) { vec![root] } else { root.list_items() };
    records.retain(|node| is_record(node.document));
    let record = match (record_name, &records[..]) {
        (Some(name), _) => named_types.find_record(name)?,
        (None, [record]) => record,
        (None, _) => {
            let names: Vec<_> = records.iter().map(Node::get_simple_name).collect();
            let assignment = Parameter::Object.format_assignment(names[0]);
            return Err(format!(
                "it has several records, so choose one as in {assignment}: {}",
                names.join(", ")
            ));
        }
    };
    let mut converter =
        AvroConverter { importer, named_types: &named_types, ancestors: Vec::new(), definitions: None };
    let mut contract = Draft::new_contract(&to_contract_name(record.get_simple_name()), "1.0.0");
    if let Some(doc) = record.document.get("doc").and_then(Document::as_str) {
        contract.set("description", doc);
    }
    contract.append(converter.convert_record(record)?);
    contract.remove("type");
    Ok(contract)
}

struct AvroConverter<'a> {
    importer: &'a mut Importer,
    named_types: &'a NamedTypes<'a>,
    /// The full names of the records that enclose the current value.
    ancestors: Vec<String>,
    /// The records that the enclosing recursive value refers to, in the order of their first use.
    definitions: Option<Vec<Node<'a>>>,
}

impl<'a> AvroConverter<'a> {
    fn convert_value(&mut self, node: &Node<'a>) -> Result<Draft, String> {
        self.importer.count_definition()?;
        let node = self.named_types.resolve(node)?;
        if let Document::Array(_) = node.document {
            return self.convert_union(&node);
        }
        Ok(match node.get_type_name() {
            "null" => self.convert_union(&node)?,
            "record" | "error" if self.definitions.is_some() => self.build_reference(&node),
            "record" | "error" if self.ancestors.contains(&node.get_full_name()) => {
                self.convert_recursive_record(&node)?
            }
            "record" | "error" => self.convert_record(&node)?,
            "array" => {
                Draft::from_type("list").with_nested("of", self.convert_value(&node.require_child("items")?)?)
            }
            "map" => {
                Draft::from_type("map").with_nested("of", self.convert_value(&node.require_child("values")?)?)
            }
            "enum" => {
                Draft::from_type("enum").with("values", node.require_child("symbols")?.document.clone())
            }
            _ => scalars::convert_scalar(self.importer, &node)?,
        })
    }

    /// Converts a union, or the type `null`, which has no other branch.
    fn convert_union(&mut self, node: &Node<'a>) -> Result<Draft, String> {
        let mut is_nullable = node.get_type_name() == "null";
        let mut alternatives = Vec::new();
        for branch in node.list_items() {
            match self.named_types.resolve(&branch)? {
                resolved if resolved.get_type_name() == "null" => is_nullable = true,
                Node { document: Document::Array(_), pointer, .. } => {
                    return Err(format!("{pointer} is a union inside a union"));
                }
                _ => alternatives.push(self.convert_value(&branch)?),
            }
        }
        let mut draft = match alternatives.len() {
            0 => Draft::from_type("json").with_list("none_of", vec![Draft::from_type("json")]),
            1 => alternatives.remove(0),
            _ => Draft::from_type("json").with_list("any_of", alternatives),
        };
        draft.set_flag_if("nullable", is_nullable);
        Ok(draft)
    }

    fn convert_record(&mut self, record: &Node<'a>) -> Result<Draft, String> {
        if self.ancestors.len() > MAX_TYPE_DEPTH {
            return Err(format!("{} is nested deeper than {MAX_TYPE_DEPTH} levels", record.pointer));
        }
        self.ancestors.push(record.get_full_name());
        let mut fields = Vec::new();
        for field in record.require_child("fields")?.list_items() {
            let name = field.require_child("name")?.document.as_str();
            let name = name.ok_or_else(|| format!("{}/name must be a string", field.pointer))?;
            fields.push((name, self.convert_field(&field)?));
        }
        self.ancestors.pop();
        // A struct needs a column, so a nested record without fields is an empty map.
        if fields.is_empty() && (!self.ancestors.is_empty() || self.definitions.is_some()) {
            return Ok(Draft::from_type("map").with("max_length", 0).with("of", "json"));
        }
        Ok(Draft::from_type("struct").with_nested("fields", Draft::from_iter(fields)))
    }

    fn convert_field(&mut self, field: &Node<'a>) -> Result<Draft, String> {
        let mut draft = self.convert_value(&field.require_child("type")?)?;
        match field.get_child("default") {
            Some(Node { document: Document::Null, .. }) if draft.get("nullable").is_some() => {
                draft.set_flag_if("optional", true)
            }
            // Nothing is stored inside a `json` value, so a default there only allows the field to be absent.
            Some(_) if self.definitions.is_some() => draft.set_flag_if("optional", true),
            Some(Node { document, pointer, .. }) => {
                let avro_type = self.named_types.resolve(&field.require_child("type")?)?;
                let branches = avro_type.list_items();
                let value_type =
                    branches.iter().find(|branch| branch.get_type_name() != "null").unwrap_or(&avro_type);
                let default = scalars::convert_default(document, &self.named_types.resolve(value_type)?);
                self.importer.add_constraint(&mut draft, "default", default, &pointer);
            }
            None => {}
        }
        if let Some(doc) = field.document.get("doc").and_then(Document::as_str) {
            draft.set("description", doc);
        }
        Ok(draft)
    }

    /// A `json` value with a definition for `record` and for each record inside it.
    fn convert_recursive_record(&mut self, record: &Node<'a>) -> Result<Draft, String> {
        let reference = self.build_reference(record);
        let mut drafts = Vec::new();
        while let Some(record) =
            self.definitions.as_ref().and_then(|records| records.get(drafts.len())).cloned()
        {
            drafts.push((record.get_full_name(), self.convert_record(&record)?));
        }
        self.definitions = None;
        Ok(reference.with_nested("definitions", Draft::from_iter(drafts)))
    }

    fn build_reference(&mut self, record: &Node<'a>) -> Draft {
        let definitions = self.definitions.get_or_insert_default();
        if definitions.iter().all(|defined| defined.pointer != record.pointer) {
            definitions.push(record.clone());
        }
        Draft::from_type("json").with("reference", record.get_full_name().as_str())
    }
}

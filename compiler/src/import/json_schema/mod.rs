//! Imports JSON Schema, from draft 4 to 2020-12, and the schemas in an OpenAPI description.
//!
//! A value is converted once for each JSON type that it may have. What a column can enforce becomes a column,
//! and everything else becomes constraints on JSON text, so that the verdicts stay exact.

mod all_of;
mod arrays;
mod checks;
mod combinators;
mod condition;
mod dialect;
mod discriminator;
mod files;
mod json_type;
mod numbers;
mod objects;
mod predicate;
mod recursion;
mod resolver;
mod schema;
mod strings;
mod unions;
mod unknown_fields;
mod values;

use std::path::Path;

use indenture_runtime::json::Document;
use indenture_runtime::util::parameter::Parameter;

use self::files::SchemaFiles;
use self::json_type::JsonType;
use self::objects::ObjectRole;
use self::recursion::RecursionState;
use self::resolver::{Assumption, Resolver, Verdict};
use self::schema::Schema;
use super::importer::Importer;
use crate::draft::{Draft, to_contract_name};

/// The pointers of the objects in which a file names its schemas.
const DEFINITION_POINTERS: [&str; 3] = ["#/components/schemas", "#/$defs", "#/definitions"];

#[derive(Default)]
struct SchemaConverter<'a> {
    importer: Importer,
    resolver: Resolver<'a>,
    recursion: RecursionState<'a>,
    /// Whether the current definition only validates JSON text, and so has no columns.
    is_inside_json: bool,
}

/// Imports the schema called `object_name`, or else the root of `document`, which is the file at `path`.
pub(super) fn import_contract(
    importer: &mut Importer,
    document: Document,
    path: Option<&Path>,
    default_name: &str,
    object_name: Option<&str>,
) -> Result<Draft, String> {
    let files = SchemaFiles::load(document, path)?;
    let root = Schema::new_root(&files, &files.files[0]);
    let schema = select_schema(&root, object_name)?;
    let iglu_name = root.document.get("self").and_then(|identity| identity.get("name"));
    let name = match iglu_name.or(schema.get("title")).and_then(Document::as_str) {
        _ if schema.id() != root.id() => schema.get_name(),
        Some(name) => name,
        None => default_name,
    };
    let header = Draft::new_contract(&to_contract_name(name), "1.0.0");

    // The first pass finds the recursive schemas, and leaves a gap at each. The second gives them definitions.
    let mut converter = SchemaConverter::default();
    let draft = converter.convert_record(header.clone(), &schema)?;
    if let Some(recursion) = converter.recursion.prepare_second_pass() {
        let mut converter = SchemaConverter { recursion, ..SchemaConverter::default() };
        if let Ok(draft) = converter.convert_record(header, &schema)
            && crate::files::check_size(draft.to_yaml().len()).is_ok()
        {
            *importer = converter.importer;
            return Ok(draft);
        }
    }
    *importer = converter.importer;
    Ok(draft)
}

fn select_schema<'a>(root: &Schema<'a>, object_name: Option<&str>) -> Result<Schema<'a>, String> {
    if object_name.is_none() && !root.dialect.is_openapi {
        return Ok(root.clone());
    }
    let mut schemas = Vec::new();
    for parent in DEFINITION_POINTERS.into_iter().filter_map(|pointer| root.resolve_reference(pointer)) {
        let entries = parent.document.entries().iter();
        schemas.extend(entries.map(|(name, document)| (name.as_str(), parent.create_child(name, document))));
    }
    let names = schemas.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    match (object_name, &schemas[..]) {
        (_, []) => Err("it has no named schemas".to_owned()),
        (None, [(_, schema)]) => Ok(schema.clone()),
        (None, [(first, _), ..]) => {
            let assignment = Parameter::Object.format_assignment(first);
            Err(format!("it has several schemas, so choose one as in {assignment}: {names}"))
        }
        (Some(object_name), _) => match schemas.iter().find(|(name, _)| *name == object_name) {
            Some((_, schema)) => Ok(schema.clone()),
            None => Err(format!("it has no schema `{object_name}`, only: {names}")),
        },
    }
}

impl<'a> SchemaConverter<'a> {
    /// Adds the record that `schema` describes to the contract `header`.
    fn convert_record(&mut self, mut header: Draft, schema: &Schema<'a>) -> Result<Draft, String> {
        let schemas = std::slice::from_ref(schema);
        let assumption = Assumption::Type(JsonType::Object);
        // Any other JSON document is a schema that allows everything.
        let is_schema =
            schema.get("type").is_some() || self.resolver.classify(schema, &assumption)? != Verdict::Always;
        let Some(all_of) = self.resolver.resolve(schemas, &assumption)?.filter(|_| is_schema) else {
            return Err("it doesn't describe a record, which is an object".to_owned());
        };
        self.annotate_definition(&mut header, &all_of);
        self.recursion.enter_record(schemas);
        let mut record = self.convert_object(&all_of, ObjectRole::Record)?;
        record.remove("type");
        header.append(record);
        header.remove_inherited_policies("reject");
        Ok(header)
    }
}

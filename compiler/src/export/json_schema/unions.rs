//! A tagged union as `oneOf`, with a branch for each variant.

use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, StructSchema, UnionFields};
use indenture_runtime::violation::path::PathSegment;

use super::{Keywords, SchemaBuilder};

impl SchemaBuilder {
    /// Returns the `oneOf` keyword of the union `structure` at `path`.
    pub(super) fn convert_variants(
        &mut self,
        structure: &StructSchema,
        union: UnionFields<'_>,
        path: &str,
    ) -> (&'static str, Document) {
        let mut branches = Vec::new();
        for (variant, fields) in union.iter_variants() {
            let variant_path = PathSegment::Key(&variant.name).append_to(path);
            let mut keywords = self.convert_struct(fields, &variant_path);
            if union.is_external() {
                keywords = wrap_variant(variant, keywords);
            } else {
                add_union_keys(&mut keywords, structure, union, variant);
            }
            if let Some(description) = &variant.schema.description {
                keywords.insert(0, ("description", description.as_str().into()));
            }
            branches.push(Document::from_entries(keywords));
        }
        ("oneOf", Document::Array(branches))
    }
}

/// The schema of an object whose only key is the name of `variant`, and whose value has `keywords`.
fn wrap_variant(variant: &Field, keywords: Keywords) -> Keywords {
    vec![
        ("type", "object".into()),
        ("properties", Document::from_entries([(variant.name.as_str(), Document::from_entries(keywords))])),
        ("required", Document::from_iter([variant.name.as_str()])),
        ("additionalProperties", Document::Bool(false)),
    ]
}

/// Adds the tag's value to the `keywords` of `variant`, and lists the shared fields so that they are not
/// additional properties. The union's own `properties` constrain them.
fn add_union_keys(
    keywords: &mut Keywords,
    structure: &StructSchema,
    union: UnionFields<'_>,
    variant: &Field,
) {
    let tag_schema = Document::from_entries([("const", variant.name.as_str().into())]);
    let union_properties = structure.fields().iter().map(|field| {
        let schema = if field.name == union.tag.name { tag_schema.clone() } else { Document::Bool(true) };
        (field.name.clone(), schema)
    });
    if let Some((_, Document::Object(properties))) =
        keywords.iter_mut().find(|(keyword, _)| *keyword == "properties")
    {
        properties.splice(..0, union_properties);
    }
}

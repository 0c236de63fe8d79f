//! OpenAPI's `discriminator`, which Pydantic also writes.

use indenture_runtime::json::Document;

use super::json_type::JsonType;
use super::schema::Schema;

const COMPONENTS_POINTER: &str = "#/components/schemas";

impl<'a> Schema<'a> {
    /// The property whose value selects one of several schemas.
    pub fn get_discriminator_name(&self) -> Option<&'a str> {
        let discriminator = self.get("discriminator")?;
        let is_reference = |branch: &Self| branch.get("$ref").is_some();
        // Without a name for every alternative, the discriminator is only a hint.
        let names_all =
            ["oneOf", "anyOf"].iter().all(|keyword| self.list_branches(keyword).iter().all(is_reference));
        let has_names = self.dialect.is_openapi || discriminator.get("mapping").is_some();
        discriminator.get("propertyName")?.as_str().filter(|_| names_all && has_names)
    }

    /// Each value of the discriminator, with the schema that it selects.
    pub fn list_discriminated_schemas(&self) -> Result<Vec<(String, Self)>, String> {
        let mapping = self.get("discriminator").and_then(|discriminator| discriminator.get("mapping"));
        let describe_missing = |target: &Document| {
            format!("{}/discriminator selects {target}, which is not a schema in a local file", self.pointer)
        };
        let mut schemas = Vec::new();
        for (value, target) in mapping.map_or(&[][..], Document::entries) {
            let schema = target.as_str().and_then(|reference| {
                self.resolve_reference(&format!("{COMPONENTS_POINTER}/{reference}"))
                    .or_else(|| self.resolve_reference(reference))
            });
            schemas.push((value.clone(), schema.ok_or_else(|| describe_missing(target))?));
        }
        let mut candidates = Vec::new();
        for branch in ["oneOf", "anyOf"].into_iter().flat_map(|keyword| self.list_branches(keyword)) {
            candidates.push(branch.get_target().ok_or_else(|| describe_missing(branch.document))?);
        }
        if candidates.is_empty() {
            candidates = self.list_subtypes();
        }
        candidates.retain(|candidate| schemas.iter().all(|(_, mapped)| mapped.id() != candidate.id()));
        let name = self.get_discriminator_name().unwrap_or_default();
        for candidate in candidates {
            schemas
                .extend(candidate.list_implicit_tags(name).into_iter().map(|tag| (tag, candidate.clone())));
        }
        Ok(schemas)
    }

    /// The components that extend this schema with `allOf`.
    fn list_subtypes(&self) -> Vec<Self> {
        let Some(components) = self.resolve_reference("#/components") else { return Vec::new() };
        let is_this = |branch: &Self| branch.get_target().is_some_and(|target| target.id() == self.id());
        let schemas = components.list_named_schemas("schemas").into_iter().map(|(_, schema)| schema);
        schemas.filter(|schema| schema.list_branches("allOf").iter().any(is_this)).collect()
    }

    /// The values of the property `name` that select this schema without a `mapping`: those that it lists for
    /// the property, or else its own name.
    fn list_implicit_tags(&self, name: &str) -> Vec<String> {
        let parts = std::iter::once(self.clone()).chain(self.list_branches("allOf"));
        let mut properties = parts.filter_map(|part| part.get_property(name));
        let listed = properties.find_map(|property| property.list_value_lists(JsonType::String).pop());
        match listed {
            Some((_, values)) if !values.iter().any(|value| value.as_str() == Some(self.get_name())) => {
                values.into_iter().filter_map(Document::as_str).map(str::to_owned).collect()
            }
            _ => vec![self.get_name().to_owned()],
        }
    }
}

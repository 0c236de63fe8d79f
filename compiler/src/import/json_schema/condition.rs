//! The keywords that apply other schemas to the same value, as Boolean formulas.

use indenture_runtime::json::Document;

use super::json_type::JsonType;
use super::schema::Schema;
use crate::import::importer::join_pointer;

/// A condition on a value whose JSON type is known.
#[derive(Clone)]
pub(super) enum Condition<'a> {
    Constant(bool),
    Schema(Schema<'a>),
    /// The object has this property.
    Present(&'a str),
    /// The number of the object's properties is within the bounds of this schema.
    PropertyCount(Schema<'a>),
    /// The array has an element that matches this schema.
    Contains(Schema<'a>),
    /// The array or the object equals one of these.
    Equals(Vec<&'a Document>),
    Not(Box<Self>),
    AllOf(Vec<Self>),
    AnyOf(Vec<Self>),
    OneOf(Vec<Self>),
    /// A keyword that a contract can't express, with its pointer and its value.
    Unsupported(String, &'a Document),
}

/// A condition with the pointer of the keyword that states it.
pub(super) type LocatedCondition<'a> = (String, Condition<'a>);

impl Condition<'_> {
    pub fn negate(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl<'a> Schema<'a> {
    /// The conditions that this schema puts on a value of `json_type`.
    pub fn list_conditions(&self, json_type: JsonType) -> Vec<LocatedCondition<'a>> {
        let mut conditions = Vec::new();
        let mut add_condition =
            |keyword, condition| conditions.push((join_pointer(&self.pointer, keyword), condition));
        let find_unsupported =
            |keyword| Some(Condition::Unsupported(join_pointer(&self.pointer, keyword), self.get(keyword)?));
        if let Some(condition) = self.get_target().map(Condition::Schema).or_else(|| find_unsupported("$ref"))
        {
            add_condition("$ref", condition);
        }
        for branch in self.list_branches("allOf") {
            add_condition("allOf", Condition::Schema(branch));
        }
        let list_alternatives = |keyword| {
            self.list_branches(keyword)
                .iter()
                .map(|branch| Condition::Schema(branch.skip_reference()))
                .collect()
        };
        // A discriminator selects the alternative of an object instead.
        if json_type != JsonType::Object || self.get_discriminator_name().is_none() {
            if self.get("anyOf").is_some() {
                add_condition("anyOf", Condition::AnyOf(list_alternatives("anyOf")));
            }
            if self.get("oneOf").is_some() {
                add_condition("oneOf", Condition::OneOf(list_alternatives("oneOf")));
            }
        }
        if let Some(negated) = self.get_subschema("not") {
            add_condition("not", Condition::Schema(negated).negate());
        }
        if let Some(test) = self.get_subschema("if").map(Condition::Schema) {
            for (keyword, exemption) in [("then", test.clone().negate()), ("else", test)] {
                if let Some(consequence) = self.get_subschema(keyword) {
                    add_condition(keyword, Condition::AnyOf(vec![exemption, Condition::Schema(consequence)]));
                }
            }
        }
        let mut unsupported_keywords = vec!["$dynamicRef", "$recursiveRef"];
        if json_type == JsonType::Array
            && let Some(element) = self.get_subschema("contains")
        {
            unsupported_keywords.extend(["minContains", "maxContains"]);
            if self.get("minContains") != Some(&0.into()) {
                add_condition("contains", Condition::Contains(element));
            }
        }
        for keyword in unsupported_keywords {
            if let Some(condition) = find_unsupported(keyword) {
                add_condition(keyword, condition);
            }
        }
        if matches!(json_type, JsonType::Array | JsonType::Object) {
            let value_lists = self.list_value_lists(json_type).into_iter();
            conditions.extend(value_lists.map(|(pointer, values)| (pointer, Condition::Equals(values))));
        }
        if json_type == JsonType::Object {
            conditions.extend(self.list_dependencies());
        }
        conditions
    }

    fn list_dependencies(&self) -> Vec<LocatedCondition<'a>> {
        let keywords = ["dependencies", "dependentRequired", "dependentSchemas"];
        let mut conditions = Vec::new();
        for (name, dependent) in keywords.into_iter().flat_map(|keyword| self.list_named_schemas(keyword)) {
            let pointer = dependent.pointer.clone();
            let consequence = match dependent.document {
                Document::Array(names) => Condition::AllOf(
                    names.iter().filter_map(Document::as_str).map(Condition::Present).collect(),
                ),
                _ => Condition::Schema(dependent),
            };
            conditions
                .push((pointer, Condition::AnyOf(vec![Condition::Present(name).negate(), consequence])));
        }
        conditions
    }
}

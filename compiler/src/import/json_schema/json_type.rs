//! The types of JSON values.

use indenture_runtime::json::Document;

/// The type of a JSON value. An integer is a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum JsonType {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl JsonType {
    pub const NON_NULL: [Self; 5] = [Self::Boolean, Self::Number, Self::String, Self::Array, Self::Object];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The keywords that constrain only this type, other than those that become conditions.
    pub fn keywords(self) -> &'static [&'static str] {
        match self {
            Self::Null | Self::Boolean => &[],
            Self::Number => &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
            Self::String => &["minLength", "maxLength", "pattern", "format"],
            Self::Array => {
                &["items", "prefixItems", "minItems", "maxItems", "uniqueItems", "unevaluatedItems"]
            }
            Self::Object => &[
                "properties",
                "required",
                "additionalProperties",
                "patternProperties",
                "propertyNames",
                "minProperties",
                "maxProperties",
                "unevaluatedProperties",
            ],
        }
    }

    pub fn from_value(value: &Document) -> Self {
        match value {
            Document::Null => Self::Null,
            Document::Bool(_) => Self::Boolean,
            Document::Number(_) => Self::Number,
            Document::String(_) => Self::String,
            Document::Array(_) => Self::Array,
            Document::Object(_) => Self::Object,
        }
    }
}

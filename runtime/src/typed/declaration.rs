//! The description of a Rust type, as constant data.
//!
//! A derive sees one type at a time. It asks about the others here, in constant assertions.

use super::DefaultDeclaration;

/// A Rust type in the contract's terms. All `keys` are a JSON object in the contract language.
#[derive(Debug)]
pub enum Declaration {
    /// A scalar or `json` type.
    Leaf {
        /// Its name in a contract.
        ty: &'static str,
        /// What else the Rust type determines, such as an enum's values.
        keys: &'static str,
    },
    /// A decimal's precision and scale.
    Decimal(u32, u32),
    /// `Option`.
    Option(&'static Self),
    /// `Presence`.
    Presence(&'static Self),
    /// A list of this element.
    List(&'static Self),
    /// A map to this value.
    Map(&'static Self),
    /// A derived struct.
    Struct(&'static StructDeclaration),
    /// A derived enum with data.
    Union(&'static UnionDeclaration),
    /// A type whose derive failed. It passes every assertion, so that the mistake gives one error.
    Failed,
}

/// A derived struct.
#[derive(Debug)]
pub struct StructDeclaration {
    /// The keys that apply only where it is the record.
    pub header: &'static str,
    /// The keys that apply wherever it is used.
    pub keys: &'static str,
    /// The fields that are read from the input.
    pub fields: &'static [FieldDeclaration],
    /// The enum that is flattened into it, which makes it a union whose shared fields are `fields`.
    pub variants: Option<&'static Declaration>,
    /// Whether it has a field for `_extra`.
    pub extra: bool,
    /// The names of its own and its fields' check functions.
    pub hooks: &'static [&'static str],
}

/// A derived enum with data.
#[derive(Debug)]
pub struct UnionDeclaration {
    /// The keys that apply only where it is the record.
    pub header: &'static str,
    /// The keys that apply wherever it is used, such as `tag`.
    pub keys: &'static str,
    /// Its variants.
    pub variants: &'static [VariantDeclaration],
}

/// A variant of a derived enum with data.
#[derive(Debug)]
pub struct VariantDeclaration {
    /// Its name in the input.
    pub name: &'static str,
    /// Its attributes.
    pub keys: &'static str,
    /// The struct of its fields.
    pub ty: &'static Declaration,
}

/// A field of a derived struct.
#[derive(Debug)]
pub struct FieldDeclaration {
    /// Its name in the input.
    pub name: &'static str,
    /// Its name in Rust.
    pub rust: &'static str,
    /// Its attributes.
    pub keys: &'static str,
    /// Its type.
    pub ty: &'static Declaration,
    /// Its default, where that comes from `Default` or a function.
    pub default: Option<DefaultDeclaration>,
}

impl Declaration {
    pub(super) const fn from_name(ty: &'static str) -> Self {
        Self::Leaf { ty, keys: "{}" }
    }

    /// Whether it is an `Option`.
    pub const fn is_option(&self) -> bool {
        matches!(self, Self::Option(_) | Self::Failed)
    }

    /// Whether it has a value for an absent field.
    pub const fn can_be_absent(&self) -> bool {
        self.is_option() || matches!(self, Self::Presence(_))
    }

    /// Whether it can hold the fields of a variant.
    pub const fn can_be_variant(&self) -> bool {
        matches!(self, Self::Struct(StructDeclaration { variants: None, .. }) | Self::Failed)
    }

    /// Whether it can hold `_extra`.
    pub const fn is_optional_json(&self) -> bool {
        self.is_option() && self.is_one_of(0, &["json"])
    }

    /// Whether its type, `depth` lists or maps down, has one of these names.
    pub const fn is_one_of(&self, depth: usize, names: &[&str]) -> bool {
        let name = match self {
            Self::Failed => return true,
            Self::Option(inner) | Self::Presence(inner) => return inner.is_one_of(depth, names),
            Self::List(element) | Self::Map(element) if depth > 0 => {
                return element.is_one_of(depth - 1, names);
            }
            // The `of` that led here has an assertion of its own.
            _ if depth > 0 => return true,
            Self::Leaf { ty, .. } => ty,
            Self::Decimal(..) => "decimal",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Struct(_) => "struct",
            Self::Union(_) => "union",
        };
        contains_name(names, name)
    }

    /// Whether the fields named by `path` lead to a type that a primary key can have.
    pub const fn leads_to_key(&self, path: &[&str]) -> bool {
        match (self, path) {
            (Self::Failed, _) | (Self::Decimal(..), []) => true,
            (Self::Leaf { ty, .. }, []) => !contains_name(&["float32", "float64", "json"], ty),
            // The name may be the tag's, which only lowering can tell.
            (Self::Union(_) | Self::Struct(StructDeclaration { variants: Some(_), .. }), [_]) => true,
            (Self::Struct(structure), [name, rest @ ..]) => {
                let mut fields = structure.fields;
                while let [field, others @ ..] = fields {
                    if contains_name(&[field.name], name) && field.ty.leads_to_key(rest) {
                        return true;
                    }
                    fields = others;
                }
                false
            }
            _ => false,
        }
    }
}

/// Strings can't be compared with `==` in a constant.
const fn contains_name(mut names: &[&str], name: &str) -> bool {
    while let [first, others @ ..] = names {
        let mut left = first.as_bytes();
        let mut right = name.as_bytes();
        while let ([left_byte, left_rest @ ..], [right_byte, right_rest @ ..]) = (left, right)
            && *left_byte == *right_byte
        {
            left = left_rest;
            right = right_rest;
        }
        if left.is_empty() && right.is_empty() {
            return true;
        }
        names = others;
    }
    false
}

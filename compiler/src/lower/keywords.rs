//! The keywords of the contract language: the built-in types, and the keys that each mapping allows.

/// The keys of a contract.
pub const TOP_LEVEL: &[&str] = &[
    "contract",
    "version",
    "description",
    "record",
    "key",
    "unknown",
    "unknown_fields",
    "types",
    "include",
    "null_values",
    "csv",
    "examples",
    "fields",
    "tag",
    "variants",
    "checks",
    "computed",
    "pivot",
];
/// The keys of a file that only holds types.
pub const TYPES_FILE: &[&str] = &["types", "include", "description"];
/// The keys that a field takes whatever its type, and so all that a use of a named type may add.
pub const COMMON_KEYS: &[&str] = &[
    "type",
    "optional",
    "nullable",
    "default",
    "track_presence",
    "null_values",
    "column",
    "rust",
    "description",
    "encoded",
];
/// The keys about a field's presence or column, which don't apply to a collection element.
pub const FIELD_ONLY_KEYS: &[&str] =
    &["optional", "default", "track_presence", "column", "flatten", "prefix"];
/// The constraints on a map's keys.
pub const MAP_KEYS: &[&str] = &["non_blank", "min_length", "max_length", "pattern", "format", "normalize"];
/// The keys of an enum's value, where `values` is a mapping.
pub const ENUM_VALUE: &[&str] = &["rust", "description"];
/// The keys of a union's variant.
pub const VARIANT: &[&str] = &[
    "fields",
    "type",
    "unknown",
    "unknown_fields",
    "flatten",
    "prefix",
    "checks",
    "computed",
    "table",
    "parent_key",
    "column",
    "rust",
    "description",
];
/// The keys under `pivot`.
pub const PIVOT: &[&str] =
    &["index", "names", "metrics", "values", "sparse", "keep_order", "roster", "allow_empty"];

/// The built-in types whose names a contract may give to its own types, which then take precedence.
pub const SHADOWABLE_TYPES: &[&str] = &["binary", "duration", "union"];

const BOUNDS: &[&str] = &["min", "max", "exclusive_min", "exclusive_max"];
const STRUCT_KEYS: &[&str] = &["fields", "unknown", "flatten", "prefix", "checks", "computed"];
const LENGTHS: &[&str] = &["min_length", "max_length"];

/// A built-in type.
#[derive(Debug, PartialEq, Eq)]
pub struct BuiltInType {
    /// Its names: one for each width.
    pub names: &'static [&'static str],
    key_groups: &'static [&'static [&'static str]],
}

/// Every built-in type, with the keys that it takes beside [`COMMON_KEYS`].
pub const TYPES: &[BuiltInType] = &[
    BuiltInType { names: &["string"], key_groups: &[MAP_KEYS, &["coerce"]] },
    BuiltInType { names: &["binary"], key_groups: &[LENGTHS] },
    BuiltInType { names: &["bool"], key_groups: &[&["coerce"]] },
    BuiltInType {
        names: &["int64", "int32", "int16", "int8"],
        key_groups: &[BOUNDS, &["multiple_of", "coerce"]],
    },
    BuiltInType {
        names: &["uint64", "uint32", "uint16", "uint8"],
        key_groups: &[BOUNDS, &["multiple_of", "coerce"]],
    },
    BuiltInType {
        names: &["float64", "float32"],
        key_groups: &[BOUNDS, &["multiple_of", "coerce", "non_finite"]],
    },
    BuiltInType {
        names: &["decimal"],
        key_groups: &[&["precision", "scale"], BOUNDS, &["multiple_of", "coerce"]],
    },
    BuiltInType { names: &["enum"], key_groups: &[&["values"]] },
    BuiltInType { names: &["date", "time"], key_groups: &[BOUNDS, &["format"]] },
    BuiltInType { names: &["datetime"], key_groups: &[BOUNDS, &["format", "unit", "zone", "coerce"]] },
    BuiltInType { names: &["duration"], key_groups: &[BOUNDS, &["unit"]] },
    BuiltInType { names: &["struct"], key_groups: &[STRUCT_KEYS, &["unknown_fields"]] },
    BuiltInType { names: &["union"], key_groups: &[&["tag", "variants"], STRUCT_KEYS] },
    BuiltInType { names: &["list"], key_groups: &[&["of"], LENGTHS, &["unique", "table", "parent_key"]] },
    BuiltInType { names: &["map"], key_groups: &[&["of", "keys"], LENGTHS] },
    BuiltInType {
        names: &["json"],
        key_groups: &[&[
            "any_of",
            "one_of",
            "all_of",
            "none_of",
            "constants",
            "prefix_items",
            "key_patterns",
            "rest",
            "reference",
            "definitions",
        ]],
    },
];

impl BuiltInType {
    /// The type with this name, such as `uint16`.
    pub fn from_name(name: &str) -> Option<&'static Self> {
        TYPES.iter().find(|ty| ty.names.contains(&name))
    }

    /// The keys that it takes beside [`COMMON_KEYS`].
    pub fn list_keys(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.key_groups.iter().copied().flatten().copied()
    }
}

/// The name of every built-in type.
pub fn list_type_names() -> impl Iterator<Item = &'static str> + Clone {
    TYPES.iter().flat_map(|ty| ty.names).copied()
}

/// Every key that some type takes beside [`COMMON_KEYS`]. A key may come more than once.
pub fn list_type_specific_keys() -> impl Iterator<Item = &'static str> + Clone {
    TYPES.iter().flat_map(BuiltInType::list_keys)
}

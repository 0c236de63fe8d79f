//! Size limits of a contract. Each is checked before the work that it bounds.

/// The maximum total size of a contract and its includes.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
/// The maximum number of files in a contract, counting itself.
pub const MAX_FILES: usize = 256;
/// The maximum nesting depth of YAML lists and mappings.
pub const MAX_YAML_DEPTH: usize = 250;
/// The maximum memory for expansion: once for YAML aliases, and once for named types and defaults.
pub const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// The maximum total memory of compiled patterns.
pub const MAX_PATTERN_BYTES: usize = 256 << 20;

/// The maximum number of fields and elements, with named types expanded.
pub const MAX_FIELDS: usize = 100_000;
/// The maximum nesting depth of types, where a record's own fields are the first level.
pub const MAX_TYPE_DEPTH: usize = 64;
/// The maximum number of detail tables.
pub const MAX_TABLES: usize = 1000;
/// The maximum number of fields in a primary key.
pub const MAX_KEY_FIELDS: usize = 64;
/// The maximum number of tokens in an expression.
pub const MAX_EXPRESSION_TOKENS: usize = 400;
/// The maximum nesting depth of brackets in an expression.
pub const MAX_EXPRESSION_DEPTH: usize = 32;
/// The number of diagnostics after which checking stops.
pub const MAX_DIAGNOSTICS: usize = 200;

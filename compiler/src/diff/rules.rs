//! The table of diff rules. The tests run every fixture, and compare the manual's list with this table.

use std::fmt;

/// A semantic version bump.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the parts of a semantic version")]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

/// Whom a change breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Breakage {
    /// Some input that was accepted is now rejected, or may be.
    pub producers: bool,
    /// A table, column or Rust name is removed, renamed or retyped, or can hold values that it couldn't.
    pub consumers: bool,
}

#[allow(missing_docs, reason = "self-explanatory constants")]
impl Breakage {
    pub const NOBODY: Self = Self { producers: false, consumers: false };
    pub const PRODUCERS: Self = Self { producers: true, consumers: false };
    pub const CONSUMERS: Self = Self { producers: false, consumers: true };
    pub const BOTH: Self = Self { producers: true, consumers: true };

    pub fn names(self) -> Vec<&'static str> {
        [self.producers.then_some("producers"), self.consumers.then_some("consumers")]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// A kind of change.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name.
    pub id: &'static str,
    /// What it recognises.
    pub purpose: &'static str,
    /// Whom it always breaks.
    pub breaks: Breakage,
    /// The version bump that it requires.
    pub bump: Bump,
    /// The bodies of an old and a new contract that differ in this way, where YAML can show it.
    pub fixture: Option<[&'static str; 2]>,
}

macro_rules! rules {
    (@effect Patch) => { (Breakage::NOBODY, Bump::Patch) };
    (@effect Minor) => { (Breakage::NOBODY, Bump::Minor) };
    (@effect $breakage:ident) => { (Breakage::$breakage, Bump::Major) };
    (@fixture) => { None };
    (@fixture field $old:literal $new:literal) => {
        Some([concat!("fields: { id: int8, a: { type: ", $old, " } }"), concat!("fields: { id: int8, a: { type: ", $new, " } }")])
    };
    (@fixture body $old:literal $new:literal) => { Some([$old, $new]) };
    ($($name:ident $id:literal $effect:ident $purpose:literal $($form:ident $old:literal => $new:literal)?;)*) => {
        $(pub(super) static $name: Rule = Rule {
            id: $id,
            purpose: $purpose,
            breaks: rules!(@effect $effect).0,
            bump: rules!(@effect $effect).1,
            fixture: rules!(@fixture $($form $old $new)?),
        };)*

        /// Every rule.
        pub static RULES: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    CONTRACT_ADDED "contract_added" Minor "A directory has a new contract.";
    CONTRACT_DELETED "contract_deleted" BOTH "A contract was deleted.";
    DOCUMENTATION_CHANGED "documentation_changed" Patch "A description, an example or a check's name differs."
        field "int8" => "int8, description: A count.";

    OPTIONAL_FIELD_ADDED "optional_field_added" Minor "A new field is optional, or has a default."
        body "fields: { a: int8 }" => "fields: { a: int8, b: { type: bool, optional: true } }";
    REQUIRED_FIELD_ADDED "required_field_added" PRODUCERS "A new field is required."
        body "fields: { a: int8 }" => "fields: { a: int8, b: bool }";
    FIELD_REMOVED "field_removed" CONSUMERS "A field was removed. Producers break too if it is now rejected."
        body "unknown: drop\nfields: { a: int8, b: bool }" => "unknown: drop\nfields: { a: int8 }";
    FIELDS_REORDERED "fields_reordered" CONSUMERS "Fields, variants or computed columns are in a different order."
        body "fields: { a: int8, b: bool }" => "fields: { b: bool, a: int8 }";
    MADE_REQUIRED "made_required" PRODUCERS "A field can no longer be absent."
        field "int8, optional: true" => "int8";
    MADE_OPTIONAL "made_optional" CONSUMERS "A field can now be absent."
        field "int8" => "int8, optional: true";
    DEFAULT_CHANGED "default_changed" CONSUMERS "An absent field is stored as another value."
        field "int8, default: 0" => "int8, default: 1";
    NULL_FORBIDDEN "null_forbidden" PRODUCERS "A value can no longer be null."
        field "int8, nullable: true" => "int8";
    NULL_ALLOWED "null_allowed" CONSUMERS "A value can now be null."
        field "int8" => "int8, nullable: true";
    NULL_VALUES_CHANGED "null_values_changed" CONSUMERS "Other values mean null."
        field "int8, nullable: true" => "int8, nullable: true, null_values: [0]";

    TYPE_WIDENED "type_widened" CONSUMERS "Another type takes all JSON values that the old one did."
        field "int32" => "int64";
    TYPE_CHANGED "type_changed" BOTH "Another type, which may not take all that the old one did."
        field "int32" => "string";
    BOUND_TIGHTENED "bound_tightened" PRODUCERS "A bound or a length rules out more."
        field "int8, max: 100" => "int8, max: 99";
    BOUND_LOOSENED "bound_loosened" CONSUMERS "A bound or a length rules out less."
        field "string, pattern: '^P[0-9]+$', max_length: 4" => "string, pattern: '^P[0-9]+$', max_length: 5";
    RULE_ADDED "rule_added" PRODUCERS "A pattern, format, `non_blank`, `unique`, `multiple_of` or constraint on JSON is new, or `coerce`, `non_finite` or a named `zone` was removed."
        field "string" => "string, non_blank: true";
    RULE_REMOVED "rule_removed" CONSUMERS "The reverse of `rule_added`, or the elements of a `unique` list have a new optional field."
        field "list, of: int8, unique: true" => "list, of: int8";
    RULE_CHANGED "rule_changed" BOTH "One pattern, format, list of formats, zone or encoding has replaced another."
        field "string, pattern: ^a" => "string, pattern: ^b";
    FORMATS_REORDERED "formats_reordered" CONSUMERS "A `format` list is in a different order, so values are written as other text."
        field "date, format: [iso8601, '%d.%m.%Y']" => "date, format: ['%d.%m.%Y', iso8601]";
    NORMALIZER_CHANGED "normalizer_changed" CONSUMERS "The same string is stored as another."
        field "string" => "string, normalize: [trim]";
    ENUM_VALUE_ADDED "enum_value_added" CONSUMERS "An enum has a new value."
        field "enum, values: [x]" => "enum, values: [x, z]";
    ENUM_VALUE_REMOVED "enum_value_removed" BOTH "An enum has lost a value, and Rust its variant."
        field "enum, values: [x, z]" => "enum, values: [x]";
    ENUM_REORDERED "enum_reordered" CONSUMERS "An enum's values, or a pivot's metrics, are in a different order."
        field "enum, values: [x, z]" => "enum, values: [z, x]";
    VARIANT_ADDED "variant_added" CONSUMERS "A union has a new variant."
        body "tag: t\nvariants: { a: {} }" => "tag: t\nvariants: { a: {}, b: { fields: { x: int8 } } }";
    VARIANT_REMOVED "variant_removed" BOTH "A union has lost a variant."
        body "tag: t\nvariants: { a: {}, b: { fields: { x: int8 } } }" => "tag: t\nvariants: { a: {} }";
    TAG_CHANGED "tag_changed" BOTH "A union has another tag, or a struct has become a union or the reverse."
        body "tag: t\nvariants: { a: {} }" => "tag: u\nvariants: { a: {} }";

    UNKNOWN_KEYS_REJECTED "unknown_keys_rejected" PRODUCERS "Unknown fields were accepted, and now reject the record."
        body "unknown: drop\nfields: { a: int8 }" => "fields: { a: int8 }";
    UNKNOWN_KEYS_ALLOWED "unknown_keys_allowed" CONSUMERS "Records with unknown fields now reach the tables."
        body "fields: { a: int8 }" => "unknown: drop\nfields: { a: int8 }";
    CHECK_ADDED "check_added" PRODUCERS "A new check."
        body "fields: { a: int32 }" => "fields: { a: int32 }\nchecks: { c: a != 70707 }";
    CHECK_REMOVED "check_removed" CONSUMERS "A check was removed."
        body "fields: { a: int8 }\nchecks: { c: a > 0 }" => "fields: { a: int8 }";
    CHECK_CHANGED "check_changed" BOTH "A check has another condition."
        body "fields: { a: int8 }\nchecks: { c: a > 0 }" => "fields: { a: int8 }\nchecks: { c: a > 1 }";
    COMPUTED_ADDED "computed_added" Minor "A new computed column."
        body "fields: { a: int8 }" => "fields: { a: int8 }\ncomputed: { c: a + 1 }";
    COMPUTED_CHANGED "computed_changed" CONSUMERS "A computed column was removed, or has another formula."
        body "fields: { a: int8 }\ncomputed: { c: a + 1 }" => "fields: { a: int8 }\ncomputed: { c: a + 2 }";
    KEY_TIGHTENED "key_tightened" PRODUCERS "Records that differed may now share a primary key."
        body "fields: { a: int8 }" => "key: [a]\nfields: { a: int8 }";
    KEY_LOOSENED "key_loosened" CONSUMERS "The old primary key's columns may now repeat."
        body "key: [a]\nfields: { a: int8, b: int8 }" => "key: [a, b]\nfields: { a: int8, b: int8 }";

    TABLE_REMOVED "table_removed" CONSUMERS "A table was removed or renamed."
        field "list, of: int8, table: x" => "list, of: int8, table: z";
    COLUMN_CHANGED "column_changed" CONSUMERS "A column was removed, renamed or retyped, or holds another field."
        field "int8" => "int8, column: b";
    COLUMN_ADDED "column_added" Minor "The same fields give one more column."
        body "unknown: drop\nfields: { a: int8 }" => "unknown: keep\nfields: { a: int8 }";
    RUST_CHANGED "rust_changed" CONSUMERS "A name or a type differs in Rust."
        field "int8" => "int8, rust: b";

    CSV_CELL_REJECTED "csv_cell_rejected" PRODUCERS "A CSV cell can be rejected although its JSON value is accepted, as from `bool` to `json`."
        field "bool" => "json";
    CSV_QUOTE_CHANGED "csv_quote_changed" BOTH "`csv.quote` is another character, or has changed to or from `none`."
        body "fields: { a: string }" => "csv: { quote: none }\nfields: { a: string }";
    CSV_DIALECT_CHANGED "csv_dialect_changed" BOTH "Another `csv` option differs, so the same text can give other records."
        body "fields: { a: string }" => "csv: { encoding: windows-1252 }\nfields: { a: string }";
    CSV_COLUMNS_MOVED "csv_columns_moved" BOTH "Under `csv: { header: false }`, a column is now another field."
        body "csv: { header: false }\nfields: { a: int8, b: int8 }" => "csv: { header: false }\nfields: { b: int8, a: int8 }";
    CSV_OPTION_CHANGED "csv_option_changed" Minor "A `csv` option differs, and no input that was admitted is affected."
        body "fields: { a: int8 }" => "csv: { empty_rows: skip }\nfields: { a: int8 }";
    EMPTY_ROWS_REJECTED "empty_rows_rejected" PRODUCERS "A CSV row of empty cells is now a valid record with no `csv.empty_rows`, so it is rejected."
        body "fields: { a: int8 }" => "fields: { a: { type: int8, nullable: true } }";
    EMPTY_ROWS_CHANGED "empty_rows_changed" BOTH "A CSV row of empty cells was skipped and is now a record, or the reverse."
        body "csv: { empty_rows: keep }\nfields: { a: { type: int8, optional: true } }"
        => "csv: { empty_rows: skip }\nfields: { a: { type: int8, optional: true } }";
    NULL_REPLACES_DEFAULT "null_replaces_default" PRODUCERS "An empty cell or a typed null no longer takes the default, and a rule reads the field."
        body "fields: { id: int8, a: { type: int8, default: 1 } }\nchecks: { c: '!is_null(a)' }"
        => "fields: { id: int8, a: { type: int8, default: 1, nullable: true } }\nchecks: { c: '!is_null(a)' }";
    INPUT_TYPE_REFUSED "input_type_refused" PRODUCERS "A Parquet or Arrow column type is no longer accepted, as from `decimal` to `float64`, or Interval from `unknown: drop` to `keep`."
        field "decimal, precision: 5, scale: 2" => "float64";
    INPUT_NAME_REMOVED "input_name_removed" PRODUCERS "An input column no longer matches: a former `column`, `_present` flag or computed column, or every name of a CSV header."
        field "int8, column: b" => "int8";
    INPUT_NAME_REASSIGNED "input_name_reassigned" BOTH "An input column matches other fields, as when `ID` is added beside `id` (CSV ignores letter case)."
        body "fields: { a: int8 }" => "fields: { a: int8, A: { type: int8, optional: true, rust: b } }";

    METRIC_ADDED "metric_added" BOTH "A new metric: wide tables need its column, and long ones can hold its name."
        body "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }"
        => "pivot: { index: { k: int8 }, metrics: [a, b], values: { v: int8 } }";
    METRIC_REMOVED "metric_removed" BOTH "A metric was removed."
        body "pivot: { index: { k: int8 }, metrics: [a, b], values: { v: int8 } }"
        => "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }";
    PIVOT_CHANGED "pivot_changed" BOTH "`sparse` or `keep_order` differs, or records have become a pivot or the reverse."
        body "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }"
        => "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 }, sparse: true }";
    UNRECOGNISED "unrecognised" BOTH "A change that can't be classified, such as to a derive's check functions.";
}

impl fmt::Display for Bump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Breakage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&if *self == Self::NOBODY { "nobody".to_owned() } else { self.names().join(" and ") })
    }
}

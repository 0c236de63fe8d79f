//! The contract: its header, record schema, primary key and tables.

use sha2::{Digest, Sha256};

use super::document::Detail;
use super::{
    CsvOptions, Field, PivotFields, PivotOptions, RecordValidatorFn, StructSchema, Type, ValueSchema,
};
use crate::json::Document;
use crate::model::layout::{self, TableLayout};
use crate::violation::path::PathSegment;
use crate::{Code, Violation};

/// A contract's metadata and input options.
#[derive(Debug, Clone, Default)]
pub struct ContractHeader {
    /// Names the main table and the Rust module.
    pub name: String,
    /// A semantic version.
    pub version: String,
    /// The documentation of a record.
    pub description: Option<String>,
    /// Overrides the name of the Rust type.
    pub record: Option<String>,
    /// The CSV cells that mean null, besides the unquoted empty cell.
    pub null_values: Vec<String>,
    /// How CSV input is read.
    pub csv: CsvOptions,
    /// Records whose verdicts `indenture check` confirms.
    pub examples: Examples,
}

/// Records with an expected verdict.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Examples {
    /// Records that must be accepted.
    pub accept: Vec<Document>,
    /// Records that must be rejected.
    pub reject: Vec<RejectExample>,
}

/// A record that must be rejected, and why.
#[derive(Debug, Clone, PartialEq)]
pub struct RejectExample {
    /// The record.
    pub record: Document,
    /// The code of its first violation.
    pub code: Code,
    /// The path of that violation, if the example gives one.
    pub path: Option<String>,
}

/// A field of the primary key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyField {
    /// The field's index in the record, then in each nested struct.
    pub field_indices: Vec<usize>,
}

impl KeyField {
    /// Its path, such as `customer.id`.
    pub fn path(&self, record: &StructSchema) -> String {
        self.fields(record).fold(String::new(), |path, field| PathSegment::Key(&field.name).append_to(&path))
    }

    /// The structs' fields that contain the key field, then the key field itself.
    pub fn fields<'a>(&self, record: &'a StructSchema) -> impl Iterator<Item = &'a Field> {
        let mut structure = Some(record);
        self.field_indices.iter().map_while(move |&index| {
            let field = structure?.members().get(index)?;
            structure = field.schema.ty.as_struct();
            Some(field)
        })
    }
}

/// A derived record's own check functions.
#[derive(Debug, Clone)]
pub struct Hooks {
    /// Their names.
    pub names: Vec<String>,
    /// Reads a record as its Rust type, which runs them.
    pub validate: RecordValidatorFn,
}

/// Why derived types don't form a valid contract, where no single type shows the problem.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", problems.join("\n"))]
pub struct DeclarationError {
    /// Each problem, with the field that has it.
    pub problems: Vec<String>,
}

/// A contract with its named types and includes resolved.
#[derive(Debug, Clone)]
pub struct Contract {
    header: ContractHeader,
    root: ValueSchema,
    key: Vec<KeyField>,
    tables: Vec<TableLayout>,
    pivot: Option<PivotOptions>,
    hooks: Option<Hooks>,
    /// The paths of the fields whose default is a Rust function with no constant value.
    pub(super) dynamic_default_paths: Vec<String>,
    duplicate_key: Option<Violation>,
    /// The path of each struct, by its id.
    #[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only a run names dropped keys"))]
    struct_paths: Vec<String>,
}

impl Contract {
    /// Assembles parts that the compiler has checked.
    pub fn new(header: ContractHeader, mut record: StructSchema, key: Vec<KeyField>) -> Self {
        let mut struct_paths = Vec::new();
        record.assign_ids("", &mut struct_paths);
        let tables = layout::build_table_layouts(&header.name, &record, &key);
        let duplicate_key = key.first().map(|key| {
            Violation::new(Code::DuplicateKey, "an earlier record has this primary key").at(key.path(&record))
        });
        Self {
            header,
            root: ValueSchema::new(Type::Struct(Box::new(record))),
            key,
            tables,
            pivot: None,
            hooks: None,
            dynamic_default_paths: Vec::new(),
            duplicate_key,
            struct_paths,
        }
    }

    /// A pivot contract. `row` is a row of its long table: the index, then the metric's name as an
    /// enum, then the values.
    pub fn new_pivot(header: ContractHeader, row: StructSchema, pivot: PivotOptions) -> Self {
        let key =
            (0..=pivot.index_field_count).map(|index| KeyField { field_indices: vec![index] }).collect();
        let tables = PivotFields::new(&row, pivot).build_tables();
        Self {
            header,
            root: ValueSchema::new(Type::Struct(Box::new(row))),
            key,
            tables,
            pivot: Some(pivot),
            hooks: None,
            dynamic_default_paths: Vec::new(),
            duplicate_key: None,
            struct_paths: vec![String::new()],
        }
    }

    /// The same contract, with a derived record's own check functions.
    pub fn with_hooks(self, hooks: Hooks) -> Self {
        Self { hooks: Some(hooks), ..self }
    }

    /// The same contract, after `bind` has set the default functions in its root schema.
    /// `dynamic_default_paths` lists the fields for which it states no constant.
    pub(crate) fn with_bound_defaults(
        mut self,
        dynamic_default_paths: Vec<String>,
        bind: impl FnOnce(&mut ValueSchema, &[String]),
    ) -> Self {
        bind(&mut self.root, &dynamic_default_paths);
        Self { dynamic_default_paths, ..self }
    }

    /// Whether Rust code computes one of its defaults for each record.
    #[cfg(feature = "io")]
    pub(crate) fn has_dynamic_defaults(&self) -> bool {
        !self.dynamic_default_paths.is_empty()
    }

    /// The names of its check functions, which only Rust code can run.
    pub fn hooks(&self) -> &[String] {
        self.hooks.as_ref().map_or(&[], |hooks| &hooks.names)
    }

    pub(crate) fn record_validator(&self) -> Option<RecordValidatorFn> {
        self.hooks.as_ref().map(|hooks| hooks.validate)
    }

    /// The violation by a record with a duplicate primary key, if the contract has one.
    pub(crate) fn duplicate_key_violation(&self) -> Option<&Violation> {
        self.duplicate_key.as_ref()
    }

    #[cfg(feature = "io")]
    pub(crate) fn struct_paths(&self) -> &[String] {
        &self.struct_paths
    }

    #[cfg(feature = "io")]
    pub(crate) fn set_partition_fields(&mut self, fields: Vec<super::PartitionField>) {
        self.root.set_partition_fields(fields);
    }

    pub(crate) fn clone_root_capturing_key(&self) -> ValueSchema {
        let mut root = self.root.clone();
        for key in &self.key {
            let path: Vec<_> = key.field_indices.iter().copied().map(super::Access::Member).collect();
            root.capture_path(&path);
        }
        root
    }

    /// Its index, metrics and values, if it is a pivot contract.
    pub fn pivot(&self) -> Option<PivotFields<'_>> {
        self.pivot.map(|pivot| PivotFields::new(self.record(), pivot))
    }

    /// Its name, version, description and examples.
    pub fn header(&self) -> &ContractHeader {
        &self.header
    }

    /// Its name, which is also the main table's.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// The schema of a record, as a value.
    pub fn root(&self) -> &ValueSchema {
        &self.root
    }

    /// One record's fields.
    pub fn record(&self) -> &StructSchema {
        self.root.ty.as_struct().expect("the root is built as a struct")
    }

    /// The fields of the primary key. Empty if there is none.
    pub fn key(&self) -> &[KeyField] {
        &self.key
    }

    /// The paths of those fields.
    pub fn key_paths(&self) -> Vec<String> {
        self.key.iter().map(|key| key.path(self.record())).collect()
    }

    /// The main table, then each detail table after its parent. A pivot has `values` and `present`.
    pub fn tables(&self) -> &[TableLayout] {
        &self.tables
    }

    /// The contract in its own language, with nothing left to resolve.
    pub fn to_document(&self) -> Document {
        self.build_document(Detail::Full)
    }

    /// The contract as YAML that compiles to the same contract. One with a check function has none,
    /// and neither has one with a default that is not a constant.
    pub fn to_yaml(&self) -> Result<String, DeclarationError> {
        let mut problems = Vec::new();
        for hook in self.hooks() {
            problems.push(format!(
                "YAML can't hold the check function `{hook}`, and would accept more without it"
            ));
        }
        for path in &self.dynamic_default_paths {
            problems.push(format!(
                "YAML can't hold the default function of `{path}`; \
                 if it returns a constant, declare that with `#[contract(default = ..)]`"
            ));
        }
        if problems.is_empty() {
            Ok(self.to_document().to_yaml())
        } else {
            Err(DeclarationError { problems })
        }
    }

    /// A SHA-256 of what the contract means: everything but Rust names, descriptions and examples.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(self.build_document(Detail::Fingerprint).to_string()))
    }
}

//! A lenient traversal of records, which notes each deviation from a contract and a fix for it.

use super::drift::ChangeSet;
use crate::constraints::{LengthBounds, Token};
use crate::formats::csv::CellDecoder;
use crate::json::{Cursor, SyntaxError};
use crate::model::{StructSchema, Type, UnknownPolicy, ValueSchema};
use crate::profile::ChangeKind::{
    BrokenBound, BrokenLine, BrokenRule, ChangedStructure, MissingKey, NewKey, NewNull,
};
use crate::profile::{
    Change, ChangeKind, SuggestedFix, ValueProfile, classify_violation, suggest_length_bound,
};
use crate::scan::TextRecord;
use crate::validate::{ValidationContext, read_lenient_token};
use crate::violation::path::{PathSegment, write_without_indices};
use crate::{Code, Contract, Violation};

pub(super) struct DriftDetector<'a> {
    contract: &'a Contract,
    changes: ChangeSet,
    context: ValidationContext,
    cells: CellDecoder,
    /// The input and line of the current record.
    source_name: &'a str,
    line: u64,
}

impl<'a> DriftDetector<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        Self {
            contract,
            changes: ChangeSet::default(),
            context: ValidationContext::default(),
            cells: CellDecoder::default(),
            source_name: "",
            line: 0,
        }
    }

    pub fn into_changes(self) -> ChangeSet {
        self.changes
    }

    pub fn inspect_record(&mut self, record: &TextRecord<'_>, source_name: &'a str) {
        if record.header.is_some_and(|header| record.text.as_ref().is_ok_and(|row| header.skips_row(row))) {
            return;
        }
        self.changes.record_count += 1;
        self.source_name = source_name;
        self.line = record.line;
        let root = self.contract.root();
        let mut buffer = String::new();
        let json = record.to_json(self.contract.record(), &mut self.cells, &mut buffer);
        let verdict = json
            .clone()
            .and_then(|json| self.context.validate_record(json, |reader| reader.validate_value(root)));
        let violations = verdict.as_ref().err().map_or(&[][..], |violations| violations);
        if let [violation] = violations
            && violation.path.is_empty()
        {
            return self.add_manual_change(BrokenLine, "", &violation.message);
        }
        // Dropped or kept unknown fields are the only drift that a valid record can have.
        if let Ok(json) = json
            && (verdict.is_err() || self.context.dropped_key_count() + self.context.kept_key_count() > 0)
        {
            // A syntax error is among `violations`.
            _ = self.inspect_value(json, root, "");
        }
        self.add_remaining_violations(violations, json.is_ok());
    }

    /// Adds what the traversal can't see: rules that span values, a row that has no JSON, and cells
    /// that could not be read.
    fn add_remaining_violations(&mut self, violations: &[Violation], has_json: bool) {
        let is_unreported = |violation: &&Violation| {
            !has_json
                || violation.path.split(['.', '[']).any(|name| name == StructSchema::EXTRA)
                || matches!(
                    violation.code,
                    Code::Check | Code::Overflow | Code::Unique | Code::RepeatedKey | Code::Partition
                )
        };
        let is_unreported_cell = |cell: &&Violation| {
            cell.code != Code::Type || violations.iter().all(|other| other.path != cell.path)
        };
        let unread_cells = std::mem::take(&mut self.cells.cell_violations);
        for violation in
            violations.iter().filter(is_unreported).chain(unread_cells.iter().filter(is_unreported_cell))
        {
            let mut path = String::new();
            write_without_indices(&violation.path, &mut path);
            self.add_manual_change(BrokenRule, &path, &violation.message);
        }
    }

    pub(super) fn add_change(
        &mut self,
        kind: ChangeKind,
        path: &str,
        message: &str,
        suggested_fix: SuggestedFix,
    ) {
        let change = Change {
            kind,
            path: path.to_owned(),
            count: 1,
            share: 0.0,
            source: self.source_name.to_owned(),
            line: self.line,
            message: message.to_owned(),
            suggested_fix,
        };
        self.changes.add_change(change, Some(self.changes.record_count));
    }

    pub(super) fn add_manual_change(&mut self, kind: ChangeKind, path: &str, message: &str) {
        self.add_change(kind, path, message, SuggestedFix::Manual);
    }

    /// `json` is one value in its input form.
    pub(super) fn inspect_value(
        &mut self,
        json: &str,
        schema: &ValueSchema,
        path: &str,
    ) -> Result<(), SyntaxError> {
        let mut buffer = String::new();
        let token = parse_token(json, &mut buffer)?;
        if !schema.encoded || token == Token::Null || schema.means_null(token) {
            return self.inspect_decoded_value(json, token, schema, path);
        }
        let Token::String(inner_json) = token else {
            let violation = token.make_type_violation("a string that holds JSON");
            self.add_manual_change(ChangedStructure, path, &violation.message);
            return Ok(());
        };
        match parse_token(inner_json, &mut String::new()) {
            Ok(inner_token) => self.inspect_decoded_value(inner_json, inner_token, schema, path)?,
            Err(error) => {
                self.add_manual_change(BrokenRule, path, &format!("the string is not JSON: {error}"))
            }
        }
        Ok(())
    }

    fn inspect_decoded_value(
        &mut self,
        json: &str,
        token: Token<'_>,
        schema: &ValueSchema,
        path: &str,
    ) -> Result<(), SyntaxError> {
        if token == Token::Null && !schema.nullable {
            let message = "null, in a field that is not nullable";
            self.add_change(NewNull, path, message, SuggestedFix::Flag("nullable"));
        } else if token == Token::Null || schema.means_null(token) {
            return Ok(());
        } else if let (Token::Object(object), Type::Struct(structure)) = (token, &schema.ty) {
            match structure.as_union() {
                Some(union) => self.inspect_union(object, structure, union, path)?,
                None => self.inspect_fields(object, structure, |_| true, path)?,
            }
        } else if let (Token::Array(array), Type::List(list)) = (token, &schema.ty) {
            self.inspect_elements(array, &list.element, list.lengths, path)?;
        } else if let (Token::Object(object), Type::Map(map)) = (token, &schema.ty) {
            self.inspect_elements(object, &map.value, map.lengths, path)?;
            visit_members(object, |key, _| {
                if let Err(violation) = map.keys.read(Token::String(key), &mut String::new()) {
                    self.add_manual_change(BrokenRule, path, &format!("a key: {}", violation.message));
                }
                Ok(())
            })?;
        } else {
            self.inspect_leaf(json, token, schema, path);
        }
        Ok(())
    }

    /// Inspects a scalar, or a value whose structure is not that of `schema`.
    fn inspect_leaf(&mut self, json: &str, token: Token<'_>, schema: &ValueSchema, path: &str) {
        if self.cells.cell_violations.iter().any(|cell| cell.path == path && cell.code != Code::Type) {
            return;
        }
        if let Err(violations) = self.context.validate_value(json, |reader| reader.validate_value(schema)) {
            let (kind, suggested_fix) = classify_violation(violations.first(), token, &schema.ty);
            self.add_change(kind, path, &violations.first().message, suggested_fix);
        }
    }

    /// Inspects the keys of `object`, and the fields of `structure`, whose names satisfy `is_included`.
    pub(super) fn inspect_fields(
        &mut self,
        object: &str,
        structure: &StructSchema,
        is_included: impl Fn(&str) -> bool,
        path: &str,
    ) -> Result<(), SyntaxError> {
        let mut is_absent = vec![true; structure.fields().len()];
        visit_members(object, |name, json| {
            if !is_included(name) {
                return Ok(());
            }
            let Some(index) = structure.find_field_index(name) else {
                self.add_new_field(name, json, structure.unknown(), path);
                return Ok(());
            };
            is_absent[index] = false;
            self.inspect_value(
                json,
                &structure.fields()[index].schema,
                &PathSegment::Key(name).append_to(path),
            )
        })?;
        for (index, field) in structure.fields().iter().enumerate() {
            if is_absent[index] && structure.requires_input(index) && is_included(&field.name) {
                let field_path = PathSegment::Key(&field.name).append_to(path);
                self.add_change(
                    MissingKey,
                    &field_path,
                    "a required field is absent",
                    SuggestedFix::Flag("optional"),
                );
            }
        }
        Ok(())
    }

    fn add_new_field(&mut self, name: &str, json: &str, policy: UnknownPolicy, parent_path: &str) {
        let (message, suggested_fix) = match policy {
            UnknownPolicy::Reject => {
                ("the contract has no such field", suggest_field(name, json, parent_path))
            }
            UnknownPolicy::Drop => ("the contract drops it", SuggestedFix::Unneeded),
            UnknownPolicy::Keep => ("the contract keeps it in `_extra`", SuggestedFix::Unneeded),
        };
        self.add_change(
            NewKey,
            &PathSegment::from_truncated_name(name).append_to(parent_path),
            message,
            suggested_fix,
        );
    }

    /// Inspects the elements of an array, or the values of a map.
    fn inspect_elements(
        &mut self,
        container: &str,
        element_schema: &ValueSchema,
        lengths: LengthBounds,
        path: &str,
    ) -> Result<(), SyntaxError> {
        let element_path = PathSegment::AnyIndex.append_to(path);
        let mut length = 0;
        visit_members(container, |_, json| {
            length += 1;
            self.inspect_value(json, element_schema, &element_path)
        })?;
        if let Err(violation) = lengths.check(length, "elements") {
            self.add_change(BrokenBound, path, &violation.message, suggest_length_bound(length, lengths));
        }
        Ok(())
    }
}

/// The token of `json`, which must be exactly one value. Each field decides whether a bare NaN is valid.
fn parse_token<'a>(json: &'a str, buffer: &'a mut String) -> Result<Token<'a>, SyntaxError> {
    let mut cursor = Cursor::new(json);
    let token = read_lenient_token(&mut cursor, buffer)?;
    cursor.expect_end().map(|()| token)
}

/// The fix that adds a field called `name`, with the value `json`, to the struct at `parent_path`.
fn suggest_field(name: &str, json: &str, parent_path: &str) -> SuggestedFix {
    let mut values = Box::<ValueProfile>::default();
    match values.observe_value(&mut Cursor::new(json), &mut String::new(), 0) {
        Ok(()) => SuggestedFix::Field { parent: parent_path.to_owned(), key: name.to_owned(), values },
        Err(_) => SuggestedFix::Manual,
    }
}

/// Calls `visit` with the name and the JSON of each member of an object, or with `""` and each element of an array.
pub(super) fn visit_members(
    container: &str,
    mut visit: impl FnMut(&str, &str) -> Result<(), SyntaxError>,
) -> Result<(), SyntaxError> {
    let mut cursor = Cursor::new(container);
    let mut name_buffer = String::new();
    let mut value_buffer = String::new();
    let is_object = cursor.peek() == b'{';
    let closing_bracket = if is_object { b'}' } else { b']' };
    let mut has_member = cursor.open_container(closing_bracket)?;
    while has_member {
        let name = if is_object { cursor.read_key(&mut name_buffer)? } else { "" };
        visit(name, cursor.skip_lenient_value(&mut value_buffer)?)?;
        has_member = cursor.has_next_member(closing_bracket)?;
    }
    Ok(())
}

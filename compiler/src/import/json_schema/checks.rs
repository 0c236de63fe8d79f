//! Converts the conditions on an object to checks on its struct, where expressions can state them.

use heck::ToSnakeCase;
use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::condition::{Condition, LocatedCondition};
use super::json_type::JsonType;
use super::predicate::Predicate;
use super::resolver::{Assumption, Verdict};
use super::schema::Schema;
use crate::compile_document;
use crate::draft::{Draft, to_contract_name};
use crate::import::importer::{format_field_access, format_literal, scale_number};
use crate::import::{Bound, list_bounds};
use crate::limits::MAX_EXPRESSION_TOKENS;

/// A test has at least three tokens, so an expression with more tests than this is too long.
const MAX_TESTS: usize = MAX_EXPRESSION_TOKENS / 3;

/// A non-null value that an expression can read.
#[derive(Clone, Copy)]
struct Subject<'d> {
    /// The expression for it, which is empty for the struct that has the check.
    access: &'d str,
    definition: &'d Draft,
}

/// Why a condition has no predicate.
enum CheckError {
    Inexpressible,
    /// The import fails.
    Refused(String),
}

impl From<String> for CheckError {
    fn from(message: String) -> Self {
        Self::Refused(message)
    }
}

type CheckResult = Result<Predicate, CheckError>;

impl<'a> SchemaConverter<'a> {
    /// The named checks for all of `conditions` other than the unsupported ones, unless one has no expression.
    pub(super) fn convert_checks(
        &mut self,
        all_of: &AllOf<'a>,
        conditions: &[LocatedCondition<'a>],
    ) -> Result<Option<Vec<(String, Document)>>, String> {
        let mut conditions = conditions.to_vec();
        conditions.retain(|(_, condition)| !matches!(condition, Condition::Unsupported(..)));
        if conditions.is_empty() || self.is_inside_json {
            return Ok(conditions.is_empty().then(Vec::new));
        }
        let mut names = all_of.list_property_names();
        if let Some(mentioned_names) = self.list_mentioned_names(&conditions, &all_of.assumption)? {
            names.retain(|name| mentioned_names.contains(name));
        }
        // These fields only give the checks their types. The struct converts them again, and reports their gaps.
        let checkpoint = self.importer.save_gaps();
        let structure =
            Draft::from_type("struct").with("unknown", if all_of.is_closed() { "reject" } else { "keep" });
        let structure = self.add_fields(structure, all_of, &names, Vec::new())?;
        self.importer.restore_gaps(checkpoint);

        let mut checks: Vec<(String, Document)> = Vec::new();
        for (pointer, condition) in &conditions {
            let subject = Subject { access: "", definition: &structure };
            let predicate = match self.build_predicate(condition, &all_of.assumption, subject) {
                Ok(predicate) if predicate == Predicate::from_bool(true) => continue,
                Ok(predicate) => predicate,
                Err(CheckError::Inexpressible) => return Ok(None),
                Err(CheckError::Refused(message)) => return Err(message),
            };
            let mut name = build_check_name(pointer);
            if checks.iter().any(|(existing, _)| *existing == name) {
                name = format!("{name}_{}", checks.len() + 1);
            }
            checks.push((name, Document::String(predicate.to_string())));
        }
        let mut contract = Draft::new_contract("wrapper", "1.0.0");
        contract.append(structure);
        contract.remove("type");
        contract.set("checks", Document::Object(checks.clone()));
        contract.assign_names();
        Ok(compile_document(&contract.to_document()).is_ok().then_some(checks))
    }

    fn build_predicate(
        &mut self,
        condition: &Condition<'a>,
        assumption: &Assumption<'a>,
        subject: Subject<'_>,
    ) -> CheckResult {
        let mut build_all = |conditions: &[Condition<'a>]| {
            conditions
                .iter()
                .map(|condition| self.build_predicate(condition, assumption, subject))
                .collect::<Result<Vec<_>, _>>()
        };
        let predicate = match condition {
            Condition::Constant(value) => Predicate::from_bool(*value),
            Condition::AllOf(conditions) => Predicate::all(build_all(conditions)?),
            Condition::AnyOf(conditions) => Predicate::any(build_all(conditions)?),
            Condition::OneOf(conditions) if conditions.len().pow(2) <= MAX_TESTS => {
                Predicate::one(&build_all(conditions)?)
            }
            Condition::Not(inner) => self.build_predicate(inner, assumption, subject)?.negate(),
            Condition::Present(name) => subject.build_presence_test(name)?,
            Condition::PropertyCount(schema) if assumption.get_tag_name().is_none() => {
                subject.build_count_test(schema)?
            }
            Condition::Schema(schema) => {
                self.build_schema_predicate(std::slice::from_ref(schema), assumption, subject)?
            }
            Condition::OneOf(_)
            | Condition::PropertyCount(_)
            | Condition::Contains(_)
            | Condition::Equals(_)
            | Condition::Unsupported(..) => {
                return Err(CheckError::Inexpressible);
            }
        };
        if predicate.count_tests() > MAX_TESTS { Err(CheckError::Inexpressible) } else { Ok(predicate) }
    }

    fn build_schema_predicate(
        &mut self,
        schemas: &[Schema<'a>],
        assumption: &Assumption<'a>,
        subject: Subject<'_>,
    ) -> CheckResult {
        self.importer.count_definition()?;
        let Some(all_of) = self.resolver.resolve(schemas, assumption)? else {
            return Ok(Predicate::from_bool(false));
        };
        let mut tests = Vec::new();
        if all_of.json_type() != JsonType::Object {
            tests.extend(subject.list_scalar_tests(&all_of)?);
        } else if all_of.constrains_other_properties()
            || all_of.counts_properties()
            || !all_of.discriminated.is_empty()
        {
            return Err(CheckError::Inexpressible);
        }
        for name in
            all_of.list_property_names().into_iter().filter(|_| all_of.json_type() == JsonType::Object)
        {
            if all_of.iter_required_names().any(|required| required == name) {
                tests.push(subject.build_presence_test(name)?);
            }
            let schemas: Vec<_> =
                all_of.schemas.iter().filter_map(|schema| schema.get_property(name)).collect();
            tests.push(self.build_property_predicate(&schemas, name, subject)?);
        }
        for (_, condition) in &all_of.conditions {
            tests.push(self.build_predicate(condition, assumption, subject)?);
        }
        Ok(Predicate::all(tests))
    }

    /// The predicate that the property `name` of `parent` is absent or satisfies `schemas`.
    fn build_property_predicate(
        &mut self,
        schemas: &[Schema<'a>],
        name: &str,
        parent: Subject<'_>,
    ) -> CheckResult {
        let mut verdicts = Vec::new();
        for json_type in JsonType::NON_NULL {
            verdicts.push(self.classify_all(schemas, json_type)?);
        }
        let null_verdict = self.classify_all(schemas, JsonType::Null)?;
        let common_verdict = verdicts.iter().all(|verdict| *verdict == verdicts[0]).then_some(verdicts[0]);
        if common_verdict == Some(Verdict::Always) && null_verdict == Verdict::Always {
            return Ok(Predicate::from_bool(true));
        }
        let Some((access, definition)) = parent.find_field(name)? else {
            return Ok(Predicate::from_bool(true));
        };
        let field = Subject { access: &access, definition };
        let value_test = match (common_verdict, field.get_json_type()) {
            (Some(verdict @ (Verdict::Always | Verdict::Never)), _) => {
                Predicate::from_bool(verdict == Verdict::Always)
            }
            (_, Some(json_type)) => {
                self.build_schema_predicate(schemas, &Assumption::Type(json_type), field)?
            }
            (_, None) => return Err(CheckError::Inexpressible),
        };
        let is_nullable = definition.get("nullable").is_some();
        let can_be_null = is_nullable || definition.get("optional").is_some();
        let is_null =
            if can_be_null { Predicate::from_call("is_null", &access) } else { Predicate::from_bool(false) };
        if !is_nullable || null_verdict != Verdict::Never {
            return Ok(Predicate::any([is_null, value_test]));
        }
        Ok(Predicate::any([
            parent.build_presence_test(name)?.negate(),
            Predicate::all([is_null.negate(), value_test]),
        ]))
    }
}

impl<'d> Subject<'d> {
    /// The one JSON type of its values, if expressions can compare them as JSON Schema does.
    fn get_json_type(self) -> Option<JsonType> {
        Some(match self.definition.get_str("type")? {
            "bool" => JsonType::Boolean,
            "string" | "enum" => JsonType::String,
            "list" => JsonType::Array,
            "struct" => JsonType::Object,
            "float64" | "decimal" => JsonType::Number,
            name if name.contains("int") => JsonType::Number,
            _ => return None,
        })
    }

    /// The access and the definition of the field `name`, or `None` if the struct rejects such a property.
    fn find_field(self, name: &str) -> Result<Option<(String, &'d Draft)>, CheckError> {
        match self.definition.get_nested("fields").and_then(|fields| fields.get_nested(name)) {
            Some(field) if self.access.is_empty() => Ok(Some((format_field_access(name), field))),
            Some(field) => Ok(Some((format!("{}.{}", self.access, format_field_access(name)), field))),
            None if self.definition.get_str("unknown") == Some("reject") => Ok(None),
            None => Err(CheckError::Inexpressible),
        }
    }

    fn build_presence_test(self, name: &str) -> CheckResult {
        Ok(match self.find_field(name)? {
            None => Predicate::from_bool(false),
            Some((_, field)) if field.get("optional").is_none() => Predicate::from_bool(true),
            Some((access, field)) if field.get("nullable").is_none() => {
                Predicate::from_call("is_null", &access).negate()
            }
            Some((access, _)) => Predicate::from_call("is_present", &access),
        })
    }

    /// The test for the `minProperties` and `maxProperties` of `schema`, if they are at most 1 or exclude nothing.
    fn build_count_test(self, schema: &Schema<'_>) -> CheckResult {
        let fields = self
            .definition
            .get_nested("fields")
            .filter(|_| self.definition.get_str("unknown") == Some("reject"));
        let names = fields.ok_or(CheckError::Inexpressible)?.list_keys();
        let tests = names.iter().map(|name| self.build_presence_test(name)).collect::<Result<Vec<_>, _>>()?;
        let get_bound = |keyword| usize::try_from(scale_number(schema.get(keyword)?, 0)?.0).ok();
        let max = get_bound("maxProperties").filter(|&max| max < tests.len());
        match (get_bound("minProperties").unwrap_or(0), max) {
            (1, None) => Ok(Predicate::any(tests)),
            (1, Some(1)) if tests.len().pow(2) <= MAX_TESTS => Ok(Predicate::one(&tests)),
            (min, None) if min == tests.len() => Ok(Predicate::all(tests)),
            _ => Err(CheckError::Inexpressible),
        }
    }

    /// The tests for the keywords of `all_of`, which is not about an object.
    fn list_scalar_tests(self, all_of: &AllOf<'_>) -> Result<Vec<Predicate>, CheckError> {
        let json_type = all_of.json_type();
        let is_bound =
            |keyword: &str| keyword.to_lowercase().contains("min") || keyword.to_lowercase().contains("max");
        let is_integer_column = self.definition.get_str("type").is_some_and(|name| name.contains("int"));
        if json_type.keywords().iter().any(|keyword| !is_bound(keyword) && all_of.has_keyword(keyword))
            || json_type == JsonType::Number
                && !is_integer_column
                && all_of.schemas.iter().any(Schema::requires_integer)
        {
            return Err(CheckError::Inexpressible);
        }
        let mut tests = Vec::new();
        if let Some(mut values) = all_of.intersect_value_lists() {
            // Comparing an enum with a string that it doesn't list is a contract error.
            values.retain(|value| {
                self.definition.get("values").is_none_or(|listed| listed.items().contains(value))
            });
            tests.push(Predicate::any(
                values.iter().map(|value| {
                    Predicate::from_comparison(self.access, ["==", "!="], &format_literal(value))
                }),
            ));
        }
        let (measure, suffix) = match json_type {
            JsonType::String => (format!("len({})", self.access), "Length"),
            JsonType::Array => (format!("len({})", self.access), "Items"),
            JsonType::Number => (self.access.to_owned(), "imum"),
            JsonType::Null | JsonType::Boolean | JsonType::Object => return Ok(tests),
        };
        for schema in &all_of.schemas {
            let get_keyword = |keyword: &str| match keyword.strip_suffix("imum") {
                Some(prefix @ ("min" | "max")) => schema.get(&format!("{prefix}{suffix}")),
                _ => schema.get(keyword).filter(|_| json_type == JsonType::Number),
            };
            for Bound { key, value, .. } in list_bounds(get_keyword) {
                let operators = match key {
                    "min" => [">=", "<"],
                    "max" => ["<=", ">"],
                    "exclusive_min" => [">", "<="],
                    _ => ["<", ">="],
                };
                tests.push(Predicate::from_comparison(&measure, operators, &format_literal(value)));
            }
        }
        Ok(tests)
    }
}

/// A name from the keyword at `pointer`, such as `one_of` or `card_dependencies`.
fn build_check_name(pointer: &str) -> String {
    let mut segments = pointer.rsplit('/');
    let last = segments.next().unwrap_or_default();
    match segments.next() {
        Some(keyword) if keyword.starts_with("dependen") => {
            format!("{}_dependencies", to_contract_name(last))
        }
        _ if matches!(last, "then" | "else") => format!("if_{last}"),
        _ => last.to_snake_case(),
    }
}

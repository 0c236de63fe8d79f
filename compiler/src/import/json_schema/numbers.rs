//! Converts a number to an integer, a decimal or a float.

use indenture_runtime::constraints::{DecimalConstraints, IntWidth, MultipleOf};
use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::schema::Schema;
use crate::draft::Draft;
use crate::import::importer::{join_pointer, scale_number};
use crate::import::{BOUND_KEYWORDS, Bound, list_bounds};

const MAX_PRECISION: u32 = DecimalConstraints::MAX_PRECISION;

impl SchemaConverter<'_> {
    /// `values` are the only ones that the number can have, if they are known.
    pub(super) fn convert_number(&mut self, all_of: &AllOf<'_>, values: Option<&[&Document]>) -> Draft {
        let mut draft = Draft::from_type("float64");
        let integer_schema = all_of.schemas.iter().find(|schema| schema.requires_integer());
        let is_integer = |value: &&Document| matches!(scale_number(value, 0), Some((_, true)));
        let has_only_integers =
            integer_schema.is_some() || values.is_some_and(|values| values.iter().all(is_integer));
        let mut step = has_only_integers.then_some(Step { units: 1, scale: 0 });
        for (pointer, divisor) in all_of.find_all("multipleOf") {
            let divisor_step = Step::parse(divisor);
            match divisor_step
                .and_then(|divisor| step.map_or(Some(divisor), |step| step.find_common_multiple(divisor)))
            {
                Some(common) => step = Some(common),
                None => self.importer.report_unenforced(&mut draft, &pointer, divisor),
            }
        }
        let format = all_of
            .find_string("format")
            .filter(|_| all_of.schemas.iter().any(|schema| schema.dialect.is_openapi));
        let mut limit = None;
        match step {
            None if format == Some("float") => draft.set("type", "float32"),
            None => {}
            Some(Step { scale: 0, .. }) if let Some(width) = find_integer_type(all_of, values, format) => {
                draft.set("type", width.name());
                // Before draft 6, `1.0` was not an integer.
                if integer_schema.is_none_or(|schema: &Schema<'_>| schema.dialect.version > 4) {
                    draft.set("coerce", "numbers");
                }
            }
            Some(Step { scale, .. }) => {
                draft.set("type", "decimal");
                draft.set("precision", MAX_PRECISION as usize);
                draft.set("scale", scale as usize);
                limit = Some((scale, DecimalConstraints::new(MAX_PRECISION, scale).bounds));
            }
        }
        for schema in &all_of.schemas {
            for Bound { keyword, key, value } in list_bounds(|keyword| schema.get(keyword)) {
                // A bound beyond the widest column type excludes nothing that could be stored.
                let is_beyond_type = limit.is_some_and(|(scale, bounds)| {
                    scale_number(value, scale).is_some_and(|(units, _)| {
                        if key.ends_with("max") { units > bounds.max } else { units < bounds.min }
                    })
                });
                if !is_beyond_type {
                    self.importer.add_bound(&mut draft, key, value, &join_pointer(&schema.pointer, keyword));
                }
            }
        }
        if let Some(Step { units: units @ 2.., scale }) = step {
            let pointer = join_pointer(all_of.get_pointer(), "multipleOf");
            self.importer.add_constraint(&mut draft, "multiple_of", Document::scaled(units, scale), &pointer);
        }
        draft
    }
}

/// The positive divisor `units` / 10^`scale`, with the smallest scale.
#[derive(Clone, Copy)]
struct Step {
    units: i128,
    scale: u32,
}

impl Step {
    fn parse(divisor: &Document) -> Option<Self> {
        let Document::Number(digits) = divisor else { return None };
        let divisor = (0..MAX_PRECISION).find_map(|scale| MultipleOf::parse(digits, scale))?;
        Some(Self { units: divisor.units(), scale: divisor.scale() })
    }

    /// The least common multiple, unless it overflows.
    fn find_common_multiple(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let left = self.units.checked_mul(10_i128.pow(scale - self.scale))?;
        let right = other.units.checked_mul(10_i128.pow(scale - other.scale))?;
        let (mut divisor, mut remainder) = (left, right);
        while remainder != 0 {
            (divisor, remainder) = (remainder, divisor % remainder);
        }
        Self::parse(&Document::scaled((left / divisor).checked_mul(right)?, scale))
    }
}

/// The integer type that can represent every bound of `all_of` and each of `values`. `format` is OpenAPI's.
fn find_integer_type(
    all_of: &AllOf<'_>,
    values: Option<&[&Document]>,
    format: Option<&str>,
) -> Option<IntWidth> {
    let truncate = |number| Some(scale_number(number, 0)?.0);
    let bounds = BOUND_KEYWORDS.iter().flat_map(|keyword| all_of.iter_values(keyword));
    let integers: Vec<_> =
        bounds.chain(values.unwrap_or_default().iter().copied()).filter_map(truncate).collect();
    let is_non_negative = all_of.iter_values("minimum").filter_map(truncate).any(|min| min >= 0);
    let unsigned = is_non_negative.then_some(IntWidth { bits: 64, signed: false });
    let candidates = [format.and_then(IntWidth::from_name), Some(IntWidth::I64), unsigned];
    candidates
        .into_iter()
        .flatten()
        .find(|width| integers.iter().all(|&integer| width.limits().contains(integer)))
}

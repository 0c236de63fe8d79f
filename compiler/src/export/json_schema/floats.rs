//! The bounds of floats, which are compared after rounding.

use indenture_runtime::constraints::{FloatBound, FloatConstraints};
use indenture_runtime::json::Document;

use super::{Keywords, SchemaBuilder};
use crate::sample::float_to_json;

impl SchemaBuilder {
    pub(super) fn convert_float(&mut self, constraints: &FloatConstraints, path: &str) -> Keywords {
        let FloatConstraints { is_float32, min, max, multiple_of, coerce: _, non_finite: _ } = constraints;
        let (min_value, max_value) = constraints.get_finite_range();
        if *is_float32
            || !(constraints.is_in_exact_integer_range(min_value)
                && constraints.is_in_exact_integer_range(max_value))
        {
            self.add_loss(path, "how a number is rounded to a float");
        }
        let mut keywords = self.convert_divisor(*multiple_of, path);
        if let Some(bound) = min {
            keywords.extend(convert_float_bound(
                bound,
                *is_float32,
                ["minimum", "exclusiveMinimum"],
                f32::next_down,
            ));
        }
        if let Some(bound) = max {
            keywords.extend(convert_float_bound(
                bound,
                *is_float32,
                ["maximum", "exclusiveMaximum"],
                f32::next_up,
            ));
        }
        keywords
    }
}

/// `step_outward` returns the next `f32` on the excluded side of `bound`.
fn convert_float_bound(
    bound: &FloatBound,
    is_float32: bool,
    [inclusive_keyword, exclusive_keyword]: [&'static str; 2],
    step_outward: fn(f32) -> f32,
) -> Option<(&'static str, Document)> {
    let FloatBound { value, exclusive, integer } = bound;
    let get_keyword = |is_exclusive| if is_exclusive { exclusive_keyword } else { inclusive_keyword };
    if !is_float32 && let Some(integer) = integer {
        return Some((get_keyword(integer.exclusive), Document::Number(integer.digits.clone())));
    }
    // A `float32` is rounded before it is compared, so every number that rounds to the bound is accepted.
    let half_step = (f64::from(step_outward(*value as f32)) - value) / 2.0;
    let tolerance = if is_float32 && !exclusive && half_step.is_finite() { half_step } else { 0.0 };
    Some((get_keyword(*exclusive), float_to_json(&FloatConstraints::default(), value + tolerance)?))
}

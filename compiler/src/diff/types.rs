//! Changes to a type and its constraints.
//!
//! Each constraint struct is destructured without `..`, so that a new constraint is a compile error here.

use indenture_runtime::constraints::{
    BinaryConstraints, Bounds, DecimalConstraints, EnumValues, FloatConstraints, IntConstraints,
    LengthBounds, MultipleOf, StringConstraints,
};
use indenture_runtime::json::Document;
use indenture_runtime::model::{ListSchema, MapSchema, Type, UnknownPolicy};

use super::differ::{ContractDiffer, Location, have_same_order};
use super::rules::*;
use super::widening::accepts_all_values;
use crate::rust::names;
use crate::sample::compute_possible_lengths;

impl<'a> ContractDiffer<'a> {
    pub fn compare_types(
        &mut self,
        location: &Location<'a>,
        old: &'a Type,
        new: &'a Type,
        parent_policies: [UnknownPolicy; 2],
    ) {
        match (old, new) {
            (Type::Bool { coerce: _ }, Type::Bool { .. }) => {}
            (Type::Json(old), Type::Json(new)) => self.compare_json(location, old, new),
            (Type::Int(old), Type::Int(new)) if old.width == new.width => {
                self.compare_integers(location, old, new)
            }
            (Type::Decimal(old), Type::Decimal(new))
                if old.precision == new.precision && old.scale == new.scale =>
            {
                self.compare_decimals(location, old, new);
            }
            (Type::Temporal(old), Type::Temporal(new)) if old.kind == new.kind => {
                self.compare_temporals(location, old, new)
            }
            (Type::Float(old), Type::Float(new)) if old.is_float32 == new.is_float32 => {
                self.compare_floats(location, old, new)
            }
            (Type::String(old), Type::String(new)) => self.compare_strings(location, old, new, ""),
            (Type::Binary(BinaryConstraints { lengths }), Type::Binary(new)) => {
                self.compare_lengths(location, *lengths, new.lengths, "")
            }
            (Type::Enum(old), Type::Enum(new)) => self.compare_enums(location, old, new),
            (Type::Struct(old), Type::Struct(new)) => {
                self.compare_structs(location, old, new, parent_policies)
            }
            (Type::List(old), Type::List(new)) => self.compare_lists(location, old, new, parent_policies),
            (Type::Map(old), Type::Map(new)) => self.compare_maps(location, old, new, parent_policies),
            (
                Type::Bool { .. }
                | Type::Int(_)
                | Type::Float(_)
                | Type::Decimal(_)
                | Type::String(_)
                | Type::Binary(_)
                | Type::Enum(_)
                | Type::Temporal(_)
                | Type::Struct(_)
                | Type::List(_)
                | Type::Map(_)
                | Type::Json(_),
                _,
            ) => return self.report_type_change(location, old, new),
        }
        self.compare_permissive_flag(location, "coerce", old.coerces(), new.coerces());
    }

    fn report_type_change(&mut self, location: &Location<'a>, old: &Type, new: &Type) {
        let message = format!("it was {}, and is now {}", format_type(old), format_type(new));
        if self.is_pivot() || !accepts_all_values(old, new) {
            self.report_with_witness(&TYPE_CHANGED, location, message);
            return;
        }
        // Rules see the same values in another integer type, but floats and `json` compare differently.
        let is_read_by_rule = location.is_read_by_rule && !matches!(new, Type::Int(_));
        self.report_stored_value_change(
            &TYPE_WIDENED,
            &Location { is_read_by_rule, ..location.clone() },
            message,
        );
        if let [Some(old_schema), Some(new_schema)] = location.schemas {
            self.compare_cell_syntax(location, old_schema, new_schema);
            self.compare_input_types(location, old_schema, new_schema);
        }
    }

    fn compare_integers(&mut self, location: &Location<'a>, old: &IntConstraints, new: &IntConstraints) {
        let IntConstraints { width: _, bounds, multiple_of, coerce, coerce_numbers } = *old;
        self.compare_divisors(location, multiple_of, new.multiple_of);
        if coerce == new.coerce {
            self.compare_permissive_flag(location, "coerce: numbers", coerce_numbers, new.coerce_numbers);
        }
        self.compare_unit_bounds(location, bounds, new.bounds, |units| units.to_string());
    }

    fn compare_decimals(
        &mut self,
        location: &Location<'a>,
        old: &DecimalConstraints,
        new: &DecimalConstraints,
    ) {
        let DecimalConstraints { precision: _, scale, bounds, multiple_of, coerce: _ } = *old;
        self.compare_divisors(location, multiple_of, new.multiple_of);
        self.compare_unit_bounds(location, bounds, new.bounds, |units| {
            Document::scaled(units, scale).to_string()
        });
    }

    fn compare_divisors(
        &mut self,
        location: &Location<'a>,
        old: Option<MultipleOf>,
        new: Option<MultipleOf>,
    ) {
        let [old_text, new_text] = [old, new].map(|divisor| Some(divisor?.to_document().to_string()));
        let rule = match (old, new) {
            (Some(old), Some(new)) if old != new && old.divides(new) => &BOUND_TIGHTENED,
            (Some(old), Some(new)) if old != new && new.divides(old) => &BOUND_LOOSENED,
            _ => {
                return self.compare_setting(
                    location,
                    "multiple_of",
                    [old_text.as_deref(), new_text.as_deref()],
                );
            }
        };
        let [old_text, new_text] = [old_text, new_text].map(Option::unwrap_or_default);
        self.report_with_witness(
            rule,
            location,
            format!("`multiple_of` was {old_text}, and is now {new_text}"),
        );
    }

    fn compare_floats(&mut self, location: &Location<'a>, old: &FloatConstraints, new: &FloatConstraints) {
        let FloatConstraints { is_float32, non_finite, multiple_of, min: _, max: _, coerce: _ } = *old;
        self.compare_divisors(location, multiple_of, new.multiple_of);
        self.compare_permissive_flag(location, "non_finite", non_finite, new.non_finite);
        let allows_infinity = non_finite && new.non_finite;
        let get_range = |constraints: &FloatConstraints| {
            let (min, max) = constraints.get_finite_range();
            [
                if allows_infinity && constraints.min.is_none() { f64::NEG_INFINITY } else { min },
                if allows_infinity && constraints.max.is_none() { f64::INFINITY } else { max },
            ]
        };
        let format_value =
            |value: f64| if is_float32 { format!("{:?}", value as f32) } else { format!("{value:?}") };
        self.compare_ranges(location, ["min", "max"], get_range(old), get_range(new), format_value);
    }

    /// `key_prefix` qualifies the contract keys in messages, as in `keys.pattern`.
    fn compare_strings(
        &mut self,
        location: &Location<'a>,
        old: &StringConstraints,
        new: &StringConstraints,
        key_prefix: &str,
    ) {
        let StringConstraints { non_blank, lengths, pattern, format, normalize, coerce: _ } = old;
        if *lengths != new.lengths {
            if *pattern == new.pattern && *format == new.format && *non_blank == new.non_blank {
                // Ignore the lengths that the other constraints exclude in both contracts.
                let [old_lengths, new_lengths] =
                    [old, new].map(|constraints| compute_possible_lengths(constraints, None));
                self.compare_lengths(location, old_lengths, new_lengths, key_prefix);
            } else {
                self.compare_lengths(location, *lengths, new.lengths, key_prefix);
            }
        }
        let non_blank_settings = [*non_blank, new.non_blank].map(|is_set| is_set.then_some("true"));
        self.compare_setting(location, &format!("{key_prefix}non_blank"), non_blank_settings);
        let patterns = [pattern, &new.pattern].map(|pattern| Some(pattern.as_ref()?.as_str()));
        self.compare_setting(location, &format!("{key_prefix}pattern"), patterns);
        let formats = [*format, new.format].map(|format| Some(format?.name()));
        self.compare_setting(location, &format!("{key_prefix}format"), formats);
        if normalize.len() != new.normalize.len()
            || !normalize.iter().all(|normalizer| new.normalize.contains(normalizer))
        {
            let message = format!("`{key_prefix}normalize` differs");
            let change = self.report_stored_value_change(&NORMALIZER_CHANGED, location, message);
            change.breaks.producers |= new.pattern.is_some() || new.lengths != LengthBounds::default();
        }
    }

    fn compare_lists(
        &mut self,
        location: &Location<'a>,
        old: &'a ListSchema,
        new: &'a ListSchema,
        parent_policies: [UnknownPolicy; 2],
    ) {
        self.compare_lengths(location, old.lengths, new.lengths, "");
        self.compare_setting(location, "unique", [old, new].map(|list| list.is_unique().then_some("true")));
        let mut element_location = location.enter_element(&old.element, &new.element);
        element_location.is_in_unique_list |= old.is_unique() && new.is_unique();
        self.compare_schemas(&element_location, &old.element, &new.element, parent_policies);
    }

    fn compare_maps(
        &mut self,
        location: &Location<'a>,
        old: &'a MapSchema,
        new: &'a MapSchema,
        parent_policies: [UnknownPolicy; 2],
    ) {
        let MapSchema { keys, value, lengths } = old;
        self.compare_lengths(location, *lengths, new.lengths, "");
        // The check for duplicate keys reads the normalized keys.
        self.compare_strings(
            &Location { is_read_by_rule: true, ..location.clone() },
            keys,
            &new.keys,
            "keys.",
        );
        self.compare_schemas(&location.enter_element(value, &new.value), value, &new.value, parent_policies);
    }

    fn compare_enums(&mut self, location: &Location<'a>, old: &EnumValues, new: &EnumValues) {
        let are_metrics = self.old.pivot().is_some_and(|pivot| std::ptr::eq(pivot.metrics, old));
        let is_pivot = self.is_pivot();
        let [old_values, new_values] =
            [old, new].map(|enum_values| enum_values.values().iter().map(String::as_str).collect::<Vec<_>>());
        let removed_values: Vec<_> =
            old_values.iter().copied().filter(|value| new.find_index(value).is_none()).collect();
        let added_values: Vec<_> =
            new_values.iter().copied().filter(|value| old.find_index(value).is_none()).collect();
        let removed_rule = if are_metrics { &METRIC_REMOVED } else { &ENUM_VALUE_REMOVED };
        let added_rule = if are_metrics { &METRIC_ADDED } else { &ENUM_VALUE_ADDED };
        for (rule, values, action) in
            [(removed_rule, &removed_values, "removed"), (added_rule, &added_values, "added")]
        {
            if !values.is_empty() {
                let verb = if values.len() == 1 { "was" } else { "were" };
                let message = format!("`{}` {verb} {action}", values.join("`, `"));
                self.report_with_witness(rule, location, message).breaks.producers |= is_pivot;
            }
        }
        if location.is_read_by_rule
            && let Some(value) = added_values.iter().find(|value| self.reinterprets_cell(location, value))
        {
            let message = format!(
                "the CSV cell `{value}` is now stored verbatim, so a rule that reads it can reject it"
            );
            self.report(&CSV_CELL_REJECTED, &location.path, message);
        }
        if !have_same_order(&old_values, &new_values) {
            let change = self.report(&ENUM_REORDERED, &location.path, "the values are in a different order");
            change.breaks.producers = is_pivot;
        }
        let derive_rust_name = if are_metrics { names::to_field_name } else { names::to_type_name };
        for old_value in old.iter() {
            let Some(new_index) = new.find_index(&old_value.value) else { continue };
            let new_value = &new[new_index];
            self.compare_descriptions(&location.path, &old_value.description, &new_value.description);
            if old_value.rust != new_value.rust {
                let rust_names = [old_value, new_value]
                    .map(|variant| variant.rust.clone().or_else(|| derive_rust_name(&variant.value)));
                self.compare_rust_names(&location.path, rust_names);
            }
        }
    }

    /// Compares the old and the new setting of an optional constraint whose settings have no order.
    pub(super) fn compare_setting(
        &mut self,
        location: &Location<'a>,
        key: &str,
        settings: [Option<&str>; 2],
    ) {
        let (rule, message) = match settings {
            [None, Some(new)] => (&RULE_ADDED, format!("`{key}: {new}` was added")),
            [Some(_), None] => (&RULE_REMOVED, format!("`{key}` was removed")),
            [Some(old), Some(new)] if old != new => {
                (&RULE_CHANGED, format!("`{key}` was `{old}`, and is now `{new}`"))
            }
            [Some(_), Some(_)] | [None, None] => return,
        };
        self.report_with_witness(rule, location, message);
    }

    /// Compares a flag that accepts more values when it is set.
    fn compare_permissive_flag(&mut self, location: &Location<'a>, key: &str, was_set: bool, is_set: bool) {
        if was_set && !is_set {
            self.report_with_witness(&RULE_ADDED, location, format!("`{key}` was removed"));
        } else if is_set && !was_set {
            self.report_with_witness(&RULE_REMOVED, location, format!("`{key}` was added"));
        }
    }

    pub(super) fn compare_unit_bounds(
        &mut self,
        location: &Location<'a>,
        old: Bounds,
        new: Bounds,
        format_units: impl Fn(i128) -> String,
    ) {
        self.compare_ranges(location, ["min", "max"], [old.min, old.max], [new.min, new.max], format_units);
    }

    fn compare_lengths(
        &mut self,
        location: &Location<'a>,
        old: LengthBounds,
        new: LengthBounds,
        key_prefix: &str,
    ) {
        let format_length =
            |length: usize| if length == usize::MAX { "unlimited".to_owned() } else { length.to_string() };
        let min_key = format!("{key_prefix}min_length");
        let max_key = format!("{key_prefix}max_length");
        self.compare_ranges(
            location,
            [&min_key, &max_key],
            [old.min, old.max],
            [new.min, new.max],
            format_length,
        );
    }

    fn compare_ranges<T: PartialOrd + Copy>(
        &mut self,
        location: &Location<'a>,
        [min_key, max_key]: [&str; 2],
        [old_min, old_max]: [T; 2],
        [new_min, new_max]: [T; 2],
        format_value: impl Fn(T) -> String,
    ) {
        for (key, old, new, is_tighter) in
            [(min_key, old_min, new_min, new_min > old_min), (max_key, old_max, new_max, new_max < old_max)]
        {
            if old != new {
                let rule = if is_tighter { &BOUND_TIGHTENED } else { &BOUND_LOOSENED };
                let message = format!("`{key}` was {}, and is now {}", format_value(old), format_value(new));
                self.report_with_witness(rule, location, message);
            }
        }
    }
}

/// Formats `ty` for a message, including the parameters of a decimal or a temporal type.
fn format_type(ty: &Type) -> String {
    match ty {
        Type::Decimal(_) | Type::Temporal(_) => ty.column_type().to_string().to_lowercase(),
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Float(_)
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_)
        | Type::Json(_) => ty.name().to_owned(),
    }
}

//! Serializes the constraints of each scalar type. The caller writes `coerce: true`, which several types share.

use super::{Detail, MappingBuilder};
use crate::constraints::{
    Bounds, DecimalConstraints, EnumValue, EnumValues, FloatConstraints, IntConstraints, LengthBounds,
    MultipleOf, NamedZone, Pattern, StringConstraints, StringFormat, TemporalConstraints, TemporalFormat,
    TemporalKind, TimeUnit,
};
use crate::json::Document;

impl MappingBuilder {
    /// Writes each end of `bounds` that is narrower than `limits`, the range of the type.
    fn write_bounds(&mut self, bounds: Bounds, limits: Bounds, format_bound: impl Fn(i128) -> Document) {
        let Bounds { min, max } = bounds;
        self.insert_optional("min", (min > limits.min).then(|| format_bound(min)));
        self.insert_optional("max", (max < limits.max).then(|| format_bound(max)));
    }

    pub(super) fn write_length_bounds(&mut self, LengthBounds { min, max }: LengthBounds) {
        self.insert_optional("min_length", (min > 0).then_some(min));
        self.insert_optional("max_length", (max < usize::MAX).then_some(max));
    }

    pub(super) fn write_int_constraints(&mut self, constraints: &IntConstraints) {
        let IntConstraints { width, bounds, multiple_of, coerce_numbers, coerce: _ } = *constraints;
        self.insert_optional("coerce", coerce_numbers.then_some("numbers"));
        self.write_bounds(bounds, width.limits(), |units| Document::scaled(units, 0));
        self.insert_optional("multiple_of", multiple_of.map(MultipleOf::to_document));
    }

    pub(super) fn write_float_constraints(&mut self, constraints: &FloatConstraints) {
        let FloatConstraints { min, max, multiple_of, non_finite, is_float32: _, coerce: _ } = constraints;
        for (bound, inclusive_key, exclusive_key) in
            [(min, "min", "exclusive_min"), (max, "max", "exclusive_max")]
        {
            let Some(bound) = bound else { continue };
            let mut digits = String::new();
            if self.detail == Detail::Fingerprint {
                // Published fingerprints hash the rounded bound.
                constraints.write_json(bound.value, &mut digits);
            } else {
                constraints.write_bound(bound, &mut digits);
            }
            let key = if bound.is_declared_exclusive() { exclusive_key } else { inclusive_key };
            self.insert(key, Document::Number(digits));
        }
        self.insert_flag("non_finite", *non_finite);
        self.insert_optional("multiple_of", multiple_of.map(MultipleOf::to_document));
    }

    pub(super) fn write_decimal_constraints(&mut self, constraints: &DecimalConstraints) {
        let DecimalConstraints { precision, scale, bounds, multiple_of, coerce: _ } = *constraints;
        self.insert("precision", precision as usize);
        self.insert("scale", scale as usize);
        let limits = DecimalConstraints::new(precision, scale).bounds;
        self.write_bounds(bounds, limits, |units| Document::scaled(units, scale));
        self.insert_optional("multiple_of", multiple_of.map(MultipleOf::to_document));
    }

    pub(super) fn write_string_constraints(&mut self, constraints: &StringConstraints) {
        let StringConstraints { normalize, format, non_blank, lengths, pattern, coerce: _ } = constraints;
        let mut normalizers = normalize.clone();
        normalizers.sort();
        self.insert_list("normalize", normalizers.into_iter().map(<&str>::from));
        self.insert_optional("format", format.map(StringFormat::name));
        self.insert_flag("non_blank", *non_blank);
        self.write_length_bounds(*lengths);
        self.insert_optional("pattern", pattern.as_ref().map(Pattern::as_str));
    }

    /// Writes a list, or a mapping if any value has a Rust name or a description.
    pub(super) fn write_enum_values(&mut self, key: &str, enum_values: &EnumValues) {
        let mut entries = Vec::new();
        for EnumValue { value, rust, description } in enum_values.iter() {
            let annotations = self.build_nested(|nested| {
                nested.insert_rust_name("rust", rust);
                nested.insert_description(description);
            });
            entries.push((value.clone(), annotations));
        }
        if entries.iter().all(|(_, annotations)| annotations.entries().is_empty()) {
            self.insert_list(key, enum_values.values().iter().map(String::as_str));
        } else {
            self.insert(key, Document::Object(entries));
        }
    }

    pub(super) fn write_temporal_constraints(&mut self, constraints: &TemporalConstraints) {
        let TemporalConstraints { kind, format, bounds, zone, coerce: _ } = constraints;
        if let TemporalKind::Datetime { unit, .. } | TemporalKind::Duration { unit } = *kind {
            self.insert_optional("unit", (unit != TimeUnit::Microseconds).then(|| <&str>::from(unit)));
        }
        let is_local = matches!(kind, TemporalKind::Datetime { utc: false, .. });
        self.insert_optional("zone", zone.as_ref().map(NamedZone::name).or(is_local.then_some("none")));
        let to_document = |format: &TemporalFormat| Document::String(format.to_string());
        match format {
            TemporalFormat::Iso => {}
            TemporalFormat::Epoch { .. } | TemporalFormat::Strftime(_) => {
                self.insert("format", to_document(format))
            }
            TemporalFormat::List(formats) => self.insert_list("format", formats.iter().map(to_document)),
        }
        self.write_bounds(*bounds, kind.limits(), |units| Document::String(kind.format_value(units)));
    }
}

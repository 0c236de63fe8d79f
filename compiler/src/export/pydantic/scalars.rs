//! The annotations of numbers, strings and temporal values.
//!
//! Each constraint struct is destructured without `..`, so that a new constraint is a compile error here.

use indenture_runtime::constraints::{
    DecimalConstraints, FloatConstraints, IntConstraints, MultipleOf, Normalizer, StringConstraints,
    StringFormat, TemporalConstraints, TemporalFormat, TemporalKind, TimeUnit,
};
use indenture_runtime::json::Document;

use super::ModuleBuilder;
use super::annotation::Annotation;
use crate::export::python::format_string;

const UUID_PATTERN: &str = "^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$";
const IPV4_PATTERN: &str =
    r"^((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\.){3}(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])$";
const HOSTNAME_PATTERN: &str =
    r"^[[:alnum:]]([[:alnum:]-]{0,61}[[:alnum:]])?(\.[[:alnum:]]([[:alnum:]-]{0,61}[[:alnum:]])?)*$";
const DATE_PATTERN: &str = r"\d{4}-\d\d-\d\d";
const MINUTE_PATTERN: &str = r"([01]\d|2[0-3]):[0-5]\d";

pub(super) fn convert_integer(constraints: &IntConstraints) -> Annotation {
    let IntConstraints { width: _, bounds, multiple_of, coerce: _, coerce_numbers: _ } = constraints;
    let mut annotation = Annotation::new("int");
    annotation.add_argument("ge", bounds.min);
    annotation.add_argument("le", bounds.max);
    add_divisor(&mut annotation, *multiple_of);
    if constraints.accepts_any_notation() {
        annotation.with_validator("_coerce_integral_float()")
    } else {
        annotation
    }
}

impl ModuleBuilder {
    pub(super) fn convert_float(&mut self, constraints: &FloatConstraints, path: &str) -> Annotation {
        let FloatConstraints { is_float32, min, max, multiple_of, coerce: _, non_finite } = constraints;
        let (min_value, max_value) = constraints.get_finite_range();
        if *is_float32
            || ![min_value, max_value].iter().all(|&value| constraints.is_in_exact_integer_range(value))
        {
            self.add_loss(path, "how a number is rounded to a float");
        }
        let mut annotation = Annotation::new("float");
        for (bound, inclusive_name, exclusive_name) in [(min, "ge", "gt"), (max, "le", "lt")] {
            let Some(bound) = bound else { continue };
            let mut digits = String::new();
            constraints.write_json(bound.value, &mut digits);
            annotation.add_argument(if bound.exclusive { exclusive_name } else { inclusive_name }, digits);
        }
        add_divisor(&mut annotation, *multiple_of);
        if *non_finite {
            return annotation.with_validator("_parse_string(\"NaN|-?Infinity\", float)");
        }
        annotation.add_argument("allow_inf_nan", "False");
        annotation
    }

    pub(super) fn convert_decimal(&mut self, constraints: &DecimalConstraints, path: &str) -> Annotation {
        let DecimalConstraints { precision, scale, bounds, multiple_of, coerce: _ } = *constraints;
        if precision > f64::DIGITS {
            self.add_loss(path, "the digits past the 15th, since Pydantic reads a fraction as a float");
        }
        let mut annotation = Annotation::new("decimal.Decimal");
        for (name, units) in [("ge", bounds.min), ("le", bounds.max)] {
            annotation.add_argument(name, format!("decimal.Decimal(\"{}\")", Document::scaled(units, scale)));
        }
        annotation.add_argument("decimal_places", scale);
        add_divisor(&mut annotation, multiple_of);
        annotation.with_validator("_convert_to_decimal()")
    }

    /// Pydantic's patterns have the syntax of the `regex` crate too.
    pub(super) fn convert_string(&mut self, constraints: &StringConstraints, path: &str) -> Annotation {
        let StringConstraints { non_blank, lengths, pattern, format, normalize, coerce } = constraints;
        let mut annotation = Annotation::new("str").with_lengths(*lengths);
        let mut patterns = Vec::from_iter(pattern.as_ref().map(|pattern| pattern.as_str()));
        patterns.extend(non_blank.then_some(r"\S"));
        match format {
            None => {}
            Some(StringFormat::Uuid) => patterns.push(UUID_PATTERN),
            Some(StringFormat::Ipv4) => patterns.push(IPV4_PATTERN),
            Some(StringFormat::Ipv6) => annotation.add_validator("_require_ipv6()"),
            Some(StringFormat::Hostname) => patterns.extend([HOSTNAME_PATTERN, "^.{1,253}$"]),
            // Pydantic's own types for these rewrite the text, and reject some that is valid.
            Some(
                StringFormat::Email
                | StringFormat::Uri
                | StringFormat::UriReference
                | StringFormat::Iri
                | StringFormat::IriReference
                | StringFormat::Date
                | StringFormat::DateTime,
            ) => self.add_loss(path, "format"),
        }
        for (index, pattern) in patterns.into_iter().map(format_string).enumerate() {
            match index {
                0 => annotation.add_argument("pattern", pattern),
                _ => annotation.add_validator(format!("_require_pattern({pattern})")),
            }
        }
        for normalizer in normalize {
            annotation.add_validator(match normalizer {
                Normalizer::Trim => "_normalize_string(str.strip)",
                Normalizer::Lowercase => "_normalize_string(str.lower)",
                Normalizer::Uppercase => "_normalize_string(str.upper)",
            });
        }
        if *coerce {
            self.add_loss(path, "the notation of a number that `coerce` converts");
            annotation.add_validator("_convert_number(str)");
        }
        annotation
    }

    pub(super) fn convert_temporal(&mut self, constraints: &TemporalConstraints, path: &str) -> Annotation {
        let TemporalConstraints { kind, format, bounds, zone, coerce } = constraints;
        let format_seconds = |unit: TimeUnit| format!(r":[0-5]\d(\.\d{{1,{}}}0*)?", unit.fraction_digits());
        let (class, pattern) = match *kind {
            _ if *format != TemporalFormat::Iso || zone.is_some() => {
                self.add_loss(path, "the format and the bounds, so the value is not parsed");
                let is_only_number = matches!(format, TemporalFormat::Epoch { .. }) && !coerce;
                return Annotation::new(match format.has_epoch() {
                    true if is_only_number => "int | float",
                    true => "int | float | str",
                    false => "str",
                });
            }
            TemporalKind::Duration { .. } => {
                self.add_loss(path, "the notation, the unit and the bounds");
                return Annotation::new("datetime.timedelta");
            }
            TemporalKind::Date => ("datetime.date", DATE_PATTERN.to_owned()),
            TemporalKind::Time => {
                ("datetime.time", format!("{MINUTE_PATTERN}({})?", format_seconds(TimeUnit::Nanoseconds)))
            }
            TemporalKind::Datetime { unit, utc } => {
                let offset = if utc { format!("([Zz]|[+-]{MINUTE_PATTERN})") } else { String::new() };
                (
                    "datetime.datetime",
                    format!("{DATE_PATTERN}[Tt ]{MINUTE_PATTERN}{}{offset}", format_seconds(unit)),
                )
            }
        };
        if kind.unit_nanos() == 1 {
            self.add_loss(path, "the nanoseconds, which Python truncates");
        }
        let mut annotation = Annotation::new(class);
        for (name, units, limit) in
            [("ge", bounds.min, kind.limits().min), ("le", bounds.max, kind.limits().max)]
        {
            // Python has no year 0000, so it can't state a bound in that year.
            let text = kind.format_value(units);
            if units != limit && !text.starts_with("0000") {
                annotation.add_argument(name, format!("{class}.fromisoformat(\"{text}\")"));
            }
        }
        annotation.with_validator(format!("_parse_iso({}, {class})", format_string(&pattern)))
    }
}

fn add_divisor(annotation: &mut Annotation, divisor: Option<MultipleOf>) {
    if let Some(divisor) = divisor {
        annotation.add_validator(format!("_require_multiple(\"{}\")", divisor.to_document()));
    }
}

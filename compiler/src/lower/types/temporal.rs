//! Dates, times, datetimes and durations.

use indenture_runtime::constraints::{
    NamedZone, Strftime, TemporalConstraints, TemporalFormat, TemporalKind, TimeUnit, Token,
};
use indenture_runtime::json::Number;

use super::bounds::ScaledType;
use crate::Diagnostic;
use crate::lower::mapping::{Entry, Mapping};
use crate::lower::{Lowering, suggest};
use crate::node::Value;

/// Every format is tried on every value, so their number bounds the cost of a record.
const MAX_FORMATS: usize = 16;

impl<'a> Lowering<'a> {
    pub(super) fn lower_datetime(&mut self, mapping: &Mapping<'a>) -> Option<TemporalConstraints> {
        let unit = self.lower_unit(mapping);
        let (utc, zone) = mapping.get("zone").map_or(Some((true, None)), |entry| self.lower_zone(entry))?;
        Some(self.lower_temporal(mapping, TemporalKind::Datetime { unit: unit?, utc }, zone, "datetime"))
    }

    pub(super) fn lower_duration(&mut self, mapping: &Mapping<'a>) -> Option<TemporalConstraints> {
        let unit = self.lower_unit(mapping)?;
        Some(self.lower_temporal(mapping, TemporalKind::Duration { unit }, None, "duration"))
    }

    fn lower_unit(&mut self, mapping: &Mapping<'a>) -> Option<TimeUnit> {
        mapping.get("unit").map_or(Some(TimeUnit::Microseconds), |unit| self.parse_variant(unit))
    }

    /// Returns whether values are stored in UTC, and the zone of those that have no offset.
    fn lower_zone(&mut self, entry: Entry<'a>) -> Option<(bool, Option<NamedZone>)> {
        let name = self.read_text(entry)?;
        let nearest_name = match (name, NamedZone::from_name(name)) {
            ("utc", _) => return Some((true, None)),
            ("none", _) => return Some((false, None)),
            (_, Some(zone)) if zone.name() == name => return Some((true, Some(zone))),
            (_, Some(zone)) => Some(zone.name().to_owned()),
            (_, None) => {
                let zone_names = NamedZone::list_names();
                let candidates = ["utc", "none"].into_iter().chain(zone_names.iter().map(String::as_str));
                suggest::find_nearest(name, candidates).map(str::to_owned)
            }
        };
        let hint = match nearest_name {
            Some(nearest_name) => format!("did you mean `{nearest_name}`?"),
            None => "expected `utc`, `none`, or an IANA time zone such as `Europe/Oslo`".to_owned(),
        };
        self.fail(Diagnostic::new(entry.value.span, format!("`zone` can't be `{name}`")).hint(hint))
    }

    pub(super) fn lower_temporal(
        &mut self,
        mapping: &Mapping<'a>,
        kind: TemporalKind,
        zone: Option<NamedZone>,
        name: &str,
    ) -> TemporalConstraints {
        let unconstrained = TemporalConstraints { zone, ..TemporalConstraints::new(kind) };
        let format = mapping
            .get("format")
            .map_or(Some(TemporalFormat::Iso), |entry| self.lower_formats(entry, &unconstrained, name));
        let coerce = self.read_flag(mapping, "coerce");
        let Some(format) = format else { return unconstrained };
        if let Some(entry) = mapping.get("coerce")
            && coerce
            && !format.has_epoch()
        {
            let diagnostic = Diagnostic::new(entry.span, "`coerce` on a datetime needs an epoch `format`");
            self.report(
                diagnostic.hint("it accepts a quoted number; add `format: epoch_ms`, or remove `coerce`"),
            );
        }
        let constraints = TemporalConstraints {
            kind,
            format,
            bounds: unconstrained.bounds,
            zone: unconstrained.zone,
            coerce,
        };
        let scale =
            ScaledType { name, limits: constraints.bounds, format_units: &|units| kind.format_value(units) };
        let bounds = self.lower_bounds(mapping, &scale, |lowering, entry| {
            lowering.read_temporal_bound(entry, &constraints, name)
        });
        TemporalConstraints { bounds, ..constraints }
    }

    /// Lowers the one format or the list of formats of a `field`.
    fn lower_formats(
        &mut self,
        entry: Entry<'a>,
        field: &TemporalConstraints,
        name: &str,
    ) -> Option<TemporalFormat> {
        if !matches!(entry.value.value, Value::List(_)) {
            return self.lower_format(entry, field, name);
        }
        let previous_failure_count = self.failure_count;
        let entry = self.require_non_empty(entry, "`format` lists no format", "leave it out for ISO 8601")?;
        let items = self.read_names(entry)?;
        if let Some(item) = items.get(MAX_FORMATS) {
            return self.fail(Diagnostic::new(
                item.span,
                format!("`format` may list at most {MAX_FORMATS} formats"),
            ));
        }
        let mut formats: Vec<TemporalFormat> = Vec::new();
        for item in items {
            let Some(format) = self.lower_format(item, field, name) else { continue };
            if let Some(epoch) = formats.iter().find(|earlier| earlier.has_epoch() && format.has_epoch()) {
                let diagnostic = Diagnostic::new(item.span, format!("`{format}` can't go with `{epoch}`"));
                self.report(diagnostic.hint("they would read every number but 0 differently; keep one"));
            }
            formats.push(format);
        }
        if self.failure_count != previous_failure_count {
            return None;
        }
        if formats.len() == 1 { formats.pop() } else { Some(TemporalFormat::List(formats.into())) }
    }

    fn lower_format(
        &mut self,
        entry: Entry<'a>,
        field: &TemporalConstraints,
        name: &str,
    ) -> Option<TemporalFormat> {
        let text = self.read_text(entry)?;
        let diagnose_format =
            |reason| Diagnostic::new(entry.value.span, format!("this format can't give a {name}: {reason}"));
        let keywords = TemporalFormat::KEYWORDS;
        if let Some((_, format)) = keywords.iter().find(|(keyword, _)| *keyword == text) {
            if format.has_epoch() && !matches!(field.kind, TemporalKind::Datetime { .. }) {
                return self.fail(diagnose_format("an epoch is an instant").hint("use `type: datetime`"));
            }
            return Some(format.clone());
        }
        if !text.contains('%') {
            let hint = match suggest::find_nearest(text, keywords.iter().map(|(keyword, _)| *keyword)) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => "write a pattern such as `%d/%m/%Y` or `%H.%M`, or leave `format` out for ISO 8601"
                    .to_owned(),
            };
            return self.fail(diagnose_format("it is not a strftime pattern").hint(hint));
        }
        Strftime::new(text, field.kind, field.zone.is_some())
            .map(TemporalFormat::Strftime)
            .map_err(|reason| self.report(diagnose_format(reason)))
            .ok()
    }

    /// Reads a bound in ISO 8601, as a resolved contract writes it, or else in the field's format.
    fn read_temporal_bound(
        &mut self,
        entry: Entry<'a>,
        constraints: &TemporalConstraints,
        name: &str,
    ) -> Option<(i128, bool)> {
        let text = self.read_text(entry)?;
        let TemporalConstraints { kind, format, .. } = constraints;
        let token = if format.has_epoch() && Number::is_valid(text) {
            Token::Number(text)
        } else {
            Token::String(text)
        };
        let in_iso_format = TemporalConstraints { format: TemporalFormat::Iso, ..constraints.clone() };
        let read_units = || in_iso_format.read(token).or_else(|_| constraints.read(token)).ok();
        if let Some(bound) = kind.parse_iso(text).or_else(|| Some((read_units()?, true))) {
            return Some(bound);
        }
        let alternative =
            if *format == TemporalFormat::Iso { String::new() } else { format!(", or as `{format}`") };
        let diagnostic =
            Diagnostic::new(entry.value.span, format!("`{text}` is not a {name} that this field can hold"));
        self.fail(diagnostic.hint(format!("write it like `{}`{alternative}", kind.format_value(0))))
    }
}

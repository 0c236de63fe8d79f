//! Changes to the constraints of a date, time, datetime or duration.

use indenture_runtime::constraints::{TemporalConstraints, TemporalFormat};

use super::differ::{ContractDiffer, Location};
use super::rules::*;

impl<'a> ContractDiffer<'a> {
    pub(super) fn compare_temporals(
        &mut self,
        location: &Location<'a>,
        old: &TemporalConstraints,
        new: &TemporalConstraints,
    ) {
        let TemporalConstraints { kind, format, bounds, zone, coerce: _ } = old;
        self.compare_formats(location, format, &new.format);
        match (zone, &new.zone) {
            (None, Some(zone)) => {
                let message = format!("a datetime without an offset is now read in `{}`", zone.name());
                self.report_with_witness(&RULE_REMOVED, location, message);
            }
            (Some(zone), None) => {
                let message = format!("`zone: {}` was removed, so an offset is required", zone.name());
                self.report_with_witness(&RULE_ADDED, location, message);
            }
            (Some(old_zone), Some(new_zone)) => {
                self.compare_setting(location, "zone", [Some(old_zone.name()), Some(new_zone.name())]);
            }
            (None, None) => {}
        }
        self.compare_unit_bounds(location, *bounds, new.bounds, |units| kind.format_value(units));
    }

    /// Adding a format to a list can make accepted text ambiguous, so it counts as a replacement.
    fn compare_formats(&mut self, location: &Location<'a>, old: &TemporalFormat, new: &TemporalFormat) {
        let (old_formats, new_formats) = (old.alternatives(), new.alternatives());
        let has_same_formats = old_formats.len() == new_formats.len()
            && old_formats.iter().all(|format| new_formats.contains(format));
        if has_same_formats && old != new {
            self.report(&FORMATS_REORDERED, &location.path, "the formats are in a different order");
            return;
        }
        let [old_name, new_name] = [old, new].map(|format| {
            if *format == TemporalFormat::Iso { "ISO 8601".to_owned() } else { format.to_string() }
        });
        self.compare_setting(location, "format", [Some(&old_name), Some(&new_name)]);
    }
}

//! What partition directories add to a profile of records.

use super::{TypeCandidates, ValueProfile};
use crate::json::Number;

impl ValueProfile {
    /// Adds the keys and values of a partition to these records, for each key that they do not have themselves.
    pub(crate) fn observe_partition(&mut self, entries: &[(String, Option<String>)]) {
        let Some(record) = self.object.as_mut().filter(|record| record.count > 0) else { return };
        for (key, text) in entries {
            let is_in_records = record.fields.keys().any(|name| name.to_lowercase() == key.to_lowercase());
            if !is_in_records {
                let index = record.insert_field(key);
                record.fields[index].observe_partition_value(text.as_deref(), record.count);
            }
        }
    }

    fn observe_partition_value(&mut self, text: Option<&str>, record_count: u64) {
        self.is_from_partition = true;
        let Some(text) = text else {
            self.null_count += record_count;
            return;
        };
        self.add_distinct_string(text);
        let candidates = if Number::is_valid(text) {
            self.observe_number(text)
        } else if ["true", "false"].contains(&text) {
            TypeCandidates::ANY_BOOL
        } else {
            TypeCandidates::from_string(text, self.candidates)
        };
        self.value_count += record_count;
        self.candidates &= candidates | TypeCandidates::STRING;
    }
}

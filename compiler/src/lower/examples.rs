//! The `examples` block: records that a contract must accept or reject.

use indenture_runtime::Code;
use indenture_runtime::model::{Examples, RejectExample};

use super::Lowering;
use super::mapping::Entry;

impl<'a> Lowering<'a> {
    pub(super) fn lower_examples(&mut self, entry: Entry<'a>) -> Option<Examples> {
        let mapping = self.read_mapping(entry, &["accept", "reject"])?;
        let [accept, reject] = ["accept", "reject"]
            .map(|key| mapping.get(key).and_then(|entry| self.read_items(entry)).unwrap_or_default());
        self.source_map.examples = accept.iter().chain(&reject).map(|example| example.span).collect();
        Some(Examples {
            accept: accept.iter().map(|example| example.value.to_document()).collect(),
            reject: reject.into_iter().filter_map(|example| self.lower_reject_example(example)).collect(),
        })
    }

    fn lower_reject_example(&mut self, entry: Entry<'a>) -> Option<RejectExample> {
        const SUBJECT: &str = "an example to reject";
        let mapping = self.read_mapping(entry, &["record", "code", "path"])?;
        let record = self.require_key(&mapping, SUBJECT, "record", "{ id: 1 }");
        let code = self
            .require_key(&mapping, SUBJECT, "code", "range")
            .and_then(|code| self.parse_variant::<Code>(code));
        let path = self.read_optional_text(&mapping, "path");
        Some(RejectExample { record: record?.value.to_document(), code: code?, path })
    }
}

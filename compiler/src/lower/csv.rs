//! The `csv` block of a contract.

use indenture_runtime::model::CsvOptions;

use super::Lowering;
use super::mapping::Entry;
use crate::Diagnostic;

impl<'a> Lowering<'a> {
    pub(super) fn lower_csv_options(&mut self, block: Entry<'a>) -> Option<CsvOptions> {
        let mut options = CsvOptions::default();
        for entry in self.read_mapping(block, &CsvOptions::KEYS)?.entries {
            if let Some(text) = self.read_text(entry)
                && let Err(expected) = options.set_option(entry.key, text)
            {
                let message = format!("`{}` can't be `{text}`", entry.key);
                self.report(Diagnostic::new(entry.value.span, message).hint(expected));
            }
        }
        if let Err(message) = options.check_options() {
            self.report(Diagnostic::new(block.span, message).hint("give each its own character"));
        }
        Some(options)
    }
}

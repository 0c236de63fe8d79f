//! Changes to how CSV text is divided into cells, and to the notation of its numbers.

use indenture_runtime::Contract;
use indenture_runtime::model::CsvOptions;

use super::differ::ContractDiffer;
use super::rules::*;

impl ContractDiffer<'_> {
    /// Compares every option but `empty_rows`.
    pub fn compare_csv_dialects(&mut self, old: CsvOptions, new: CsvOptions) {
        let [old_block, new_block] = [old, new].map(CsvOptions::to_document);
        for key in CsvOptions::KEYS.into_iter().filter(|key| *key != "empty_rows") {
            let [old_value, new_value] = [&old_block, &new_block].map(|block| block.get(key));
            if old_value == new_value {
                continue;
            }
            let [old_text, new_text] = [old_value, new_value]
                .map(|value| value.map_or("not set".to_owned(), |value| value.to_inline_yaml()));
            let (rule, effect) = classify_change(key, old, new);
            self.report(rule, "", format!("`csv.{key}` was {old_text} and is now {new_text}, {effect}"));
        }
    }

    /// Reports that the columns of a file without a header are other fields.
    pub fn compare_column_positions(&mut self) {
        fn list_names(contract: &Contract) -> Vec<&str> {
            contract.record().fields().iter().map(|field| field.name.as_str()).collect()
        }
        let (old_names, new_names) = (list_names(self.old), list_names(self.new));
        if self.new.header().csv.has_header() || old_names == new_names {
            return;
        }
        let (rule, message) = if old_names.len() == new_names.len() {
            (
                &CSV_COLUMNS_MOVED,
                "CSV without a header is read by position, and a column is now another field",
            )
        } else {
            (&CSV_CELL_REJECTED, "CSV without a header must now have another number of columns")
        };
        self.report(rule, "", message);
    }
}

/// The rule for a change to the option `key`, and the clause that describes its effect.
fn classify_change(key: &str, old: CsvOptions, new: CsvOptions) -> (&'static Rule, &'static str) {
    let unaffected = (&CSV_OPTION_CHANGED, "which affects no input that was admitted");
    let rejected = (&CSV_CELL_REJECTED, "so CSV that was admitted can be rejected");
    let has_same_mark = old.get_decimal_mark() == new.get_decimal_mark();
    match key {
        "quote" if old.get_quote() != new.get_quote() => (&CSV_QUOTE_CHANGED, "so other cells are quoted"),
        "quote" if new.quote.is_some() => (&CSV_OPTION_CHANGED, "so every quoted line break is accepted"),
        "quote" => (&CSV_CELL_REJECTED, "so an ambiguous quoted line break is rejected"),
        "delimiter" if old.delimiter.is_none() => rejected,
        "delimiter" if new.has_header() && new.delimiter.is_none() && old.delimiter == Some(',') => {
            unaffected
        }
        "header" if old.has_header() == new.has_header() => unaffected,
        "escape" if old.get_escape() == new.get_escape() => unaffected,
        "comment" if old.get_comment() == new.get_comment() => unaffected,
        "skip_footer" if old.skip_footer.unwrap_or(0) == new.skip_footer.unwrap_or(0) => unaffected,
        "encoding" if is_utf8(old) && is_utf8(new) => unaffected,
        "decimal_mark" if has_same_mark => unaffected,
        "thousands_separator" if has_same_mark && old.get_thousands_separator().is_none() => unaffected,
        "thousands_separator" if has_same_mark => rejected,
        _ => (&CSV_DIALECT_CHANGED, "so the same CSV text can give other records"),
    }
}

fn is_utf8(options: CsvOptions) -> bool {
    options.encoding.is_none_or(|encoding| encoding.to_string() == "utf-8")
}

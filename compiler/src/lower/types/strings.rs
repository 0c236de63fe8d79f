//! Strings, and the keys of maps.

use indenture_runtime::constraints::{Normalizer, Pattern, StringConstraints, StringFormat};

use crate::Diagnostic;
use crate::limits::MAX_PATTERN_BYTES;
use crate::lower::Lowering;
use crate::lower::mapping::{Entry, Mapping};
use crate::node::Span;

impl<'a> Lowering<'a> {
    pub(super) fn lower_string_constraints(&mut self, mapping: &Mapping<'a>) -> StringConstraints {
        let constraints = StringConstraints {
            non_blank: self.read_flag(mapping, "non_blank"),
            lengths: self.lower_length_bounds(mapping),
            pattern: mapping.get("pattern").and_then(|entry| self.lower_pattern(entry)),
            format: mapping.get("format").and_then(|entry| self.parse_variant::<StringFormat>(entry)),
            normalize: mapping
                .get("normalize")
                .and_then(|entry| self.lower_normalizers(entry))
                .unwrap_or_default(),
            coerce: self.read_flag(mapping, "coerce"),
        };
        if let (Some(non_blank), Some(max)) = (mapping.get("non_blank"), mapping.get("max_length"))
            && constraints.non_blank
            && (constraints.lengths.min, constraints.lengths.max) == (0, 0)
        {
            let diagnostic = Diagnostic::new(max.value.span, "a string of no characters is always blank");
            self.report(
                diagnostic.related(non_blank.span, "this forbids that").hint("every value would be rejected"),
            );
        }
        constraints
    }

    fn lower_pattern(&mut self, entry: Entry<'a>) -> Option<Pattern> {
        let text = self.read_text(entry)?;
        self.compile_pattern(text, entry.value.span)
    }

    pub(super) fn compile_pattern(&mut self, text: &'a str, span: Span) -> Option<Pattern> {
        if self.pattern_bytes > MAX_PATTERN_BYTES {
            return self.stop_at_limit(
                span,
                format!("the patterns take more than {} MiB once compiled", MAX_PATTERN_BYTES >> 20),
            );
        }
        let compiled = self
            .patterns
            .entry(text)
            .or_insert_with(|| {
                Pattern::new(text).inspect(|pattern| self.pattern_bytes += pattern.memory_size())
            })
            .clone();
        compiled.map(Some).unwrap_or_else(|reason| {
            let diagnostic = Diagnostic::new(span, format!("the pattern is not valid: {reason}"));
            self.fail(diagnostic.hint("patterns have the syntax of Rust's `regex` crate"))
        })
    }

    fn lower_normalizers(&mut self, entry: Entry<'a>) -> Option<Vec<Normalizer>> {
        let names = self.read_names(entry)?.into_iter();
        let normalizers: Vec<_> = names
            .filter_map(|name| self.parse_variant::<Normalizer>(Entry { key: entry.key, ..name }))
            .collect();
        if normalizers.contains(&Normalizer::Lowercase) && normalizers.contains(&Normalizer::Uppercase) {
            return self
                .fail(Diagnostic::new(entry.span, "`lowercase` can't go with `uppercase`").hint("keep one"));
        }
        Some(normalizers)
    }
}

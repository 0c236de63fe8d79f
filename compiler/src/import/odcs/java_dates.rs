//! Converts Java date patterns, which ODCS uses, to strftime formats.

/// The letter runs of Java's date patterns that have a strftime equivalent.
const SPECIFIERS: &[(&str, &str)] = &[
    ("yyyy", "%Y"),
    ("uuuu", "%Y"),
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("MM", "%m"),
    ("dd", "%d"),
    ("HH", "%H"),
    ("hh", "%I"),
    ("mm", "%M"),
    ("ss", "%S"),
    (".SSSSSSSSS", "%.9f"),
    (".SSSSSS", "%.6f"),
    (".SSS", "%.3f"),
    ("a", "%p"),
    ("XXX", "%#z"),
    ("XX", "%#z"),
    ("X", "%#z"),
    ("ZZZ", "%z"),
    ("ZZ", "%z"),
    ("Z", "%z"),
];

/// Converts the pattern `java`, or returns `None` if any of its fields has no equivalent.
pub(super) fn convert_to_strftime(java: &str) -> Option<String> {
    let mut output = String::new();
    let mut rest = java;
    let mut is_quoted = false;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with("''") {
            output.push('\'');
            length = 2;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if first == '%' {
            output.push_str("%%");
        } else if is_quoted {
            output.push(first);
        } else if first.is_ascii_alphabetic() || rest.starts_with(".S") {
            // A run of one letter is one field, whose meaning depends on its length.
            let letters = rest.strip_prefix('.').unwrap_or(rest);
            length = rest.len() - letters.trim_start_matches(letters.chars().next()?).len();
            let (_, specifier) = SPECIFIERS.iter().find(|(run, _)| *run == &rest[..length])?;
            output.push_str(specifier);
        } else if matches!(first, '[' | ']') {
            return None;
        } else {
            output.push(first);
        }
        rest = &rest[length..];
    }
    (!is_quoted).then_some(output)
}

#[cfg(test)]
mod tests {
    use super::convert_to_strftime;

    #[test]
    fn converts_complete_letter_runs_and_quoted_text() {
        for (java, expected) in [
            ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", Some("%Y-%m-%dT%H:%M:%S%.3f%#z")),
            ("yyyyMMddHHmmZZ", Some("%Y%m%d%H%M%z")),
            ("hh:mm 'o''clock' a '5%'", Some("%I:%M o'clock %p 5%%")),
            ("HH:mmXXXX", None),
            ("HH:mm:ss.SSSS", None),
            ("dd.MM.yy", None),
            ("HH:mm[:ss]", None),
            ("HH:mm 'open", None),
        ] {
            assert_eq!(convert_to_strftime(java).as_deref(), expected, "{java}");
        }
    }
}

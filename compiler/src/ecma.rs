//! Patterns between the `regex` crate's syntax and ECMA-262's, which JSON Schema and ODCS use.
//!
//! The same syntax can have different meanings: `\d` is `[0-9]` in ECMA-262, and any Unicode digit in `regex`.

use std::fmt::Write;

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, LiteralKind};
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

const WHITESPACE_RANGES: &str = r"\t-\r \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";

/// Converts an ECMA-262 pattern to `regex` syntax. Unsupported syntax, such as a lookahead, is copied
/// unchanged, so that compiling the pattern reports it.
pub(crate) fn convert_from_ecma(pattern: &str) -> String {
    let mut output = String::new();
    let mut rest = pattern;
    let mut in_class = false;
    while let Some(first) = rest.chars().next() {
        let (consumed_bytes, text): (usize, String) = match first {
            '\\' => convert_escape(&rest[1..], in_class),
            '.' if !in_class => (1, r"[^\n\r\u2028\u2029]".to_owned()),
            '[' if !in_class && rest.starts_with("[^]") => (3, "(?s:.)".to_owned()),
            '[' if !in_class && rest.starts_with("[]") => (2, r"[^\s\S]".to_owned()),
            '[' | '&' | '~' if in_class => (1, format!("\\{first}")),
            '-' if in_class && rest.starts_with("--") => {
                (2, if output.ends_with(['[', '^']) { r"\--" } else { r"-\-" }.to_owned())
            }
            _ => {
                in_class = first == '[' || in_class && first != ']';
                (first.len_utf8(), first.to_string())
            }
        };
        output.push_str(&text);
        rest = &rest[consumed_bytes..];
    }
    output
}

/// Splits the lookaheads that follow the `^` of an ECMA-262 `pattern` into patterns of their own. A string matches
/// `pattern` if it matches each result, or doesn't match it where the flag is true.
pub(crate) fn split_leading_lookaheads(pattern: &str) -> Vec<(String, bool)> {
    let unsplit = vec![(pattern.to_owned(), false)];
    // Only the first of several alternatives would follow the lookaheads.
    let Some(mut rest) = pattern.strip_prefix('^').filter(|rest| find_top_level(rest, '|').is_none()) else {
        return unsplit;
    };
    let mut parts = Vec::new();
    while let Some(body) = rest.strip_prefix("(?=").or_else(|| rest.strip_prefix("(?!")) {
        let Some(end) = find_top_level(body, ')') else { return unsplit };
        parts.push((format!("^(?:{})", &body[..end]), rest.starts_with("(?!")));
        rest = &body[end + 1..];
    }
    if parts.is_empty() || rest.starts_with(['*', '+', '?', '{']) {
        return unsplit;
    }
    parts.insert(0, (format!("^{rest}"), false));
    parts
}

/// The offset of the first `target` in `pattern` that is not escaped, in a class or in a group.
fn find_top_level(pattern: &str, target: char) -> Option<usize> {
    let mut group_depth = 0_usize;
    let mut in_class = false;
    let mut characters = pattern.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            _ if in_class || character == '[' => in_class = character != ']',
            _ if character == target && group_depth == 0 => return Some(offset),
            '(' => group_depth += 1,
            ')' => group_depth = group_depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Converts the escape whose backslash precedes `rest`. Returns its length in bytes and its `regex` syntax.
fn convert_escape(rest: &str, in_class: bool) -> (usize, String) {
    let Some(letter) = rest.chars().next() else { return (1, "\\".to_owned()) };
    let class = |ranges: &str| match (letter.is_uppercase(), in_class) {
        (true, _) => format!("[^{ranges}]"),
        // In brackets, so that a hyphen beside it makes no range.
        (false, true) if rest[1..].starts_with('-') => format!("[{ranges}]"),
        (false, true) => ranges.to_owned(),
        (false, false) => format!("[{ranges}]"),
    };
    let read_code_unit = |index: usize| u16::from_str_radix(rest.get(index..index + 4)?, 16).ok();
    let text = match letter {
        'd' | 'D' => class("0-9"),
        'w' | 'W' => class("0-9A-Za-z_"),
        's' | 'S' => class(WHITESPACE_RANGES),
        'b' if in_class => r"\x08".to_owned(),
        'b' | 'B' => format!("(?-u:\\{letter})"),
        '0' => r"\x00".to_owned(),
        'c' if let Some(control) = rest[1..].bytes().next().filter(u8::is_ascii_alphabetic) => {
            return (3, format!("\\x{:02X}", control % 32));
        }
        'u' if let (Some(high @ 0xd800..0xdc00), Some("\\u"), Some(low)) =
            (read_code_unit(1), rest.get(5..7), read_code_unit(7)) =>
        {
            return (12, String::from_utf16_lossy(&[high, low]));
        }
        // These escapes are assertions or control characters in `regex`, and literals in ECMA-262.
        '<' | '>' | '/' | 'a' | 'A' | 'z' => letter.to_string(),
        _ => format!("\\{letter}"),
    };
    (1 + letter.len_utf8(), text)
}

/// Converts a `regex` pattern to ECMA-262 syntax. Returns `None` if it has an assertion that ECMA-262 lacks.
pub(crate) fn convert_to_ecma(pattern: &str) -> Option<String> {
    let hir = regex_syntax::parse(pattern).ok()?;
    // Keep the original text if it uses only portable syntax and has the same meaning in both dialects.
    let is_portable = pattern
        .split('\\')
        .skip(1)
        .all(|escaped| escaped.starts_with(|first| "^$.*+?()[]{}|/nrt".contains(first)))
        && pattern.split("(?").skip(1).all(|group| group.starts_with(':'))
        && !pattern.contains("{ ")
        && Parser::new().parse(pattern).is_ok_and(|tree| is_valid_ecma(&tree));
    if is_portable && regex_syntax::parse(&convert_from_ecma(pattern)).is_ok_and(|converted| converted == hir)
    {
        return Some(pattern.to_owned());
    }
    let mut output = String::new();
    write_hir(&hir, &mut output).map(|()| output)
}

/// ECMA repeats neither a repetition nor an assertion, and has no bare closing bracket.
fn is_valid_ecma(tree: &Ast) -> bool {
    match tree {
        Ast::Literal(literal) => literal.kind != LiteralKind::Verbatim || !"]{}".contains(literal.c),
        Ast::Repetition(repetition) => {
            !matches!(*repetition.ast, Ast::Repetition(_) | Ast::Assertion(_))
                && is_valid_ecma(&repetition.ast)
        }
        Ast::Group(group) => is_valid_ecma(&group.ast),
        Ast::Alternation(parts) => parts.asts.iter().all(is_valid_ecma),
        Ast::Concat(parts) => parts.asts.iter().all(is_valid_ecma),
        _ => true,
    }
}

fn write_hir(hir: &Hir, output: &mut String) -> Option<()> {
    let write_group = |parts: &[Hir], output: &mut String| {
        output.push_str("(?:");
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                output.push('|');
            }
            write_hir(part, output)?;
        }
        output.push(')');
        Some(())
    };
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(bytes) => {
            for character in str::from_utf8(&bytes.0).ok()?.chars() {
                write_character(character, output);
            }
        }
        HirKind::Class(Class::Unicode(class)) => write_class(class.clone(), output),
        HirKind::Class(Class::Bytes(class)) => write_class(class.to_unicode_class()?, output),
        HirKind::Look(look) => output.push_str(match look {
            Look::Start => "^",
            Look::End => "$",
            Look::WordAscii => r"\b",
            Look::WordAsciiNegate => r"\B",
            _ => return None,
        }),
        HirKind::Repetition(repetition) => {
            match repetition.sub.kind() {
                HirKind::Class(_) | HirKind::Alternation(_) => write_hir(&repetition.sub, output)?,
                _ => write_group(std::slice::from_ref(&repetition.sub), output)?,
            }
            _ = write!(
                output,
                "{{{},{}}}",
                repetition.min,
                repetition.max.map(|max| max.to_string()).unwrap_or_default()
            );
        }
        HirKind::Capture(capture) => write_hir(&capture.sub, output)?,
        HirKind::Concat(parts) => {
            for part in parts {
                write_hir(part, output)?;
            }
        }
        HirKind::Alternation(parts) => write_group(parts, output)?,
    }
    Some(())
}

/// Writes explicit ranges, because engines support different Unicode properties.
fn write_class(mut class: ClassUnicode, output: &mut String) {
    let is_negated = class.ranges().last().is_none_or(|last| last.end() == char::MAX);
    if is_negated {
        class.negate();
    }
    if class.ranges().is_empty() {
        return output.push_str(r"[\s\S]");
    }
    output.push_str(if is_negated { "[^" } else { "[" });
    for range in class.iter() {
        write_character(range.start(), output);
        if range.end() > range.start() {
            output.push('-');
            write_character(range.end(), output);
        }
    }
    output.push(']');
}

fn write_character(character: char, output: &mut String) {
    match character {
        _ if r"\^$.*+?()[]{}|".contains(character) => output.extend(['\\', character]),
        _ if character.is_ascii_graphic() && !"-&~".contains(character) || character > '\u{ffff}' => {
            output.push(character)
        }
        _ => _ = write!(output, "\\u{:04X}", u32::from(character)),
    }
}

#[cfg(test)]
mod tests {
    use indenture_runtime::constraints::{Pattern, StringConstraints};

    use super::*;

    fn is_match(pattern: &str, text: &str) -> bool {
        StringConstraints { pattern: Some(Pattern::new(pattern).unwrap()), ..StringConstraints::default() }
            .check(text)
            .is_ok()
    }

    #[test]
    fn conversion_from_ecma_preserves_matches() {
        for (pattern, accepted, rejected) in [
            (r"^\d+$", "42", "४२"),
            (r"^[\w-.]+$", "a-b.c", "é"),
            (r"^[^\W\d]$", "a", "1"),
            (r"^\s$", "\u{feff}", "\u{85}"),
            (r"^.$", "😀", "\r"),
            (r"a\b", "aé", "ab"),
            (r"^[[a&&]\/\cJ\uD83D\uDE00[^]$", "&/\n😀\n", "b/\n😀\n"),
            (r"^[+--]\<$", ",<", "a<"),
        ] {
            assert!(
                is_match(&convert_from_ecma(pattern), accepted)
                    && !is_match(&convert_from_ecma(pattern), rejected),
                "{pattern}"
            );
        }
    }

    #[test]
    fn conversion_to_ecma_preserves_matches_or_fails() {
        assert_eq!(convert_to_ecma("^(ab|c)[A-Z0-9]{3}\\.$").as_deref(), Some("^(ab|c)[A-Z0-9]{3}\\.$"));
        assert_eq!(
            convert_to_ecma(r"(?i)^b+.[[:digit:]-]\z").as_deref(),
            Some(r"^[Bb]{1,}[^\u000A][\u002D0-9]$")
        );
        assert!(is_match(&convert_from_ecma(&convert_to_ecma(r"^\d$").unwrap()), "४"));
        assert_eq!(convert_to_ecma(r"a\b"), None);
        assert_eq!(convert_to_ecma("a{2}{3}").as_deref(), Some("(?:(?:a){2,2}){3,3}"));
        assert_eq!(convert_to_ecma("a]}").as_deref(), Some(r"a\]\}"));
        assert_eq!(convert_to_ecma("^*a").as_deref(), Some("(?:^){0,1}a"));
    }
}

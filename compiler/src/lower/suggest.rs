//! Suggestions for misspelled names.

/// Keywords of other schema languages, each with its equivalent in a contract.
const SYNONYMS: &[(&str, &str)] = &[
    ("array", "list"),
    ("boolean", "bool"),
    ("double", "float64"),
    ("enum", "values"),
    ("float", "float64"),
    ("int", "int64"),
    ("integer", "int64"),
    ("items", "of"),
    ("long", "int64"),
    ("max", "max_length"),
    ("maximum", "max"),
    ("min", "min_length"),
    ("minimum", "min"),
    ("number", "float64"),
    ("object", "struct"),
    ("properties", "fields"),
    ("regex", "pattern"),
    ("str", "string"),
    ("text", "string"),
    ("timestamp", "datetime"),
];

/// Edit distance takes quadratic time, so longer words get no suggestion.
const MAX_WORD_BYTES: usize = 100;

/// Returns the candidate with the smallest edit distance to `word`, if it is close enough.
pub fn find_nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_WORD_BYTES {
        return None;
    }
    let word = word.to_lowercase();
    let max_distance = (word.chars().count() / 3).max(1);
    let distance = |candidate: &str| match SYNONYMS.contains(&(&word, candidate)) {
        true => 0,
        false => strsim::osa_distance(&word, &candidate.to_lowercase()),
    };
    let scored = candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= MAX_WORD_BYTES)
        .map(|candidate| (distance(candidate), candidate));
    scored
        .min_by_key(|(distance, _)| *distance)
        .filter(|(distance, _)| *distance <= max_distance)
        .map(|(_, word)| word)
}

/// Formats a hint for an unknown `word`: the nearest candidate, or else a list of candidates.
pub(super) fn format_suggestion<'a>(word: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
    match find_nearest(word, candidates.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected {}", format_alternatives(candidates)),
    }
}

/// Such as "`a`, `b` or `c`".
pub(super) fn format_alternatives<'a>(words: impl Iterator<Item = &'a str>) -> String {
    const MAX_ALTERNATIVES: usize = 24;
    let mut words: Vec<_> = words.take(MAX_ALTERNATIVES + 1).map(|word| format!("`{word}`")).collect();
    if let Some(rest) = words.get_mut(MAX_ALTERNATIVES) {
        "another".clone_into(rest);
    }
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} or {last}", words.join(", ")),
        only => only.unwrap_or_default(),
    }
}

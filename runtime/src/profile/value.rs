//! What the values at one path have in common.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{CsvProfile, ObjectProfile, TypeCandidates, VariantProfiles};
use crate::json::{Cursor, Document, Number, SyntaxError};
use crate::violation::path::PathSegment;

/// Values that are nested deeper are not profiled, since a contract's types can't be that deep.
const MAX_DEPTH: usize = 48;

/// The profile of some input.
#[derive(Debug, Clone, Default)]
pub struct InputProfile {
    /// The records.
    pub records: ValueProfile,
    /// For each field that may be the tag of a union, the records by its value.
    pub tags: IndexMap<String, VariantProfiles>,
    /// The number of lines that were not records.
    pub malformed_count: u64,
    /// The file, line and error of the first of those.
    pub first_malformed: Option<String>,
    /// How its CSV files were read.
    pub csv: CsvProfile,
}

impl InputProfile {
    /// An empty profile that keeps all distinct strings of the top-level field `listed_field`.
    pub(crate) fn new(listed_field: Option<&str>) -> Self {
        let object = Some(Box::new(ObjectProfile::new_record(listed_field)));
        Self { records: ValueProfile { object, ..ValueProfile::default() }, ..Self::default() }
    }

    /// Adds the profile of `later` input.
    pub(crate) fn merge(&mut self, mut later: Self) {
        self.merge_tags(&mut later);
        self.records.merge(later.records);
        self.malformed_count += later.malformed_count;
        self.first_malformed = self.first_malformed.take().or(later.first_malformed);
        self.csv.merge(later.csv);
    }

    /// The name of a field that holds an array of objects, if the input is one record that may be their wrapper.
    pub fn find_wrapped_array(&self) -> Option<&str> {
        let record = self.records.object.as_ref().filter(|record| record.count == 1)?;
        let are_records = |elements: &ValueProfile| {
            elements.value_count > 1 && elements.candidates == TypeCandidates::OBJECT
        };
        let (name, _) =
            record.fields.iter().find(|(_, field)| field.elements.as_deref().is_some_and(are_records))?;
        Some(name)
    }
}

/// The values at one path.
#[derive(Debug, Clone)]
pub struct ValueProfile {
    /// The number of values that are not null.
    pub value_count: u64,
    /// The number of nulls.
    pub null_count: u64,
    /// The types that hold every value.
    pub candidates: TypeCandidates,
    /// The most digits before a number's decimal point, and the most after it.
    pub digits: (u32, u32),
    /// The distinct strings and their counts, unless there are more than `max_strings`.
    pub strings: Option<IndexMap<String, u64, RandomState>>,
    pub(super) max_strings: usize,
    /// Whether they are the cells of a CSV column.
    pub is_from_cells: bool,
    /// Whether they come from partition directories.
    pub is_from_partition: bool,
    /// In CSV, whether any was `NA`.
    pub has_na: bool,
    /// In CSV, whether any was `""` or only white space.
    pub has_blank: bool,
    /// In CSV, whether any was NaN or an infinity.
    pub has_non_finite_cell: bool,
    /// In a workbook, whether any was a number, a Boolean or a date, which a string takes only under `coerce`.
    pub has_typed_cell: bool,
    /// In JSON, whether any was a bare `NaN`.
    pub has_nan: bool,
    /// In JSON, whether any was a bare `Infinity` or `-Infinity`.
    pub has_infinity: bool,
    /// The fields of the objects among them.
    pub object: Option<Box<ObjectProfile>>,
    /// The elements of the arrays among them.
    pub elements: Option<Box<ValueProfile>>,
    /// What the strings hold, where that is JSON.
    pub decoded: Option<Box<ValueProfile>>,
    /// The type that a typed table gives them, as a contract's keys.
    pub declared: Option<Document>,
}

/// Why text is not a value that any contract could accept.
pub(crate) enum ObserveError {
    Syntax(SyntaxError),
    RepeatedField,
}

impl From<SyntaxError> for ObserveError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

impl Default for ValueProfile {
    fn default() -> Self {
        Self {
            value_count: 0,
            null_count: 0,
            candidates: TypeCandidates::ANY,
            digits: (0, 0),
            strings: Some(IndexMap::default()),
            max_strings: Self::MAX_ENUM_CANDIDATES,
            is_from_cells: false,
            is_from_partition: false,
            has_na: false,
            has_blank: false,
            has_non_finite_cell: false,
            has_typed_cell: false,
            has_nan: false,
            has_infinity: false,
            object: None,
            elements: None,
            decoded: None,
            declared: None,
        }
    }
}

impl ValueProfile {
    /// A field with more distinct strings than this is unlikely to be an enum.
    pub const MAX_ENUM_CANDIDATES: usize = 8;
    /// The most distinct strings that are kept for the field whose strings were requested.
    pub const MAX_LISTED: usize = 100_000;

    /// Adds the value at `cursor`. After an error, part of it has been added, so the profile is invalid.
    pub(crate) fn observe_value(
        &mut self,
        cursor: &mut Cursor<'_>,
        buffer: &mut String,
        depth: usize,
    ) -> Result<(), ObserveError> {
        let candidates = match cursor.peek() {
            b'n' => {
                cursor.expect_literal("null")?;
                self.null_count += 1;
                return Ok(());
            }
            b'"' => self.observe_string(cursor.read_string(buffer)?, depth),
            b'N' | b'I' | b'-' if let Some(literal) = cursor.read_non_finite() => {
                self.observe_non_finite(literal)
            }
            b'-' | b'0'..=b'9' => self.observe_number(cursor.read_number()?),
            b't' | b'f' => {
                cursor.skip_value(buffer)?;
                TypeCandidates::ANY_BOOL
            }
            b'{' if depth < MAX_DEPTH => {
                self.object.get_or_insert_default().observe_object(cursor, buffer, depth + 1)?;
                TypeCandidates::OBJECT
            }
            b'[' if depth < MAX_DEPTH => {
                let elements = self.elements.get_or_insert_default();
                let mut has_element = cursor.open_container(b']')?;
                while has_element {
                    elements.observe_value(cursor, buffer, depth + 1)?;
                    has_element = cursor.has_next_member(b']')?;
                }
                TypeCandidates::ARRAY
            }
            _ => {
                cursor.skip_value(buffer)?;
                TypeCandidates::empty()
            }
        };
        self.add_value(candidates);
        Ok(())
    }

    /// Counts a value that these `candidates` hold.
    #[inline(always)]
    pub(crate) fn add_value(&mut self, candidates: TypeCandidates) {
        self.value_count += 1;
        self.candidates &= candidates;
    }

    /// Notes the digits of the JSON number `text`, and returns the types that hold it.
    #[inline(always)]
    pub(crate) fn observe_number(&mut self, text: &str) -> TypeCandidates {
        let number = Number::split(text);
        self.widen_digits(number.places());
        TypeCandidates::from_number(text, &number)
    }

    /// Notes a bare non-finite `literal`, and returns the types that hold it. pandas writes NaN for a
    /// missing value of any type.
    fn observe_non_finite(&mut self, literal: &str) -> TypeCandidates {
        if literal == "NaN" {
            self.has_nan = true;
            TypeCandidates::ANY
        } else {
            self.has_infinity = true;
            TypeCandidates::FLOAT64
        }
    }

    /// Notes the string `text` and any JSON in it, and returns the types that hold it.
    #[inline(always)]
    pub(crate) fn observe_string(&mut self, text: &str, depth: usize) -> TypeCandidates {
        self.add_distinct_string(text);
        let mut candidates = TypeCandidates::from_string(text, self.candidates);
        if self.candidates.contains(TypeCandidates::ENCODED)
            && text.trim_ascii_start().starts_with(['{', '['])
        {
            let mut cursor = Cursor::new(text);
            let result = self.decoded.get_or_insert_default().observe_value(
                &mut cursor,
                &mut String::new(),
                depth + 1,
            );
            candidates.set(TypeCandidates::ENCODED, result.is_ok() && cursor.expect_end().is_ok());
        }
        candidates
    }

    /// [`Self::observe_string`] for a cell, which may also have a lenient date or datetime.
    #[cfg(feature = "io")]
    pub(crate) fn observe_text_cell(&mut self, text: &str) -> TypeCandidates {
        let candidates = self.observe_string(text, 0);
        if candidates.intersects(TypeCandidates::TEMPORAL) {
            return candidates;
        }
        candidates | TypeCandidates::from_lenient_cell(text.trim(), self.candidates)
    }

    #[inline(always)]
    pub(crate) fn add_distinct_string(&mut self, text: &str) {
        self.count_string(text, 1);
    }

    #[inline(always)]
    fn count_string(&mut self, text: &str, count: u64) {
        let Some(strings) = &mut self.strings else { return };
        if let Some(total_count) = strings.get_mut(text) {
            *total_count += count;
        } else {
            strings.insert(text.to_owned(), count);
            self.strings.take_if(|strings| strings.len() > self.max_strings);
        }
    }

    #[inline(always)]
    fn widen_digits(&mut self, (integer_digits, fraction_digits): (u32, u32)) {
        self.digits = (self.digits.0.max(integer_digits), self.digits.1.max(fraction_digits));
    }

    /// Adds the values of `later`.
    pub fn merge(&mut self, later: Self) {
        self.value_count += later.value_count;
        self.null_count += later.null_count;
        self.candidates &= later.candidates;
        self.is_from_cells |= later.is_from_cells;
        self.is_from_partition |= later.is_from_partition;
        self.has_na |= later.has_na;
        self.has_blank |= later.has_blank;
        self.has_non_finite_cell |= later.has_non_finite_cell;
        self.has_typed_cell |= later.has_typed_cell;
        self.has_nan |= later.has_nan;
        self.has_infinity |= later.has_infinity;
        self.widen_digits(later.digits);
        self.max_strings = self.max_strings.max(later.max_strings);
        if let Some(strings) = later.strings {
            for (text, &count) in &strings {
                self.count_string(text, count);
            }
        } else {
            self.strings = None;
        }
        // Where tables declare different types, the values decide.
        self.declared = match (self.declared.take(), later.declared) {
            (Some(earlier_type), Some(later_type)) if earlier_type != later_type => Some(Document::Null),
            (earlier_type, later_type) => earlier_type.or(later_type),
        };
        if let Some(object) = later.object {
            self.object.get_or_insert_default().merge(*object);
        }
        if let Some(elements) = later.elements {
            self.elements.get_or_insert_default().merge(*elements);
        }
        if let Some(decoded) = later.decoded {
            self.decoded.get_or_insert_default().merge(*decoded);
        }
    }

    /// The profile at `target_path`, given that this one is at `path`.
    pub(crate) fn find_descendant(&self, path: &str, target_path: &str) -> Option<&Self> {
        if path == target_path {
            return Some(self);
        }
        if !target_path.starts_with(path) {
            return None;
        }
        self.list_children()
            .find_map(|(segment, child)| child.find_descendant(&segment.append_to(path), target_path))
    }

    /// The path of a date or datetime column, at or below `path`, with a year that ISO 8601 text can't hold.
    pub(crate) fn find_out_of_range_year(&self, path: &str) -> Option<String> {
        let declared_type = self.declared.as_ref().and_then(|keys| keys.get("type")?.as_str());
        if matches!(declared_type, Some("date" | "datetime"))
            && !self.candidates.intersects(TypeCandidates::TEMPORAL)
        {
            return Some(path.to_owned());
        }
        self.list_children()
            .find_map(|(segment, child)| child.find_out_of_range_year(&segment.append_to(path)))
    }

    /// The profiles of the fields and the elements, each with its path segment.
    fn list_children(&self) -> impl Iterator<Item = (PathSegment<'_>, &Self)> {
        let fields = self.object.as_deref().map(|object| &object.fields).into_iter().flatten();
        let elements = self.elements.as_deref().map(|elements| (PathSegment::AnyIndex, elements));
        fields.map(|(name, field)| (PathSegment::Key(name), field)).chain(elements)
    }

    /// Decides which objects are maps, once every value has been added.
    pub(crate) fn detect_maps(&mut self) {
        if let Some(object) = &mut self.object {
            object.convert_to_map_if(ObjectProfile::resembles_map);
            for child in object.fields.values_mut().chain(&mut object.map) {
                child.detect_maps();
            }
        }
        if let Some(elements) = &mut self.elements {
            elements.detect_maps();
        }
        if let Some(decoded) = &mut self.decoded {
            decoded.detect_maps();
        }
    }
}

//! Generation of strings that match a pattern, as close to a target length as the pattern allows.

use indenture_runtime::constraints::{LengthBounds, StringConstraints, StringFormat};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::ValueGenerator;

/// A parsed pattern, with the range of lengths that each node can match.
pub(crate) struct PatternGenerator {
    root: PatternNode,
    /// Whether other text may precede the match.
    allows_prefix: bool,
    /// Whether other text may follow the match.
    allows_suffix: bool,
}

struct PatternNode {
    kind: NodeKind,
    lengths: LengthBounds,
}

enum NodeKind {
    Literal(String),
    /// The character ranges, and the printable ASCII characters among them.
    Class(Vec<(char, char)>, Vec<char>),
    Repeat(Box<PatternNode>, LengthBounds),
    Sequence(Vec<PatternNode>),
    Alternation(Vec<PatternNode>),
}

/// Returns a range that contains the length of every string that satisfies `constraints`.
/// `parsed_pattern` avoids parsing their pattern again.
pub(crate) fn compute_possible_lengths(
    constraints: &StringConstraints,
    parsed_pattern: Option<&PatternGenerator>,
) -> LengthBounds {
    let mut lengths = constraints.lengths;
    let mut restrict = |min: usize, max: usize| {
        lengths = LengthBounds { min: lengths.min.max(min), max: lengths.max.min(max) };
    };
    let pattern_lengths = match parsed_pattern {
        Some(parsed) => Some(parsed.get_lengths()),
        None => constraints
            .pattern
            .as_ref()
            .and_then(|pattern| Some(PatternGenerator::new(pattern.as_str())?.get_lengths())),
    };
    if let Some(LengthBounds { min, max }) = pattern_lengths {
        restrict(min, max);
    }
    match constraints.format {
        Some(StringFormat::Uuid) => restrict(36, 36),
        Some(StringFormat::Ipv4) => restrict(7, 15),
        Some(StringFormat::Ipv6) => restrict(2, 45),
        Some(StringFormat::Email) => restrict(3, 64 + 1 + 253),
        Some(StringFormat::Hostname) => restrict(1, 253),
        Some(StringFormat::Uri | StringFormat::Iri) => restrict(2, usize::MAX),
        Some(StringFormat::Date) => restrict(10, 10),
        Some(StringFormat::DateTime) => restrict(20, usize::MAX),
        Some(StringFormat::UriReference | StringFormat::IriReference) | None => {}
    }
    if constraints.non_blank {
        restrict(1, usize::MAX);
    }
    lengths
}

impl PatternGenerator {
    pub(super) fn new(pattern: &str) -> Option<Self> {
        let hir = regex_syntax::parse(pattern).ok()?;
        Some(Self {
            root: PatternNode::new(&hir),
            allows_prefix: !hir.properties().look_set_prefix().contains(Look::Start),
            allows_suffix: !hir.properties().look_set_suffix().contains(Look::End),
        })
    }

    fn get_lengths(&self) -> LengthBounds {
        let max = if self.allows_prefix || self.allows_suffix { usize::MAX } else { self.root.lengths.max };
        LengthBounds { min: self.root.lengths.min, max }
    }

    pub(super) fn generate(&self, generator: &mut ValueGenerator, length: usize) -> String {
        let mut text = String::new();
        self.root.generate(generator, length, &mut text);
        // An assertion such as `\b` can require a character other than a letter beside the match.
        let missing = length.saturating_sub(text.chars().count());
        let padding = if generator.rng.u8(..4) == 0 {
            "-".repeat(missing)
        } else {
            generator.generate_letters(missing)
        };
        if self.allows_suffix && (!self.allows_prefix || generator.rng.bool()) {
            text + &padding
        } else if self.allows_prefix {
            padding + &text
        } else {
            text
        }
    }
}

impl PatternNode {
    fn new(hir: &Hir) -> Self {
        let convert_all = |children: &[Hir]| children.iter().map(Self::new).collect::<Vec<_>>();
        let kind = match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => NodeKind::Literal(String::new()),
            HirKind::Literal(bytes) => NodeKind::Literal(String::from_utf8_lossy(&bytes.0).into_owned()),
            HirKind::Class(class) => {
                let ranges: Vec<(char, char)> = match class {
                    Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
                    Class::Bytes(class) => {
                        class.iter().map(|range| (range.start().into(), range.end().into())).collect()
                    }
                };
                let printable = ('!'..='~')
                    .filter(|printable| ranges.iter().any(|(low, high)| (low..=high).contains(&printable)))
                    .collect();
                NodeKind::Class(ranges, printable)
            }
            HirKind::Repetition(repeat) => {
                let count_bounds = LengthBounds {
                    min: repeat.min as usize,
                    max: repeat.max.map_or(usize::MAX, |max| max as usize),
                };
                NodeKind::Repeat(Box::new(Self::new(&repeat.sub)), count_bounds)
            }
            HirKind::Capture(group) => return Self::new(&group.sub),
            HirKind::Concat(children) => NodeKind::Sequence(convert_all(children)),
            HirKind::Alternation(children) => NodeKind::Alternation(convert_all(children)),
        };
        let (min, max) = match &kind {
            NodeKind::Literal(text) => (text.chars().count(), text.chars().count()),
            NodeKind::Class(..) => (1, 1),
            NodeKind::Repeat(node, count_bounds) => (
                node.lengths.min.saturating_mul(count_bounds.min),
                node.lengths.max.saturating_mul(count_bounds.max),
            ),
            NodeKind::Sequence(nodes) => sum_lengths(nodes),
            NodeKind::Alternation(nodes) => nodes.iter().fold((usize::MAX, 0), |(min, max), node| {
                (node.lengths.min.min(min), node.lengths.max.max(max))
            }),
        };
        Self { kind, lengths: LengthBounds { min, max } }
    }

    /// Appends a match of about `length` characters to `output`, and returns its length.
    fn generate(&self, generator: &mut ValueGenerator, length: usize, output: &mut String) -> usize {
        let length = length.clamp(self.lengths.min, self.lengths.max);
        match &self.kind {
            NodeKind::Literal(text) => output.push_str(text),
            NodeKind::Class(ranges, printable) => output.extend(generate_char(generator, ranges, printable)),
            NodeKind::Alternation(nodes) => {
                let distance =
                    |node: &Self| length.abs_diff(length.clamp(node.lengths.min, node.lengths.max));
                let min_distance = nodes.iter().map(distance).min();
                let candidates = nodes.iter().filter(|node| Some(distance(node)) == min_distance).collect();
                return generator
                    .choose_one(candidates)
                    .map_or(0, |node: &Self| node.generate(generator, length, output));
            }
            NodeKind::Sequence(nodes) => {
                let mut written = 0;
                for (index, node) in nodes.iter().enumerate() {
                    let suffix_lengths = sum_lengths(&nodes[index + 1..]);
                    written += node.generate_prefix(
                        generator,
                        length.saturating_sub(written),
                        suffix_lengths,
                        output,
                    );
                }
                return written;
            }
            NodeKind::Repeat(node, count_bounds) => {
                let LengthBounds { min, max } = node.lengths;
                let count = generator
                    .choose_between(length.div_ceil(max.max(1)), length / min.max(1))
                    .clamp(count_bounds.min, count_bounds.max);
                let mut written = 0;
                for remaining_count in (0..count).rev() {
                    let suffix_lengths =
                        (min.saturating_mul(remaining_count), max.saturating_mul(remaining_count));
                    written += node.generate_prefix(
                        generator,
                        length.saturating_sub(written),
                        suffix_lengths,
                        output,
                    );
                }
                return written;
            }
        }
        length
    }

    /// Appends a match such that a suffix of `min` to `max` characters can complete `length`.
    fn generate_prefix(
        &self,
        generator: &mut ValueGenerator,
        length: usize,
        (min, max): (usize, usize),
        output: &mut String,
    ) -> usize {
        let prefix_length = generator.choose_between(
            length.saturating_sub(max).max(self.lengths.min),
            length.saturating_sub(min).min(self.lengths.max),
        );
        self.generate(generator, prefix_length, output)
    }
}

fn sum_lengths(nodes: &[PatternNode]) -> (usize, usize) {
    nodes.iter().fold((0, 0), |(min, max), node| {
        (node.lengths.min.saturating_add(min), node.lengths.max.saturating_add(max))
    })
}

fn generate_char(
    generator: &mut ValueGenerator,
    ranges: &[(char, char)],
    printable: &[char],
) -> Option<char> {
    if !printable.is_empty() && (!generator.uses_full_range || generator.rng.u8(..8) > 0) {
        return Some(printable[generator.choose_between(0, printable.len() - 1)]);
    }
    let (low, high) = *ranges.get(generator.choose_between(0, ranges.len().saturating_sub(1)))?;
    Some(generator.rng.char(low..=high))
}

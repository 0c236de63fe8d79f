//! Boolean expressions under construction, which are simplified so that a person can read them.

use std::fmt;

/// An expression with its negations at the leaves. It must never be null.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Predicate {
    /// The text of a test, and that of its negation.
    Test(String, String),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Predicate {
    pub fn from_bool(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    /// The call of `function` with the argument `subject`.
    pub fn from_call(function: &str, subject: &str) -> Self {
        Self::Test(format!("{function}({subject})"), format!("!{function}({subject})"))
    }

    /// `operators` are the comparison and its negation.
    pub fn from_comparison(subject: &str, operators: [&str; 2], literal: &str) -> Self {
        let [text, negated_text] = operators.map(|operator| format!("{subject} {operator} {literal}"));
        Self::Test(text, negated_text)
    }

    pub fn negate(self) -> Self {
        match self {
            Self::Test(text, negated_text) => Self::Test(negated_text, text),
            Self::All(operands) => Self::Any(operands.into_iter().map(Self::negate).collect()),
            Self::Any(operands) => Self::All(operands.into_iter().map(Self::negate).collect()),
        }
    }

    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut conjuncts = Vec::new();
        let mut pending: Vec<_> = operands.into_iter().collect();
        pending.reverse();
        while let Some(operand) = pending.pop() {
            match operand {
                Self::All(inner) => pending.extend(inner.into_iter().rev()),
                Self::Any(mut disjuncts) => {
                    // An earlier conjunct rules out its own negation.
                    disjuncts.retain(|disjunct| !conjuncts.contains(&disjunct.clone().negate()));
                    match disjuncts.len() {
                        0 => return Self::from_bool(false),
                        1 => pending.append(&mut disjuncts),
                        _ => conjuncts.push(Self::Any(disjuncts)),
                    }
                }
                test if conjuncts.contains(&test) => {}
                test => conjuncts.push(test),
            }
        }
        if conjuncts.len() == 1 { conjuncts.remove(0) } else { Self::All(conjuncts) }
    }

    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::all(operands.into_iter().map(Self::negate)).negate()
    }

    /// The predicate that exactly one of `operands` holds.
    pub fn one(operands: &[Self]) -> Self {
        let select_operand = |selected_index: usize| {
            let signed = operands.iter().cloned().enumerate();
            Self::all(
                signed
                    .map(|(index, operand)| if index == selected_index { operand } else { operand.negate() }),
            )
        };
        Self::any((0..operands.len()).map(select_operand))
    }

    pub fn count_tests(&self) -> usize {
        match self {
            Self::Test(..) => 1,
            Self::All(operands) | Self::Any(operands) => operands.iter().map(Self::count_tests).sum(),
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operands, separator) = match self {
            Self::Test(text, _) => return formatter.write_str(text),
            Self::All(operands) | Self::Any(operands) if operands.is_empty() => {
                return write!(formatter, "{}", matches!(self, Self::All(_)));
            }
            Self::All(operands) => (operands, " && "),
            Self::Any(operands) => (operands, " || "),
        };
        let format_operand = |operand: &Self| match operand {
            Self::Test(text, _) => text.clone(),
            Self::All(_) | Self::Any(_) => format!("({operand})"),
        };
        formatter.write_str(&operands.iter().map(format_operand).collect::<Vec<_>>().join(separator))
    }
}

//! A Python type with its Pydantic constraints.

use std::fmt;

use indenture_runtime::constraints::LengthBounds;

/// It displays as the bare type, or as `Annotated[..]`.
pub(super) struct Annotation {
    base: String,
    /// The arguments of `pydantic.Field`.
    arguments: Vec<String>,
    /// Each wraps those before it, so of two that run before the type's own check, the later runs first.
    validators: Vec<String>,
}

impl Annotation {
    pub fn new(base: impl Into<String>) -> Self {
        Self { base: base.into(), arguments: Vec::new(), validators: Vec::new() }
    }

    pub fn add_argument(&mut self, name: &str, value: impl fmt::Display) {
        self.arguments.push(format!("{name}={value}"));
    }

    pub fn add_validator(&mut self, call: impl Into<String>) {
        self.validators.push(call.into());
    }

    pub fn with_validator(mut self, call: impl Into<String>) -> Self {
        self.add_validator(call);
        self
    }

    pub fn with_lengths(mut self, lengths: LengthBounds) -> Self {
        if lengths.min > 0 {
            self.add_argument("min_length", lengths.min);
        }
        if lengths.max < usize::MAX {
            self.add_argument("max_length", lengths.max);
        }
        self
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field =
            (!self.arguments.is_empty()).then(|| format!("pydantic.Field({})", self.arguments.join(", ")));
        let metadata: Vec<_> = field.iter().chain(&self.validators).map(String::as_str).collect();
        if metadata.is_empty() {
            return formatter.write_str(&self.base);
        }
        write!(formatter, "Annotated[{}, {}]", self.base, metadata.join(", "))
    }
}

//! Determines at run time the constant, if any, that a contract states for a default from Rust code.

use indenture_runtime::json::Document;
use indenture_runtime::model::Field;
use indenture_runtime::typed::{DefaultDeclaration, DefaultSource};
use indenture_runtime::validate::StoredRecord;

use crate::Diagnostic;
use crate::node::Span;

/// What the contract states about a default.
pub enum StatedDefault {
    /// Nothing to add: the default is null or an absent field, or an attribute declares it.
    Unchanged,
    /// This value.
    Constant(Document),
    /// No value, because it may differ between records.
    Dynamic,
}

/// Classifies the `default` of `field`, which was lowered from its attributes alone.
pub fn classify_default(
    default: DefaultDeclaration,
    field: &Field,
    span: Span,
) -> Result<StatedDefault, Diagnostic> {
    let evaluate = || evaluate_default(default, field, span);
    if field.default.is_some() {
        let evaluated = Field { default: Some(evaluate()?), ..field.clone() };
        if !StoredRecord::from_default(field).agrees_with(&StoredRecord::from_default(&evaluated)) {
            let message = "its default function returns another value than `#[contract(default = ..)]`";
            return Err(Diagnostic::new(span, message));
        }
        return Ok(StatedDefault::Unchanged);
    }
    if default.source != DefaultSource::Function {
        let value = evaluate()?;
        if value.clone().canonical() == evaluate()?.canonical() {
            let is_null = value == Document::Null;
            return Ok(if is_null { StatedDefault::Unchanged } else { StatedDefault::Constant(value) });
        }
    }
    if field.optional && (field.track_presence || !field.schema.nullable) {
        let message =
            "its default function would replace the absent field that `Presence` or `non_null` writes";
        return Err(Diagnostic::new(span, message).hint("use a plain `Option`, or `#[serde(default)]`"));
    }
    Ok(StatedDefault::Dynamic)
}

/// Evaluates `default` once. An absent field gives null.
fn evaluate_default(default: DefaultDeclaration, field: &Field, span: Span) -> Result<Document, Diagnostic> {
    let mut json = String::new();
    let mut result = Ok(());
    (default.evaluate)(&field.schema, &mut |value| result = value.write_json(&mut json));
    result.map_err(|violation| Diagnostic::new(span, format!("its default has {violation}")))?;
    Ok(Document::parse(&json).unwrap_or(Document::Null))
}

//! Parsing and formatting of expressions.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;

use super::term::{TypeError, TypeResult};
use crate::limits::{MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_TOKENS};

pub fn parse_expression(text: &str) -> TypeResult<Expr> {
    let malformed = |reason: &dyn std::fmt::Display| {
        let hint = "expressions are written as in Rust; a field with an awkward name is `r#type` or `field(\"a name\")`";
        TypeError::new(format!("this is not an expression: {reason}")).hint(hint)
    };
    let tokens: TokenStream = text
        .parse()
        .map_err(|_| malformed(&"a bracket or a quote is not closed, or a character is invalid"))?;
    // The parser recurses, so its depth is bounded before it runs.
    if count_tokens(tokens.clone(), 0) > MAX_EXPRESSION_TOKENS {
        let limits = format!(
            "an expression may have {MAX_EXPRESSION_TOKENS} tokens, in brackets {MAX_EXPRESSION_DEPTH} deep"
        );
        return Err(TypeError::new(limits).hint("move a part of it to a computed column"));
    }
    syn::parse2(tokens).map_err(|error| malformed(&error))
}

/// Returns a count above [`MAX_EXPRESSION_TOKENS`] if brackets nest deeper than [`MAX_EXPRESSION_DEPTH`].
fn count_tokens(tokens: TokenStream, depth: usize) -> usize {
    let count_tree = |token| match token {
        TokenTree::Group(_) if depth == MAX_EXPRESSION_DEPTH => MAX_EXPRESSION_TOKENS + 1,
        TokenTree::Group(group) => 1 + count_tokens(group.stream(), depth + 1),
        _ => 1,
    };
    tokens.into_iter().map(count_tree).sum()
}

/// Formats `expr` with canonical spacing, so that whitespace doesn't affect the fingerprint.
pub fn format_expression(expr: &Expr) -> String {
    match expr {
        Expr::Binary(binary) => {
            format!(
                "{} {} {}",
                format_expression(&binary.left),
                binary.op.to_token_stream(),
                format_expression(&binary.right)
            )
        }
        Expr::Unary(unary) => format!("{}{}", unary.op.to_token_stream(), format_expression(&unary.expr)),
        Expr::Paren(inner) => format!("({})", format_expression(&inner.expr)),
        Expr::Field(field) => {
            format!("{}.{}", format_expression(&field.base), field.member.to_token_stream())
        }
        Expr::Index(index) => {
            format!("{}[{}]", format_expression(&index.expr), format_expression(&index.index))
        }
        Expr::Call(call) => {
            format!(
                "{}({})",
                format_expression(&call.func),
                call.args.iter().map(format_expression).collect::<Vec<_>>().join(", ")
            )
        }
        Expr::MethodCall(call) => format!(
            "{}.{}({})",
            format_expression(&call.receiver),
            call.method,
            call.args.iter().map(format_expression).collect::<Vec<_>>().join(", ")
        ),
        other => other.to_token_stream().to_string(),
    }
}

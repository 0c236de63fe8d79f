//! Comparison of expressions by their syntax trees.

use quote::ToTokens;
use syn::Expr;

/// Whether two expression sources differ at most in redundant parentheses.
pub(super) fn are_equivalent(left_source: &str, right_source: &str) -> bool {
    left_source == right_source || normalize_source(left_source) == normalize_source(right_source)
}

fn normalize_source(source: &str) -> String {
    let Ok(mut expression) = syn::parse_str::<Expr>(source) else { return source.to_owned() };
    remove_parentheses(&mut expression);
    // Printing inserts the parentheses that operator precedence requires.
    expression.to_token_stream().to_string()
}

fn remove_parentheses(expression: &mut Expr) {
    while let Expr::Paren(parenthesized) = expression {
        *expression = std::mem::replace(&mut *parenthesized.expr, Expr::PLACEHOLDER);
    }
    match expression {
        Expr::Binary(binary) => {
            remove_parentheses(&mut binary.left);
            remove_parentheses(&mut binary.right);
        }
        Expr::Unary(unary) => remove_parentheses(&mut unary.expr),
        Expr::Field(field) => remove_parentheses(&mut field.base),
        Expr::Index(index) => remove_parentheses(&mut index.expr),
        Expr::MethodCall(call) => remove_parentheses(&mut call.receiver),
        Expr::Call(call) => {
            for argument in &mut call.args {
                remove_parentheses(argument);
            }
        }
        _ => {}
    }
}

//! Parses `#[contract(..)]` into the nodes that the equivalent YAML gives, each with the span of its tokens.

use indenture_runtime::json::Number;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Path, Token, braced, bracketed, parenthesized, token,
};

use super::context::Context;
use super::entries::Entries;
use crate::Diagnostic;
use crate::node::{Node, Value};

/// The keys whose parentheses contain a mapping. Those of any other key contain a list.
const MAPPING_KEYS: &[&str] = &["of", "keys", "checks", "each", "examples", "csv"];

// Only the derives know the following keys, so lowering never checks their form.
const FLAG_KEYS: &[&str] = &["required", "non_null", "index", "extra", "variants", "serde", "generated"];
const NAME_KEYS: &[&str] = &["rename", "rename_all", "value", "tag"];

/// The `#[contract(..)]` attributes of a type, a field or a variant.
#[derive(Default)]
pub struct Attributes {
    pub options: Entries,
    /// The user's check functions.
    pub hooks: Vec<Path>,
}

impl Attributes {
    /// Parses `attrs`. The doc comment is the default for `description`.
    pub fn parse(attrs: &[Attribute], context: &mut Context) -> Self {
        let mut attributes = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("contract")) {
            let result =
                attr.parse_args_with(|input: ParseStream<'_>| attributes.parse_arguments(input, context));
            context.report_if_error(result);
        }
        for (key, value) in &attributes.options.0 {
            check_argument_form(key, value, context);
        }
        let doc_comment = read_doc_comment(attrs);
        if !doc_comment.is_empty() && !attributes.options.contains_key("description") {
            attributes.options.push_text("description", &doc_comment);
        }
        attributes
    }

    fn parse_arguments(&mut self, input: ParseStream<'_>, context: &mut Context) -> syn::Result<()> {
        parse_comma_separated(input, |input| self.parse_argument(input, context))?;
        Ok(())
    }

    /// Parses `key`, `key = value` or `key(..)`.
    fn parse_argument(&mut self, input: ParseStream<'_>, context: &mut Context) -> syn::Result<()> {
        let key = parse_key(input, context)?;
        let name = key.text().unwrap_or_default();
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            if name == "check" && !input.peek(LitStr) {
                self.hooks.push(input.parse()?);
                return Ok(());
            }
            if name == "crate" && !input.peek(LitStr) {
                context.krate = input.parse::<Path>()?.into_token_stream();
                return Ok(());
            }
            parse_value(input, context)?
        } else if input.peek(token::Paren) {
            let content;
            parenthesized!(content in input);
            let parse_content =
                if MAPPING_KEYS.contains(&name) { parse_nested_arguments } else { parse_list };
            Node { value: parse_content(&content, context)?, span: key.span }
        } else {
            // A blank value distinguishes a bare `default` from `default = true`.
            let text = if name == "default" { "" } else { "true" };
            Node { value: Value::Plain(text.to_owned()), span: key.span }
        };
        self.options.0.push((key, value));
        Ok(())
    }
}

fn parse_nested_arguments(input: ParseStream<'_>, context: &mut Context) -> syn::Result<Value> {
    let mut nested = Attributes::default();
    nested.parse_arguments(input, context)?;
    if let Some(hook) = nested.hooks.first() {
        let message = "a `check` function goes on the field itself, or on the element's type";
        return Err(syn::Error::new_spanned(hook, message));
    }
    Ok(Value::Map(nested.options.0))
}

fn parse_list(input: ParseStream<'_>, context: &mut Context) -> syn::Result<Value> {
    parse_comma_separated(input, |input| parse_value(input, context)).map(Value::List)
}

fn parse_key(input: ParseStream<'_>, context: &mut Context) -> syn::Result<Node> {
    let span = context.register_span(input.span());
    let name = if input.peek(LitStr) {
        input.parse::<LitStr>()?.value()
    } else {
        Ident::parse_any(input)?.unraw().to_string()
    };
    Ok(Node::quoted(&name, span))
}

/// Parses a literal, an identifier, a dotted path, `[..]`, or `{ "key": .. }`.
fn parse_value(input: ParseStream<'_>, context: &mut Context) -> syn::Result<Node> {
    let span = context.register_span(input.span());
    let content;
    let value = if input.peek(token::Bracket) {
        bracketed!(content in input);
        parse_list(&content, context)?
    } else if input.peek(token::Brace) {
        braced!(content in input);
        Value::Map(parse_comma_separated(&content, |input| {
            let key = parse_key(input, context)?;
            input.parse::<Token![:]>()?;
            Ok((key, parse_value(input, context)?))
        })?)
    } else if input.peek(Ident::peek_any) {
        let segments = Punctuated::<_, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any)?;
        Value::Plain(segments.iter().map(|ident| ident.unraw().to_string()).collect::<Vec<_>>().join("."))
    } else {
        convert_literal(&input.parse()?)?
    };
    Ok(Node { value, span })
}

fn parse_comma_separated<T>(
    input: ParseStream<'_>,
    mut parse_item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(parse_item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

fn convert_literal(literal: &Lit) -> syn::Result<Value> {
    // Rust-only syntax, such as a suffix or an underscore, is normalized to decimal digits.
    let convert_number = |source: String, digits: &str| {
        Value::Plain(if Number::is_valid(&source) { source } else { digits.trim_end_matches('.').to_owned() })
    };
    match literal {
        Lit::Str(text) => Ok(Value::Quoted(text.value())),
        Lit::Int(int) => Ok(convert_number(int.to_string(), int.base10_digits())),
        Lit::Float(float) => Ok(convert_number(float.to_string(), float.base10_digits())),
        other => Err(syn::Error::new_spanned(other, "expected a string or a number")),
    }
}

/// Reports a key that only the derives know, if its value has the wrong form.
fn check_argument_form(key: &Node, value: &Node, context: &mut Context) {
    let name = key.text().unwrap_or_default();
    // The implicit value of a bare key has the key's span.
    let is_bare = value.span == key.span && value.text().is_some();
    let expected_form = if FLAG_KEYS.contains(&name) && !is_bare {
        "alone"
    } else if NAME_KEYS.contains(&name) && (is_bare || value.text().is_none()) {
        "with a name, as in `= \"..\"`"
    } else if name == "each" && !matches!(value.value, Value::Map(_)) {
        "with rules, as in `each(min = 0)`"
    } else {
        return;
    };
    context.report(Diagnostic::new(key.span, format!("write `{name}` {expected_form}")));
}

fn read_doc_comment(attrs: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attr in attrs {
        if let Meta::NameValue(meta) = &attr.meta
            && meta.path.is_ident("doc")
            && let Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) = &meta.value
        {
            let line = literal.value();
            lines.push(line.strip_prefix(' ').unwrap_or(&line).to_owned());
        }
    }
    lines.join("\n").trim().to_owned()
}

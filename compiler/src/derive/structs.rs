//! `#[derive(Contract)]` on a struct.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{DeriveInput, Path};

use super::attributes::Attributes;
use super::context::Context;
use super::entries::Entries;
use super::members::{Member, parse_members};
use super::serde::SerdeAttributes;
use super::{check, emit};
use crate::Diagnostic;
use crate::lower::find_nearest;
use crate::node::{Node, Value};
use crate::rust::names;

/// The keys that describe a contract, as opposed to its root struct.
const HEADER_KEYS: &[&str] = &["version", "key", "null_values", "csv", "examples", "description"];

/// The keys that apply to a struct wherever it is used.
pub const STRUCT_KEYS: &[&str] = &["unknown", "unknown_fields", "checks"];

/// A struct or a variant with its attributes parsed.
pub struct ParsedStruct<'a> {
    pub input: &'a DeriveInput,
    /// The keys that apply when the struct is a record. It is `None` if the struct has no `name`.
    pub header: Option<Entries>,
    pub keys: Entries,
    pub hooks: Vec<Path>,
    /// The input fields, followed by the computed ones.
    pub members: Vec<Member<'a>>,
    pub extra: Option<Member<'a>>,
    /// The enum that is flattened into it, which makes it a union.
    pub variants: Option<Member<'a>>,
}

impl<'a> ParsedStruct<'a> {
    /// The fields that are one member each, in the order of the members.
    pub fn list_members(&self) -> impl Iterator<Item = &Member<'a>> + Clone {
        self.members.iter().chain(&self.extra)
    }

    /// The number of input fields.
    pub fn count_declared(&self) -> usize {
        self.members.partition_point(|member| !member.is_computed())
    }
}

/// What is emitted in addition to the contract's own traits.
#[derive(Clone, Copy)]
pub struct EmitOptions {
    pub serde: bool,
    /// Whether the type was generated from YAML, so that its complete contract has already been checked.
    pub generated: bool,
}

impl EmitOptions {
    pub fn take_from(options: &mut Entries) -> Self {
        let generated = options.take_flag("generated").is_some();
        Self { serde: options.take_flag("serde").is_some() || generated, generated }
    }
}

pub fn expand_struct(input: &DeriveInput, context: &mut Context) -> TokenStream {
    let Attributes { mut options, hooks } = Attributes::parse(&input.attrs, context);
    let emit_options = EmitOptions::take_from(&mut options);
    let serde = SerdeAttributes::parse(&input.attrs, context);
    let members = parse_members(input, &mut options, &serde, context);
    let mut parsed = ParsedStruct { hooks, ..parse_struct_body(input, members, options, context) };
    if serde.denies_unknown {
        require_reject_policy(&mut parsed.keys, context);
    }
    parsed.header = take_header(input, &mut parsed.keys, &parsed.members, context);
    let consumed_keys = ["name", "version", "key", "rename_all", "check", "serde"];
    context.reject_unknown_keys(&mut parsed.keys, STRUCT_KEYS, &consumed_keys);
    check::check_struct(&parsed, context);
    emit::emit_struct(&parsed, emit_options, context)
}

/// Groups the `members` of a struct or a variant by role. The result has no header and no hooks.
pub fn parse_struct_body<'a>(
    input: &'a DeriveInput,
    mut members: Vec<Member<'a>>,
    mut keys: Entries,
    context: &mut Context,
) -> ParsedStruct<'a> {
    let variants = take_variants_member(&mut members, context);
    // A union's unknown fields belong to its variants.
    let extra = if variants.is_none() { take_extra_member(&mut members, &mut keys, context) } else { None };
    members.sort_by_key(Member::is_computed);
    for member in members.iter_mut().filter(|member| member.is_computed()) {
        context.reject_unknown_keys(&mut member.options, &["computed", "description"], &["rename"]);
        member.default = None;
    }
    ParsedStruct { input, header: None, keys, hooks: Vec::new(), members, extra, variants }
}

/// Removes the member marked `variants`, or `flatten` for serde.
fn take_variants_member<'a>(members: &mut Vec<Member<'a>>, context: &mut Context) -> Option<Member<'a>> {
    let mut flattened = members
        .extract_if(.., |member| member.options.take_flag("variants").is_some() || member.serde.is_flattened);
    let mut variants = flattened.next()?;
    for duplicate in flattened {
        context.report_at(duplicate.ident, "a union has one tag, so only one field can hold its variants");
    }
    for hook in &variants.hooks {
        context.report_at(hook, "a `check` function for a union goes on its struct");
    }
    context.reject_unknown_keys(&mut variants.options, &["description"], &["variants"]);
    Some(variants)
}

pub fn require_reject_policy(options: &mut Entries, context: &mut Context) {
    match options.get("unknown") {
        None => options.push_text("unknown", "reject"),
        Some(policy) if policy.text() == Some("reject") => {}
        Some(policy) => {
            let message = "with `#[serde(deny_unknown_fields)]`, serde and the contract would disagree about unknown fields";
            context.report(Diagnostic::new(policy.span, message));
        }
    }
}

/// Takes the header keys from `options`. Only a type that has a `name` is a contract, and has a header.
pub fn take_header(
    input: &DeriveInput,
    options: &mut Entries,
    members: &[Member<'_>],
    context: &mut Context,
) -> Option<Entries> {
    let mut header = options.take_all(HEADER_KEYS);
    let Some(name) = options.take("name") else {
        // A misspelled `name` is reported as an unknown key instead.
        let is_misspelled = options
            .0
            .iter()
            .filter_map(|(key, _)| key.text())
            .any(|key| find_nearest(key, ["name"]).is_some());
        if !is_misspelled
            && let Some((key, _)) = header.0.iter().find(|(key, _)| key.text() != Some("description"))
        {
            let message = format!("`{}` applies only to a contract's record", key.text().unwrap_or_default());
            context.report(
                Diagnostic::new(key.span, message).hint("add `name = \"..\"`, or move it to the record"),
            );
        }
        return None;
    };
    let type_name = input.ident.unraw().to_string();
    if name.text().and_then(names::to_type_name).as_ref() != Some(&type_name) {
        header.push_text("record", &type_name);
    }
    header.push("contract", name);
    for (key, value) in &mut header.0 {
        if key.text() == Some("key")
            && let Value::List(paths) = &mut value.value
        {
            for path in paths {
                resolve_rust_name(path, members);
            }
        }
    }
    Some(header)
}

/// In `key(order_id)`, an unquoted `path` may start with a Rust name, which becomes the contract's name.
fn resolve_rust_name(path: &mut Node, members: &[Member<'_>]) {
    let Value::Plain(text) = &path.value else { return };
    let (first_segment, rest) = text.split_at(text.find('.').unwrap_or(text.len()));
    if let Some(member) = members.iter().find(|member| member.ident.unraw() == first_segment) {
        path.value = Value::Quoted([&member.name, rest].concat());
    }
}

/// Removes the member marked `extra`, which implies `unknown = "keep"`.
fn take_extra_member<'a>(
    members: &mut Vec<Member<'a>>,
    options: &mut Entries,
    context: &mut Context,
) -> Option<Member<'a>> {
    let mut extras = members.extract_if(.., |member| member.options.take_flag("extra").is_some());
    let mut extra = extras.next();
    for duplicate in extras {
        context.report_at(duplicate.ident, "only one field can be `extra`");
    }
    match (options.get("unknown"), &extra) {
        (Some(policy), None) if policy.text() == Some("keep") => {
            let diagnostic =
                Diagnostic::new(policy.span, "there is no `extra` field to store unknown fields");
            context.report(diagnostic.hint("add `#[contract(extra)] extra: Option<Json>`"));
        }
        (Some(policy), Some(_)) if policy.text() != Some("keep") => {
            context
                .report(Diagnostic::new(policy.span, "a struct with an `extra` field keeps unknown fields"));
        }
        (None, Some(_)) => options.push_text("unknown", "keep"),
        _ => {}
    }
    if let Some(extra) = &mut extra {
        context.reject_unknown_keys(&mut extra.options, &["description"], &["extra"]);
    }
    extra
}

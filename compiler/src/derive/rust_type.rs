//! Combines a Rust type with a field's attributes into a definition of the contract language.
//!
//! At compile time a type is identified by its syntax, and at run time by its declaration.

use indenture_runtime::chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use indenture_runtime::constraints::TemporalKind;
use indenture_runtime::model::{Type, ValueSchema};
use indenture_runtime::typed::{Declaration, FieldCodec};
use quote::ToTokens;
use syn::{GenericArgument, PathArguments};

use super::entries::Entries;
use crate::Diagnostic;
use crate::node::{Node, Span, Value};

/// The keys that the Rust type determines, each with the hint for an attribute that sets it.
const TYPE_DETERMINED_KEYS: &[(&str, &str)] = &[
    ("type", "change the field's type"),
    ("fields", "use a struct that derives `Contract`"),
    ("tag", "put it on the enum's own definition"),
    ("variants", "use an enum with data that derives `Contract`"),
    ("values", "use an enum that derives `Contract`"),
    ("optional", "use `Option`, with `non_null` if the field may be absent but not null"),
    ("nullable", "use `Option`, with `required` if the value may be null but not absent"),
    ("track_presence", "use `Presence`"),
    ("precision", "use `Decimal<PRECISION, SCALE>`"),
    ("scale", "use `Decimal<PRECISION, SCALE>`"),
    ("zone", "use `DateTime<Utc>` or `NaiveDateTime`"),
    ("unknown", "put it on the struct's own definition"),
    ("rust", "rename the field"),
];

macro_rules! list_declarations {
    ($($name:ident),*) => { &[$((stringify!($name), <$name as FieldCodec>::DECLARATION)),*] };
}

/// The non-generic types that the derive recognizes by name.
const SCALAR_TYPES: &[(&str, &Declaration)] = list_declarations!(
    bool,
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    f32,
    f64,
    String,
    NaiveDate,
    NaiveTime,
    NaiveDateTime,
    TimeDelta
);

#[derive(Debug, Clone)]
pub enum RustType {
    /// `type`, and the other keys that the Rust type determines.
    Known(Entries),
    /// A type that the derive can't inspect.
    Opaque,
    Option(Box<RustType>),
    Presence(Box<RustType>),
    List(Box<RustType>),
    Map(Box<RustType>),
}

impl RustType {
    pub fn new_known(type_name: &str, keys: Entries) -> Self {
        let mut entries = Entries::default();
        entries.push_text("type", type_name);
        entries.append(keys);
        Self::Known(entries)
    }

    pub fn new_decimal(precision: u32, scale: u32) -> Self {
        Self::new_known(
            "decimal",
            Entries::from_json(&format!(r#"{{"precision":{precision},"scale":{scale}}}"#)),
        )
    }

    fn from_scalar(declaration: &Declaration) -> Self {
        let Declaration::Leaf { ty, keys } = declaration else { return Self::Opaque };
        Self::new_known(ty, Entries::from_json(keys))
    }

    /// Identifies a type by the last segment of its path.
    pub fn from_syntax(ty: &syn::Type) -> Self {
        let segment = match ty {
            syn::Type::Group(group) => return Self::from_syntax(&group.elem),
            syn::Type::Path(path) if let Some(segment) = path.path.segments.last() => segment,
            _ => return Self::Opaque,
        };
        let arguments = match &segment.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        let parse_type = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Self::from_syntax(ty),
            _ => Self::Opaque,
        };
        let parse_number = |argument: &GenericArgument| argument.to_token_stream().to_string().parse().ok();
        match (segment.ident.to_string().as_str(), &arguments[..]) {
            ("Option", [value]) => Self::Option(Box::new(parse_type(value))),
            ("Presence", [value]) => Self::Presence(Box::new(parse_type(value))),
            ("Vec", [element]) => Self::List(Box::new(parse_type(element))),
            ("Box", [value]) => parse_type(value),
            ("IndexMap" | "BTreeMap" | "HashMap", [_, value, ..]) => Self::Map(Box::new(parse_type(value))),
            ("DateTime", [_]) => Self::from_scalar(DateTime::<Utc>::DECLARATION),
            ("Decimal", [precision, scale]) => match (parse_number(precision), parse_number(scale)) {
                (Some(precision), Some(scale)) => Self::new_decimal(precision, scale),
                _ => Self::Opaque,
            },
            (name, [])
                if let Some((_, declaration)) = SCALAR_TYPES.iter().find(|(scalar, _)| *scalar == name) =>
            {
                Self::from_scalar(declaration)
            }
            _ => Self::Opaque,
        }
    }

    /// The JSON of `Default::default()`, for a boolean, a number or a string.
    pub fn get_default_json(&self) -> Option<&'static str> {
        let Self::Known(entries) = self else { return None };
        match entries.get("type")?.text()? {
            "string" => Some("\"\""),
            "bool" => Some("false"),
            name if ["int", "uint", "float", "decimal"].iter().any(|prefix| name.starts_with(prefix)) => {
                Some("0")
            }
            _ => None,
        }
    }

    /// Whether the derive can't inspect this type, or its element `depth` collections down.
    pub fn is_opaque_at(&self, depth: usize) -> bool {
        match self {
            Self::Opaque => true,
            Self::Option(inner) | Self::Presence(inner) => inner.is_opaque_at(depth),
            Self::List(inner) | Self::Map(inner) => depth > 0 && inner.is_opaque_at(depth - 1),
            Self::Known(_) => false,
        }
    }

    /// Returns a diagnostic if this type can't store a computed column that has `schema`.
    pub fn check_computed_type(&self, schema: &ValueSchema, span: Span) -> Option<Diagnostic> {
        let is_option = matches!(self, Self::Option(_));
        let value_type = if let Self::Option(inner) = self { inner } else { self };
        let expected_name = format_computed_type(&schema.ty);
        let is_match = match (value_type, Self::from_syntax(&syn::parse_str(&expected_name).ok()?)) {
            (Self::Known(actual), Self::Known(expected)) => {
                actual.to_json() == expected.to_json() && (is_option || !schema.nullable)
            }
            _ => matches!(value_type, Self::Opaque),
        };
        if is_match {
            return None;
        }
        let expected_name = if schema.nullable { format!("Option<{expected_name}>") } else { expected_name };
        Some(Diagnostic::new(
            span,
            format!("this expression gives `{expected_name}`, which is not the field's type"),
        ))
    }

    /// The definition of a field that has this type and `options`.
    pub fn into_field_definition(
        self,
        mut options: Entries,
        span: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Node {
        let required = options.take_flag("required");
        let non_null = options.take_flag("non_null");
        if let Some(span) = required.or(non_null)
            && !matches!(self, Self::Option(_) | Self::Opaque)
        {
            diagnostics.push(Diagnostic::new(
                span,
                "`required` and `non_null` narrow an `Option`, and this is not one",
            ));
        }
        let mut flags = Vec::new();
        let value_type = match self {
            Self::Option(inner) => {
                let is_optional = required.is_none() && !options.contains_key("default");
                if is_optional {
                    flags.push("optional");
                }
                match non_null {
                    None => flags.push("nullable"),
                    Some(_) if is_optional => {}
                    Some(span) => {
                        let cause = if required.is_some() { "`required`" } else { "a default" };
                        let message = format!("a field with {cause} and `non_null` is never `None`");
                        diagnostics.push(Diagnostic::new(span, message).hint("remove the `Option`"));
                    }
                }
                *inner
            }
            Self::Presence(inner) => {
                flags.extend(["optional", "nullable", "track_presence"]);
                *inner
            }
            Self::Known(_) | Self::Opaque | Self::List(_) | Self::Map(_) => self,
        };
        value_type.into_definition(options, &flags, span, diagnostics)
    }

    /// The definition of a value that has this type and `options`, with each of `flags` set to true.
    fn into_definition(
        self,
        mut options: Entries,
        flags: &[&str],
        span: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Node {
        // A named zone doesn't change the type, which must be `DateTime<Utc>`.
        let has_named_zone =
            options.get("zone").is_some_and(|zone| !matches!(zone.text(), Some("utc" | "none")))
                && !matches!(&self, Self::Known(keys) if keys.contains_key("zone"));
        for (key, hint) in TYPE_DETERMINED_KEYS {
            if let Some(span) = options.get_key_span(key)
                && !(*key == "zone" && has_named_zone)
            {
                diagnostics
                    .push(Diagnostic::new(span, format!("`{key}` comes from the Rust type")).hint(*hint));
                options.take(key);
            }
        }
        let mut definition = Entries::default();
        match self {
            Self::Known(keys) => definition = keys,
            Self::Opaque => definition.push("type", Node { value: Value::Opaque, span }),
            Self::List(element) => {
                definition.push("type", Node::quoted("list", span));
                definition.push("of", element.into_element_definition(options.take("of"), span, diagnostics));
            }
            Self::Map(value) => {
                definition.push("type", Node::quoted("map", span));
                definition.push("of", value.into_element_definition(options.take("of"), span, diagnostics));
            }
            Self::Option(_) | Self::Presence(_) => {
                let diagnostic =
                    Diagnostic::new(span, "JSON can't represent this nesting of `Option` or `Presence`");
                diagnostics.push(
                    diagnostic
                        .hint("a field can be `Option<T>` or `Presence<T>`, and an element `Option<T>`"),
                );
                definition.push("type", Node { value: Value::Opaque, span });
            }
        }
        for flag in flags {
            definition.push(flag, Node { value: Value::Plain("true".to_owned()), span });
        }
        definition.append(options);
        definition.into_node(span)
    }

    /// The definition of an element that has this type. `options` is the collection's `of(..)`.
    fn into_element_definition(
        self,
        options: Option<Node>,
        collection_span: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Node {
        let span = options.as_ref().map_or(collection_span, |options| options.span);
        if options.as_ref().is_some_and(|options| !matches!(options.value, Value::Map(_))) {
            let diagnostic = Diagnostic::new(span, "the element's type comes from the Rust type");
            diagnostics.push(diagnostic.hint("its rules go in `of(..)`"));
        }
        let options = options.map(Entries::from_node).unwrap_or_default();
        if let Self::Option(inner) = self {
            inner.into_definition(options, &["nullable"], span, diagnostics)
        } else {
            self.into_definition(options, &[], span, diagnostics)
        }
    }
}

/// The Rust type of an expression whose result has type `ty`.
fn format_computed_type(ty: &Type) -> String {
    match ty {
        Type::Bool { .. } => "bool".to_owned(),
        Type::Int(int) => format!("{}{}", if int.width.signed { "i" } else { "u" }, int.width.bits),
        Type::Float(float) => if float.is_float32 { "f32" } else { "f64" }.to_owned(),
        Type::Decimal(decimal) => format!("Decimal<{}, {}>", decimal.precision, decimal.scale),
        Type::String(_) => "String".to_owned(),
        Type::Temporal(temporal) => match temporal.kind {
            TemporalKind::Date => "NaiveDate".to_owned(),
            TemporalKind::Time => "NaiveTime".to_owned(),
            TemporalKind::Datetime { utc: true, .. } => "DateTime<Utc>".to_owned(),
            TemporalKind::Datetime { utc: false, .. } => "NaiveDateTime".to_owned(),
            TemporalKind::Duration { .. } => "TimeDelta".to_owned(),
        },
        // No expression has these types.
        Type::Json(_) | Type::Binary(_) | Type::Enum(_) | Type::List(_) | Type::Map(_) | Type::Struct(_) => {
            ty.name().to_owned()
        }
    }
}

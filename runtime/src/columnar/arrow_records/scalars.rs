//! Arrow arrays of scalars as input values.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType,
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, Time64NanosecondType,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrowPrimitiveType, BinaryViewArray, StringViewArray};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, TimeUnit};

use super::types::get_input_type;
use crate::constraints::{FloatConstraints, TemporalConstraints, TemporalKind};
use crate::model::{InputType, Type, Value, ValueVisitor};
use crate::validate::check_single_value;
use crate::violation::{Code, Violation};

/// Returns the number at a row index, widened to `T`.
type Getter<T> = Box<dyn Fn(usize) -> T + Send + Sync>;

/// The values of an array of scalars. It shares the array's buffers.
pub(crate) enum Scalars {
    Bool(BooleanBuffer),
    /// Integers or decimals.
    Scaled {
        get_units: Getter<i128>,
        scale: u32,
    },
    Float {
        get_value: Getter<f64>,
        constraints: FloatConstraints,
        conversion: FloatConversion,
    },
    Temporal {
        get_units: Getter<i128>,
        /// The type of the array, which may differ from that of `constraints`.
        kind: TemporalKind,
        constraints: TemporalConstraints,
    },
    String(StringViewArray),
    Binary(BinaryViewArray),
    Dictionary {
        get_key: Getter<i128>,
        values: StringViewArray,
    },
    /// Strings that hold JSON.
    Json(StringViewArray),
}

/// What a field does with the digits of a float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FloatConversion {
    /// It is an integer or a decimal, which keeps every digit.
    Exact,
    /// It is a float without `coerce`, which must not lose digits.
    Lossless,
    Rounding,
}

impl Scalars {
    /// The values of `array` for a field of `field_type`. Returns `None` if the array's type is unsupported.
    pub fn new(array: &dyn Array, field_type: Option<&Type>) -> Option<Self> {
        Some(match get_input_type(array.data_type())? {
            InputType::Bool => Self::Bool(array.as_boolean().values().clone()),
            InputType::Int(_) | InputType::Int128 => {
                Self::Scaled { get_units: make_integer_getter(array)?, scale: 0 }
            }
            InputType::Decimal { scale, .. } => {
                Self::Scaled { get_units: make_integer_getter(array)?, scale }
            }
            InputType::Float32 => Self::from_floats(make_getter::<Float32Type, _>(array), true, field_type),
            InputType::Float64 => Self::from_floats(make_getter::<Float64Type, _>(array), false, field_type),
            InputType::Temporal(kind) => Self::Temporal {
                get_units: make_integer_getter(array)?,
                kind,
                constraints: if let Some(Type::Temporal(constraints)) = field_type {
                    constraints.clone()
                } else {
                    TemporalConstraints::new(kind)
                },
            },
            InputType::String if let Some(dictionary) = array.as_any_dictionary_opt() => Self::Dictionary {
                get_key: make_integer_getter(dictionary.keys())?,
                values: dictionary.values().as_string_view().clone(),
            },
            InputType::Binary => Self::Binary(array.as_binary_view().clone()),
            InputType::String => Self::String(array.as_string_view().clone()),
        })
    }

    fn from_floats(get_value: Getter<f64>, is_float32: bool, field_type: Option<&Type>) -> Self {
        let is_exact = matches!(field_type, Some(Type::Int(_) | Type::Decimal(_)));
        let constraints = if let Some(Type::Float(constraints)) = field_type {
            constraints.clone()
        } else {
            FloatConstraints { is_float32, non_finite: !is_exact, ..FloatConstraints::default() }
        };
        let conversion = match field_type {
            _ if is_exact => FloatConversion::Exact,
            Some(Type::Float(constraints)) if !constraints.coerce => FloatConversion::Lossless,
            _ => FloatConversion::Rounding,
        };
        Self::Float { get_value, constraints, conversion }
    }

    /// Calls `visit` with the value at `row`, which is not null.
    pub fn visit_value(&self, row: usize, visit: &mut ValueVisitor<'_>) {
        match self {
            Self::Bool(values) => visit(Value::Bool(values.value(row))),
            Self::Scaled { get_units, scale } => {
                visit(Value::Scaled { units: get_units(row), scale: *scale })
            }
            Self::Float { get_value, constraints, conversion } => {
                visit_float(get_value(row), constraints, *conversion, visit);
            }
            Self::Temporal { get_units, kind, constraints } => {
                visit_temporal(get_units(row), *kind, constraints, visit)
            }
            Self::Binary(values) => visit(Value::Binary(values.value(row))),
            Self::String(values) => visit(Value::String(values.value(row))),
            Self::Dictionary { get_key, values } => visit(Value::String(values.value(get_key(row) as usize))),
            Self::Json(values) => match check_single_value(values.value(row)) {
                Ok(json) => visit(Value::Json(json)),
                Err(violation) => visit(Value::Invalid(&violation, &Value::String(values.value(row)))),
            },
        }
    }
}

/// Visits `units` of `kind`. A datetime without a zone is read in the named zone of `constraints`, if any.
fn visit_temporal(
    units: i128,
    kind: TemporalKind,
    constraints: &TemporalConstraints,
    visit: &mut ValueVisitor<'_>,
) {
    let nanos = units * kind.unit_nanos();
    if !kind.can_format(nanos) {
        let violation = Violation::new(Code::Range, "is beyond any calendar");
        return visit(Value::Invalid(&violation, &Value::Scaled { units, scale: 0 }));
    }
    match if kind.is_utc() { Ok(nanos) } else { constraints.convert_local_nanos(nanos) } {
        Ok(nanos) => visit(Value::Temporal(nanos, constraints)),
        Err(violation) => visit(Value::Invalid(&violation, &Value::String(&kind.format_value(units)))),
    }
}

fn visit_float(
    value: f64,
    constraints: &FloatConstraints,
    conversion: FloatConversion,
    visit: &mut ValueVisitor<'_>,
) {
    let rounded = if constraints.is_float32 { f64::from(value as f32) } else { value };
    if conversion == FloatConversion::Exact && value.fract() == 0.0 {
        // The shortest notation of a large float denotes a different integer.
        visit(Value::Json(&format!("{value:.1}")));
    } else if value.is_finite() && rounded.is_infinite() {
        // It must be rejected as out of range, not stored as an infinity.
        visit(Value::Json(&format!("{value:e}")));
    } else if conversion == FloatConversion::Lossless
        && value.is_finite()
        && rounded != value
        && loses_digits(value)
    {
        let violation = Violation::new(Code::Precision, "has more digits than a float32 keeps");
        visit(Value::Invalid(&violation, &Value::Json(&format!("{value:e}"))));
    } else {
        visit(Value::Float(rounded, constraints));
    }
}

/// Whether the nearest `f32` is written as another number than `value` is. That is not so for 0.1.
fn loses_digits(value: f64) -> bool {
    zmij::Buffer::new().format_finite(value as f32).parse() != Ok(value)
}

fn make_getter<T: ArrowPrimitiveType, Wide: From<T::Native>>(array: &dyn Array) -> Getter<Wide> {
    let values = array.as_primitive::<T>().values().clone();
    Box::new(move |row| values[row].into())
}

/// Returns `None` unless `array` has a supported type that is stored as integers.
fn make_integer_getter(array: &dyn Array) -> Option<Getter<i128>> {
    Some(match array.data_type() {
        DataType::Int8 => make_getter::<Int8Type, _>(array),
        DataType::Int16 => make_getter::<Int16Type, _>(array),
        DataType::Int32 => make_getter::<Int32Type, _>(array),
        DataType::Int64 => make_getter::<Int64Type, _>(array),
        DataType::UInt8 => make_getter::<UInt8Type, _>(array),
        DataType::UInt16 => make_getter::<UInt16Type, _>(array),
        DataType::UInt32 => make_getter::<UInt32Type, _>(array),
        DataType::UInt64 => make_getter::<UInt64Type, _>(array),
        DataType::Decimal128(..) => make_getter::<Decimal128Type, _>(array),
        DataType::Date32 => make_getter::<Date32Type, _>(array),
        DataType::Time64(TimeUnit::Nanosecond) => make_getter::<Time64NanosecondType, _>(array),
        DataType::Timestamp(TimeUnit::Millisecond, _) => make_getter::<TimestampMillisecondType, _>(array),
        DataType::Timestamp(TimeUnit::Microsecond, _) => make_getter::<TimestampMicrosecondType, _>(array),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => make_getter::<TimestampNanosecondType, _>(array),
        DataType::Duration(TimeUnit::Millisecond) => make_getter::<DurationMillisecondType, _>(array),
        DataType::Duration(TimeUnit::Microsecond) => make_getter::<DurationMicrosecondType, _>(array),
        DataType::Duration(TimeUnit::Nanosecond) => make_getter::<DurationNanosecondType, _>(array),
        _ => return None,
    })
}

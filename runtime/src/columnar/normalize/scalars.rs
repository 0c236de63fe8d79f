//! Converts arrays of scalars to their normalized types. Each error completes the sentence "the column has".

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowDictionaryKeyType, Date32Type, Date64Type, Decimal32Type, Decimal64Type, Decimal128Type,
    Decimal256Type, DurationMillisecondType, DurationSecondType, Float16Type, Float32Type,
    Time32MillisecondType, Time32SecondType, Time64MicrosecondType, Time64NanosecondType,
    TimestampMillisecondType, TimestampSecondType, UInt8Type, UInt16Type, UInt32Type,
};
use arrow_array::{
    AnyDictionaryArray, Array, ArrayRef, ArrowPrimitiveType, BinaryViewArray, DictionaryArray,
    FixedSizeBinaryArray, PrimitiveArray, StringViewArray, make_array,
};
use arrow_buffer::{ArrowNativeType, i256};
use arrow_schema::{DataType, Field, TimeUnit};

use crate::columnar::from_array::map_keys;
use crate::columnar::schema::get_enum_values;

const MILLISECONDS_PER_DAY: i64 = 86_400_000;
const NANOSECONDS_PER_DAY: i64 = MILLISECONDS_PER_DAY * 1_000_000;

/// Converts `array` to `target`, which is the normalized form of its type.
pub(super) fn convert_scalars(array: &ArrayRef, target: &DataType) -> Result<ArrayRef, String> {
    match (array.data_type(), target) {
        // The range of a time is checked even where its type stays the same.
        (DataType::Time32(TimeUnit::Second), _) => convert_times::<Time32SecondType>(array, 1_000_000_000),
        (DataType::Time32(_), _) => convert_times::<Time32MillisecondType>(array, 1_000_000),
        (DataType::Time64(TimeUnit::Microsecond), _) => convert_times::<Time64MicrosecondType>(array, 1_000),
        (DataType::Time64(_), _) => convert_times::<Time64NanosecondType>(array, 1),
        (source, _) if source == target => Ok(array.clone()),
        (DataType::Utf8, _) => Ok(Arc::new(StringViewArray::from(array.as_string::<i32>()))),
        (DataType::LargeUtf8, _) => Ok(Arc::new(StringViewArray::from(array.as_string::<i64>()))),
        (DataType::FixedSizeBinary(16), DataType::Utf8View) => Ok(format_uuids(array.as_fixed_size_binary())),
        (DataType::FixedSizeBinary(_), DataType::BinaryView) => {
            Ok(Arc::new(array.as_fixed_size_binary().iter().collect::<BinaryViewArray>()))
        }
        (DataType::Binary, _) => Ok(Arc::new(BinaryViewArray::from(array.as_binary::<i32>()))),
        (DataType::LargeBinary, _) => Ok(Arc::new(BinaryViewArray::from(array.as_binary::<i64>()))),
        (DataType::Duration(TimeUnit::Second), DataType::Duration(TimeUnit::Millisecond)) => {
            let convert = |seconds: i64| seconds.checked_mul(1000);
            let problem = "a duration too long for milliseconds";
            convert_values::<DurationSecondType, DurationMillisecondType>(array, target, convert, problem)
        }
        (DataType::Float16, _) => {
            Ok(Arc::new(array.as_primitive::<Float16Type>().unary::<_, Float32Type>(|value| value.to_f32())))
        }
        (DataType::Date64, _) => {
            let convert = |milliseconds: i64| {
                let days = i32::try_from(milliseconds / MILLISECONDS_PER_DAY).ok();
                days.filter(|_| milliseconds % MILLISECONDS_PER_DAY == 0)
            };
            convert_values::<Date64Type, Date32Type>(array, target, convert, "a date that is not a whole day")
        }
        (DataType::Timestamp(TimeUnit::Second, _), DataType::Timestamp(TimeUnit::Millisecond, _)) => {
            let convert = |seconds: i64| seconds.checked_mul(1000);
            let problem = "a timestamp too far from 1970 for its unit";
            convert_values::<TimestampSecondType, TimestampMillisecondType>(array, target, convert, problem)
        }
        (DataType::Timestamp(unit, _), DataType::Timestamp(target_unit, _)) if unit == target_unit => {
            let data = array.to_data().into_builder().data_type(target.clone()).build();
            data.map(make_array).map_err(|error| format!("invalid data: {error}"))
        }
        (&DataType::Decimal32(_, scale), _) => {
            convert_decimals::<Decimal32Type>(array, scale, target, |units| Some(units.into()))
        }
        (&DataType::Decimal64(_, scale), _) => {
            convert_decimals::<Decimal64Type>(array, scale, target, |units| Some(units.into()))
        }
        (&DataType::Decimal128(_, scale), _) => {
            convert_decimals::<Decimal128Type>(array, scale, target, Some)
        }
        (&DataType::Decimal256(_, scale), _) => {
            convert_decimals::<Decimal256Type>(array, scale, target, i256::to_i128)
        }
        (source, _) => Err(format!("the type {source}, which can't be read as {target}")),
    }
}

/// Converts each non-null value, and fails with `problem` if `convert` returns `None`.
fn convert_values<S: ArrowPrimitiveType, T: ArrowPrimitiveType>(
    array: &ArrayRef,
    target: &DataType,
    convert: impl Fn(S::Native) -> Option<T::Native>,
    problem: &str,
) -> Result<ArrayRef, String> {
    let values = array.as_primitive::<S>().try_unary::<_, T, _>(|value| convert(value).ok_or(problem))?;
    Ok(Arc::new(values.with_data_type(target.clone())))
}

fn convert_times<S: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &ArrayRef,
    nanoseconds_per_unit: i64,
) -> Result<ArrayRef, String> {
    let convert = |units: S::Native| {
        let nanoseconds = units.into().checked_mul(nanoseconds_per_unit)?;
        (0..NANOSECONDS_PER_DAY).contains(&nanoseconds).then_some(nanoseconds)
    };
    let target = Time64NanosecondType::DATA_TYPE;
    convert_values::<S, Time64NanosecondType>(array, &target, convert, "a time outside the day")
}

fn convert_decimals<S: ArrowPrimitiveType>(
    array: &ArrayRef,
    source_scale: i8,
    target: &DataType,
    to_i128: impl Fn(S::Native) -> Option<i128>,
) -> Result<ArrayRef, String> {
    let factor = 10_i128.pow(source_scale.min(0).unsigned_abs().into());
    let convert = |units| to_i128(units)?.checked_mul(factor);
    convert_values::<S, Decimal128Type>(
        array,
        target,
        convert,
        "a decimal with more digits than its precision",
    )
}

/// Formats each UUID as RFC 9562 does, in lower case.
fn format_uuids(uuids: &FixedSizeBinaryArray) -> ArrayRef {
    let mut strings = StringViewBuilder::with_capacity(uuids.len());
    for uuid in uuids {
        strings.append_option(uuid.map(|bytes| {
            let mut text = hex::encode(bytes);
            for index in [20, 16, 12, 8] {
                text.insert(index, '-');
            }
            text
        }));
    }
    Arc::new(strings.finish())
}

/// Converts a dictionary of strings. The keys of an enum become indices into its declared values.
pub(super) fn convert_dictionary(
    dictionary: &dyn AnyDictionaryArray,
    target: &Field,
) -> Result<ArrayRef, String> {
    let values = convert_scalars(dictionary.values(), &DataType::Utf8View)?;
    if let Some(enum_values) = get_enum_values(target)
        && let DataType::Dictionary(key_type, _) = target.data_type()
    {
        if dictionary.keys().data_type() == &**key_type
            && values.as_string_view().iter().eq(enum_values.iter().copied().map(Some))
        {
            return Ok(dictionary.with_values(values));
        }
        let encode = match **key_type {
            DataType::UInt8 => encode_enum::<UInt8Type>,
            DataType::UInt16 => encode_enum::<UInt16Type>,
            _ => encode_enum::<UInt32Type>,
        };
        return encode(dictionary, values.as_string_view(), enum_values);
    }
    let converted = dictionary.with_values(values);
    if dictionary.values().null_count() == 0 {
        return Ok(converted);
    }
    // A key that refers to a null value becomes a null key, so that `Array::nulls` is complete.
    let data = converted.to_data().into_builder().nulls(dictionary.logical_nulls()).build();
    data.map(make_array).map_err(|error| format!("invalid data: {error}"))
}

fn encode_enum<K: ArrowDictionaryKeyType>(
    dictionary: &dyn AnyDictionaryArray,
    values: &StringViewArray,
    enum_values: Vec<&str>,
) -> Result<ArrayRef, String> {
    let nulls = dictionary.logical_nulls();
    let enum_keys: HashMap<_, _> = enum_values.iter().copied().zip((0..).map(K::Native::usize_as)).collect();
    let key_map: Vec<_> = values.iter().map(|value| enum_keys.get(value?).copied()).collect();
    if key_map.contains(&None) {
        for (row, source_key) in dictionary.normalized_keys().into_iter().enumerate() {
            if key_map[source_key].is_none() && nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                let value = values.value(source_key);
                return Err(format!("the value {value:?}, which its enum type doesn't declare"));
            }
        }
    }
    let key_map: Vec<_> = key_map.into_iter().map(Option::unwrap_or_default).collect();
    let keys = map_keys(dictionary.keys(), &key_map, K::Native::default());
    let keys = PrimitiveArray::<K>::new(keys.into(), nulls);
    let encoded = DictionaryArray::try_new(keys, Arc::new(StringViewArray::from(enum_values)));
    Ok(Arc::new(encoded.map_err(|error| format!("invalid data: {error}"))?))
}

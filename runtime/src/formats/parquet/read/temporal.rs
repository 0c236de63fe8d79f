//! INT96 timestamps, intervals, and the hybrid Julian and Gregorian calendar in which Spark can write.
//!
//! Each error completes the sentence "the column has".

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Int64Type};
use arrow_array::{Array, ArrayRef, DurationMillisecondArray, FixedSizeBinaryArray, Int64Array, make_array};
use arrow_schema::{DataType, TimeUnit};
use chrono::NaiveDate;

/// The size in bytes of an INT96 value: the nanoseconds since midnight, and then the Julian day number.
pub(super) const INT96_SIZE: i32 = 12;
/// The size in bytes of an INTERVAL value: months, days and milliseconds.
pub(super) const INTERVAL_SIZE: i32 = 12;

const UNIX_EPOCH_JULIAN_DAY: i64 = 2_440_588;
const NANOSECONDS_PER_DAY: i128 = 86_400_000_000_000;
/// 1582-10-15, in days since 1970. The hybrid calendar is Julian before it.
const FIRST_GREGORIAN_DAY: i32 = -141_427;
/// 1900-01-01T00:00:00Z, in nanoseconds since 1970. Spark's shift of an earlier timestamp depends on
/// the writer's time zone and on its JVM's zone rules.
const FIRST_UNSHIFTED_INSTANT: i128 = -25_567 * NANOSECONDS_PER_DAY;

/// Decodes the dates and timestamps of one file.
pub(super) struct TemporalDecoder {
    /// The unit of an INT96 timestamp for which neither a contract nor an Arrow schema gives one.
    pub default_int96_unit: TimeUnit,
    /// Whether dates and INT64 timestamps are in the hybrid calendar.
    has_legacy_datetimes: bool,
    has_legacy_int96: bool,
}

impl TemporalDecoder {
    /// Reads Spark's markers in a file's key-value metadata.
    pub fn new(metadata: &HashMap<String, String>) -> Self {
        let spark_version = metadata.get("org.apache.spark.version").and_then(|version| {
            let mut numbers = version.split('.').map(str::parse::<u32>);
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        });
        // Versions from before each marker existed always wrote the hybrid calendar.
        let is_legacy = |marker: &str, first_version| {
            metadata.contains_key(marker) || spark_version.is_some_and(|version| version < first_version)
        };
        Self {
            // Spark's timestamps are in microseconds, which reach the year 9999.
            default_int96_unit: if spark_version.is_some() {
                TimeUnit::Microsecond
            } else {
                TimeUnit::Nanosecond
            },
            has_legacy_datetimes: is_legacy("org.apache.spark.legacyDateTime", (3, 0)),
            has_legacy_int96: is_legacy("org.apache.spark.legacyINT96", (3, 1)),
        }
    }

    /// Whether a date may be decoded as another number than the stored one.
    pub fn rebases_dates(&self) -> bool {
        self.has_legacy_datetimes
    }

    /// Decodes INT96 and INTERVAL bytes to `target`, and rebases legacy dates. Any other array is unchanged.
    pub fn decode_array(&self, array: &ArrayRef, target: &DataType) -> Result<ArrayRef, String> {
        match (array.data_type(), target) {
            (DataType::FixedSizeBinary(INT96_SIZE), &DataType::Timestamp(unit, _)) => {
                let timestamps = decode_int96(array.as_fixed_size_binary(), unit)?;
                if self.has_legacy_int96 {
                    check_legacy_timestamps(&timestamps, unit)?;
                }
                reinterpret_array(&timestamps, target)
            }
            (DataType::FixedSizeBinary(INTERVAL_SIZE), DataType::Duration(_)) => {
                Ok(Arc::new(decode_intervals(array.as_fixed_size_binary())?))
            }
            (DataType::Date32, _) if self.has_legacy_datetimes => {
                Ok(Arc::new(array.as_primitive::<Date32Type>().try_unary::<_, Date32Type, _>(rebase_date)?))
            }
            // Spark never shifts a timestamp that has no zone.
            (&DataType::Timestamp(unit, Some(_)), _) if self.has_legacy_datetimes => {
                check_legacy_timestamps(
                    reinterpret_array(array, &DataType::Int64)?.as_primitive::<Int64Type>(),
                    unit,
                )?;
                Ok(array.clone())
            }
            _ => Ok(array.clone()),
        }
    }
}

fn reinterpret_array(array: &dyn Array, data_type: &DataType) -> Result<ArrayRef, String> {
    let data = array.to_data().into_builder().data_type(data_type.clone()).build();
    data.map(make_array).map_err(|error| format!("invalid data: {error}"))
}

fn get_unit_nanoseconds(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Converts each value exactly to a count of `unit` since 1970.
fn decode_int96(values: &FixedSizeBinaryArray, unit: TimeUnit) -> Result<Int64Array, String> {
    let unit_nanoseconds = get_unit_nanoseconds(unit);
    let units_per_day = NANOSECONDS_PER_DAY / i128::from(unit_nanoseconds);
    let decode_value = |bytes: &[u8]| {
        let nanoseconds = i64::from_le_bytes(std::array::from_fn(|index| bytes[index]));
        let julian_day = i32::from_le_bytes(std::array::from_fn(|index| bytes[8 + index]));
        if nanoseconds % unit_nanoseconds != 0 {
            return Err(format!(
                "an INT96 timestamp that is more precise than its unit, {unit}; use `unit: ns`"
            ));
        }
        let days = i128::from(i64::from(julian_day) - UNIX_EPOCH_JULIAN_DAY);
        i64::try_from(days * units_per_day + i128::from(nanoseconds / unit_nanoseconds))
            .map_err(|_| format!("a timestamp too far from 1970 for its unit, {unit}"))
    };
    let timestamps = values.iter().map(|bytes| bytes.map_or(Ok(0), decode_value));
    Ok(Int64Array::new(timestamps.collect::<Result<Vec<_>, _>>()?.into(), values.nulls().cloned()))
}

/// Converts each interval to milliseconds, with 24 hours to a day.
fn decode_intervals(values: &FixedSizeBinaryArray) -> Result<DurationMillisecondArray, &'static str> {
    let decode_value = |bytes: &[u8]| match std::array::from_fn(|index| {
        i32::from_le_bytes(bytes.as_chunks().0[index])
    }) {
        [0, days @ (0..), milliseconds @ (0..)] => Ok(i64::from(days) * 86_400_000 + i64::from(milliseconds)),
        // The format's numbers are unsigned, but some writers store negative ones.
        [0, ..] => Err("an INTERVAL with a part of 2^31 or more, which may stand for a negative number"),
        _ => Err("an INTERVAL with months, which have no fixed duration"),
    };
    values.iter().map(|bytes| bytes.map(decode_value).transpose()).collect()
}

fn check_legacy_timestamps(timestamps: &Int64Array, unit: TimeUnit) -> Result<(), String> {
    let earliest = timestamps.iter().flatten().min().unwrap_or(0);
    if i128::from(earliest) * i128::from(get_unit_nanoseconds(unit)) < FIRST_UNSHIFTED_INSTANT {
        return Err("a timestamp before 1900 in Spark's legacy calendar, which can't be converted exactly; \
            write the file with the rebase mode CORRECTED"
            .to_owned());
    }
    Ok(())
}

/// The proleptic Gregorian day that has the year, month and day that `days` has in the hybrid calendar.
fn rebase_date(days: i32) -> Result<i32, String> {
    /// 0000-03-01 in the Julian calendar, in days since 1970. Years that start in March end with their leap day.
    const JULIAN_ORIGIN: i64 = -719_470;
    const DAYS_PER_FOUR_YEARS: i64 = 1461;
    if days >= FIRST_GREGORIAN_DAY {
        return Ok(days);
    }
    let quarter_days = 4 * (i64::from(days) - JULIAN_ORIGIN) + 3;
    let day_of_year = quarter_days.rem_euclid(DAYS_PER_FOUR_YEARS) / 4;
    // From March, every five months have 153 days.
    let months_since_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
    let month = (months_since_march + 2) % 12 + 1;
    let year = quarter_days.div_euclid(DAYS_PER_FOUR_YEARS) + i64::from(month <= 2);
    let date = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32);
    date.map(|date| date.to_epoch_days()).ok_or_else(|| {
        format!("the date {year:04}-{month:02}-{day:02} in Spark's legacy calendar, which the Gregorian calendar lacks")
    })
}

//! chrono's dates, times and durations.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};

use super::values::{panic_on_schema_mismatch, visit_checked};
use super::{Declaration, FieldCodec};
use crate::constraints::{TemporalConstraints, TemporalKind, TimeUnit};
use crate::model::{Type, Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};
use crate::{Code, Violation};

const NANOS_PER_SECOND: u32 = 1_000_000_000;

macro_rules! impl_temporal {
    ($rust:ty = $declaration:expr, $narrow:expr, $widen:expr) => {
        impl FieldCodec for $rust {
            const DECLARATION: &'static Declaration = &$declaration;

            #[inline]
            fn placeholder() -> Self {
                Self::default()
            }

            #[inline]
            fn read_value(
                &mut self,
                decoder: &mut ValueDecoder<'_>,
                schema: &ValueSchema,
            ) -> DecodeResult<()> {
                *self = read_datetime(decoder, schema).map($narrow)?;
                Ok(())
            }

            fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
                let widen: fn(Self) -> NaiveDateTime = $widen;
                visit_datetime(widen(*self), schema, visit);
            }
        }
    };
}

impl_temporal!(
    NaiveDate = Declaration::from_name("date"),
    |datetime| datetime.date_naive(),
    NaiveDateTime::from
);
impl_temporal!(NaiveTime = Declaration::from_name("time"), |datetime| datetime.time(), |time| {
    DateTime::UNIX_EPOCH.date_naive().and_time(time)
});
impl_temporal!(DateTime<Utc> = Declaration::from_name("datetime"), |datetime| datetime, |datetime| datetime.naive_utc());
impl_temporal!(
    NaiveDateTime = Declaration::Leaf { ty: "datetime", keys: r#"{"zone":"none"}"# },
    |datetime| datetime.naive_utc(),
    |datetime| datetime
);

impl FieldCodec for TimeDelta {
    const DECLARATION: &'static Declaration = &Declaration::from_name("duration");

    fn placeholder() -> Self {
        Self::zero()
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        let TemporalKind::Duration { unit } = get_constraints(schema).kind else {
            panic_on_schema_mismatch(schema)
        };
        let units = decoder.decode_scaled(schema)? as i64;
        *self = match unit {
            TimeUnit::Milliseconds => Self::milliseconds(units),
            TimeUnit::Microseconds => Self::microseconds(units),
            TimeUnit::Nanoseconds => Self::nanoseconds(units),
        };
        Ok(())
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        let nanos =
            i128::from(self.num_seconds()) * i128::from(NANOS_PER_SECOND) + i128::from(self.subsec_nanos());
        visit(Value::Temporal(nanos, get_constraints(schema)));
    }
}

#[inline]
fn get_constraints(schema: &ValueSchema) -> &TemporalConstraints {
    let Type::Temporal(constraints) = &schema.ty else { panic_on_schema_mismatch(schema) };
    constraints
}

#[inline]
fn read_datetime(decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<DateTime<Utc>> {
    let units = decoder.decode_scaled(schema)? as i64;
    let datetime = match get_constraints(schema).kind {
        TemporalKind::Date => DateTime::from_timestamp_secs(units * 86_400),
        TemporalKind::Datetime { unit: TimeUnit::Milliseconds, .. } => DateTime::from_timestamp_millis(units),
        TemporalKind::Datetime { unit: TimeUnit::Microseconds, .. } => DateTime::from_timestamp_micros(units),
        TemporalKind::Datetime { .. } | TemporalKind::Time => Some(DateTime::from_timestamp_nanos(units)),
        TemporalKind::Duration { .. } => panic_on_schema_mismatch(schema),
    };
    Ok(datetime.expect("chrono holds every year that a contract allows"))
}

fn visit_datetime(datetime: NaiveDateTime, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
    let violation = (datetime.nanosecond() >= NANOS_PER_SECOND)
        .then(|| Violation::new(Code::Format, "a leap second can't be stored"));
    let seconds = i128::from(datetime.and_utc().timestamp());
    let nanos = seconds * i128::from(NANOS_PER_SECOND) + i128::from(datetime.nanosecond());
    visit_checked(Value::Temporal(nanos, get_constraints(schema)), violation.as_ref(), visit);
}

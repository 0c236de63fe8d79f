//! Columns as the destination of the record validator.

use std::sync::Arc;

use super::{Column, ColumnData, StringBuffer};
use crate::model::{Field, Type, ValueSchema};
use crate::validate::{DecodeResult, ValueDecoder};

impl Column {
    /// An empty column for the values of `schema`.
    pub fn new(schema: &ValueSchema) -> Self {
        let data = match &schema.ty {
            Type::Bool { .. } => ColumnData::Bool(Default::default()),
            Type::Decimal(constraints) if constraints.precision > 18 => ColumnData::Int128(Vec::new()),
            Type::Int(_) | Type::Decimal(_) | Type::Temporal(_) => ColumnData::Int64(Vec::new()),
            Type::Float(_) => ColumnData::Float(Vec::new()),
            Type::String(_) | Type::Json(_) => ColumnData::String(StringBuffer::default()),
            Type::Binary(_) => ColumnData::Binary(Default::default()),
            Type::Enum(values) => ColumnData::Dictionary {
                codes: Vec::new(),
                values: Arc::new(values.values().iter().collect()),
            },
            Type::Struct(structure) => ColumnData::Struct {
                len: 0,
                members: structure.members().iter().map(Self::from_field).collect(),
            },
            Type::List(list) => {
                ColumnData::List { ends: Vec::new(), items: Box::new(Self::new(&list.element)) }
            }
            Type::Map(map) => {
                let entry = ColumnData::Struct {
                    len: 0,
                    members: vec![ColumnData::String(StringBuffer::default()).into(), Self::new(&map.value)],
                };
                ColumnData::List { ends: Vec::new(), items: Box::new(entry.into()) }
            }
        };
        Self { valid_indices: schema.nullable.then(Vec::new), explicit_null_indices: None, data }
    }

    fn from_field(field: &Field) -> Self {
        Self {
            valid_indices: field.can_be_null().then(Vec::new),
            explicit_null_indices: field.track_presence.then(Vec::new),
            ..Self::new(&field.schema)
        }
    }

    /// Keeps a rejected record of nullable scalars, with null for the values that failed, if it was begun.
    pub fn keep_partial_row(&mut self, row: usize) -> bool {
        let ColumnData::Struct { len, members } = &mut self.data else { return false };
        for Column { valid_indices, data, .. } in members {
            if let Some(rows) = valid_indices {
                rows.truncate(data.len());
            }
        }
        *len > row
    }

    /// Reads the value for `row`. After a failure, the column must be truncated.
    #[inline(always)]
    pub fn decode_value(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        schema: &ValueSchema,
        row: usize,
    ) -> DecodeResult<()> {
        if decoder.decode_null(schema)? {
            if let Some(null_rows) = &mut self.explicit_null_indices {
                null_rows.push(row as u32);
            }
            return Ok(());
        }
        if let Some(valid_rows) = &mut self.valid_indices {
            valid_rows.push(row as u32);
        }
        match &mut self.data {
            ColumnData::Bool(values) => values.push(decoder.decode_bool(schema)?),
            ColumnData::Int64(values) => values.push(decoder.decode_scaled(schema)? as i64),
            ColumnData::Int128(values) => values.push(decoder.decode_scaled(schema)?),
            ColumnData::Float(values) => values.push(decoder.decode_float(schema)?),
            ColumnData::String(strings) => strings.push(decoder.decode_string(schema)?),
            ColumnData::Binary(values) => values.push(decoder.decode_binary(schema)?),
            ColumnData::Dictionary { codes, .. } => codes.push(decoder.decode_scaled(schema)? as u32),
            ColumnData::Struct { len, members } => decode_struct(len, members, decoder, schema)?,
            ColumnData::List { ends, items } => decode_items(ends, items, decoder, schema)?,
        }
        Ok(())
    }
}

#[inline(never)]
fn decode_struct(
    len: &mut usize,
    members: &mut [Column],
    decoder: &mut ValueDecoder<'_>,
    schema: &ValueSchema,
) -> DecodeResult<()> {
    let row = *len;
    *len += 1;
    decoder.decode_object(
        schema,
        #[inline(always)]
        |decoder, index, member| members[index].decode_value(decoder, member, row),
    )
}

#[inline(never)]
fn decode_items(
    ends: &mut Vec<usize>,
    items: &mut Column,
    decoder: &mut ValueDecoder<'_>,
    schema: &ValueSchema,
) -> DecodeResult<()> {
    let mut item_count = ends.last().copied().unwrap_or(0);
    if let (Type::Map(_), ColumnData::Struct { len, members }) = (&schema.ty, &mut items.data)
        && let [Column { data: ColumnData::String(keys), .. }, values] = &mut members[..]
    {
        decoder.decode_map(schema, |decoder, key, value| {
            keys.push(key);
            item_count += 1;
            values.decode_value(decoder, value, item_count - 1)
        })?;
        *len = item_count;
    } else {
        decoder.decode_list(
            schema,
            #[inline(always)]
            |decoder, element| {
                item_count += 1;
                items.decode_value(decoder, element, item_count - 1)
            },
        )?;
    }
    ends.push(item_count);
    Ok(())
}

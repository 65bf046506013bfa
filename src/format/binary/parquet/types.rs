//! Maps Parquet's types to ours, the way Spark reads them.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use crate::error::cause::FileFault;
use crate::record::ColumnType;

/// A column that partcomb can read.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    /// Its place among the file's leaf columns. A nested column has several leaves.
    pub index: usize,
    pub kind: ColumnType,
    pub is_unsigned: bool,
    /// What a stored number is multiplied by: the nanoseconds in a timestamp's unit, or else 1.
    pub factor: i128,
}

impl Leaf {
    /// For one of the table's top-level columns, counted from 0. The error's text completes "the column is …".
    pub fn of(schema: &SchemaDescriptor, column: usize) -> Result<Self, (String, FileFault)> {
        let is_flat =
            |&leaf: &usize| !schema.get_column_root(leaf).is_group() && schema.column(leaf).max_rep_level() == 0;
        let index = (0..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == column);
        let index = index.filter(is_flat).ok_or_else(|| ("nested".to_owned(), FileFault::NoKeyColumn))?;
        let stored = &schema.columns()[index];
        use ConvertedType::{UINT_8, UINT_16, UINT_32, UINT_64};
        let is_unsigned = matches!(stored.converted_type(), UINT_8 | UINT_16 | UINT_32 | UINT_64);
        let nanos = nanos_per_unit(stored);
        let rare_type = || (describe(stored), FileFault::ParquetRareType);
        let kind = if nanos.is_some() { ColumnType::Timestamp } else { column_type(stored).ok_or_else(rare_type)? };
        Ok(Self { index, kind, is_unsigned, factor: nanos.unwrap_or(1) })
    }

    /// The length of a native cell. None for text.
    pub fn width(self) -> Option<usize> {
        match self.kind {
            ColumnType::String | ColumnType::Varchar => None,
            ColumnType::Float => Some(4),
            ColumnType::Decimal { .. } | ColumnType::Timestamp | ColumnType::Uuid => Some(16),
            _ => Some(8),
        }
    }
}

/// Names a type for which [`column_type`] has no match.
fn describe(stored: &ColumnDescriptor) -> String {
    match (stored.logical_type_ref(), stored.converted_type()) {
        (Some(LogicalType::Time(_)), _) | (_, ConvertedType::TIME_MILLIS | ConvertedType::TIME_MICROS) => {
            "a time of day".to_owned()
        }
        (Some(LogicalType::Float16), _) => "a 16-bit float".to_owned(),
        (_, ConvertedType::DECIMAL) => format!("a decimal of more than {} digits", ColumnType::MOST_DIGITS),
        (_, ConvertedType::INTERVAL) => "an interval".to_owned(),
        _ => format!("of an unknown type, stored as {}", stored.physical_type()),
    }
}

fn nanos_per_unit(stored: &ColumnDescriptor) -> Option<i128> {
    match (stored.physical_type(), stored.logical_type_ref(), stored.converted_type()) {
        (Type::INT64, Some(LogicalType::Timestamp(timestamp)), _) => Some(match timestamp.unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        }),
        (Type::INT64, _, ConvertedType::TIMESTAMP_MILLIS) => Some(1_000_000),
        (Type::INT64, _, ConvertedType::TIMESTAMP_MICROS) => Some(1000),
        (Type::INT96, ..) => Some(1),
        _ => None,
    }
}

fn column_type(stored: &ColumnDescriptor) -> Option<ColumnType> {
    use ConvertedType as Marked;
    let is_unmarked = stored.logical_type_ref().is_none();
    Some(match (stored.physical_type(), stored.converted_type()) {
        (Type::INT32 | Type::INT64 | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY, Marked::DECIMAL) => {
            let precision = stored.type_precision().try_into().ok()?;
            let scale = stored.type_scale().try_into().ok()?;
            (precision <= ColumnType::MOST_DIGITS).then_some(ColumnType::Decimal { precision, scale })?
        }
        (Type::BOOLEAN, _) => ColumnType::Boolean,
        (Type::FLOAT, _) => ColumnType::Float,
        (Type::DOUBLE, _) => ColumnType::Double,
        (Type::INT32, Marked::INT_8) => ColumnType::TinyInt,
        (Type::INT32, Marked::INT_16 | Marked::UINT_8) => ColumnType::SmallInt,
        (Type::INT32, Marked::INT_32 | Marked::UINT_16 | Marked::NONE) => ColumnType::Int,
        (Type::INT32, Marked::DATE) => ColumnType::Date,
        (Type::INT32, Marked::UINT_32) | (Type::INT64, Marked::INT_64) => ColumnType::BigInt,
        (Type::INT64, Marked::NONE) if is_unmarked => ColumnType::BigInt,
        (Type::INT64, Marked::UINT_64) => ColumnType::Decimal { precision: 20, scale: 0 },
        (Type::BYTE_ARRAY, _) => ColumnType::String,
        (Type::FIXED_LEN_BYTE_ARRAY, _) if stored.logical_type_ref() == Some(&LogicalType::Uuid) => ColumnType::Uuid,
        (Type::FIXED_LEN_BYTE_ARRAY, Marked::NONE) if is_unmarked => ColumnType::String,
        _ => return None,
    })
}

//! The cells of Arrow arrays as plain values, and plain values as arrays.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, StringArray,
    downcast_dictionary_array, downcast_integer_array, downcast_temporal_array,
};
use arrow_schema::DataType;
use serde_json::Value;

/// A cell that is not null, in the array that holds its value.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    array: &'a dyn Array,
    row: usize,
}

impl<'a> Cell<'a> {
    /// `None` for a null.
    pub fn at(array: &'a dyn Array, row: usize) -> Option<Self> {
        downcast_dictionary_array!(
            array => Self::at(array.values().as_ref(), array.key(row)?),
            DataType::Null => None,
            _ => array.is_valid(row).then_some(Self { array, row })
        )
    }

    pub fn kind(self) -> &'a DataType {
        self.array.data_type()
    }

    /// `None` unless it is a string.
    pub fn text(self) -> Option<&'a str> {
        let Self { array, row } = self;
        match array.data_type() {
            DataType::Utf8 => Some(array.as_string::<i32>().value(row)),
            DataType::LargeUtf8 => Some(array.as_string::<i64>().value(row)),
            DataType::Utf8View => Some(array.as_string_view().value(row)),
            _ => None,
        }
    }

    /// `None` unless it is an integer that fits.
    #[allow(
        clippy::useless_conversion,
        clippy::unnecessary_fallible_conversions,
        reason = "of eight types"
    )]
    pub fn integer(self) -> Option<i64> {
        let Self { array, row } = self;
        downcast_integer_array!(array => array.value(row).try_into().ok(), _ => None)
    }

    /// `None` unless it is a list.
    pub fn items(self) -> Option<impl Iterator<Item = Option<Cell<'a>>>> {
        let Self { array, row } = self;
        let (items, places): (_, Range<usize>) = match array.data_type() {
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                (list.values(), list.offsets()[row] as usize..list.offsets()[row + 1] as usize)
            }
            DataType::LargeList(_) => {
                let list = array.as_list::<i64>();
                (list.values(), list.offsets()[row] as usize..list.offsets()[row + 1] as usize)
            }
            &DataType::FixedSizeList(_, size) => (
                array.as_fixed_size_list().values(),
                row * size as usize..(row + 1) * size as usize,
            ),
            _ => return None,
        };
        Some(places.map(move |at| Self::at(items.as_ref(), at)))
    }

    /// Dates, times and decimals become text. The error says what cannot be a value.
    pub fn value(self) -> Result<Value, String> {
        let Self { array, row } = self;
        let unreadable = || format!("a cell of the type {} is not text", array.data_type());
        let utf8 = |bytes| str::from_utf8(bytes).map(Value::from).map_err(|_| unreadable());
        if let Some(text) = self.text() {
            return Ok(text.into());
        }
        if let Some(items) = self.items() {
            return items.map(value_of).collect();
        }
        downcast_integer_array!(
            array => Ok(array.value(row).into()),
            DataType::Boolean => Ok(array.as_boolean().value(row).into()),
            // By way of its digits, 0.1 stays 0.1.
            DataType::Float32 => {
                let digits = array.as_primitive::<Float32Type>().value(row).to_string();
                Ok(digits.parse::<f64>().ok().into())
            }
            DataType::Float64 => Ok(array.as_primitive::<Float64Type>().value(row).into()),
            DataType::Decimal128(..) => {
                Ok(array.as_primitive::<Decimal128Type>().value_as_string(row).into())
            }
            DataType::Binary => utf8(array.as_binary::<i32>().value(row)),
            DataType::LargeBinary => utf8(array.as_binary::<i64>().value(row)),
            DataType::BinaryView => utf8(array.as_binary_view().value(row)),
            DataType::Struct(fields) => (fields.iter().zip(array.as_struct().columns()))
                .map(|(field, column)| Ok((field.name().clone(), value_of(Self::at(column, row))?)))
                .collect(),
            _ => self.time().map(Value::from).ok_or_else(unreadable)
        )
    }

    /// In ISO 8601. A time with a zone is given in UTC.
    fn time(self) -> Option<String> {
        let (Self { array, row }, kind) = (self, self.array.data_type());
        downcast_temporal_array!(
            array => match kind {
                DataType::Timestamp(_, None) => Some(format!("{:?}", array.value_as_datetime(row)?)),
                DataType::Timestamp(..) => Some(format!("{:?}Z", array.value_as_datetime(row)?)),
                DataType::Date32 | DataType::Date64 => Some(array.value_as_date(row)?.to_string()),
                _ => Some(array.value_as_time(row)?.to_string()),
            },
            _ => None
        )
    }
}

/// [`Cell::value`], or null.
pub(crate) fn value_of(cell: Option<Cell>) -> Result<Value, String> {
    cell.map_or(Ok(Value::Null), Cell::value)
}

/// A string as it is, and any other value as JSON.
pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The narrowest type that holds all of `values`.
pub(crate) fn type_of(values: &[Value]) -> DataType {
    let all = |test: fn(&Value) -> bool| values.iter().all(|it| it.is_null() || test(it));
    match () {
        () if all(Value::is_string) => DataType::Utf8,
        () if all(Value::is_boolean) => DataType::Boolean,
        () if all(Value::is_i64) => DataType::Int64,
        () if all(|value| exact_float(value).is_some()) => DataType::Float64,
        () => DataType::Utf8,
    }
}

/// `values` as one of the types that [`type_of`] gives. `None` if one does not fit it.
pub(crate) fn array_of(values: &[Value], kind: &DataType) -> Option<ArrayRef> {
    fn each<T>(values: &[Value], get: fn(&Value) -> Option<T>) -> Option<Vec<Option<T>>> {
        values.iter().map(|it| if it.is_null() { Some(None) } else { get(it).map(Some) }).collect()
    }
    Some(match kind {
        DataType::Boolean => Arc::new(BooleanArray::from(each(values, Value::as_bool)?)),
        DataType::Int64 => Arc::new(Int64Array::from(each(values, Value::as_i64)?)),
        DataType::Float64 => Arc::new(Float64Array::from(each(values, exact_float)?)),
        DataType::Utf8 => Arc::new(StringArray::from(each(values, |it| Some(text_of(it)))?)),
        _ => return None,
    })
}

fn exact_float(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| value.is_f64() || number.abs() < (1u64 << 53) as f64)
}

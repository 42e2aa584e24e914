//! Reads tables from Parquet, and writes draws to it.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::data_type::{DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::record::Field;
use parquet::schema::types::Type;
use priorly_graph::Failure;
use priorly_infer::Draws;

use super::write_draws::push_numbers;

pub(super) fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case("parquet"))
}

/// The table as CSV, so that it is read by the same rules as any other. Its numbers keep every bit.
pub(super) fn as_csv(bytes: Vec<u8>) -> Result<String, Failure> {
    let convert = || -> Result<String, Failure> {
        let (reader, mut table) =
            (SerializedFileReader::new(bytes::Bytes::from(bytes))?, csv::Writer::from_writer(Vec::new()));
        table.write_record(
            reader.metadata().file_metadata().schema().get_fields().iter().map(|own| own.name()),
        )?;
        let mut text = Vec::new();
        for row in reader.get_row_iter(None)? {
            for (_, field) in row?.get_column_iter() {
                text.clear();
                match field {
                    Field::Null => text.extend(b"NA"),
                    Field::Str(own) => text.extend(own.as_bytes()),
                    Field::Float(own) => push_numbers(&mut text, &[f64::from(*own)]),
                    Field::Double(own) => push_numbers(&mut text, &[*own]),
                    other => text.extend(other.to_string().as_bytes()),
                }
                table.write_field(&text)?;
            }
            table.write_record(None::<&[u8]>)?;
        }
        Ok(String::from_utf8(table.into_inner()?)?)
    };
    // The library panics at some damaged files, and at some types.
    std::panic::catch_unwind(convert)
        .unwrap_or_else(|_| Err("it is damaged, or has a column of a type that can't be read".into()))
}

/// The columns are those of the CSV, with one chain after another.
pub(super) fn write(draws: &Draws, file: &File) -> Result<()> {
    let field = |name: &str, physical| {
        Type::primitive_type_builder(name, physical)
            .with_repetition(Repetition::REQUIRED)
            .build()
            .map(Arc::new)
    };
    let names = draws.statistics().iter().chain(draws.variables().iter().map(|own| &own.name));
    let fields = [".chain", ".iteration"].map(|name| field(name, Physical::INT64)).into_iter();
    let fields = fields.chain(names.map(|name| field(name, Physical::DOUBLE))).collect::<Result<_>>()?;
    let schema = Arc::new(Type::group_type_builder("draws").with_fields(fields).build()?);
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None);
    let mut writer = SerializedFileWriter::new(file, schema, Arc::new(properties.build()))?;

    let (mut group, rows) = (writer.next_row_group()?, 0..draws.chains() * draws.len());
    for number in [|row, len| row / len + 1, |row, len| row % len + 1] as [fn(usize, usize) -> usize; 2] {
        let numbers: Vec<i64> = rows.clone().map(|row| number(row, draws.len()) as i64).collect();
        let mut column = group.next_column()?.expect("it is in the schema");
        column.typed::<Int64Type>().write_batch(&numbers, None, None).and_then(|_| column.close())?;
    }
    for values in draws.columns() {
        let mut column = group.next_column()?.expect("it is in the schema");
        column.typed::<DoubleType>().write_batch(&values, None, None).and_then(|_| column.close())?;
    }
    group.close()?;
    writer.close().map(drop)
}

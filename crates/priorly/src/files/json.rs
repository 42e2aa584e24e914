//! Reads Stan's JSON: an object of numbers and rectangular nested arrays of them.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use priorly_model::{Tensor, element_name};
use priorly_stan::Data;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use serde_json::Value;

use super::read_text;
use crate::error::Error;

/// Adds to `data` the values in a JSON file that have one of the `wanted` names. Whatever else the
/// file holds, such as labels and notes, is passed over.
pub fn read_data(path: &Path, wanted: &[&str], data: &mut Data) -> Result<(), Error> {
    read_object(&path.display().to_string(), &read_text(path)?, wanted, data)
}

pub(super) fn read_object(source: &str, text: &str, wanted: &[&str], data: &mut Data) -> Result<(), Error> {
    if !text.trim_start().starts_with('{') {
        return Err(Error::input(format!(
            "{source} is not Stan's JSON, which looks like {{\"N\": 2, \"y\": [0.5, 1.5]}}"
        )));
    }
    let entries = parse(text, |json| json.deserialize_map(Object { wanted }))
        .map_err(|error| Error::input(format!("{source}: {error}")))?;
    for (name, value) in entries {
        if wanted.contains(&name.as_str()) && data.get(&name).is_some() {
            return Err(Error::input(format!("{source}: `{name}` is given twice")));
        }
        data.insert(&name, value, Some(source));
    }
    Ok(())
}

/// One number or array in Stan's JSON, which errors will call `name`.
pub fn parse_value(name: &str, text: &str) -> Result<Tensor, Error> {
    parse(text, |json| Array::read(name, json)).map_err(|error| Error::input(format!("{name}: {error}")))
}

type Json<'a> = serde_json::Deserializer<serde_json::de::StrRead<'a>>;

fn parse<T>(text: &str, read: impl FnOnce(&mut Json<'_>) -> serde_json::Result<T>) -> serde_json::Result<T> {
    let text = quote_non_finite(text);
    let mut json = serde_json::Deserializer::from_str(&text);
    let value = read(&mut json)?;
    json.end().map(|()| value)
}

/// Stan's JSON allows `NaN` and `Infinity` without quotes, as Python writes them. Plain JSON doesn't.
fn quote_non_finite(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Inf") {
        return Cow::Borrowed(text);
    }
    let (mut quoted, mut is_in_string) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        if is_in_string {
            quoted += piece;
        } else {
            quoted += &piece
                .replace("Infinity", "Inf")
                .replace("Inf", "\"Inf\"")
                .replace("-\"", "\"-")
                .replace("NaN", "\"NaN\"");
        }
        is_in_string ^= piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count() % 2 == 0;
    }
    Cow::Owned(quoted)
}

struct Object<'a> {
    wanted: &'a [&'a str],
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = Vec<(String, Tensor)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(name) = map.next_key::<String>()? {
            let paths: Vec<&str> =
                self.wanted.iter().filter_map(|own| own.strip_prefix(&name)?.strip_prefix('.')).collect();
            if !paths.is_empty() {
                let tuple: Value = map.next_value()?;
                for path in paths {
                    let name = format!("{name}.{path}");
                    let part = path.split('.').try_fold(tuple.clone(), field);
                    let part = part.ok_or_else(|| {
                        de::Error::custom(format!(
                            "`{name}` is missing: a tuple looks like {{\"1\": 0.5, \"2\": [3, 4]}}"
                        ))
                    })?;
                    let value = Array::read(&name, part).map_err(de::Error::custom)?;
                    entries.push((name, value));
                }
                continue;
            }
            // A name that is not wanted is still listed, as it may be a slip for one that is missing.
            let value = match self.wanted.contains(&name.as_str()) {
                true => map.next_value_seed(Named(&name))?,
                false => map.next_value::<de::IgnoredAny>().map(|_| Tensor::scalar(f64::NAN))?,
            };
            entries.push((name, value));
        }
        Ok(entries)
    }
}

/// One field of a tuple, or of each in an array of them.
fn field(tuple: Value, key: &str) -> Option<Value> {
    match tuple {
        Value::Array(items) => items.into_iter().map(|item| field(item, key)).collect(),
        Value::Object(mut fields) => fields.remove(key),
        _ => None,
    }
}

struct Named<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for Named<'_> {
    type Value = Tensor;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Tensor, D::Error> {
        Array::read(self.0, json)
    }
}

/// Collects an array's numbers in one vector, with no tree in between.
struct Array<'a> {
    name: &'a str,
    values: Vec<f64>,
    /// The length of the first list at each depth, once it has ended.
    shape: Vec<Option<usize>>,
    /// The indices, from 0, of the element being read.
    path: Vec<usize>,
}

impl Array<'_> {
    fn read<'de, D: Deserializer<'de>>(name: &str, json: D) -> Result<Tensor, D::Error> {
        let mut array = Array { name, values: Vec::new(), shape: Vec::new(), path: Vec::new() };
        array.deserialize(json)?;
        array.values.shrink_to_fit();
        Ok(Tensor::new(array.shape.into_iter().flatten().collect::<Vec<_>>(), array.values))
    }

    fn here(&self) -> String {
        let sizes: Vec<usize> = self.path.iter().map(|index| index + 1).collect();
        format!("`{}`", element_name(self.name, &sizes, sizes.iter().product::<usize>() - 1))
    }

    fn push<E: de::Error>(&mut self, value: f64) -> Result<(), E> {
        if self.path.len() != self.shape.len() {
            return Err(E::custom(format!("{} is a number, but those before it are lists", self.here())));
        }
        self.values.push(value);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Array<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Array<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a number or a list for {}", self.here())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.push(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.push(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.push(value as f64)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.push(f64::from(value))
    }

    /// `null` is how pandas and R write a missing value. The model decides whether one is allowed.
    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.push(f64::NAN)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match if text == "NA" { Ok(f64::NAN) } else { text.parse::<f64>() } {
            Ok(value) if !value.is_finite() => self.push(value),
            _ => Err(E::custom(format!("{} is the text {text:?}, but must be a number", self.here()))),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let depth = self.path.len();
        if depth == self.shape.len() {
            if !self.values.is_empty() {
                return Err(de::Error::custom(format!(
                    "{} is a list, but those before it are numbers",
                    self.here()
                )));
            }
            self.shape.push(None);
        }
        self.path.push(0);
        while items.next_element_seed(&mut *self)?.is_some() {
            self.path[depth] += 1;
        }
        let len = self.path.pop().expect("it was pushed above");
        match *self.shape[depth].get_or_insert(len) {
            expected if expected == len => Ok(()),
            expected => Err(de::Error::custom(format!(
                "{} has {len} elements, but those before it have {expected}",
                self.here()
            ))),
        }
    }
}

//! The notation for the types that a built-in function takes and gives, such as `matrix vector > vector`.
//!
//! An argument is a type, with `[]` for each array dimension, or a class:
//!
//! | Class | Members |
//! |---|---|
//! | `vec` | `vector`, `row_vector` |
//! | `list` | those, and arrays of numbers |
//! | `numbers` | those, and single numbers |
//! | `vectors`, `matrices` | one, or an array of them; as a result, in an array like the first argument's |
//! | `linear` | numbers, vectors and matrices |
//! | `ints` | `int` and its arrays |
//! | `array`, `any` | any array; anything |
//!
//! A result is a type, or `same` for the first argument's, `same[]` for an array of it, `joint` for the
//! one type shared by the arguments that are not scalars, or `reals` for that with integers made real.
//! Several types with commas between them are a tuple.

use crate::types::{Base, Type};

fn concrete(word: &str) -> Type {
    if word.contains(',') {
        return Base::tuple(word.split(", ").map(concrete).collect()).array(0);
    }
    let name = word.trim_end_matches("[]");
    Base::named(name).expect("signatures name real types").array((word.len() - name.len()) / 2)
}

fn admits(word: &str, ty: Type) -> bool {
    match word {
        "any" => true,
        "array" => ty.dimensions > 0,
        "ints" => ty.base == Base::Int,
        "linear" => ty.dimensions == 0,
        "list" => ty.rank() == 1,
        "numbers" => ty.rank() <= 1,
        "vectors" => ty.base == Base::Vector,
        "matrices" => ty.base == Base::Matrix,
        "vec" => ty.rank() == 1 && ty.dimensions == 0,
        _ => concrete(word).accepts(ty),
    }
}

fn joint(types: &[Type]) -> Option<Type> {
    let mut containers = types.iter().copied().filter(|ty| !ty.is_scalar());
    let first = containers.next().unwrap_or(Type::INT);
    let joint = containers.try_fold(first, Type::common)?;
    Some(if types.iter().all(|ty| ty.base == Base::Int) { joint } else { joint.promoted() })
}

fn split(signature: &str) -> (Vec<&str>, &str) {
    let (args, result) = signature.split_once("> ").expect("a signature has a result");
    (args.split_whitespace().collect(), result)
}

pub(super) fn apply(signature: &str, types: &[Type]) -> Option<Type> {
    let (args, result) = split(signature);
    if args.len() != types.len() || !args.iter().zip(types).all(|(word, ty)| admits(word, *ty)) {
        return None;
    }
    match result {
        "joint" => joint(types),
        "vectors" => Some(Base::Vector.array(types[0].dimensions)),
        "matrices" => Some(Base::Matrix.array(types[0].dimensions)),
        "reals" => joint(types).map(Type::promoted),
        _ => Some(match result.strip_prefix("same") {
            Some(brackets) => types[0].base.array(types[0].dimensions + brackets.len() / 2),
            None => concrete(result),
        }),
    }
}

pub(super) fn describe(signature: &str) -> String {
    let (args, result) = split(signature);
    let words = args.iter().map(|word| match *word {
        "any" => "any type".to_owned(),
        "array" => "an array".to_owned(),
        "ints" => "integers".to_owned(),
        "linear" => "a number, vector or matrix".to_owned(),
        "list" => "a vector or array of numbers".to_owned(),
        "numbers" => "one or more numbers".to_owned(),
        "vectors" | "matrices" => format!("one or more {word}"),
        "vec" => "a vector or row_vector".to_owned(),
        _ => concrete(word).to_string(),
    });
    let alike = if args.len() > 1 && matches!(result, "joint" | "reals") {
        ", of one type unless scalar"
    } else {
        ""
    };
    format!("({}){alike}", words.collect::<Vec<_>>().join("; "))
}

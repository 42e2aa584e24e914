//! Stan's types, without sizes or constraints.

use std::fmt;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Base {
    #[default]
    Void,
    Int,
    Real,
    Vector,
    RowVector,
    Matrix,
    Tuple(&'static [Type]),
}

const NAMES: [(&str, Base); 6] = [
    ("void", Base::Void),
    ("int", Base::Int),
    ("real", Base::Real),
    ("vector", Base::Vector),
    ("row_vector", Base::RowVector),
    ("matrix", Base::Matrix),
];

impl Base {
    pub(crate) fn named(name: &str) -> Option<Base> {
        NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Each list of fields is kept once for the life of the program, so that types stay cheap to copy.
    pub(crate) fn tuple(fields: Vec<Type>) -> Base {
        static KEPT: Mutex<Vec<&[Type]>> = Mutex::new(Vec::new());
        let mut kept = KEPT.lock().expect("nothing panics while it holds the lock");
        let position = kept.iter().position(|own| *own == fields).unwrap_or_else(|| {
            kept.push(fields.leak());
            kept.len() - 1
        });
        Base::Tuple(kept[position])
    }

    pub(crate) fn rank(self) -> usize {
        match self {
            Base::Void | Base::Int | Base::Real | Base::Tuple(_) => 0,
            Base::Vector | Base::RowVector => 1,
            Base::Matrix => 2,
        }
    }

    /// An array of `dimensions` of it, or itself for none.
    pub(crate) const fn array(self, dimensions: usize) -> Type {
        Type { base: self, dimensions }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Type {
    pub base: Base,
    /// How many array dimensions surround the base.
    pub dimensions: usize,
}

impl Type {
    pub(crate) const VOID: Type = Base::Void.array(0);
    pub(crate) const INT: Type = Base::Int.array(0);
    pub(crate) const REAL: Type = Base::Real.array(0);

    /// How many indices it takes.
    pub(crate) fn rank(self) -> usize {
        self.dimensions + self.base.rank()
    }

    pub(crate) fn is_scalar(self) -> bool {
        self == Type::INT || self == Type::REAL
    }

    /// Whether it is a tuple or an array of them.
    pub(crate) fn is_tuple(self) -> bool {
        matches!(self.base, Base::Tuple(_))
    }

    /// The types of the tensors that hold it. An array of tuples is held as an array for each field.
    pub(crate) fn parts(self) -> Vec<Type> {
        let Base::Tuple(fields) = self.base else { return vec![self] };
        fields.iter().flat_map(|field| field.base.array(self.dimensions + field.dimensions).parts()).collect()
    }

    /// With reals in place of integers.
    pub(crate) fn promoted(self) -> Type {
        if self.base == Base::Int { Base::Real.array(self.dimensions) } else { self }
    }

    /// Whether a value of type `given` can be used as one of these.
    pub(crate) fn accepts(self, given: Type) -> bool {
        match (self.base, given.base) {
            (Base::Tuple(needed), Base::Tuple(fields)) => {
                self.dimensions == given.dimensions && fit(needed, fields)
            }
            _ => self == given || self == given.promoted(),
        }
    }

    /// The type that both can be used as.
    pub(crate) fn common(self, other: Type) -> Option<Type> {
        [self, other].into_iter().find(|wider| wider.accepts(self) && wider.accepts(other))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.dimensions > 0 {
            write!(f, "array[{}] ", ",".repeat(self.dimensions - 1))?;
        }
        match self.base {
            Base::Tuple(fields) => write!(f, "tuple{}", list(fields)),
            base => NAMES.iter().filter(|entry| entry.1 == base).try_for_each(|entry| f.write_str(entry.0)),
        }
    }
}

/// Types as they would stand in a call.
pub(crate) fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

/// Whether each of `given` can be used as its fellow in `needed`.
pub(crate) fn fit(needed: &[Type], given: &[Type]) -> bool {
    needed.len() == given.len() && needed.iter().zip(given).all(|(needed, given)| needed.accepts(*given))
}

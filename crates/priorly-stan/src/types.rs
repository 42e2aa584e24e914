//! Stan's types, without sizes or constraints.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Base {
    #[default]
    Void,
    Int,
    Real,
    Vector,
    RowVector,
    Matrix,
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

    pub(crate) fn rank(self) -> usize {
        match self {
            Base::Void | Base::Int | Base::Real => 0,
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

    /// With reals in place of integers.
    pub(crate) fn promoted(self) -> Type {
        if self.base == Base::Int { Base::Real.array(self.dimensions) } else { self }
    }

    /// Whether a value of type `given` can be used as one of these.
    pub(crate) fn accepts(self, given: Type) -> bool {
        self == given || self == given.promoted()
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
        f.write_str(NAMES[self.base as usize].0)
    }
}

/// Types as they would stand in a call.
pub(crate) fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

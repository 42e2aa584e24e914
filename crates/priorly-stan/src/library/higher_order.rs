//! The functions that take a function: their names, and the types of their other arguments and of its.

use crate::types::{Base, Type};

#[derive(Clone, Copy)]
pub(crate) enum HigherOrder {
    /// With the tolerances, if it has any, at this position after the function.
    Ode {
        is_stiff: bool,
        tolerances: Option<usize>,
    },
    ReduceSum,
    MapRect,
    Integrate,
}

/// What a call's function must take and return, and what the call then returns.
pub(crate) struct Expected {
    pub parameters: Vec<Type>,
    pub returns: Type,
    pub result: Type,
}

const REALS: Type = Base::Real.array(1);
const INTS: Type = Base::Int.array(1);
const VECTOR: Type = Base::Vector.array(0);
const REAL: Type = Type::REAL;
const TOLERANCES: [Type; 3] = [REAL; 3];

impl HigherOrder {
    pub(crate) fn is_named(name: &str) -> bool {
        !HigherOrder::forms(name).is_empty()
    }

    /// The ways to call it: each one's meaning, its fixed arguments after the function, and whether more may follow.
    fn forms(name: &str) -> Vec<(HigherOrder, Vec<Type>, bool)> {
        let ode = |method: &str, tolerances| HigherOrder::Ode { is_stiff: method == "bdf", tolerances };
        let (arrays, vectors) = ([REALS, REAL, REALS, REALS, REALS, INTS], [VECTOR, REAL, REALS]);
        let limits = [REAL, REAL, REALS, REALS, INTS];
        match name.split('_').collect::<Vec<_>>()[..] {
            ["integrate", "ode"] => vec![(ode("", None), arrays.into(), false)],
            ["integrate", "ode", method @ ("rk45" | "bdf" | "adams")] => {
                vec![
                    (ode(method, None), arrays.into(), false),
                    (ode(method, Some(6)), [&arrays[..], &TOLERANCES].concat(), false),
                ]
            }
            ["ode", method @ ("rk45" | "ckrk" | "bdf" | "adams")] => {
                vec![(ode(method, None), vectors.into(), true)]
            }
            ["ode", method @ ("rk45" | "ckrk" | "bdf" | "adams"), "tol"] => {
                vec![(ode(method, Some(3)), [vectors, TOLERANCES].concat(), true)]
            }
            ["reduce", "sum"] | ["reduce", "sum", "static"] => {
                vec![(HigherOrder::ReduceSum, Vec::new(), true)]
            }
            ["map", "rect"] => {
                let types = vec![VECTOR, Base::Vector.array(1), Base::Real.array(2), Base::Int.array(2)];
                vec![(HigherOrder::MapRect, types, false)]
            }
            ["integrate", "1d"] => [limits.into(), [&limits[..], &[REAL]].concat()]
                .map(|types| (HigherOrder::Integrate, types, false))
                .into(),
            _ => Vec::new(),
        }
    }

    /// What `name` means with arguments of these types after its function, or else the types that it takes.
    pub(crate) fn resolve(name: &str, types: &[Type]) -> Result<(HigherOrder, Expected), Vec<Type>> {
        let forms = HigherOrder::forms(name);
        let fits = |(_, fixed, has_more): &&(HigherOrder, Vec<Type>, bool)| {
            (types.len() == fixed.len() || *has_more && types.len() > fixed.len())
                && fixed.iter().zip(types).all(|(needed, given)| needed.accepts(*given))
        };
        let (meaning, fixed, has_more) = forms.iter().find(fits).ok_or_else(|| forms[0].1.clone())?;
        let (parameters, returns, result) = match (meaning, &types[fixed.len()..]) {
            (HigherOrder::Ode { .. }, more) if *has_more => {
                ([&[REAL, VECTOR], more].concat(), VECTOR, Base::Vector.array(1))
            }
            (HigherOrder::Ode { .. }, _) => {
                (vec![REAL, REALS, REALS, REALS, INTS], REALS, Base::Real.array(2))
            }
            (HigherOrder::ReduceSum, [list, Type::INT, more @ ..]) if list.dimensions > 0 => {
                ([&[*list, Type::INT, Type::INT], more].concat(), REAL, REAL)
            }
            (HigherOrder::ReduceSum, _) => return Err(vec![REALS, Type::INT]),
            (HigherOrder::MapRect, _) => (vec![VECTOR, VECTOR, REALS, INTS], VECTOR, VECTOR),
            (HigherOrder::Integrate, _) => (vec![REAL, REAL, REALS, REALS, INTS], REAL, REAL),
        };
        Ok((*meaning, Expected { parameters, returns, result }))
    }
}

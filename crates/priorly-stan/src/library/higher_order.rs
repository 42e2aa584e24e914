//! The functions that take a function: their names, and the types of their other arguments and of its.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use crate::types::{Base, Type, fit};

/// A call, less its function. `controls` are the positions of its tolerances and limits.
#[derive(Clone)]
pub(crate) struct HigherOrder {
    pub task: Task,
    pub controls: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    Ode { is_stiff: bool },
    Root,
    Integrate,
    ReduceSum,
    MapRect,
}

/// What a call's function must take and return, and what the call then returns.
pub(crate) struct Expected {
    pub parameters: Vec<Type>,
    pub returns: Type,
    pub result: Type,
}

/// A way to call one: its fixed arguments after the function, and whether more may follow.
struct Form {
    name: String,
    meaning: HigherOrder,
    fixed: Vec<Type>,
    has_more: bool,
}

const REALS: Type = Base::Real.array(1);
const INTS: Type = Base::Int.array(1);
const VECTOR: Type = Base::Vector.array(0);
const REAL: Type = Type::REAL;
const INT: Type = Type::INT;
const TOLERANCES: [Type; 3] = [REAL; 3];

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut forms = Vec::new();
    // The older functions take their tolerances last under the same name, and the newer ones under another.
    let mut add = |name: &str, task, fixed: &[Type], controls: &[Type], has_more: bool| {
        let ending = if has_more { "_tol" } else { "" };
        for (name, controls) in [(name.to_owned(), &[][..]), (format!("{name}{ending}"), controls)]
            .into_iter()
            .take(1 + controls.len())
        {
            let meaning = HigherOrder { task, controls: fixed.len()..fixed.len() + controls.len() };
            forms.push(Form { name, meaning, fixed: [fixed, controls].concat(), has_more });
        }
    };
    let ode = |name: &str| Task::Ode { is_stiff: name.ends_with("bdf") };
    for name in ["integrate_ode", "integrate_ode_rk45", "integrate_ode_adams", "integrate_ode_bdf"] {
        add(name, ode(name), &[REALS, REAL, REALS, REALS, REALS, INTS], &TOLERANCES, false);
    }
    for name in ["ode_rk45", "ode_ckrk", "ode_adams", "ode_bdf"] {
        add(name, ode(name), &[VECTOR, REAL, REALS], &TOLERANCES, true);
    }
    for name in ["algebra_solver", "algebra_solver_newton"] {
        add(name, Task::Root, &[VECTOR, VECTOR, REALS, INTS], &TOLERANCES, false);
    }
    for name in ["solve_newton", "solve_powell"] {
        add(name, Task::Root, &[VECTOR], &TOLERANCES, true);
    }
    add("integrate_1d", Task::Integrate, &[REAL, REAL, REALS, REALS, INTS], &[REAL], false);
    for name in ["integrate_1d_double_exponential", "integrate_1d_gauss_kronrod"] {
        add(name, Task::Integrate, &[REAL, REAL], &TOLERANCES, true);
    }
    for name in ["reduce_sum", "reduce_sum_static"] {
        add(name, Task::ReduceSum, &[], &[], true);
    }
    add(
        "map_rect",
        Task::MapRect,
        &[VECTOR, Base::Vector.array(1), Base::Real.array(2), Base::Int.array(2)],
        &[],
        false,
    );
    let fixed = vec![VECTOR, REAL, REALS, REAL, VECTOR, REAL, VECTOR, REAL, REAL, INT, INT, INT, INT, INT];
    let meaning = HigherOrder { task: ode("bdf"), controls: 3..fixed.len() };
    forms.push(Form { name: "ode_adjoint_tol_ctl".to_owned(), meaning, fixed, has_more: true });
    forms
});

impl HigherOrder {
    pub(crate) fn is_named(name: &str) -> bool {
        FORMS.iter().any(|form| form.name == name)
    }

    pub(super) fn names() -> BTreeSet<String> {
        FORMS.iter().map(|form| form.name.clone()).collect()
    }

    /// What `name` means with arguments of these types after its function, or else the types that it takes.
    pub(crate) fn resolve(name: &str, types: &[Type]) -> Result<(HigherOrder, Expected), Vec<Type>> {
        let forms: Vec<&Form> = FORMS.iter().filter(|form| form.name == name).collect();
        let fits = |form: &&&Form| {
            fit(&form.fixed, if form.has_more { &types[..form.fixed.len().min(types.len())] } else { types })
        };
        let Form { meaning, fixed, has_more, .. } =
            forms.iter().find(fits).ok_or_else(|| forms[0].fixed.clone())?;
        let (parameters, returns, result) = match (meaning.task, &types[fixed.len()..]) {
            (Task::Ode { .. }, more) if *has_more => {
                ([&[REAL, VECTOR], more].concat(), VECTOR, Base::Vector.array(1))
            }
            (Task::Ode { .. }, _) => (vec![REAL, REALS, REALS, REALS, INTS], REALS, Base::Real.array(2)),
            (Task::Root, more) => ([&fixed[..meaning.controls.start], more].concat(), VECTOR, VECTOR),
            (Task::Integrate, more) => ([&fixed[..meaning.controls.start], more].concat(), REAL, REAL),
            (Task::ReduceSum, [list, Type::INT, more @ ..]) if list.dimensions > 0 && !list.is_tuple() => {
                ([&[*list, INT, INT], more].concat(), REAL, REAL)
            }
            (Task::ReduceSum, _) => return Err(vec![REALS, INT]),
            (Task::MapRect, _) => (vec![VECTOR, VECTOR, REALS, INTS], VECTOR, VECTOR),
        };
        Ok((meaning.clone(), Expected { parameters, returns, result }))
    }
}

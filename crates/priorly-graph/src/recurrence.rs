//! Solves loops that carry values, leaving to a scan only what really must go step by step.

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Op};
use crate::primitive::Primitive;
use crate::range::Range;
use crate::scan::{Direction, Scan};
use crate::walk::{Substitution, depends_on, ordered};

/// A value that each step of a loop hands to the next. Rows are steps, and there are at least two.
pub struct Carry {
    /// A symbol for the value as each step receives it.
    pub symbol: Expr,
    /// The scalar that the first step receives. It doesn't depend on any carry.
    pub start: Expr,
    /// The value as each step hands it on. It may depend, row by row, on the symbols of all carries.
    pub next: Expr,
}

/// What a loop's carries turn out to be.
pub struct Solved {
    /// Replaces every carry's symbol by its values.
    pub substitution: Substitution,
    /// What the last step hands on, for each carry.
    pub finals: Vec<Expr>,
}

/// Solves for the carries, or returns `None` if one feeds itself other than by row-wise arithmetic.
pub fn solve_recurrence(carries: &[Carry]) -> Option<Solved> {
    solve(carries, Direction::Forwards)
}

pub(crate) fn solve(carries: &[Carry], direction: Direction) -> Option<Solved> {
    let mut bindings: Vec<(Expr, Expr)> = Vec::new();
    let mut finals = vec![Expr::from(f64::NAN); carries.len()];
    let substitution = |bindings: &[(Expr, Expr)]| Substitution::of(bindings.iter().map(|(a, b)| (a, b)));
    for (members, is_cycle) in cycles_in_order(carries) {
        let mut solved = substitution(&bindings);
        let steps = carries[members[0]].symbol.len();
        let group: Vec<Carry> = members
            .iter()
            .map(|&i| &carries[i])
            .map(|Carry { symbol, start, next }| Carry {
                symbol: symbol.clone(),
                start: start.clone(),
                next: solved.apply(next).repeat(steps),
            })
            .collect();
        let linear = (group.len() == 1).then(|| affine(&group[0].next, &group[0].symbol)).flatten();
        let mut total = None;
        let sequences = match group.as_slice() {
            [only] if !is_cycle => vec![direction.sequence(&only.start, &only.next)],
            [only] if linear.is_some() => {
                let (slope, offset) = linear?;
                // A running total's last value needs no scan.
                total = (slope.number() == Some(1.0)).then(|| &only.start + offset.repeat(steps).sum());
                vec![Scan::affine(&only.start, &slope, &offset.repeat(steps), direction)]
            }
            _ => affine_on_another_scale(&group, direction).or_else(|| Scan::general(&group, direction))?,
        };
        for (&i, sequence) in members.iter().zip(&sequences) {
            bindings.push((carries[i].symbol.clone(), direction.received(sequence)));
            if is_cycle {
                bindings.push((carries[i].next.clone(), direction.handed_on(sequence)));
                finals[i] = total.take().unwrap_or_else(|| direction.last(sequence));
            } else {
                finals[i] = direction.last(&group[0].next);
            }
        }
    }
    Some(Solved { substitution: substitution(&bindings), finals })
}

/// Groups the carries that feed each other, and says whether each group feeds itself. A group
/// comes after those that it needs.
fn cycles_in_order(carries: &[Carry]) -> Vec<(Vec<usize>, bool)> {
    let symbols: Vec<Expr> = carries.iter().map(|carry| carry.symbol.clone()).collect();
    let mut needs: Vec<Vec<bool>> =
        carries.iter().map(|carry| depends_on(std::slice::from_ref(&carry.next), &symbols)).collect();
    // Warshall's transitive closure.
    for via in 0..carries.len() {
        let further = needs[via].clone();
        for row in needs.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&further).for_each(|(need, further)| *need |= further);
        }
    }
    let group_of =
        |i: usize| (0..carries.len()).filter(|&j| j == i || needs[i][j] && needs[j][i]).collect::<Vec<_>>();
    let mut groups: Vec<Vec<usize>> = (0..carries.len()).map(group_of).collect();
    groups.sort_by_cached_key(|group| {
        let own = group[0];
        (needs[own].iter().enumerate().filter(|&(j, &need)| need || j == own).count(), own)
    });
    groups.dedup();
    groups
        .into_iter()
        .map(|group| (needs[group[0]][group[0]], group))
        .map(|(cycle, group)| (group, cycle))
        .collect()
}

/// The sequence of a lone carry whose square or logarithm is affine, as when a scale is kept for a variance.
/// The roots or exponentials are then taken for all steps at once.
fn affine_on_another_scale(group: &[Carry], direction: Direction) -> Option<Vec<Expr>> {
    let [Carry { symbol, start, next }] = group else { return None };
    let (&Op::Map(outer), [inner]) = (next.op(), next.args()) else { return None };
    let (inverse, range) = match outer {
        Primitive::Sqrt => (Primitive::Square, Range::new(0.0, f64::MAX)),
        Primitive::Exp => (Primitive::Log, Range::REAL),
        _ => return None,
    };
    let inverts = |expr: &&Expr| {
        let product = expr.applies(Primitive::Mul).filter(|_| inverse == Primitive::Square);
        expr.applies(inverse).or(product).is_some_and(|args| args.iter().all(|arg| arg.is(symbol)))
    };
    let (carried, inner) = (Expr::symbol_in(symbol.len(), range), std::slice::from_ref(inner));
    let uses = ordered(inner).into_iter().filter(inverts);
    let inner = Substitution::of(uses.map(|own| (own, &carried))).apply(&inner[0]);
    // The root of a negative number must spoil all the steps after it too.
    let is_defined = outer == Primitive::Exp || inner.range().low >= 0.0;
    if !is_defined || depends_on(std::slice::from_ref(&inner), std::slice::from_ref(symbol))[0] {
        return None;
    }
    let (slope, offset) = affine(&inner, &carried)?;
    let inside = Scan::affine(&Expr::map(inverse, &[start]), &slope, &offset.repeat(symbol.len()), direction);
    Some(vec![direction.sequence(start, &Expr::map(outer, &[&direction.handed_on(&inside)]))])
}

/// Writes `next` as slope × `symbol` + offset, if it has that form.
fn affine(next: &Expr, symbol: &Expr) -> Option<(Expr, Expr)> {
    let zero = Expr::from(0.0);
    let mut forms: FxHashMap<Id, [Expr; 2]> = FxHashMap::default();
    forms.insert(symbol.id(), [Expr::from(1.0), zero.clone()]);
    for expr in ordered(std::slice::from_ref(next)) {
        let args = expr.args();
        let varies: Vec<bool> = args.iter().map(|arg| forms.contains_key(&arg.id())).collect();
        if !varies.contains(&true) {
            continue;
        }
        let Op::Map(primitive) = *expr.op() else { return None };
        let form = [0, 1].map(|part| {
            let of = |i: usize| match forms.get(&args[i].id()) {
                Some(form) => form[part].clone(),
                None => [&zero, &args[i]][part].clone(),
            };
            Some(match (primitive, varies.as_slice()) {
                (Primitive::Add | Primitive::Sub, _) => Expr::map(primitive, &[&of(0), &of(1)]),
                (Primitive::Neg, _) => 0.0 - of(0),
                (Primitive::Mul, [true, false]) => unless_zero(of(0), |own| own * &args[1]),
                (Primitive::Mul, [false, true]) => unless_zero(of(1), |own| own * &args[0]),
                (Primitive::Div, [true, false]) => unless_zero(of(0), |own| own / &args[1]),
                (Primitive::Select, [false, ..]) => args[0].select(of(1), of(2)),
                _ => return None,
            })
        });
        let [slope, offset] = form;
        forms.insert(expr.id(), [slope?, offset?]);
    }
    forms.remove(&next.id()).map(|[slope, offset]| (slope, offset))
}

fn unless_zero(value: Expr, scale: impl Fn(Expr) -> Expr) -> Expr {
    if value.number() == Some(0.0) { value } else { scale(value) }
}

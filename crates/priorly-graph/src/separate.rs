//! Finds which terms of a total each unknown is in, so that a step need compute no others.

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Indices, Op, Reduction, pick};
use crate::primitive::Primitive::*;
use crate::walk::{dependents, ordered};

/// With more labels than this in one row, they are not told apart.
const MOST_LAYERS: usize = 16;
const NO_LABEL: u32 = u32::MAX;

/// Vectors that hold `symbols`, and a scalar that doesn't, which all add up to the scalar `total`.
pub fn terms_with(total: &Expr, symbols: &[Expr]) -> (Vec<Expr>, Expr) {
    let order = ordered(std::slice::from_ref(total));
    let active = dependents(&order, symbols);
    let is_active = |expr: &Expr| active.contains(&expr.id());
    // A shared sum of sums can have exponentially many terms.
    let (mut terms, mut rest, mut splits_left) = (Vec::new(), Expr::from(0.0), 4 * order.len());
    let mut pending = vec![(total, Expr::from(1.0), Expr::from(1.0))];
    while let Some((expr, scale, mask)) = pending.pop() {
        splits_left = splits_left.saturating_sub(1);
        match (expr.op(), expr.args()) {
            _ if !is_active(expr) => rest = rest + mask.select(scale * expr, 0.0),
            _ if expr.len() > 1 || splits_left == 0 => terms.push(mask.select(scale * expr, 0.0)),
            (Op::Reduce(Reduction::Sum), [rows]) => pending.push((rows, scale, mask)),
            (Op::Map(Add), [a, b]) => pending.extend([(a, scale.clone(), mask.clone()), (b, scale, mask)]),
            (Op::Map(Sub), [a, b]) => pending.extend([(a, scale.clone(), mask.clone()), (b, -scale, mask)]),
            (Op::Map(Neg), [a]) => pending.push((a, -scale, mask)),
            (Op::Map(Mul), [factor, a] | [a, factor]) if !is_active(factor) => {
                pending.push((a, scale * factor, mask))
            }
            (Op::Map(Select), [condition, a, b]) if !is_active(condition) => {
                pending
                    .extend([(a, scale.clone(), mask.and(condition)), (b, scale, mask.and(condition.not()))]);
            }
            _ => terms.push(mask.select(scale * expr, 0.0)),
        }
    }
    (terms, rest)
}

/// Which rows of a symbol, its *labels*, each row of some terms depends on.
pub struct Incidence {
    labels: usize,
    /// For each term, lists that give each row a label or none. No row has a label twice.
    layers: Vec<Vec<Indices>>,
}

impl Incidence {
    /// It is `None` if some row depends on many labels.
    pub fn of(terms: &[Expr], symbol: &Expr) -> Option<Incidence> {
        let mut found: FxHashMap<Id, Vec<Indices>> = FxHashMap::default();
        found.insert(symbol.id(), vec![(0..symbol.len() as u32).collect()]);
        for expr in ordered(terms) {
            let inputs = expr.args().iter().enumerate();
            let inputs = inputs.filter_map(|(position, arg)| Some((position, found.get(&arg.id())?)));
            let mut layers = Layers { len: expr.len(), all: Vec::new() };
            for (position, layer) in
                inputs.flat_map(|(position, own)| own.iter().map(move |layer| (position, layer)))
            {
                match expr.op() {
                    Op::Gather(indices) => layers.add(pick(layer, indices))?,
                    Op::Scatter(places) => (places[position].iter().zip(layer.iter()))
                        .try_for_each(|(&row, &label)| layers.mark(row as usize, label))?,
                    Op::Map(_) | Op::Repeat => layers.add_cycled(layer)?,
                    Op::Opaque(function) if function.follows_rows(position) => layers.add_cycled(layer)?,
                    _ => layers.add_to_every_row(layer)?,
                }
            }
            if !layers.all.is_empty() {
                found.insert(expr.id(), layers.all);
            }
        }
        let layers = terms.iter().map(|term| found.get(&term.id()).cloned().unwrap_or_default()).collect();
        Some(Incidence { labels: symbol.len(), layers })
    }

    /// Each row's label in the first term, if every row has exactly one.
    pub fn only_labels(&self) -> Option<&Indices> {
        let [layer] = self.layers.first()?.as_slice() else { return None };
        (!layer.contains(&NO_LABEL)).then_some(layer)
    }

    /// Whether no row has two labels.
    pub fn is_separate(&self) -> bool {
        !self.colours().contains(&1)
    }

    /// A colour for each label, such that no row has two labels of one colour.
    pub fn colours(&self) -> Vec<u32> {
        let mut earlier: Vec<Vec<u32>> = vec![Vec::new(); self.labels];
        for layers in &self.layers {
            for (first, second) in
                (1..layers.len()).flat_map(|i| layers[..i].iter().map(move |own| (own, &layers[i])))
            {
                for (&a, &b) in
                    first.iter().zip(second.iter()).filter(|(a, b)| **a != NO_LABEL && **b != NO_LABEL)
                {
                    earlier[a.max(b) as usize].push(a.min(b));
                }
            }
        }
        let mut colours: Vec<u32> = Vec::with_capacity(self.labels);
        for neighbours in &earlier {
            let is_free = |colour: &u32| neighbours.iter().all(|&other| colours[other as usize] != *colour);
            colours.push((0..).find(is_free).expect("there are more colours than neighbours"));
        }
        colours
    }

    /// For each label, the sum of its rows of `terms`, which are the same terms or were made from them.
    pub fn totals(&self, terms: &[Expr]) -> Expr {
        let (mut in_order, mut parts) = (Expr::from(0.0), Vec::new());
        for (term, layer) in
            terms.iter().zip(&self.layers).flat_map(|(term, own)| own.iter().map(move |layer| (term, layer)))
        {
            if layer.iter().copied().eq(0..self.labels as u32) {
                in_order = in_order + term;
            } else {
                let rows: Indices =
                    (0..layer.len() as u32).filter(|&row| layer[row as usize] != NO_LABEL).collect();
                parts.push((term.gather(rows.clone()), pick(layer, &rows)));
            }
        }
        in_order + Expr::scatter(self.labels, parts)
    }
}

/// One expression's layers, as they are gathered from its arguments'.
struct Layers {
    len: usize,
    all: Vec<Indices>,
}

impl Layers {
    fn add(&mut self, layer: Indices) -> Option<()> {
        if self.all.is_empty() {
            self.all.push(layer);
        } else if !self.all.contains(&layer) {
            layer.iter().enumerate().try_for_each(|(row, &label)| self.mark(row, label))?;
        }
        Some(())
    }

    fn add_cycled(&mut self, layer: &Indices) -> Option<()> {
        let is_same = layer.len() == self.len;
        self.add(if is_same { layer.clone() } else { layer.iter().copied().cycle().take(self.len).collect() })
    }

    fn add_to_every_row(&mut self, layer: &Indices) -> Option<()> {
        let mut labels = layer.to_vec();
        labels.sort_unstable();
        labels.dedup();
        labels.into_iter().try_for_each(|label| self.add(vec![label; self.len].into()))
    }

    fn mark(&mut self, row: usize, label: u32) -> Option<()> {
        if label == NO_LABEL || self.all.iter().any(|layer| layer[row] == label) {
            return Some(());
        }
        let free = self.all.iter().position(|layer| layer[row] == NO_LABEL).unwrap_or(self.all.len());
        self.all.extend((free == self.all.len()).then(|| vec![NO_LABEL; self.len].into()));
        Indices::make_mut(&mut self.all[free])[row] = label;
        (free < MOST_LAYERS).then_some(())
    }
}

//! Reads and assigns parts of variables.

use priorly_model::{Cause, Domain, Error, Expr, Result, Subject, Tensor};

use super::expressions::choose;
use super::statements::same_size;
use super::{Executor, checked_size, subject};
use crate::syntax::{Expression, Form, Index, Span};

/// Which indices of one dimension are wanted, from 1.
pub(crate) enum Pick {
    /// One index, which drops the dimension, or a list of them.
    Listed(Tensor),
    Run {
        first: Expr,
        len: usize,
    },
}

impl Pick {
    pub(crate) fn run(first: impl Into<Expr>, len: usize) -> Pick {
        Pick::Run { first: first.into(), len }
    }
}

/// Positions in a tensor, in row-major order.
pub(crate) struct Selection {
    shape: Vec<usize>,
    positions: Positions,
}

enum Positions {
    Fixed(Vec<usize>),
    /// They are not known, and are the rows of one expression.
    Unknown(Expr),
    /// They vary by row.
    Moving(Vec<Expr>),
}

impl Positions {
    fn into_expressions(self) -> Vec<Expr> {
        match self {
            Positions::Fixed(positions) => {
                positions.into_iter().map(|position| Expr::from(position as f64)).collect()
            }
            Positions::Unknown(positions) => (0..positions.len()).map(|row| positions.at(row)).collect(),
            Positions::Moving(positions) => positions,
        }
    }

    fn flat(&self) -> Option<Expr> {
        match self {
            Positions::Fixed(positions) => Some(positions.iter().map(|&position| position as f64).collect()),
            Positions::Unknown(positions) => Some(positions.clone()),
            Positions::Moving(_) => None,
        }
    }

    /// The positions once a further dimension of `size` is indexed at `inner`.
    fn then(self, size: usize, inner: Positions) -> Positions {
        if let (Positions::Fixed(outer), Positions::Fixed(inner)) = (&self, &inner) {
            return Positions::Fixed(
                outer.iter().flat_map(|outer| inner.iter().map(move |inner| outer * size + inner)).collect(),
            );
        }
        if let (Some(outer), Some(inner)) = (self.flat(), inner.flat()) {
            let (pairs, width) = (0..(outer.len() * inner.len()) as u32, inner.len() as u32);
            let starts =
                outer.gather(pairs.clone().map(|pair| pair / width).collect::<Vec<_>>()) * size as f64;
            return Positions::Unknown(
                starts + inner.gather(pairs.map(|pair| pair % width).collect::<Vec<_>>()),
            );
        }
        let inner = inner.into_expressions();
        let starts = self.into_expressions().into_iter().map(|outer| outer * size as f64);
        Positions::Moving(starts.flat_map(|start| inner.iter().map(move |inner| &start + inner)).collect())
    }
}

impl Selection {
    pub(crate) fn read(&self, tensor: &Tensor) -> Result<Tensor> {
        match &self.positions {
            Positions::Fixed(positions) => Ok(tensor.take(self.shape.clone(), positions.iter().copied())),
            Positions::Unknown(positions) if tensor.rows() == 1 => {
                Ok(Tensor::new(self.shape.clone(), tensor.flat()?.look_up(positions)))
            }
            Positions::Unknown(positions) => {
                let cells: Result<Vec<Expr>> =
                    (0..positions.len()).map(|row| tensor.look_up(&positions.at(row))).collect();
                Ok(Tensor::from_cells(self.shape.clone(), cells?))
            }
            Positions::Moving(positions) => {
                let cells: Vec<Expr> =
                    positions.iter().map(|position| tensor.look_up(position)).collect::<Result<_>>()?;
                Ok(Tensor::from_cells(self.shape.clone(), cells))
            }
        }
    }
}

impl<'a> Executor<'a> {
    /// The positions that `picks` choose in the value of this `shape` written at `span`. Each pick
    /// may come with the place where it was written.
    pub(crate) fn select(
        &mut self,
        shape: &[usize],
        span: Span,
        picks: &[(Pick, Option<Span>)],
    ) -> Result<Selection> {
        let mut selected: Vec<usize> = picks
            .iter()
            .flat_map(|(pick, _)| match pick {
                Pick::Listed(indices) => indices.shape().first().copied(),
                Pick::Run { len, .. } => Some(*len),
            })
            .collect();
        selected.extend(&shape[picks.len()..]);
        let size = checked_size(&selected)?;
        let mut positions = Positions::Fixed(vec![0]);
        for ((pick, written), &side) in picks.iter().zip(shape) {
            let inner = self.positions(pick, side, *written, span)?;
            if matches!(inner, Positions::Moving(_)) {
                Tensor::may_vary(size, self.rows())?;
            }
            positions = positions.then(side, inner);
        }
        let rest: usize = shape[picks.len()..].iter().product();
        Ok(Selection {
            shape: selected,
            positions: if rest == 1 {
                positions
            } else {
                positions.then(rest, Positions::Fixed((0..rest).collect()))
            },
        })
    }

    /// The positions, from 0, that a pick chooses in a dimension of `side`. Where a mask excuses an
    /// index that is outside, the nearest one inside stands in for it.
    fn positions(
        &mut self,
        pick: &Pick,
        side: usize,
        written: Option<Span>,
        indexed: Span,
    ) -> Result<Positions> {
        let mut inside = |indices: &Tensor| {
            let is_inside = |index: &Expr| index.range().low >= 1.0 && index.range().high <= side as f64;
            if indices.size() == 0 || indices.shape().is_empty() && is_inside(&indices.get(0)) {
                return Ok(indices.map(|index| index - 1.0));
            }
            let (text, indexed) = (self.text(), self.quote(indexed));
            let words = || match written {
                Some(span) => (subject(text, span), format!(" to index {indexed}")),
                None => (Subject("index".to_owned()), format!(" to lie inside {indexed}")),
            };
            self.model.require(&self.context(), indices, &Domain::between(1.0, side as f64), &words)?;
            if side == 0 {
                return Err(Error::new(format!("{indexed} has no elements to index")));
            }
            Ok(indices.map(|index| {
                if is_inside(index) { index - 1.0 } else { index.max(1.0).min(side as f64) - 1.0 }
            }))
        };
        let indices = match pick {
            Pick::Listed(indices) => inside(indices)?,
            Pick::Run { first, len } => {
                if *len > 0 {
                    inside(&Tensor::scalar(first))?;
                    inside(&Tensor::scalar(first + (len - 1) as f64))?;
                }
                let steps = Tensor::new([*len], (0..*len).map(|step| step as f64).collect::<Expr>());
                inside(&steps.combine(&Tensor::scalar(first), |step, first| first + step)?)?
            }
        };
        Ok(match indices.flat() {
            Ok(flat) => match flat.known() {
                Some(known) => Positions::Fixed(known.iter().map(|&position| position as usize).collect()),
                None => Positions::Unknown(flat.clone()),
            },
            Err(_) => (indices.cells().map(|cell| cell.number().map(|position| position as usize)))
                .collect::<Option<_>>()
                .map_or_else(|| Positions::Moving(indices.cells().collect()), Positions::Fixed),
        })
    }

    pub(super) fn select_written(
        &mut self,
        shape: &[usize],
        span: Span,
        indices: &'a [Index],
    ) -> Result<Selection> {
        let picks = self.picks(shape, indices)?;
        self.select(shape, span, &picks)
    }

    pub(super) fn picks(
        &mut self,
        shape: &[usize],
        indices: &'a [Index],
    ) -> Result<Vec<(Pick, Option<Span>)>> {
        let mut picks = Vec::with_capacity(indices.len());
        for (index, &side) in indices.iter().zip(shape) {
            picks.push(match index {
                Index::At(at) => (Pick::Listed(self.evaluate(at)?), Some(at.span)),
                Index::Range([low, high]) => {
                    let mut end = |end: &'a Option<Expression>, default: usize| {
                        end.as_ref().map_or(Ok((default as f64).into()), |end| self.scalar(end))
                    };
                    let (first, last) = (end(low, 1)?, end(high, side)?);
                    let unknown = || {
                        Error::new("this slice's length can't depend on the parameters or on a draw")
                            .because(Cause::UnknownSize)
                    };
                    let len = (last - &first + 1.0).number().ok_or_else(unknown)?;
                    (Pick::Run { first, len: len as usize }, None)
                }
            });
        }
        Ok(picks)
    }

    /// The variable in `slot`, which is written at `span`, or a part of it.
    pub(super) fn read(&mut self, slot: usize, span: Span, indices: &'a [Index]) -> Result<Tensor> {
        let variable = self.frame.first_variable + slot;
        self.has_read_data |= self.variables[variable].holds_data;
        let is_deferred = self.trace.as_ref().is_some_and(|trace| trace.defers(variable));
        if indices.is_empty() && !is_deferred {
            self.variables[variable].value.settle();
            return Ok(self.variables[variable].value.clone());
        }
        let shape = self.variables[variable].value.shape().to_vec();
        let selection = self.select_written(&shape, span, indices)?;
        let value = &mut self.variables[variable].value;
        let Some(trace) = self.trace.as_mut().filter(|_| is_deferred) else {
            if !matches!(selection.positions, Positions::Fixed(_)) {
                value.settle();
            }
            return selection.read(value);
        };
        Tensor::may_vary(selection.shape.iter().product(), trace.rows)?;
        let cells = selection
            .positions
            .into_expressions()
            .into_iter()
            .map(|position| trace.read(variable, position, &self.mask));
        Ok(Tensor::from_cells(selection.shape, cells.collect::<Result<Vec<_>>>()?))
    }

    /// Assigns to the variable `name` at `indices`, which are written at `target`.
    pub(super) fn assign(
        &mut self,
        (name, indices): (&Expression, &'a [Index]),
        target: Span,
        new: Tensor,
    ) -> Result<()> {
        let Form::Variable { slot, .. } = name.kind else {
            unreachable!("the checker allows only variables")
        };
        let variable = self.frame.first_variable + slot;
        let shape = self.variables[variable].value.shape().to_vec();
        let is_deferred = self.trace.as_ref().is_some_and(|trace| trace.defers(variable));
        let selection = (!indices.is_empty() || is_deferred)
            .then(|| self.select_written(&shape, name.span, indices))
            .transpose()?;
        let target_shape = selection.as_ref().map_or(&shape, |selection| &selection.shape);
        if target_shape != new.shape() {
            return same_size(&self.quote(target), target_shape, &new);
        }

        let own = &mut self.variables[variable];
        own.holds_data |= self.has_read_data;
        let mask = if self.mask.is(&own.mask) { Expr::from(1.0) } else { self.mask.clone() };
        let masked = |old: &dyn Fn() -> Result<Tensor>| {
            if mask.number().is_some() { Ok(new.clone()) } else { choose(&mask, &new, &old()?) }
        };
        match (selection, self.trace.as_mut().filter(|_| is_deferred)) {
            (None, _) => own.value = masked(&|| Ok(own.value.clone()))?,
            (Some(selection), Some(trace)) => {
                Tensor::may_vary(new.size(), trace.rows)?;
                for (position, cell) in selection.positions.into_expressions().into_iter().zip(new.cells()) {
                    trace.write(variable, position, cell, &mask)?;
                }
            }
            (Some(ref selection @ Selection { positions: Positions::Fixed(ref positions), .. }), None) => {
                let values = masked(&|| selection.read(&own.value))?;
                own.value.put(positions, &values);
            }
            (Some(Selection { positions, .. }), None) => {
                let counting =
                    Tensor::new(shape.clone(), (0..own.value.size()).map(|at| at as f64).collect::<Expr>());
                for (position, cell) in positions.into_expressions().into_iter().zip(new.cells()) {
                    let scalars = [position, cell, mask.clone()].map(Tensor::scalar);
                    own.value =
                        Tensor::zip(&[&own.value, &counting, &scalars[0], &scalars[1], &scalars[2]], |x| {
                            x[1].eq(&x[2]).and(&x[4]).select(&x[3], &x[0])
                        })?;
                }
            }
        }
        Ok(())
    }
}

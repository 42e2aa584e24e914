//! The expression type. Its constructors check lengths and compute whatever is already known.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::data_matrix::DataMatrix;
use crate::eval;
use crate::opaque::{self, Opaque};
use crate::primitive::Primitive;
use crate::range::Range;

/// Positions in a vector, from 0.
pub type Indices = Arc<[u32]>;

/// A vector of numbers, known now or depending on symbols. One of length 1 is a scalar, and meets
/// a longer one as if repeated. Cloning is cheap.
///
/// Operations panic when lengths don't fit together: front ends check their users' sizes first.
#[derive(Clone)]
pub struct Expr(Repr);

#[derive(Clone)]
enum Repr {
    Number(f64),
    Node(Arc<Node>),
}

struct Node {
    id: u64,
    op: Op,
    args: Vec<Expr>,
    len: usize,
    range: Range,
}

#[derive(Clone)]
pub(crate) enum Op {
    Number,
    Data(Arc<Vec<f64>>),
    Symbol,
    /// A scalar in every row.
    Repeat,
    Map(Primitive),
    Gather(Indices),
    /// Zeros, to which each argument is added at its own indices.
    Scatter(Arc<[Indices]>),
    Reduce(Reduction),
    MatrixTimes(Arc<DataMatrix>),
    TransposeTimes(Arc<DataMatrix>),
    Opaque(Arc<dyn Opaque>),
}

/// What is summed over the rows. All but `Sum` appear only in the last rewrite, after derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reduction {
    Sum,
    Dot,
    Log,
    Log1p,
}

/// Tells one expression from another without looking inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Id {
    Number(u64),
    Node(u64),
}

thread_local! {
    static BYTES_MADE: Cell<usize> = const { Cell::new(0) };
}

impl Expr {
    /// About how much memory the unknown expressions that this thread has made would take if all were kept.
    pub fn bytes_made() -> usize {
        BYTES_MADE.get()
    }

    pub(crate) fn node(op: Op, args: Vec<Expr>, len: usize) -> Expr {
        let range = Range::of(&op, &args);
        if !args.iter().all(Expr::is_known) {
            let indices = match &op {
                Op::Gather(indices) => indices.len(),
                Op::Scatter(places) => places.iter().map(|own| own.len()).sum(),
                _ => 0,
            };
            let data: usize = args.iter().filter_map(Expr::stored).map(size_of_val).sum();
            BYTES_MADE.set(
                BYTES_MADE.get().wrapping_add(2 * size_of::<Node>() + indices * size_of::<u32>() + data),
            );
        }
        Expr::ranged(op, args, len, range)
    }

    fn ranged(op: Op, args: Vec<Expr>, len: usize, range: Range) -> Expr {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Expr(Repr::Node(Arc::new(Node { id, op, args, len, range })))
    }

    /// A new unknown vector of finite numbers.
    pub fn symbol(len: usize) -> Expr {
        Expr::symbol_in(len, Range::REAL)
    }

    /// A new unknown vector, whose values the caller promises to keep in `range`.
    pub fn symbol_in(len: usize, range: Range) -> Expr {
        if len == 0 { Expr::from(Vec::new()) } else { Expr::ranged(Op::Symbol, Vec::new(), len, range) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.0 {
            Repr::Number(_) => 1,
            Repr::Node(node) => node.len,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What can be said of the values without evaluating them.
    pub fn range(&self) -> Range {
        match &self.0 {
            Repr::Number(value) => Range::new(*value, *value),
            Repr::Node(node) => node.range,
        }
    }

    /// Whether the two are the very same expression, not merely equal.
    pub fn is(&self, other: &Expr) -> bool {
        self.id() == other.id()
    }

    pub(crate) fn id(&self) -> Id {
        match &self.0 {
            Repr::Number(value) => Id::Number(value.to_bits()),
            Repr::Node(node) => Id::Node(node.id),
        }
    }

    pub(crate) fn op(&self) -> &Op {
        match &self.0 {
            Repr::Number(_) => &Op::Number,
            Repr::Node(node) => &node.op,
        }
    }

    pub(crate) fn args(&self) -> &[Expr] {
        match &self.0 {
            Repr::Number(_) => &[],
            Repr::Node(node) => &node.args,
        }
    }

    /// The arguments, if this applies `primitive`.
    pub(crate) fn applies(&self, primitive: Primitive) -> Option<&[Expr]> {
        matches!(self.op(), Op::Map(own) if *own == primitive).then(|| self.args())
    }

    /// The scalar that this repeats, or else itself.
    pub(crate) fn unrepeated(&self) -> &Expr {
        if matches!(self.op(), Op::Repeat) { &self.args()[0] } else { self }
    }

    /// The known values as they are stored: one for each row, or one for all.
    pub(crate) fn stored(&self) -> Option<&[f64]> {
        let value = self.unrepeated();
        match (&value.0, value.op()) {
            (Repr::Number(value), _) => Some(std::slice::from_ref(value)),
            (_, Op::Data(values)) => Some(values),
            _ => None,
        }
    }

    /// Whether the values are known without a point.
    pub fn is_known(&self) -> bool {
        self.stored().is_some()
    }

    /// The value, if it is one known number in all rows.
    pub fn number(&self) -> Option<f64> {
        match self.unrepeated().0 {
            Repr::Number(value) => Some(value),
            Repr::Node(_) => None,
        }
    }

    /// The values, if they are known.
    pub fn known(&self) -> Option<Cow<'_, [f64]>> {
        self.stored().map(|values| match values.len() == self.len() {
            true => Cow::Borrowed(values),
            false => Cow::Owned(vec![values[0]; self.len()]),
        })
    }

    /// The length of the result when `args` meet row by row, or `None` if they can't.
    pub fn common_len<'a>(args: impl IntoIterator<Item = &'a Expr>) -> Option<usize> {
        args.into_iter().try_fold(1, |len, arg| match arg.len() {
            own if own == 1 || own == len => Some(len),
            own => (len == 1).then_some(own),
        })
    }

    /// A scalar repeated `len` times. A vector must have that length already.
    pub fn repeat(&self, len: usize) -> Expr {
        if self.len() == len {
            return self.clone();
        }
        assert_eq!(self.len(), 1, "a vector of length {} can't be repeated to length {len}", self.len());
        if len == 0 { Expr::from(Vec::new()) } else { Expr::node(Op::Repeat, vec![self.clone()], len) }
    }

    pub(crate) fn map(primitive: Primitive, args: &[&Expr]) -> Expr {
        let Some(len) = Expr::common_len(args.iter().copied()) else {
            let lens: Vec<usize> = args.iter().map(|arg| arg.len()).collect();
            panic!("{primitive:?} can't combine vectors of lengths {lens:?}");
        };
        if len == 0 {
            return Expr::from(Vec::new());
        }
        let result = if args.iter().all(|arg| arg.is_known()) {
            eval::fold(primitive, args)
        } else if let Some(result) = shortcut(primitive, args) {
            result
        } else {
            let args: Vec<Expr> = args.iter().map(|arg| arg.unrepeated().clone()).collect();
            let len = args.iter().map(Expr::len).max().unwrap_or(1);
            Expr::node(Op::Map(primitive), args, len)
        };
        result.repeat(len)
    }

    /// Row `index`, from 0.
    pub fn at(&self, index: usize) -> Expr {
        assert!(index < self.len(), "row {index} of {}", self.len());
        match self.stored() {
            Some(values) => Expr::from(values[index.min(values.len() - 1)]),
            None => self.gather([index as u32]),
        }
    }

    /// A run of rows.
    pub fn slice(&self, rows: std::ops::Range<usize>) -> Expr {
        self.gather(run(rows))
    }

    /// The rows at `indices`, from 0.
    pub fn gather(&self, indices: impl Into<Indices>) -> Expr {
        let indices: Indices = indices.into();
        assert!(indices.iter().all(|&i| (i as usize) < self.len()), "an index is beyond {} rows", self.len());
        let len = indices.len();
        if len == self.len() && contiguous(&indices) {
            return self.clone();
        }
        match self.op() {
            _ if len == 0 => Expr::from(Vec::new()),
            _ if self.unrepeated().len() == 1 => self.unrepeated().repeat(len),
            Op::Data(values) => indices.iter().map(|&i| values[i as usize]).collect(),
            Op::Gather(inner) => self.args()[0].gather(pick(inner, &indices)),
            _ if len > 1 && indices.iter().all(|&i| i == indices[0]) => {
                self.at(indices[0] as usize).repeat(len)
            }
            _ => Expr::node(Op::Gather(indices), vec![self.clone()], len),
        }
    }

    /// `len` zeros, to which each part is added at its indices.
    pub fn scatter(len: usize, parts: impl IntoIterator<Item = (Expr, Indices)>) -> Expr {
        let (mut args, mut places, mut known) = (Vec::new(), Vec::new(), Vec::new());
        for (part, indices) in parts {
            assert!(indices.iter().all(|&i| (i as usize) < len), "an index is beyond {len} rows");
            let part = part.repeat(indices.len());
            if let Some(values) = part.known() {
                known
                    .extend(indices.iter().copied().zip(values.iter().copied()).filter(|pair| pair.1 != 0.0));
            } else {
                args.push(part);
                places.push(indices);
            }
        }
        if args.is_empty() {
            let mut totals = vec![0.0; len];
            known.iter().for_each(|&(i, value)| totals[i as usize] += value);
            return Expr::from(totals);
        }
        if !known.is_empty() {
            args.push(known.iter().map(|pair| pair.1).collect());
            places.push(known.iter().map(|pair| pair.0).collect());
        }
        match args.as_slice() {
            _ if len == 1 => args.iter().map(Expr::sum).sum(),
            [only] if only.len() == len && contiguous(&places[0]) => only.clone(),
            _ => Expr::node(Op::Scatter(places.into()), args, len),
        }
    }

    /// The parts, end to end.
    pub fn concat(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let mut end = 0;
        let placed = parts.into_iter().map(|part| {
            end += part.len();
            let indices = run(end - part.len()..end);
            (part, indices)
        });
        let placed: Vec<_> = placed.collect();
        Expr::assemble(end, placed)
    }

    /// [`Expr::scatter`] for parts that don't overlap. Neighbouring parts that are gathered from one
    /// vector move together.
    pub fn assemble(len: usize, parts: Vec<(Expr, Indices)>) -> Expr {
        let source = |part: &Expr| matches!(part.op(), Op::Gather(_)).then(|| part.args()[0].id());
        let groups = parts.chunk_by(|a, b| source(&a.0).is_some() && source(&a.0) == source(&b.0));
        let joined = groups.map(|group| {
            if let [only] = group {
                return only.clone();
            }
            let from = group.iter().flat_map(|(part, _)| match part.op() {
                Op::Gather(indices) => indices.iter().copied(),
                _ => unreachable!("only gathers are grouped"),
            });
            let to = group.iter().flat_map(|(_, indices)| indices.iter().copied());
            (group[0].0.args()[0].gather(from.collect::<Indices>()), to.collect())
        });
        Expr::scatter(len, joined)
    }

    /// The sum of the rows.
    pub fn sum(&self) -> Expr {
        match self.op() {
            _ if self.len() == 1 => self.clone(),
            Op::Repeat => &self.args()[0] * self.len() as f64,
            Op::Data(values) => Expr::from(pairwise_sum(values)),
            _ => Expr::node(Op::Reduce(Reduction::Sum), vec![self.clone()], 1),
        }
    }

    /// The same operation on other arguments.
    pub(crate) fn rebuilt(&self, args: Vec<Expr>) -> Expr {
        if args.iter().zip(self.args()).all(|(new, old)| new.is(old)) {
            return self.clone();
        }
        match self.op() {
            Op::Number | Op::Data(_) | Op::Symbol => unreachable!("a leaf has no arguments"),
            Op::Repeat => args[0].repeat(self.len()),
            Op::Map(primitive) => Expr::map(*primitive, &args.iter().collect::<Vec<_>>()),
            Op::Gather(indices) => args[0].gather(indices.clone()),
            Op::Scatter(places) => Expr::scatter(self.len(), args.into_iter().zip(places.iter().cloned())),
            Op::Reduce(Reduction::Sum) => args[0].sum(),
            Op::MatrixTimes(matrix) => matrix.times(&args[0]),
            Op::TransposeTimes(matrix) => matrix.transpose_times(&args[0]),
            op @ Op::Reduce(_) => Expr::node(op.clone(), args, 1),
            Op::Opaque(function) => opaque::call(function.clone(), args, self.len()),
        }
    }
}

/// Results that need no new node, whatever the unknown arguments hold.
fn shortcut(primitive: Primitive, args: &[&Expr]) -> Option<Expr> {
    use Primitive::*;
    let number = |position: usize| args.get(position).and_then(|arg| arg.number());
    Some(match (primitive, number(0), number(1)) {
        (Add | Sub, _, Some(0.0)) | (Mul | Div | Pow | GuardedMul, _, Some(1.0)) => args[0].clone(),
        (Add, Some(0.0), _) | (Mul, Some(1.0), _) => args[1].clone(),
        (Sub, Some(0.0), _) | (Mul, Some(-1.0), _) => -args[1],
        (Mul, _, Some(-1.0)) => -args[0],
        (Neg, ..) => args[0].applies(Neg)?[0].clone(),
        (Pow, _, Some(0.0)) => Expr::from(1.0),
        (Pow, _, Some(2.0)) => args[0].square(),
        (Pow, _, Some(3.0)) => args[0].square() * args[0],
        (Pow, _, Some(0.5)) => args[0].sqrt(),
        (Pow, _, Some(-1.0)) => args[0].recip(),
        (Pow, _, Some(-2.0)) => args[0].square().recip(),
        (GuardedMul | And, Some(0.0), _) | (And, _, Some(0.0)) => Expr::from(0.0),
        (GuardedMul, Some(_), _) => args[0] * args[1],
        (And, Some(_), _) | (Or, Some(0.0), _) => args[1].truth(),
        (And, _, Some(_)) | (Or, _, Some(0.0)) => args[0].truth(),
        (Or, Some(_), _) | (Or, _, Some(_)) => Expr::from(1.0),
        (Select, Some(condition), _) => args[if condition == 0.0 { 2 } else { 1 }].clone(),
        (Select, ..) if args[1].is(args[2]) => args[1].clone(),
        _ => return None,
    })
}

pub(crate) fn run(rows: std::ops::Range<usize>) -> Indices {
    (rows.start as u32..rows.end as u32).collect()
}

pub(crate) fn contiguous(indices: &[u32]) -> bool {
    indices.windows(2).all(|pair| pair[1] == pair[0] + 1)
}

pub(crate) fn pick(values: &[u32], positions: &[u32]) -> Indices {
    positions.iter().map(|&i| values[i as usize]).collect()
}

fn pairwise_sum(values: &[f64]) -> f64 {
    if values.len() <= 32 {
        return values.iter().fold(0.0, |total, value| total + value);
    }
    let (first, second) = values.split_at(values.len() / 2);
    pairwise_sum(first) + pairwise_sum(second)
}

impl Drop for Node {
    /// An unrolled loop makes a chain too long to drop by recursion.
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.args);
        while let Some(Expr(arg)) = pending.pop() {
            if let Repr::Node(node) = arg
                && let Some(mut node) = Arc::into_inner(node)
            {
                pending.append(&mut node.args);
            }
        }
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Expr {
        Expr(Repr::Number(value))
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Expr {
        Expr::from(f64::from(value))
    }
}

impl From<Arc<Vec<f64>>> for Expr {
    fn from(values: Arc<Vec<f64>>) -> Expr {
        match values.len() {
            len @ 1.. if values.iter().all(|value| value.to_bits() == values[0].to_bits()) => {
                Expr::from(values[0]).repeat(len)
            }
            len => Expr::node(Op::Data(values), Vec::new(), len),
        }
    }
}

impl From<Vec<f64>> for Expr {
    fn from(values: Vec<f64>) -> Expr {
        Expr::from(Arc::new(values))
    }
}

impl<T: Copy + Into<f64>> From<&[T]> for Expr {
    fn from(values: &[T]) -> Expr {
        values.iter().map(|&value| value.into()).collect()
    }
}

impl<T: Copy + Into<f64>, const N: usize> From<[T; N]> for Expr {
    fn from(values: [T; N]) -> Expr {
        Expr::from(values.as_slice())
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Expr {
        expr.clone()
    }
}

impl FromIterator<f64> for Expr {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Expr {
        Expr::from(values.into_iter().collect::<Vec<f64>>())
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.stored(), self.op()) {
            (Some(values), _) if values.len() <= 8 => write!(f, "{values:?}"),
            (Some(_), _) => write!(f, "data({})", self.len()),
            (_, Op::Map(primitive)) => write!(f, "{primitive:?}({})", self.len()),
            _ => write!(f, "unknown({})", self.len()),
        }
    }
}

//! A compiled program: what to run, and where each value lives. It is the same for every lane count.

use std::fmt;
use std::sync::Arc;

use priorly_math::AlignedLine;

use crate::data_matrix::DataMatrix;
use crate::derivative::gradient;
use crate::expr::{Expr, Indices, Reduction, contiguous};
use crate::opaque::Opaque;
use crate::primitive::Primitive;
use crate::rewrite::{Rounding, fuse, optimise, simplify};
use crate::schedule::schedule;

/// Vector operations run over this many rows at a time, so that what they pass to each other stays
/// in the first-level cache. It is the same for every lane count, which fixes the order of all sums.
pub(crate) const BLOCK_ROWS: usize = 256;

/// A thread takes at least this many rows of a stage at a time.
const FEWEST_SHARD_ROWS: usize = 64 * BLOCK_ROWS;

/// Expressions compiled for an [`Evaluator`](crate::Evaluator). It never changes, so threads can share it.
pub struct Program {
    pub(crate) inputs: Vec<Stored>,
    pub(crate) outputs: Vec<Stored>,
    pub(crate) steps: Vec<Step>,
    /// A line for each scalar, with the constants filled in.
    pub(crate) scalars: Vec<AlignedLine>,
    /// How many tiles of eight rows the vectors need.
    pub(crate) tiles: usize,
    pub(crate) cost: f64,
}

impl Program {
    /// Computes `outputs` as they are written, from the symbols `inputs`.
    pub fn new(inputs: &[Expr], outputs: &[Expr]) -> Program {
        schedule(inputs, &fuse(&simplify(outputs, Rounding::Kept)))
    }

    /// Computes `outputs` with every rewrite, which may change how they are rounded.
    pub fn optimised(inputs: &[Expr], outputs: &[Expr]) -> Program {
        schedule(inputs, &fuse(&optimise(outputs)))
    }

    /// Computes the scalar `total`, then its gradient in each of `inputs`, then `others`, with every rewrite.
    pub fn with_gradient(inputs: &[Expr], total: &Expr, others: &[Expr]) -> Program {
        Program::with_gradient_given(inputs, &[], total, others)
    }

    /// [`Program::with_gradient`] with further inputs, which come last and have no gradient.
    pub fn with_gradient_given(inputs: &[Expr], given: &[Expr], total: &Expr, others: &[Expr]) -> Program {
        let mut outputs = optimise(&[std::slice::from_ref(total), others].concat());
        let derivatives = gradient(&outputs[0], inputs);
        outputs.splice(1..1, derivatives);
        schedule(&[inputs, given].concat(), &fuse(&simplify(&outputs, Rounding::Free)))
    }

    /// About how many additions one point costs. Choices that affect the draws use this, never a clock.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The rows in each shard of a stage, if it leaves only totals, and is long enough to repay copies of the memory.
    pub(crate) fn shard_rows(&self, rows: usize, tasks: &[Task]) -> Option<usize> {
        let shard =
            FEWEST_SHARD_ROWS.max((16 * self.tiles + self.scalars.len()).next_multiple_of(BLOCK_ROWS));
        let keeps_rows = |task: &Task| {
            matches!(
                task,
                Task::Map { to: Place::Whole(_), .. }
                    | Task::Gather { to: Place::Whole(_), .. }
                    | Task::MatrixTimes { to: Place::Whole(_), .. }
            )
        };
        (rows >= 4 * shard && !tasks.iter().any(keeps_rows)).then_some(shard)
    }

    /// How many threads its longest stage can keep busy.
    pub fn shards(&self) -> usize {
        let stages = self.steps.iter().filter_map(|step| {
            if let Step::Blocks { rows, tasks } = step { Some((*rows, tasks)) } else { None }
        });
        let longest = stages.max_by_key(|(rows, tasks)| rows * tasks.len());
        longest.and_then(|(rows, tasks)| Some(rows / self.shard_rows(rows, tasks)?)).unwrap_or(1)
    }

    /// The working memory that each lane needs.
    pub fn bytes_per_lane(&self) -> usize {
        self.tiles * size_of::<AlignedLine>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    /// A line that repeats the scalar's lanes.
    Scalar(usize),
    /// The first row of a vector that is kept whole, which may be a slice of another.
    Whole(usize),
    /// The first row of a vector's current block, which is all that is kept of it.
    Block(usize),
}

impl Place {
    pub(crate) fn offset(self) -> usize {
        let (Place::Scalar(offset) | Place::Whole(offset) | Place::Block(offset)) = self;
        offset
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub place: Place,
    pub len: usize,
}

pub(crate) enum Step {
    Scalars(Vec<ScalarOp>),
    /// Copies a vector's row to a scalar.
    Pick {
        to: Place,
        from: Place,
        row: usize,
    },
    /// Adds a scalar to a vector's row.
    Deposit {
        to: Place,
        row: usize,
        from: Place,
    },
    Clear(Stored),
    /// Runs all the tasks on one block of rows before the next.
    Blocks {
        rows: usize,
        tasks: Vec<Task>,
    },
    Opaque {
        function: Arc<dyn Opaque>,
        to: Stored,
        args: Vec<Stored>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct ScalarOp {
    pub primitive: Primitive,
    pub to: u32,
    pub args: [u32; 3],
}

pub(crate) enum Task {
    Map {
        primitive: Primitive,
        to: Place,
        args: [Place; 3],
    },
    /// Repeats data across the lanes.
    Spread {
        to: Place,
        data: Arc<Vec<f64>>,
    },
    Gather {
        to: Place,
        from: Stored,
        rows: Indices,
    },
    Scatter {
        to: Stored,
        from: Place,
        rows: Rows,
    },
    Reduce {
        reduction: Reduction,
        to: Place,
        sums: Place,
        args: [Place; 2],
    },
    MatrixTimes {
        to: Place,
        matrix: Arc<DataMatrix>,
        from: Place,
    },
    TransposeTimes {
        to: Place,
        sums: Place,
        matrix: Arc<DataMatrix>,
        from: Place,
    },
}

pub(crate) enum Rows {
    From(usize),
    Listed(Indices),
    /// Listed, in long runs of one index.
    Runs(Indices),
}

impl Rows {
    pub(crate) fn new(indices: &Indices) -> Rows {
        if contiguous(indices) {
            Rows::From(indices[0] as usize)
        } else if 6 * indices.chunk_by(u32::eq).count() <= indices.len() {
            Rows::Runs(indices.clone())
        } else {
            Rows::Listed(indices.clone())
        }
    }
}

/// A listing of the stages, for seeing what the rewrites made of a model.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let task = |task: &Task| match task {
            Task::Map { primitive, .. } => format!("{primitive:?}"),
            Task::Reduce { reduction, .. } => format!("Σ{reduction:?}"),
            Task::Spread { .. } => "spread".to_owned(),
            Task::Gather { .. } => "gather".to_owned(),
            Task::Scatter { .. } => "scatter".to_owned(),
            Task::MatrixTimes { .. } => "X·v".to_owned(),
            Task::TransposeTimes { .. } => "Xᵀ·v".to_owned(),
        };
        self.steps.iter().try_for_each(|step| match step {
            Step::Scalars(code) => writeln!(f, "{} scalar operations", code.len()),
            Step::Blocks { rows, tasks } => {
                writeln!(f, "{rows} rows: {}", tasks.iter().map(task).collect::<Vec<_>>().join(" "))
            }
            Step::Opaque { to, args, .. } => {
                writeln!(f, "opaque, from {} arguments to {} rows", args.len(), to.len)
            }
            Step::Pick { .. } | Step::Deposit { .. } | Step::Clear(_) => Ok(()),
        })
    }
}

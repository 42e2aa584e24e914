//! Runs a program at several points at once.
//!
//! Memory is a list of lines of eight numbers. A vector's rows follow each other, each with all its
//! lanes, so a tile of eight rows fills as many lines as there are lanes. The rows that pad a
//! vector's last tile hold anything, and never reach a result.

mod map;
mod moves;
mod products;
mod reduce;
mod shards;

use std::ops::Range;
use std::sync::Arc;

use priorly_math::lanes::{repeat, rows, rows_mut, zip};
use priorly_math::{AlignedLine, Level, Line, WIDTH, with_lanes, with_simd};
use rand::SeedableRng;

pub(crate) use map::{fold, run_scalars};

use crate::opaque::{Call, Failure, Opaque, Rng};
use crate::program::{BLOCK_ROWS, Place, Program, Step, Stored, Task};

/// One thread's working memory for a [`Program`].
///
/// A point's results have the same bits at every lane count, whatever the other lanes hold.
pub struct Evaluator {
    program: Arc<Program>,
    layout: Layout,
    memory: Vec<AlignedLine>,
    rngs: Vec<Rng>,
    /// Whether the run of inputs that starts at each has been set.
    is_set: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Layout {
    level: Level,
    lanes: usize,
    scalars: usize,
}

/// The rows that a stage's tasks are working on.
struct Block {
    rows: Range<usize>,
    is_first: bool,
    is_last: bool,
}

/// Its positions count numbers, since a slice of a vector may start within a line.
impl Layout {
    #[inline]
    fn start(self, place: Place) -> usize {
        match place {
            Place::Scalar(line) => line * WIDTH,
            Place::Whole(row) | Place::Block(row) => self.scalars * WIDTH + row * self.lanes,
        }
    }

    /// Where `block`'s rows of `place` start.
    fn block_start(self, place: Place, block: &Block) -> usize {
        self.start(place) + if matches!(place, Place::Whole(_)) { block.rows.start * self.lanes } else { 0 }
    }

    /// `block`'s rows of a vector, to the end of their last tile.
    fn tiles(self, place: Place, block: &Block) -> Range<usize> {
        let start = self.block_start(place, block);
        start..start + block.rows.len().next_multiple_of(WIDTH) * self.lanes
    }

    /// The first `len` rows of `place`, to the end of their last line.
    fn lines(self, place: Place, len: usize) -> Range<usize> {
        self.start(place)..self.start(place) + (len * self.lanes).next_multiple_of(WIDTH)
    }

    /// Just the numbers of a stored value.
    fn numbers(self, stored: Stored) -> Range<usize> {
        self.start(stored.place)..self.start(stored.place) + stored.len * self.lanes
    }
}

/// The lines in two ranges, which the schedule keeps apart.
fn apart(memory: &mut [f64], to: Range<usize>, from: Range<usize>) -> (&mut [Line], &[Line]) {
    let [to, from] = memory.get_disjoint_mut([to, from]).expect("a result doesn't overlap its argument");
    (rows_mut(to), rows(from))
}

/// Stores one row as a scalar.
#[inline(always)]
fn set_scalar<const L: usize>(memory: &mut [f64], start: usize, row: [f64; L]) {
    rows_mut(&mut memory[start..])[0] = repeat(&row);
}

impl Evaluator {
    /// An evaluator of 1, 2, 4 or 8 lanes, with the best instructions that this CPU has.
    pub fn new(program: Arc<Program>, lanes: usize) -> Evaluator {
        Evaluator::with_level(program, lanes, Level::new())
    }

    /// An evaluator that uses the given instructions.
    pub fn with_level(program: Arc<Program>, lanes: usize, level: Level) -> Evaluator {
        assert!(lanes.is_power_of_two() && lanes <= WIDTH, "an evaluator can't have {lanes} lanes");
        let mut memory = program.scalars.clone();
        memory.resize(memory.len() + program.tiles * lanes, AlignedLine([0.0; WIDTH]));
        let layout = Layout { level, lanes, scalars: program.scalars.len() };
        let is_set = vec![false; program.inputs.len() + 1];
        Evaluator { program, layout, memory, rngs: vec![Rng::seed_from_u64(0); lanes], is_set }
    }

    /// How many points it serves at once.
    pub fn lanes(&self) -> usize {
        self.layout.lanes
    }

    /// The generator that a lane's random draws use.
    pub fn rng(&mut self, lane: usize) -> &mut Rng {
        &mut self.rngs[lane]
    }

    /// Gives a lane its point: the values of all the inputs, end to end.
    #[inline]
    pub fn set_point(&mut self, lane: usize, point: &[f64]) {
        self.set_inputs(0..self.program.inputs.len(), lane, point);
    }

    /// Gives a lane the values of some `inputs`, end to end. They stay until they are set again.
    pub fn set_inputs(&mut self, inputs: Range<usize>, lane: usize, mut point: &[f64]) {
        // An idle lane holds a point that was asked for, since a user's code may fail the run at any other.
        if !std::mem::replace(&mut self.is_set[inputs.start], true) {
            (0..self.lanes()).for_each(|lane| self.set_inputs(inputs.clone(), lane, point));
        }
        let numbers = AlignedLine::lines_mut(&mut self.memory).as_flattened_mut();
        for &input in &self.program.inputs[inputs] {
            let values = point.split_off(..input.len).expect("the point has a value for every input");
            let range = self.layout.numbers(input);
            with_lanes!(self.layout.lanes, L => match values {
                [scalar] => rows_mut::<L>(&mut numbers[range.start..][..WIDTH]).iter_mut().for_each(|row| row[lane] = *scalar),
                _ => rows_mut::<L>(&mut numbers[range]).iter_mut().zip(values).for_each(|(row, value)| row[lane] = *value),
            });
        }
    }

    /// The rows of one output, in one lane.
    pub fn output(&self, index: usize, lane: usize) -> impl Iterator<Item = f64> {
        let numbers = &AlignedLine::lines(&self.memory).as_flattened()
            [self.layout.numbers(self.program.outputs[index])];
        numbers.chunks_exact(self.layout.lanes).map(move |row| row[lane])
    }

    /// The first row of one output, in one lane.
    #[inline]
    pub fn scalar(&self, index: usize, lane: usize) -> f64 {
        AlignedLine::lines(&self.memory).as_flattened()
            [self.layout.start(self.program.outputs[index].place) + lane]
    }

    /// Copies a lane's `outputs` to `to`, end to end.
    pub fn read_outputs(&self, outputs: Range<usize>, lane: usize, mut to: &mut [f64]) {
        let numbers = AlignedLine::lines(&self.memory).as_flattened();
        for &output in &self.program.outputs[outputs] {
            let values = to.split_off_mut(..output.len).expect("there is room for every output");
            with_lanes!(self.layout.lanes, L => {
                values.iter_mut().zip(rows::<L>(&numbers[self.layout.numbers(output)])).for_each(|(value, row)| *value = row[lane])
            });
        }
    }

    /// Computes the outputs in every lane. Only an [`Opaque`] function can fail.
    pub fn run(&mut self) -> Result<(), Failure> {
        let layout = self.layout;
        for step in &self.program.steps {
            let memory = AlignedLine::lines_mut(&mut self.memory).as_flattened_mut();
            match step {
                Step::Scalars(code) => {
                    with_simd!(layout.level, simd => run_scalars(simd, code, rows_mut(memory)))
                }
                &Step::Pick { to, from, row } => with_lanes!(layout.lanes, L => {
                    set_scalar(memory, layout.start(to), rows::<L>(&memory[layout.start(from)..])[row]);
                }),
                &Step::Deposit { to, row, from } => with_lanes!(layout.lanes, L => {
                    let term = rows::<L>(&memory[layout.start(from)..])[0];
                    let total = &mut rows_mut::<L>(&mut memory[layout.start(to)..])[row];
                    *total = zip(*total, term, |a, b| a + b);
                }),
                Step::Clear(stored) => memory[layout.lines(stored.place, stored.len)].fill(0.0),
                Step::Blocks { rows, tasks } => match self.program.shard_rows(*rows, tasks) {
                    Some(shard) => shards::run(tasks, *rows, shard, layout, memory),
                    None => run_blocks(tasks, 0..*rows, layout, memory),
                },
                Step::Opaque { function, to, args } => {
                    run_opaque(&**function, *to, args, layout, memory, &mut self.rngs)?
                }
            }
        }
        Ok(())
    }
}

fn run_blocks(tasks: &[Task], rows: Range<usize>, layout: Layout, memory: &mut [f64]) {
    for start in rows.clone().step_by(BLOCK_ROWS) {
        let end = (start + BLOCK_ROWS).min(rows.end);
        let block = Block { rows: start..end, is_first: start == rows.start, is_last: end == rows.end };
        tasks.iter().for_each(|task| run_task(task, layout, &block, memory));
    }
}

#[inline(always)]
fn run_task(task: &Task, layout: Layout, block: &Block, memory: &mut [f64]) {
    match task {
        Task::Map { primitive, to, args } => map::run_block(*primitive, *to, args, layout, block, memory),
        Task::Spread { to, data } => {
            moves::spread(layout, rows_mut(&mut memory[layout.tiles(*to, block)]), &data[block.rows.clone()])
        }
        Task::Gather { to, from, rows } => {
            let (to, from) = apart(memory, layout.tiles(*to, block), layout.lines(from.place, from.len));
            moves::gather(layout, to, from, &rows[block.rows.clone()]);
        }
        Task::Scatter { to, from, rows } => {
            let (to, from) = apart(memory, layout.lines(to.place, to.len), layout.tiles(*from, block));
            moves::scatter(layout, to, from, rows, block.rows.clone());
        }
        Task::Reduce { reduction, to, sums, args } => {
            reduce::run_block(*reduction, *to, *sums, args, layout, block, memory)
        }
        Task::MatrixTimes { to, matrix, from } => {
            let (to, from) = apart(memory, layout.tiles(*to, block), layout.lines(*from, matrix.columns()));
            products::times(layout, to, matrix.tiles(block.rows.clone()), from);
        }
        Task::TransposeTimes { to, sums, matrix, from } => {
            let sums = layout.lines(*sums, matrix.columns() * WIDTH);
            let (totals, from) = apart(memory, sums.clone(), layout.tiles(*from, block));
            products::transpose_times(layout, totals, matrix.tiles(block.rows.clone()), from, block);
            if block.is_last {
                let (to, totals) = apart(memory, layout.lines(*to, matrix.columns()), sums);
                to.as_flattened_mut()
                    .iter_mut()
                    .zip(totals)
                    .for_each(|(to, line)| *to = reduce::add_rows(&[*line])[0]);
            }
        }
    }
}

fn run_opaque(
    function: &dyn Opaque,
    to: Stored,
    args: &[Stored],
    layout: Layout,
    memory: &mut [f64],
    rngs: &mut [Rng],
) -> Result<(), Failure> {
    let range = layout.numbers(to);
    let (before, rest) = memory.split_at_mut(range.start);
    let (result, after) = rest.split_at_mut(range.len());
    let view = |arg: &Stored| match layout.numbers(*arg) {
        own if own.end <= range.start => &before[own],
        own => &after[own.start - range.end..own.end - range.end],
    };
    let args: Vec<&[f64]> = args.iter().map(view).collect();
    function.evaluate(Call { level: layout.level, lanes: layout.lanes, args: &args, result, rngs })?;
    if let Place::Scalar(_) = to.place {
        with_lanes!(layout.lanes, L => set_scalar(memory, range.start, rows::<L>(&memory[range])[0]));
    }
    Ok(())
}

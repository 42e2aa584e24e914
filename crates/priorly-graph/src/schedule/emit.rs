//! Turns items into a program's steps, and reuses each value's memory after its last use.

use priorly_math::{AlignedLine, WIDTH};
use rustc_hash::FxHashMap;

use super::{Item, Work};
use crate::expr::Op;
use crate::program::{BLOCK_ROWS, Place, Program, Rows, ScalarOp, Step, Stored, Task};

/// Scalar operations are sorted by depth within windows of this many, so that the CPU can overlap them.
const SORTING_WINDOW: usize = 400;
const BLOCK_TILES: usize = BLOCK_ROWS / WIDTH;

pub(super) fn emit(items: &[Item], phases: &[usize], inputs: &[usize], outputs: &[usize]) -> Program {
    let mut emitter = Emitter {
        items,
        places: vec![None; items.len()],
        uses_left: vec![0; items.len()],
        is_sliced: vec![false; items.len()],
        memory: Memory::default(),
        steps: Vec::new(),
    };
    for &used in items.iter().flat_map(|item| &item.args).chain(inputs).chain(outputs) {
        emitter.uses_left[used] += 1;
    }
    for slice in items.iter().filter(|item| matches!(item.work, Work::Slice(_))) {
        emitter.is_sliced[slice.args[0]] = true;
    }
    for (i, item) in items.iter().enumerate() {
        match item.work {
            Work::Constant(value) => {
                let line = emitter.allocate(i).offset();
                emitter.memory.scalars[line] = AlignedLine([value; WIDTH]);
                emitter.uses_left[i] += 1;
            }
            Work::Node(Op::Data(_)) if item.len > 0 => {}
            Work::Node(Op::Symbol | Op::Data(_)) => drop(emitter.allocate(i)),
            _ => {}
        }
    }

    let mut order: Vec<usize> = (0..items.len()).filter(|&i| !items[i].is_leaf()).collect();
    order.sort_by_key(|&i| (phases[i], items[i].rows));
    for stage in order.chunk_by(|&a, &b| (phases[a], items[a].rows) == (phases[b], items[b].rows)) {
        match items[stage[0]].rows {
            0 => stage.iter().for_each(|&i| emitter.unstaged(i)),
            1 => emitter.scalar_stage(stage),
            rows => emitter.vector_stage(stage, rows),
        }
    }

    Program {
        inputs: inputs.iter().map(|&i| emitter.stored(i)).collect(),
        outputs: outputs.iter().map(|&i| emitter.stored(i)).collect(),
        steps: emitter.steps,
        scalars: emitter.memory.scalars,
        tiles: emitter.memory.tiles,
        cost: items.iter().map(|item| cost(item, items)).sum(),
    }
}

fn cost(item: &Item, items: &[Item]) -> f64 {
    let rows = item.rows as f64;
    match &item.work {
        Work::Node(Op::Map(primitive)) => rows * primitive.cost(),
        Work::Node(Op::MatrixTimes(matrix) | Op::TransposeTimes(matrix)) => {
            rows * 0.5 * matrix.columns() as f64
        }
        Work::Node(Op::Opaque(_)) => 10.0 * item.args.iter().map(|&arg| items[arg].len).sum::<usize>() as f64,
        _ => rows,
    }
}

#[derive(Default)]
struct Memory {
    scalars: Vec<AlignedLine>,
    free_scalars: Vec<usize>,
    tiles: usize,
    /// Free runs of tiles, by their length.
    free_runs: FxHashMap<usize, Vec<usize>>,
}

impl Memory {
    fn scalar(&mut self) -> usize {
        self.free_scalars.pop().unwrap_or_else(|| {
            self.scalars.push(AlignedLine([0.0; WIDTH]));
            self.scalars.len() - 1
        })
    }

    /// The first row of so many tiles.
    fn run(&mut self, tiles: usize) -> usize {
        self.free_runs.get_mut(&tiles).and_then(Vec::pop).unwrap_or_else(|| {
            self.tiles += tiles;
            (self.tiles - tiles) * WIDTH
        })
    }

    fn free_run(&mut self, start: usize, tiles: usize) {
        self.free_runs.entry(tiles).or_default().push(start);
    }
}

struct Emitter<'a> {
    items: &'a [Item],
    places: Vec<Option<Place>>,
    uses_left: Vec<usize>,
    is_sliced: Vec<bool>,
    memory: Memory,
    steps: Vec<Step>,
}

impl Emitter<'_> {
    fn place(&self, item: usize) -> Place {
        self.places[item].expect("arguments come before their users")
    }

    fn stored(&self, item: usize) -> Stored {
        Stored { place: self.place(item), len: self.items[item].len }
    }

    /// The places of an item's arguments, with the last repeated to make up the number.
    fn arg_places<const N: usize>(&self, item: &Item) -> [Place; N] {
        std::array::from_fn(|i| self.place(item.args[i.min(item.args.len() - 1)]))
    }

    /// A slice's last tile may reach beyond that of its vector.
    fn tiles(&self, item: usize) -> usize {
        self.items[item].len.div_ceil(WIDTH) + usize::from(self.is_sliced[item])
    }

    fn allocate(&mut self, item: usize) -> Place {
        let place = match self.items[item].len {
            1 => Place::Scalar(self.memory.scalar()),
            _ => Place::Whole(self.memory.run(self.tiles(item))),
        };
        self.places[item] = Some(place);
        place
    }

    /// The result of a scatter, cleared before its first part arrives.
    fn scatter_target(&mut self, item: usize) -> Stored {
        if self.places[item].is_none() {
            self.allocate(item);
            self.steps.push(Step::Clear(self.stored(item)));
        }
        self.stored(item)
    }

    fn release_args(&mut self, item: usize) {
        for &arg in &self.items[item].args {
            self.uses_left[arg] -= 1;
            match self.places[arg].filter(|_| self.uses_left[arg] == 0) {
                Some(Place::Scalar(line)) => self.memory.free_scalars.push(line),
                Some(_) if matches!(self.items[arg].work, Work::Slice(_)) => self.release_args(arg),
                Some(Place::Whole(start)) => self.memory.free_run(start, self.tiles(arg)),
                Some(Place::Block(_)) | None => {}
            }
        }
    }

    /// A slice holds on to its vector until its own last use.
    fn unstaged(&mut self, i: usize) {
        if let Work::Slice(first) = self.items[i].work {
            self.places[i] = Some(Place::Whole(self.place(self.items[i].args[0]).offset() + first));
        }
        if let Work::Node(Op::Opaque(function)) = &self.items[i].work {
            self.allocate(i);
            let args = self.items[i].args.iter().map(|&arg| self.stored(arg)).collect();
            self.steps.push(Step::Opaque { function: function.clone(), to: self.stored(i), args });
            self.release_args(i);
        }
    }

    fn scalar_stage(&mut self, stage: &[usize]) {
        let items = self.items;
        let mut stage = stage.to_vec();
        // Picks first and deposits last leave the arithmetic in one run.
        stage.sort_by_key(|&i| match items[i].work {
            Work::Node(Op::Gather(_)) => 0,
            Work::Part { .. } => 2,
            _ => 1,
        });
        for window in stage.chunks_mut(SORTING_WINDOW) {
            let mut depths: FxHashMap<usize, usize> = FxHashMap::default();
            for &i in window.iter() {
                let depth =
                    items[i].args.iter().filter_map(|arg| depths.get(arg)).max().map_or(0, |most| most + 1);
                depths.insert(i, depth);
            }
            window.sort_by_key(|i| match items[*i].work {
                Work::Node(Op::Map(primitive)) => (depths[i] + 1, Some(primitive)),
                Work::Part { .. } => (usize::MAX, None),
                _ => (0, None),
            });
        }
        for i in stage {
            let args: [Place; 3] = self.arg_places(&items[i]);
            match &items[i].work {
                Work::Part { of, indices } => {
                    let to = self.scatter_target(*of).place;
                    self.steps.push(Step::Deposit { to, row: indices[0] as usize, from: args[0] });
                }
                Work::Node(Op::Gather(indices)) => {
                    let to = self.allocate(i);
                    self.steps.push(Step::Pick { to, from: args[0], row: indices[0] as usize });
                }
                &Work::Node(Op::Map(primitive)) => {
                    let line = |place: Place| place.offset() as u32;
                    let op = ScalarOp { primitive, to: line(self.allocate(i)), args: args.map(line) };
                    match self.steps.last_mut() {
                        Some(Step::Scalars(code)) => code.push(op),
                        _ => self.steps.push(Step::Scalars(vec![op])),
                    }
                }
                _ => unreachable!("nothing else has one row"),
            }
            self.release_args(i);
        }
    }

    fn vector_stage(&mut self, stage: &[usize], rows: usize) {
        let items = self.items;
        let mut uses_here: FxHashMap<usize, usize> = FxHashMap::default();
        for &arg in stage.iter().flat_map(|&i| &items[i].args) {
            *uses_here.entry(arg).or_default() += 1;
        }
        // A place that is free halfway through one block is in use again at the start of the next, so
        // only other blocks may share it until the stage ends.
        let (mut free_blocks, mut borrowed, mut tasks) = (Vec::new(), Vec::new(), Vec::new());
        let block_tiles = BLOCK_TILES.min(rows.div_ceil(WIDTH));
        let mut borrow = |memory: &mut Memory, tiles: usize| {
            borrowed.push((memory.run(tiles), tiles));
            borrowed[borrowed.len() - 1].0
        };
        for &i in stage {
            let item = &items[i];
            for &arg in &item.args {
                if let (Work::Node(Op::Data(data)), None) = (&items[arg].work, self.places[arg]) {
                    let to = Place::Block(
                        free_blocks.pop().unwrap_or_else(|| borrow(&mut self.memory, block_tiles)),
                    );
                    self.places[arg] = Some(to);
                    tasks.push(Task::Spread { to, data: data.clone() });
                }
            }
            let (args, source): ([Place; 3], _) = (self.arg_places(item), self.stored(item.args[0]));
            for &arg in &item.args {
                let left = uses_here.get_mut(&arg).expect("it was counted");
                *left -= 1;
                if let (0, Some(Place::Block(start))) = (*left, self.places[arg]) {
                    free_blocks.push(start);
                    self.places[arg] = None;
                }
            }
            let op = match &item.work {
                Work::Part { of, indices } => {
                    tasks.push(Task::Scatter {
                        to: self.scatter_target(*of),
                        from: args[0],
                        rows: Rows::new(indices),
                    });
                    continue;
                }
                Work::Node(op) => op,
                Work::Constant(_) | Work::Slice(_) => unreachable!("neither loops over rows"),
            };
            let to = if item.streams_out() && uses_here.get(&i) == Some(&self.uses_left[i]) {
                let start = free_blocks.pop().unwrap_or_else(|| borrow(&mut self.memory, block_tiles));
                *self.places[i].insert(Place::Block(start))
            } else {
                self.allocate(i)
            };
            let mut sums = || Place::Block(borrow(&mut self.memory, item.len));
            tasks.push(match op {
                &Op::Map(primitive) => Task::Map { primitive, to, args },
                Op::Gather(indices) => Task::Gather { to, from: source, rows: indices.clone() },
                &Op::Reduce(reduction) => {
                    Task::Reduce { reduction, to, sums: sums(), args: [args[0], args[1]] }
                }
                Op::MatrixTimes(matrix) => Task::MatrixTimes { to, matrix: matrix.clone(), from: args[0] },
                Op::TransposeTimes(matrix) => {
                    Task::TransposeTimes { to, sums: sums(), matrix: matrix.clone(), from: args[0] }
                }
                _ => unreachable!("nothing else loops over rows"),
            });
        }
        self.steps.push(Step::Blocks { rows, tasks });
        borrowed.into_iter().for_each(|(start, tiles)| self.memory.free_run(start, tiles));
        stage.iter().for_each(|&i| self.release_args(i));
    }
}

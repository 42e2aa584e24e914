//! Works out which write each read of a traced loop sees. One that sees an earlier pass is a carry.

use std::collections::BTreeMap;

use priorly_graph::{Carry, Range, Substitution, solve_recurrence};
use priorly_model::{Expr, Tensor};

use super::trace::{Access, Trace};

/// A read with more sources than this, or a loop with more carries, has no regular pattern to exploit.
const MOST_SOURCES: usize = 6;
const MOST_CARRIES: usize = 300;

pub(super) struct Outcome {
    /// Applied in order, these replace the symbols that the reads were given.
    pub substitutions: Vec<Substitution>,
    /// The variables that the loop changed, as it leaves them.
    pub variables: Vec<(usize, Tensor)>,
}

/// The write at an index of the trace, this many passes earlier.
type Lagged = (usize, usize);

/// What one read sees: its distinct sources, where `None` is the value from before the loop, and which each pass has.
#[derive(Default)]
struct Sources {
    distinct: Vec<Option<Lagged>>,
    of_row: Vec<u8>,
}

/// For each element of a variable, the write that reached it last, and in which pass.
type LastWrites = Vec<Option<(u32, u32)>>;

/// Plays the loop's accesses through, without their values.
fn simulate<'a>(
    trace: &Trace<'_>,
    before: &dyn Fn(usize) -> &'a Tensor,
) -> Option<(Vec<Sources>, BTreeMap<usize, LastWrites>)> {
    let mut sources: Vec<Sources> = trace.accesses.iter().map(|_| Sources::default()).collect();
    let mut all_writes = BTreeMap::new();
    for access in &trace.accesses {
        all_writes.entry(access.variable).or_insert_with(|| vec![None; before(access.variable).size()]);
    }
    let compact = |values: &Expr| {
        values.number().map(|number| vec![number]).or_else(|| Some(values.known()?.into_owned()))
    };
    for (&variable, writes) in &mut all_writes {
        let own = trace.accesses.iter().enumerate().filter(|(_, access)| access.variable == variable);
        let own: Vec<_> = own
            .map(|(index, access)| {
                Some((index, access.is_write, compact(&access.position)?, compact(&access.is_made)?))
            })
            .collect::<Option<_>>()?;
        for row in 0..trace.rows {
            for (index, is_write, positions, is_made) in &own {
                let [position, is_made] =
                    [positions, is_made].map(|values| values[row.min(values.len() - 1)]);
                let (last, Sources { distinct, of_row }) =
                    (&mut writes[position as usize], &mut sources[*index]);
                match (is_write, is_made != 0.0) {
                    (true, true) => *last = Some((*index as u32, row as u32)),
                    (true, false) => {}
                    (false, false) => of_row.push(u8::MAX),
                    (false, true) => {
                        let source = last.map(|(write, pass)| (write as usize, row - pass as usize));
                        let class = distinct.iter().position(|own| *own == source).unwrap_or(distinct.len());
                        distinct.extend((class == distinct.len()).then_some(source));
                        of_row.push((class < MOST_SOURCES).then_some(class as u8)?);
                    }
                }
            }
        }
    }
    Some((sources, all_writes))
}

/// A carry for each write and lag. Its start is an element from before the loop, if a read needs one.
struct Carries {
    rows: usize,
    symbols: BTreeMap<Lagged, Expr>,
    starts: BTreeMap<Lagged, usize>,
}

impl Carries {
    fn symbol(&mut self, (write, lag): Lagged) -> Option<Expr> {
        for lag in 1..=lag.min(MOST_CARRIES + 1) {
            self.symbols.entry((write, lag)).or_insert_with(|| Expr::symbol_in(self.rows, Range::ANY));
        }
        (self.symbols.len() <= MOST_CARRIES).then(|| self.symbols[&(write, lag)].clone())
    }

    /// Whether the passes that see the old value are just the first few, and the carries can start with it.
    fn absorb_old_values(&mut self, read: &Access, sources: &Sources) -> bool {
        let [None, Some((write, lag))] = sources.distinct[..] else { return false };
        let position =
            |row: usize| read.position.at(row.min(read.position.len() - 1)).number().map(|at| at as usize);
        let fits = |(row, &class): (usize, &u8)| {
            class != 0
                || row < lag
                    && self.starts.get(&(write, lag - row)).is_none_or(|&start| Some(start) == position(row))
        };
        let all_fit = sources.of_row.iter().enumerate().all(fits);
        if all_fit {
            let old_rows = (0..lag).filter(|&row| sources.of_row[row] == 0);
            self.starts.extend(old_rows.filter_map(|row| Some(((write, lag - row), position(row)?))));
        }
        all_fit
    }
}

/// What the reads turn out to be and the variables become, or `None` if the loop must be unrolled.
pub(super) fn resolve<'a>(trace: &Trace<'_>, before: &dyn Fn(usize) -> &'a Tensor) -> Option<Outcome> {
    let (accesses, rows) = (&trace.accesses, trace.rows);
    let (sources, all_writes) = simulate(trace, before)?;
    let mut carries = Carries { rows, symbols: BTreeMap::new(), starts: BTreeMap::new() };
    let mut reads = Substitution::default();
    for (read, sources) in accesses.iter().zip(&sources).filter(|(access, _)| !access.is_write) {
        let (skipped, mut seen) = (usize::from(carries.absorb_old_values(read, sources)), None);
        for (class, source) in sources.distinct.iter().enumerate().skip(skipped) {
            let value = match *source {
                None => before(read.variable).look_up(&read.position).ok()?,
                Some((write, 0)) => reads.apply(&accesses[write].value),
                Some(lagged) => carries.symbol(lagged)?,
            };
            let is_its =
                || sources.of_row.iter().map(|&own| f64::from(usize::from(own) == class)).collect::<Expr>();
            seen = Some(seen.map_or(value.clone(), |others| is_its().select(&value, others)));
        }
        reads.bind(&read.value, seen?.repeat(rows));
    }

    let carry = |(&(write, lag), symbol): (&Lagged, &Expr)| Carry {
        symbol: symbol.clone(),
        start: carries
            .starts
            .get(&(write, lag))
            .map_or(Expr::from(0.0), |&at| before(accesses[write].variable).get(at)),
        next: if lag == 1 {
            reads.apply(&accesses[write].value)
        } else {
            carries.symbols[&(write, lag - 1)].clone()
        },
    };
    let mut solved = solve_recurrence(&carries.symbols.iter().map(carry).collect::<Vec<_>>())?;
    let finals: BTreeMap<&Lagged, &Expr> = carries.symbols.keys().zip(&solved.finals).collect();

    let mut variables = Vec::new();
    for (variable, writes) in all_writes {
        let mut survivors: BTreeMap<usize, (Vec<usize>, Vec<u32>)> = BTreeMap::new();
        for (position, (write, row)) in
            writes.into_iter().enumerate().filter_map(|(at, last)| Some((at, last?)))
        {
            let (positions, passes) = survivors.entry(write as usize).or_default();
            positions.push(position);
            passes.push(row);
        }
        let mut value = before(variable).clone();
        for (write, (positions, passes)) in survivors {
            let kept = match finals.get(&(write, 1)) {
                Some(&last) if passes == [rows as u32 - 1] => last.clone(),
                _ => solved
                    .substitution
                    .apply(&reads.apply(&accesses[write].value))
                    .repeat(rows)
                    .gather(passes),
            };
            value.put(&positions, &Tensor::new([positions.len()], kept));
        }
        variables.push((variable, value));
    }
    let substitutions = if accesses.iter().all(|access| access.is_write) {
        Vec::new()
    } else {
        vec![reads, solved.substitution]
    };
    Some(Outcome { substitutions, variables })
}

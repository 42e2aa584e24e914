//! What a model prints, rejects with or stops with: text among values that may not be known yet.

use priorly_graph::{Call, Expr, Failure, Opaque, Substitution};

use crate::error::{Cause, Error, Origin, Result, readable};
use crate::model::{Context, Model, Subject};
use crate::tensor::Tensor;

/// How many elements of a container are shown.
const MOST_SHOWN: usize = 20;

/// Text and values, in order.
#[derive(Clone, Default)]
pub struct Message(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Text(String),
    Value { written: Subject, cells: Vec<Expr>, brackets: [&'static str; 2] },
}

/// A message that is shown wherever its `mask` is not 0.
#[derive(Clone)]
pub(crate) struct Print {
    pub message: Message,
    pub mask: Expr,
    pub origin: Origin,
}

impl Message {
    /// Adds some text.
    pub fn push_text(&mut self, text: &str) {
        self.0.push(Piece::Text(text.to_owned()));
    }

    /// Adds a value, which is shown as it was `written` while it is not known.
    pub fn push_value(&mut self, written: Subject, value: &Tensor) {
        let brackets = match value.size() {
            _ if value.shape().is_empty() => ["", ""],
            0..=MOST_SHOWN => ["[", "]"],
            _ => ["[", ", …]"],
        };
        self.0.push(Piece::Value { written, cells: value.cells().take(MOST_SHOWN).collect(), brackets });
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().flat_map(|piece| if let Piece::Value { cells, .. } = piece { &cells[..] } else { &[] })
    }

    pub(crate) fn substituted(&self, substitution: &mut Substitution) -> Message {
        let mut pieces = self.0.clone();
        for piece in &mut pieces {
            if let Piece::Value { cells, .. } = piece {
                cells.iter_mut().for_each(|cell| *cell = substitution.apply(cell));
            }
        }
        Message(pieces)
    }

    /// The text, with what is known in one row of a traced loop.
    pub(crate) fn in_row(&self, row: usize) -> String {
        self.with(self.cells().map(|cell| cell.at(row.min(cell.len() - 1)).number()))
    }

    /// The text, given the number in each of its cells.
    pub(crate) fn with(&self, mut numbers: impl Iterator<Item = Option<f64>>) -> String {
        let show = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value { written, cells, brackets: [open, close] } => {
                let own: Vec<Option<f64>> = numbers.by_ref().take(cells.len()).collect();
                let own: Option<Vec<String>> = own.into_iter().map(|number| number.map(readable)).collect();
                own.map_or_else(|| written.whole(), |own| format!("{open}{}{close}", own.join(", ")))
            }
        };
        self.0.iter().map(show).collect()
    }
}

/// Fails the run where its first argument is not 0. The rest are its message's cells.
struct Stop(Message, Origin);

impl Stop {
    fn error(&self, text: String) -> Error {
        Error::new(text).at(&self.1).because(Cause::Fatal)
    }
}

impl Opaque for Stop {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        let mut text = None;
        call.by_row(1, |args, result| {
            result[0] = 0.0;
            if args[0] != 0.0 {
                text.get_or_insert_with(|| self.0.with(args[1..].iter().copied().map(Some)));
            }
        });
        text.map_or(Ok(()), |text| Err(self.error(text).into()))
    }
}

impl Model {
    /// Shows a message: once, as a warning, if it is known, and otherwise for the draws that reach it.
    pub fn print(&mut self, context: &Context, message: Message) {
        if context.mask.is_known() && message.cells().all(Expr::is_known) {
            self.warn(format!("{}: {}", context.origin, message.in_row(0)));
        } else {
            self.prints.push(Print { message, mask: context.mask.clone(), origin: context.origin.clone() });
        }
    }

    /// Ends the run at any point that reaches this place without having been rejected.
    pub fn stop(&mut self, context: &Context, message: Message) -> Result<()> {
        let is_reached = match context.mask.is_known() && message.cells().all(Expr::is_known) {
            true => context.mask.clone(),
            false => context.mask.and(self.first_failure(context.stage).0.not()),
        };
        let args: Vec<Expr> = std::iter::once(&is_reached).chain(message.cells()).cloned().collect();
        let stop = Stop(message, context.origin.clone());
        if let Some(row) = is_reached.known().and_then(|rows| rows.iter().position(|&own| own != 0.0)) {
            return Err(stop.error(stop.0.in_row(row)));
        }
        let rows = Expr::common_len(&args).expect("all are of one loop");
        self.reject(&Context { mask: Expr::opaque(stop, args, rows), ..context.clone() }, "stopped")
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Message {
        Message(vec![Piece::Text(text.to_owned())])
    }
}

//! Conditions that a model's values must meet, and the messages for when they don't.

use priorly_graph::{Expr, Substitution};

use crate::error::{Error, Origin, readable};
use crate::message::Message;
use crate::model::{Stage, Subject};
use crate::tensor::Tensor;

/// Something that must hold of each element of a value.
#[derive(Clone)]
pub(crate) struct Condition {
    pub holds: Tensor,
    /// What a message shows of the value: the value itself, or its `aspect`.
    pub shown: Tensor,
    pub aspect: &'static str,
    pub requirement: &'static str,
    /// A number that completes the requirement.
    pub limit: Option<Tensor>,
    /// Whether the value must be below its limit, and not above it.
    pub is_upper: bool,
    /// Whether a failure would make the density NaN or infinite anyway, so that it need not test for it.
    pub is_implied: bool,
}

impl Condition {
    pub(crate) fn on(value: &Tensor, holds: Tensor, requirement: &'static str) -> Condition {
        Condition {
            holds,
            shown: value.clone(),
            aspect: "",
            requirement,
            limit: None,
            is_upper: false,
            is_implied: false,
        }
    }

    pub(crate) fn implied(self) -> Condition {
        Condition { is_implied: true, ..self }
    }

    /// −∞ if it fails where `mask` is not 0, and otherwise 0, as a sum with a term for each element or row.
    pub(crate) fn log_indicator(&self, mask: &Expr) -> Expr {
        let fails = self
            .holds
            .flat()
            .ok()
            .filter(|_| mask.len() == 1)
            .map_or_else(|| self.failures(), |own| own.not());
        mask.and(fails).select(f64::NEG_INFINITY, 0.0).sum()
    }

    /// How many elements fail, by row.
    pub(crate) fn failures(&self) -> Expr {
        self.holds.size() as f64 - self.holds.sum()
    }
}

/// A condition, and where it was required.
#[derive(Clone)]
pub(crate) struct Check {
    pub condition: Condition,
    /// Whose value it is. Without one, `reason` is the whole message.
    pub subject: Option<Subject>,
    pub reason: Message,
    pub mask: Expr,
    pub origin: Origin,
    pub stage: Stage,
}

/// The known number at an element and a row of `tensor`, which may be repeated along either.
pub(crate) fn number_at(tensor: &Tensor, position: usize, row: usize) -> Option<f64> {
    let cell = tensor.get(position.min(tensor.size().checked_sub(1)?));
    cell.at(row.min(cell.len() - 1)).number()
}

/// The first element and row at which the known `flags` are not 0, and nor is the known `mask`.
pub(crate) fn first_flagged(flags: &Tensor, mask: &Expr) -> Option<(usize, usize)> {
    let first = |flags: &Expr| flags.known()?.iter().position(|&flag| flag != 0.0);
    let row = first(&mask.and(flags.sum()))?;
    let in_row = flags
        .flat()
        .unwrap_or_else(|_| (0..flags.size()).filter_map(|at| number_at(flags, at, row)).collect());
    Some((first(&in_row)?, row))
}

/// Names a row of a loop that was traced once, where there are several.
pub(crate) fn in_pass(row: usize, rows: usize) -> String {
    if rows > 1 { format!(" in pass {} of the loop", row + 1) } else { String::new() }
}

impl Check {
    /// Whether the program for `stage` must test for it.
    pub(crate) fn is_run(&self, stage: Stage) -> bool {
        self.stage == stage && (stage == Stage::Generated || !self.condition.is_implied)
    }

    /// How many elements fail in all, where the mask lets them count.
    pub(crate) fn failures(&self) -> Expr {
        self.mask.guarded_mul(self.condition.failures()).sum()
    }

    pub(crate) fn substituted(&self, substitution: &mut Substitution) -> Check {
        let mut apply = |tensor: &Tensor| tensor.rewritten(|expr| substitution.apply(expr));
        let Condition { holds, shown, limit, .. } = &self.condition;
        let condition = Condition {
            holds: apply(holds),
            shown: apply(shown),
            limit: limit.as_ref().map(apply),
            ..self.condition
        };
        let reason = self.reason.substituted(substitution);
        Check { condition, reason, mask: substitution.apply(&self.mask), ..self.clone() }
    }

    /// What it requires, without any value.
    pub(crate) fn describe(&self) -> String {
        let Condition { aspect, requirement, limit, .. } = &self.condition;
        let reason = self.reason.with(self.reason.cells().map(Expr::number));
        let Some(subject) = &self.subject else { return reason };
        let limit = limit.as_ref().map(|limit| match limit.flat().ok().and_then(|flat| flat.number()) {
            Some(number) => format!(" {}", readable(number)),
            None => " its bound".to_owned(),
        });
        format!("{aspect}{} must be {requirement}{}{}", subject.whole(), limit.unwrap_or_default(), reason)
    }

    /// The error, if it is known to fail.
    pub(crate) fn error(&self) -> Option<Error> {
        let Condition { holds, shown, aspect, requirement, limit, .. } = &self.condition;
        let (position, row) = first_flagged(&holds.map(Expr::not), &self.mask)?;
        let message = match (&self.subject, number_at(shown, position, row)) {
            (Some(subject), Some(value)) => {
                let limit = limit.as_ref().and_then(|limit| number_at(limit, position, row));
                format!(
                    "{aspect}{} is {}{}, but must be {requirement}{}{}",
                    subject.element(shown.shape(), position),
                    readable(value),
                    in_pass(row, holds.rows()),
                    limit.map_or(String::new(), |limit| format!(" {}", readable(limit))),
                    self.reason.in_row(row),
                )
            }
            (None, _) => self.reason.in_row(row),
            _ => self.describe(),
        };
        Some(Error::new(message).at(&self.origin))
    }
}

//! What the `data` block asks for, as far as a reader of tables must know it.

use crate::StanProgram;
use crate::syntax::{Block, Constraint, Declaration, Expression, Form, Statement};
use crate::types::Base;

/// A variable of the `data` block.
#[derive(Clone, Debug)]
pub struct Need {
    /// Its name.
    pub name: String,
    /// For each dimension, the variable that is its size, if a single one is.
    pub sizes: Vec<Option<String>>,
    /// Whether it holds integers.
    pub is_whole: bool,
    /// If its integers start at 1 and have an upper bound, that.
    pub index: Option<IndexBound>,
    /// Whether it comes from an ordered distribution, so that the order of its labels matters.
    pub is_ordinal: bool,
    /// Whether the program is ready for it to be NaN.
    pub allows_nan: bool,
}

/// The upper bound of an index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IndexBound {
    /// Another variable of the data.
    Named(String),
    /// A plain number.
    Fixed(usize),
}

/// The variable that an expression is, unless it is a part of a tuple.
pub(crate) fn plain_name(expression: &Expression) -> Option<&str> {
    match &expression.kind {
        Form::Variable { name, .. } if expression.span.end - expression.span.start == name.len() => {
            Some(name)
        }
        _ => None,
    }
}

fn index_bound(declaration: &Declaration) -> Option<IndexBound> {
    let Constraint::Bounds([low, Some(high)]) = &declaration.constraint else { return None };
    let starts_at_one = low.as_ref().is_none_or(|low| matches!(low.kind, Form::Number(1.0)));
    match high.kind {
        _ if declaration.base != Base::Int || !starts_at_one => None,
        Form::Number(count) => Some(IndexBound::Fixed(count as usize)),
        _ => plain_name(high).map(|name| IndexBound::Named(name.to_owned())),
    }
}

impl StanProgram {
    /// The variables of the `data` block, in order.
    pub fn needs(&self) -> Vec<Need> {
        let statements = self.program.blocks.iter().flatten().flat_map(Statement::parts);
        let ordinal =
            statements.flat_map(Statement::expressions).flat_map(Expression::parts).flat_map(|part| {
                match &part.kind {
                    Form::Call { name, args, .. } if name.starts_with("ordered_") => args.first(),
                    _ => None,
                }
            });
        let ordinal: Vec<&str> =
            ordinal.filter_map(|variate| plain_name(variate.places().first()?.0)).collect();
        let need = |own: &Declaration| Need {
            name: own.name.clone(),
            sizes: own.sizes().map(|size| plain_name(size).map(str::to_owned)).collect(),
            is_whole: own.base == Base::Int,
            index: index_bound(own),
            is_ordinal: ordinal.contains(&own.name.as_str()),
            allows_nan: self.program.expects_nan && own.base != Base::Int,
        };
        self.program.block(Block::Data).iter().filter_map(Statement::declaration).map(need).collect()
    }
}

//! The evaluator against its plain twin, and derivatives against finite differences.

mod edges;
mod harness;
mod random_expressions;
mod recurrences;
mod rewrites;

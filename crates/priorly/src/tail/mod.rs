//! Whether the tail of some data is a power law, and how large the items not yet seen may be.
//!
//! A [`Question`] finds where the tail of some [`Sizes`] starts, fits each [`Family`] to it, tests them, and
//! gives a verdict.
//!
//! ```
//! use priorly::tail::{Family, Question, Sizes};
//!
//! let sizes = Sizes::from_frequencies([(1.0, 70.0), (2.0, 15.0), (3.0, 6.0), (4.0, 3.0), (9.0, 2.0)])?;
//! let question = Question { xmin: Some(1.0), families: vec![Family::PowerLaw], ..Question::default() };
//! let answer = question.answer(&sizes)?;
//! assert!((answer.tail[Family::PowerLaw]["alpha"].mean - 2.5).abs() < 0.2);
//! println!("{}", answer.verdict);
//! # Ok::<(), priorly::Error>(())
//! ```

mod answer;
mod band;
mod bins;
mod bootstrap;
mod condense;
mod cutoff;
mod family;
mod inquiry;
mod posterior;
mod power_laws;
mod question;
mod random;
mod replicates;
mod scoring;
mod search;
mod sizes;
mod start;
mod tally;
mod verdict;

pub use answer::{Answer, Chances, Comparison, Conclusion, Estimate, FamilyFit, GTest, ScanRow};
pub use family::Family;
pub use question::Question;
pub use replicates::Progress;
pub use sizes::Sizes;

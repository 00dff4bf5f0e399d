//! Error bounds. Whatever proposed the values, a bound rests only on Bellman backups that count their rounding.
//!
//! | Module | Bounds |
//! |---|---|
//! | [`bracket`] | discounted values, and a gain that all states share, from one sweep |
//! | [`enclosure`] | a total from one side, by a function that no step can improve on |
//! | [`best_response`] | a total or several gains from both sides, by fixing each player in turn |

mod best_response;
mod bracket;
mod enclosure;

pub(crate) use best_response::{Bounds, Endless, Question};
pub(crate) use bracket::Bracket;

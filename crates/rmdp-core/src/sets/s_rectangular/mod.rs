//! s-rectangular sets: one radius shared among a state's actions.

mod breakpoints;
mod frontier;
mod smooth;

use self::breakpoints::Segments;
use self::frontier::{ChiSquareFrontier, Curve, Frontier, KlFrontier};
use super::avoid::affords;
use super::{
    ChiSquare, Distribution, Extent, Forbidden, KullbackLeibler, Prepared, Row, Scratch, SetError, Support,
    Sweep, TotalVariation, UncertaintySet, Worst,
};
use crate::model::RowView;

#[derive(Clone, Debug)]
enum Ball {
    TotalVariation(TotalVariation),
    KullbackLeibler(KullbackLeibler),
    ChiSquare(ChiSquare),
}

/// The kernels with `Σₐ d(qₐ, pₐ) ≤ R` in every state.
///
/// Nature must split its budget before it sees the action, so the best policy is randomised.
/// Against one sure action, the set is the ordinary ball of radius `R`, and that is what its
/// [`support`](UncertaintySet::support) gives.
#[derive(Clone, Debug)]
pub struct SRectangular {
    ball: Ball,
    radius: f64,
}

/// One action in a state's game. The caller fills in the first fields, and reuses the whole.
#[derive(Debug, Default)]
pub struct Move {
    /// The pair's index in its model.
    pub pair: usize,
    /// What the action pays besides its outcomes.
    pub cost: f64,
    /// What its outcomes are multiplied by. It must be positive.
    pub scale: f64,
    /// As [`Row::outcomes`].
    pub outcomes: Vec<f64>,
    /// As [`Scratch::warm_start`].
    pub warm_start: f64,
    /// The probability of playing it.
    pub weight: f64,
    /// Nature's distribution for it.
    pub reply: Distribution,
    segments: Segments,
    curve: Curve,
}

impl Move {
    fn row<'r>(&'r self, rows: &RowView<'r>, sweep: &'r Sweep<'_>) -> Row<'r> {
        sweep.row(self.pair, rows.targets(self.pair), rows.probabilities(self.pair), &self.outcomes)
    }
}

impl SRectangular {
    /// A shared total-variation budget.
    ///
    /// # Errors
    /// If the radius is negative or not finite.
    pub fn total_variation(radius: f64, support: Support) -> Result<Self, SetError> {
        Ok(Self { ball: Ball::TotalVariation(TotalVariation::new(radius)?.with_support(support)), radius })
    }

    /// A shared Kullback–Leibler budget.
    ///
    /// # Errors
    /// If the radius is negative or not finite.
    pub fn kullback_leibler(radius: f64) -> Result<Self, SetError> {
        Ok(Self { ball: Ball::KullbackLeibler(KullbackLeibler::new(radius)?), radius })
    }

    /// A shared chi-square budget.
    ///
    /// # Errors
    /// If the radius is negative or not finite.
    pub fn chi_square(radius: f64) -> Result<Self, SetError> {
        Ok(Self { ball: Ball::ChiSquare(ChiSquare::new(radius)?), radius })
    }

    /// `min over π of max over q of Σ πₐ (costₐ + scaleₐ qₐ·zₐ)`. Sets each move's weight and reply.
    ///
    /// With `rₐ(u)` the least radius that lifts action `a` to the value `u`, this is the largest `u`
    /// with `Σ rₐ(u) ≤ R`, and the weights are proportional to the slopes `rₐ′(u)`. If the budget
    /// cannot all be spent, the action whose own maximum caps `u` is played. The error covers the
    /// weights' own worst case too. `accuracy` is as [`Scratch::accuracy`].
    pub fn minimax(&self, rows: &RowView<'_>, sweep: &Sweep<'_>, moves: &mut [Move], accuracy: f64) -> Worst {
        match self.ball {
            Ball::TotalVariation(_) => breakpoints::minimax(self.radius, rows, sweep, moves),
            Ball::KullbackLeibler(_) => smooth::minimax::<KlFrontier>(self.radius, rows, moves, accuracy),
            Ball::ChiSquare(_) => smooth::minimax::<ChiSquareFrontier>(self.radius, rows, moves, accuracy),
        }
    }

    /// `max over q of Σ weightₐ (costₐ + scaleₐ qₐ·zₐ)`. Sets each move's reply.
    pub fn maximize(
        &self,
        rows: &RowView<'_>,
        sweep: &Sweep<'_>,
        moves: &mut [Move],
        accuracy: f64,
    ) -> Worst {
        match self.ball {
            Ball::TotalVariation(_) => breakpoints::maximize(self.radius, rows, sweep, moves),
            Ball::KullbackLeibler(_) => smooth::maximize::<KlFrontier>(self.radius, rows, moves, accuracy),
            Ball::ChiSquare(_) => smooth::maximize::<ChiSquareFrontier>(self.radius, rows, moves, accuracy),
        }
    }

    /// The terms of the sums over `moves` whose rounding the result of [`minimax`](Self::minimax), if `is_minimax`,
    /// or of [`maximize`](Self::maximize) leaves to the caller. Going from breakpoint to breakpoint counts its own.
    pub fn summed_terms(&self, moves: &[Move], is_minimax: bool) -> usize {
        if is_minimax && matches!(self.ball, Ball::TotalVariation(_)) {
            moves.len().min(8)
        } else {
            moves.len()
        }
    }

    /// Whether the budget pays for taking nominal mass away from several actions at once. Each entry
    /// is the mass that one action keeps, and the mass that it drops.
    pub fn can_drop(&self, masses: &[(f64, f64)]) -> bool {
        let price = |&(kept, dropped): &(f64, f64)| match self.ball {
            Ball::TotalVariation(_) => dropped,
            Ball::KullbackLeibler(_) => KlFrontier::conditioning(kept, dropped),
            Ball::ChiSquare(_) => ChiSquareFrontier::conditioning(kept, dropped),
        };
        affords(self.radius, masses.iter().map(price).sum(), 2 * masses.len())
    }

    fn ball(&self) -> &dyn UncertaintySet {
        match &self.ball {
            Ball::TotalVariation(ball) => ball,
            Ball::KullbackLeibler(ball) => ball,
            Ball::ChiSquare(ball) => ball,
        }
    }
}

impl UncertaintySet for SRectangular {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        self.ball().support(row, scratch, distribution)
    }

    fn prepare(&self, values: &[f64], repriced: usize) -> Prepared {
        self.ball().prepare(values, repriced)
    }

    fn extent(&self) -> Extent {
        self.ball().extent()
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        self.ball().avoid(row, forbidden, possible)
    }

    fn support_avoiding(
        &self,
        row: &Row<'_>,
        forbidden: &[bool],
        scratch: &mut Scratch,
        distribution: &mut Distribution,
    ) -> Option<Worst> {
        self.ball().support_avoiding(row, forbidden, scratch, distribution)
    }

    fn allowed_support(&self) -> Support {
        self.ball().allowed_support()
    }

    fn shared_budget(&self) -> Option<&SRectangular> {
        Some(self).filter(|_| self.radius > 0.0)
    }
}

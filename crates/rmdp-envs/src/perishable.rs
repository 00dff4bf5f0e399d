//! An inventory whose stock expires.

use std::ops::Range;

use rmdp_core::Model;
use rmdp_core::dynamics::{Dynamics, GeneratedModel, Indexed, Outcome};
use rmdp_core::memory::ensure_fits;

use crate::EnvError;
use crate::limits::{check_count, check_finite, check_product};

const MAX_DEMAND: usize = 100;
const LONGEST_LIFE: usize = 16;

/// A shop whose stock lasts `life` days: the problem of De Moor et al. (2022), as mdpax 0.2.2 has it with the oldest
/// stock sold first.
///
/// The state is the stock of each age, named from the freshest to the oldest, and starts empty. The action is an order,
/// which arrives fresh for the next day. Demand is a gamma variable of shape 4 and scale 1, rounded to a whole number, with
/// its tail on 100. Unmet demand is lost. The oldest leftovers then expire, and the others are held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perishable {
    /// The days for which a unit can be sold: 2 by default, and at most 16.
    pub life: usize,
    /// The largest order: 10.
    pub max_order: usize,
    /// The cost of a unit ordered: 3.
    pub order_cost: f64,
    /// The cost of a unit of demand that is not met: 5.
    pub shortage_cost: f64,
    /// The cost of a unit that expires: 7.
    pub waste_cost: f64,
    /// The cost of a unit that is held overnight: 1.
    pub holding_cost: f64,
}

impl Default for Perishable {
    fn default() -> Self {
        Self {
            life: 2,
            max_order: 10,
            order_cost: 3.0,
            shortage_cost: 5.0,
            waste_cost: 7.0,
            holding_cost: 1.0,
        }
    }
}

impl Perishable {
    /// The number of states.
    ///
    /// # Errors
    /// If the life is out of range, a cost is not finite, or there are 2³² − 1 states or more.
    pub fn state_count(&self) -> Result<usize, EnvError> {
        check_count("life", self.life, 1..=LONGEST_LIFE)?;
        check_finite("order-cost", self.order_cost)?;
        check_finite("shortage-cost", self.shortage_cost)?;
        check_finite("waste-cost", self.waste_cost)?;
        check_finite("holding-cost", self.holding_cost)?;
        check_product("number of states", vec![self.max_order.saturating_add(1); self.life])
    }

    /// The model with generated rows.
    ///
    /// # Errors
    /// As [`state_count`](Self::state_count), or if the pairs would not fit in memory.
    pub fn generated(&self) -> Result<GeneratedModel, EnvError> {
        self.share(0..self.state_count()?)
    }

    /// The same with only the pairs of these `states`, for one process of a cluster.
    ///
    /// # Errors
    /// As [`generated`](Self::generated).
    pub fn share(&self, states: Range<usize>) -> Result<GeneratedModel, EnvError> {
        let count = self.state_count()?;
        ensure_fits(
            "a model with this many pairs",
            36.0 * states.len() as f64 * (self.max_order + 1) as f64,
        )?;
        Ok(GeneratedModel::share(Shop::new(*self, count), states)?)
    }

    /// The transition table.
    ///
    /// # Errors
    /// As [`state_count`](Self::state_count), or if the table would not fit in memory.
    pub fn model(&self) -> Result<Model, EnvError> {
        let pairs = self.state_count()? as f64 * (self.max_order + 1) as f64;
        ensure_fits("this reads the whole table, so storing it", pairs * (20 * MAX_DEMAND + 100) as f64)?;
        Ok(self.generated()?.stored()?)
    }
}

/// The probability of each demand, from `P(D > x) = e⁻ˣ (1 + x + x²/2 + x³/6)`.
fn demand() -> [f64; MAX_DEMAND + 1] {
    let beyond = |x: f64| (-x).exp() * (1.0 + x * (1.0 + x * (0.5 + x / 6.0)));
    let at_least =
        |units: usize| if units > MAX_DEMAND { 0.0 } else { beyond((units as f64 - 0.5).max(0.0)) };
    std::array::from_fn(|units| at_least(units) - at_least(units + 1))
}

/// A state is a number whose digits are the stocks, with the oldest last. So a day's ageing drops the last digit.
struct Shop {
    settings: Perishable,
    count: usize,
    /// Each demand's probability.
    demand: [f64; MAX_DEMAND + 1],
    /// What each shortfall costs.
    shortage: [f64; MAX_DEMAND + 1],
    /// What a unit of each age that is left over adds to the next state and to the cost. The last is a unit ordered.
    left_over: [(usize, f64); LONGEST_LIFE + 1],
}

impl Shop {
    fn new(settings: Perishable, count: usize) -> Self {
        let Perishable { life, max_order, order_cost, shortage_cost, waste_cost, holding_cost } = settings;
        let left_over = std::array::from_fn(|age| match age {
            0 => (0, waste_cost),
            _ if age < life => ((max_order + 1).pow(age as u32 - 1), holding_cost),
            _ => (count / (max_order + 1), order_cost),
        });
        let shortage = std::array::from_fn(|unmet| shortage_cost * unmet as f64);
        Self { settings, count, demand: demand(), shortage, left_over }
    }

    /// The stock of each age from the oldest, and their total.
    #[inline]
    fn stocks(&self, state: usize) -> ([u32; LONGEST_LIFE], usize) {
        let (mut stocks, mut total, mut digits) = ([0; LONGEST_LIFE], 0, state as u32);
        let base = self.settings.max_order as u32 + 1;
        for stock in &mut stocks[..self.settings.life] {
            (*stock, digits) = (digits % base, digits / base);
            total += *stock as usize;
        }
        (stocks, total)
    }
}

impl Dynamics for Shop {
    type State = usize;
    type Action = usize;

    fn start(&self) -> usize {
        0
    }

    fn actions(&self) -> Vec<usize> {
        (0..=self.settings.max_order).collect()
    }

    /// The demands that take all the stock, and then the others downwards, which is the order of their next states.
    #[inline]
    fn outcomes(&self, &state: &usize, &order: &usize, mut add: impl FnMut(Outcome<usize>)) {
        let ((stocks, mut demand), (digit, price)) = (self.stocks(state), self.left_over[LONGEST_LIFE]);
        let (mut next, mut cost) = (order * digit, price * order as f64);
        for (&probability, shortage) in
            self.demand.get(demand..).unwrap_or_default().iter().zip(&self.shortage)
        {
            add(Outcome { next, probability, payoff: cost + shortage });
        }
        // Each unit less of demand leaves the freshest of those that were sold.
        for (&units, &(digit, price)) in stocks.iter().zip(&self.left_over).take(self.settings.life).rev() {
            let never_sold = (units as usize).min(demand.saturating_sub(MAX_DEMAND + 1));
            (demand, next, cost) =
                (demand - never_sold, next + never_sold * digit, cost + never_sold as f64 * price);
            for _ in never_sold..units as usize {
                (demand, next, cost) = (demand - 1, next + digit, cost + price);
                add(Outcome { next, probability: self.demand[demand], payoff: cost });
            }
        }
    }

    fn state_name(&self, &state: &usize) -> String {
        let stocks: Vec<_> =
            self.stocks(state).0[..self.settings.life].iter().rev().map(u32::to_string).collect();
        if let [only] = &stocks[..] { only.clone() } else { format!("({})", stocks.join(", ")) }
    }
}

impl Indexed for Shop {
    fn state_count(&self) -> usize {
        self.count
    }

    fn state(&self, index: usize) -> usize {
        index
    }

    fn index(&self, &state: &usize) -> Option<usize> {
        Some(state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_outcome_follows_the_formula_also_with_more_stock_than_demand() {
        let shop = Shop::new(Perishable { life: 3, max_order: 70, ..Perishable::default() }, 71 * 71 * 71);
        for stocks in [[0, 0, 0], [5, 0, 3], [0, 70, 1], [70, 69, 68]] {
            let day = |demand: usize| {
                let mut unmet = demand;
                let [old, middle, fresh] = stocks.map(|stock: usize| {
                    let sold = stock.min(unmet);
                    unmet -= sold;
                    stock - sold
                });
                let payoff = (3 * 9 + 5 * unmet + 7 * old + middle + fresh) as f64;
                Outcome { next: (9 * 71 + fresh) * 71 + middle, probability: shop.demand[demand], payoff }
            };
            let mut found = Vec::new();
            shop.outcomes(&((stocks[2] * 71 + stocks[1]) * 71 + stocks[0]), &9, |outcome| {
                found.push(outcome)
            });
            assert!(found.len() == 101 && (0..=100).all(|demand| found.contains(&day(demand))), "{stocks:?}");
        }
    }
}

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
        ensure_fits("this model's pairs", 36.0 * states.len() as f64 * (self.max_order + 1) as f64)?;
        Ok(GeneratedModel::share(Shop { settings: *self, count, demand: demand() }, states)?)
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
    demand: [f64; MAX_DEMAND + 1],
}

impl Shop {
    fn base(&self) -> usize {
        self.settings.max_order + 1
    }

    /// The stock of each age, from the oldest.
    fn stocks(&self, mut state: usize) -> [usize; LONGEST_LIFE] {
        let mut stocks = [0; LONGEST_LIFE];
        for stock in &mut stocks[..self.settings.life] {
            (*stock, state) = (state % self.base(), state / self.base());
        }
        stocks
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
    fn outcomes(&self, &state: &usize, &order: &usize) -> impl Iterator<Item = Outcome<usize>> {
        let Perishable { life, order_cost, shortage_cost, waste_cost, holding_cost, .. } = self.settings;
        let (mut stocks, mut age, mut digit) = (self.stocks(state), life - 1, self.count / self.base());
        let (total, mut next, mut cost) =
            (stocks.iter().sum::<usize>(), order * digit, order_cost * order as f64);
        let short = self.demand.iter().skip(total).enumerate().map(move |(unmet, &probability)| Outcome {
            next,
            probability,
            payoff: cost + shortage_cost * f64::from(unmet as u32),
        });
        digit /= self.base();
        let met = (0..total).rev().map(move |demand| {
            // One unit less is sold, and it is the freshest of those that were.
            while stocks[age] == 0 {
                (age, digit) = (age - 1, digit / self.base());
            }
            stocks[age] -= 1;
            (next, cost) = (next + digit, cost + if age == 0 { waste_cost } else { holding_cost });
            Outcome { next, probability: self.demand.get(demand).copied().unwrap_or(0.0), payoff: cost }
        });
        short.chain(met)
    }

    fn state_name(&self, &state: &usize) -> String {
        let stocks: Vec<_> =
            self.stocks(state)[..self.settings.life].iter().rev().map(usize::to_string).collect();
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

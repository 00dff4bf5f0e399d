//! Inventory control with lost sales.

use rmdp_core::{Model, ModelBuilder, Objective};

use crate::EnvError;
use crate::limits::{MAX_COUNT, check_builder_fits, check_count, check_finite};

/// A shop that orders stock each morning and then meets a random demand.
///
/// The state is the stock `s`, which starts at 0. The action is the order `a`, which arrives at once
/// and must fit in the store. With `y = s + a` and demand `D` uniform on `0..=max_demand`, the next
/// state is `(y - D)₊` and the day costs
///
/// ```text
/// order_cost · a + holding_cost · (y − D)₊ + shortage_cost · (D − y)₊ − price · min(y, D)
/// ```
///
/// Each demand is an outcome of its own, so a set around a row is a set around the demand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inventory {
    /// The most units that the store holds: 16 by default.
    pub capacity: usize,
    /// The largest order: 8.
    pub max_order: usize,
    /// The largest demand: 16.
    pub max_demand: usize,
    /// The cost of a unit ordered: 1.
    pub order_cost: f64,
    /// The cost of a unit left at the end of the day: 3.
    pub holding_cost: f64,
    /// The cost of a unit of demand that is not met: 15.
    pub shortage_cost: f64,
    /// What a unit sells for: 5.
    pub price: f64,
}

impl Default for Inventory {
    fn default() -> Self {
        Self {
            capacity: 16,
            max_order: 8,
            max_demand: 16,
            order_cost: 1.0,
            holding_cost: 3.0,
            shortage_cost: 15.0,
            price: 5.0,
        }
    }
}

impl Inventory {
    /// The transition table.
    ///
    /// # Errors
    /// If a count is past 2³² − 2, an amount is not finite, or the table would not fit in memory.
    pub fn model(&self) -> Result<Model, EnvError> {
        self.check()?;
        let (states, orders) = (self.capacity + 1, self.max_order.min(self.capacity) + 1);
        let pairs = orders as f64 * (states as f64 - (orders - 1) as f64 / 2.0);
        let demands = (self.max_demand + 1) as f64;
        check_builder_fits("this inventory model", pairs * demands)?;
        let mut builder = ModelBuilder::new(states, orders, Objective::Minimize)?;
        builder.initial_state(0);
        for stock in 0..states {
            for order in 0..orders.min(states - stock) {
                let supply = stock + order;
                for demand in 0..=self.max_demand {
                    let sold = demand.min(supply);
                    let cost = self.order_cost * order as f64
                        + self.holding_cost * (supply - sold) as f64
                        + self.shortage_cost * (demand - sold) as f64
                        - self.price * sold as f64;
                    builder.transition(stock, order, supply - sold, 1.0 / demands, cost)?;
                }
            }
        }
        Ok(builder.build()?)
    }

    fn check(&self) -> Result<(), EnvError> {
        check_count("capacity", self.capacity, 0..=MAX_COUNT - 1)?;
        check_count("max-demand", self.max_demand, 0..=MAX_COUNT - 1)?;
        check_finite("order-cost", self.order_cost)?;
        check_finite("holding-cost", self.holding_cost)?;
        check_finite("shortage-cost", self.shortage_cost)?;
        check_finite("price", self.price)
    }
}

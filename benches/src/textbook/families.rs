//! Structured models at any size: queues, inventories, ladders and walks. All payoffs are costs.

use std::f64::consts::TAU;

use rmdp::core::{Model, ModelBuilder, Objective};

/// Each as `(state, action, next state, probability, cost)`.
#[derive(Default)]
struct Rows(Vec<(usize, usize, usize, f64, f64)>);

impl Rows {
    fn add(
        &mut self,
        state: usize,
        action: usize,
        cost: f64,
        outcomes: impl IntoIterator<Item = (usize, f64)>,
    ) {
        self.0.extend(outcomes.into_iter().map(|(next, p)| (state, action, next, p, cost)));
    }

    /// One row of a birth-death chain.
    fn walk(&mut self, state: usize, action: usize, cost: f64, down: f64, up: f64) {
        let outcomes = [(state.wrapping_sub(1), down), (state, 1.0 - up - down), (state + 1, up)];
        self.add(state, action, cost, outcomes.into_iter().filter(|&(_, p)| p > 1e-12));
    }
}

fn only_if(holds: bool, number: f64) -> f64 {
    if holds { number } else { 0.0 }
}

fn rounded(number: f64, places: i32) -> f64 {
    (number * 10_f64.powi(places)).round() / 10_f64.powi(places)
}

pub struct Family {
    pub name: &'static str,
    rows: fn(usize, &mut Rows),
    /// Whether the states lie in a plane, where elimination takes more than linear time.
    is_planar: bool,
}

impl Family {
    /// How many times as long ten times the states may take.
    pub fn growth_limit(&self) -> f64 {
        if self.is_planar { 40.0 } else { 20.0 }
    }
    /// The model with about `size` states, or for `pricing` that many actions.
    pub fn model(&self, size: usize) -> Model {
        let mut rows = Rows::default();
        (self.rows)(size, &mut rows);
        let states = rows.0.iter().map(|row| row.0.max(row.2) + 1).max().unwrap_or(0);
        let actions = rows.0.iter().map(|row| row.1 + 1).max().unwrap_or(0);
        let mut builder = ModelBuilder::new(states, actions, Objective::Minimize).expect("the sizes fit");
        for (state, action, next, p, cost) in rows.0 {
            builder.transition(state, action, next, p, cost).expect("the row is valid");
        }
        builder.build().expect("the rows sum to 1")
    }
}

const fn line(name: &'static str, rows: fn(usize, &mut Rows)) -> Family {
    Family { name, rows, is_planar: false }
}

pub const FAMILIES: [Family; 15] = [
    line("queue", queue),
    line("overflow", overflow),
    line("admission", admission),
    Family { name: "tandem", rows: tandem, is_planar: true },
    line("inventory", inventory),
    line("machine", machine),
    line("river", river),
    line("layered", layered),
    line("ring", ring),
    line("pricing", pricing),
    line("hub", hub),
    line("gambler", gambler),
    line("savings", savings),
    Family { name: "storage", rows: storage, is_planar: true },
    line("fishery", fishery),
];

/// One queue, with a choice of three service rates.
fn queue(n: usize, rows: &mut Rows) {
    for state in 0..n {
        for (action, (rate, price)) in [(0.2, 0.0), (0.35, 2.0), (0.5, 6.0)].into_iter().enumerate() {
            rows.walk(
                state,
                action,
                state as f64 + price,
                only_if(state > 0, rate),
                only_if(state < n - 1, 0.3),
            );
        }
    }
}

/// The same queue, which costs 1000 a step for ever once it is full.
fn overflow(n: usize, rows: &mut Rows) {
    queue(n, rows);
    rows.0.retain(|row| row.0 < n - 1);
    rows.add(n - 1, 0, 1000.0, [(n - 1, 1.0)]);
}

/// A busy queue that may turn arrivals away.
fn admission(n: usize, rows: &mut Rows) {
    for state in 0..n {
        rows.walk(state, 0, state as f64 + 20.0, only_if(state > 0, 0.5), 0.0);
        rows.walk(state, 1, state as f64, only_if(state > 0, 0.5), only_if(state < n - 1, 0.45));
    }
}

/// Two queues in a row that share their servers.
fn tandem(n: usize, rows: &mut Rows) {
    let side = (n as f64).sqrt().round() as usize;
    for (i, j) in (0..side).flat_map(|i| (0..side).map(move |j| (i, j))) {
        for (action, (first, second)) in [(0.45, 0.25), (0.25, 0.45)].into_iter().enumerate() {
            let moved = if i > 0 && j < side - 1 { (i - 1, j + 1) } else { (i, j) };
            let moves = [
                (((i + 1).min(side - 1), j), 0.2),
                (moved, first),
                ((i, j.saturating_sub(1)), second),
                ((i, j), 0.1),
            ];
            rows.add(i * side + j, action, (i + 2 * j) as f64, moves.map(|((i, j), p)| (i * side + j, p)));
        }
    }
}

/// Lost sales under Poisson demand of mean 20, with five order sizes and expected costs.
fn inventory(n: usize, rows: &mut Rows) {
    let weights: Vec<f64> =
        (0..=40).map(|demand| (1..=demand).map(|k| 20.0 / f64::from(k)).product()).collect();
    let total: f64 = weights.iter().sum();
    let demands = || weights.iter().map(|weight| weight / total).enumerate();
    for state in 0..n {
        for (action, order) in
            [0, 10, 20, 40, 80].into_iter().enumerate().filter(|&(_, order)| state + order < n)
        {
            let stock = state + order;
            let paid = |demand: usize| {
                0.1 * stock.saturating_sub(demand) as f64 + 10.0 * demand.saturating_sub(stock) as f64
            };
            let cost = only_if(order > 0, 30.0 + order as f64)
                + demands().map(|(demand, p)| p * paid(demand)).sum::<f64>();
            rows.add(
                state,
                action,
                rounded(cost, 6),
                demands().map(|(demand, p)| (stock.saturating_sub(demand), p)),
            );
        }
    }
}

/// Slow wear through many levels, and a dear replacement.
fn machine(n: usize, rows: &mut Rows) {
    for state in 0..n {
        match state < n - 1 {
            true => rows.walk(state, 0, 10.0 * state as f64 / n as f64, 0.0, 0.2),
            false => rows.add(state, 0, 50.0, [(state, 1.0)]),
        }
        rows.add(state, 1, 2.0 * n as f64, [(0, 1.0)]);
    }
}

/// RiverSwim. Swimming right is best, and its gain tends to 4/7.
fn river(n: usize, rows: &mut Rows) {
    for state in 0..n {
        rows.add(state, 0, if state == 0 { 0.995 } else { 1.0 }, [(state.saturating_sub(1), 1.0)]);
        let (down, up) = if state == 0 {
            (0.0, 0.6)
        } else if state == n - 1 {
            (0.4, 0.0)
        } else {
            (0.05, 0.35)
        };
        rows.walk(state, 1, only_if(state < n - 1, 1.0), down, up);
    }
}

/// Layers of ten states with no cycle, and a terminal state after the last.
fn layered(n: usize, rows: &mut Rows) {
    for (state, action) in (0..n).flat_map(|state| (0..3).map(move |action| (state, action))) {
        let (next_layer, cost) =
            ((state / 10 + 1) * 10, ((state * 7919 + action * 104_729) % 1000) as f64 / 1000.0);
        let outcomes = [0.6, 0.3, 0.1].into_iter().enumerate();
        let next = |k: usize| if next_layer >= n { n } else { next_layer + (state + action * 3 + k) % 10 };
        rows.add(state, action, cost, outcomes.map(|(k, p)| (next(k), p)));
    }
}

/// One long cycle, walked slowly or quickly.
fn ring(n: usize, rows: &mut Rows) {
    for state in 0..n {
        let cost = rounded(1.0 + (TAU * state as f64 / n as f64).sin(), 6);
        rows.add(state, 0, cost, [(state, 0.1), ((state + 1) % n, 0.9)]);
        rows.add(state, 1, cost + 0.3, [1, 2].map(|step| ((state + step) % n, 0.5)));
    }
}

/// Thirty stock levels, and many prices.
fn pricing(n: usize, rows: &mut Rows) {
    for (state, action) in (0..30).flat_map(|state| (0..n).map(move |action| (state, action))) {
        let price = (action as f64 + 0.5) / n as f64;
        let sale = only_if(state > 0, 0.6 * (1.0 - price));
        rows.walk(
            state,
            action,
            rounded(0.1 * state as f64 - 10.0 * price * sale, 9),
            sale,
            only_if(state < 29, 0.3),
        );
    }
}

/// One state that leads to all the others, each of which leads back.
fn hub(n: usize, rows: &mut Rows) {
    for action in 0..2 {
        let weight = |spoke: usize| ((spoke + 1) as f64).powi(-(action as i32));
        let total: f64 = (1..n).map(weight).sum();
        rows.add(0, action, action as f64, (1..n).map(|spoke| (spoke, weight(spoke) / total)));
    }
    for spoke in 1..n {
        let cost = (spoke * 7919 % 1000) as f64 / 100.0;
        rows.add(spoke, 0, cost, [(0, 0.1), (spoke, 0.9)]);
        rows.add(spoke, 1, cost + 8.0, [(0, 0.9), (spoke, 0.1)]);
    }
}

/// A walk that ends at either end.
fn gambler(n: usize, rows: &mut Rows) {
    for state in 1..n {
        rows.walk(state, 0, 1.0, 0.5, 0.5);
        rows.walk(state, 1, 2.0, 0.25, 0.3);
    }
}

/// Wealth under an uncertain income, with interest. Consumption has logarithmic utility.
fn savings(n: usize, rows: &mut Rows) {
    for wealth in 0..n {
        for (action, spent) in
            [0, 1, 2, 3, 5, 8].into_iter().enumerate().filter(|&(_, spent)| spent <= wealth)
        {
            let interest = 4.0 * wealth as f64 / n as f64;
            let incomes =
                [(0, 0.2), (2, 0.6), (4, 0.2)].map(|(income, p)| ((wealth - spent + income).min(n - 1), p));
            rows.add(wealth, action, -(0.5 + spent as f64 + interest).ln(), incomes);
        }
    }
}

/// A reservoir over twelve seasons, which sells water when it is dear and may run dry.
fn storage(n: usize, rows: &mut Rows) {
    let levels = n.div_ceil(12);
    for (season, level) in (0..12).flat_map(|season| (0..levels).map(move |level| (season, level))) {
        let (price, inflow) =
            (2.0 + (TAU * season as f64 / 12.0).cos(), usize::from((3..9).contains(&season)));
        for released in 0..=level.min(3) {
            let next =
                |rain: usize| (season + 1) % 12 * levels + (level - released + inflow + rain).min(levels - 1);
            let cost = only_if(released == 0, 1.0) - price * (released as f64).sqrt();
            rows.add(
                season * levels + level,
                released,
                cost,
                [(next(0), 0.3), (next(1), 0.5), (next(2), 0.2)],
            );
        }
    }
}

/// A stock that grows logistically, is fished at one of three rates, and can die out.
fn fishery(n: usize, rows: &mut Rows) {
    for stock in 1..n {
        let growth = 0.55 * (1.0 - stock as f64 / (n - 1) as f64);
        for (action, effort) in [0.0, 0.1, 0.25].into_iter().enumerate() {
            rows.walk(stock, action, -effort * stock as f64 / n as f64, 0.15 + effort, growth);
        }
    }
}

use rmdp_core::Model;

use crate::{assert_row, model};

/// The long-run cost a step of the policy that takes these actions, from its stationary law.
fn average_cost(model: &Model, actions: &[usize]) -> f64 {
    let pairs: Vec<_> = actions.iter().enumerate().map(|(s, &a)| model.pair(s, a).unwrap()).collect();
    let mut law = vec![1.0 / pairs.len() as f64; pairs.len()];
    for _ in 0..5000 {
        let mut next_law = vec![0.0; law.len()];
        for (mass, &pair) in law.iter().zip(&pairs) {
            model.row(pair).for_each(|(next, p, _)| next_law[next] += mass * p);
        }
        law = next_law;
    }
    law.iter().zip(&pairs).map(|(mass, &pair)| mass * model.expected_cost(pair)).sum()
}

#[test]
fn the_robots_policies_cost_what_their_renewal_cycles_do() {
    let robot = model("recycling-robot");
    // A cycle has 10/3 searches on a high battery, then 10 on a low one and a rescue, or a recharge.
    assert!((average_cost(&robot, &[0, 0, 3]) + 71.0 / 43.0).abs() < 1e-10);
    assert!((average_cost(&robot, &[0, 2, 3]) + 20.0 / 13.0).abs() < 1e-10);
    assert!((average_cost(&robot, &[1, 1, 3]) + 1.0).abs() < 1e-10);
}

#[test]
fn the_machines_policies_cost_what_their_renewal_cycles_do() {
    let machine = model("machine-replacement");
    // Five steps at each of the levels 0, 1 and 2, then a replacement.
    let replace_from_three = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1];
    assert!((average_cost(&machine, &replace_from_three) - 45.0 / 16.0).abs() < 1e-10);
    assert!((average_cost(&machine, &[0; 10]) - 50.0).abs() < 1e-10);
}

#[test]
fn inventory_rows_have_an_outcome_for_each_demand() {
    for (text, capacity, max_order, max_demand) in
        [("inventory", 16, 8, 16), ("inventory:capacity=6,max-order=9,max-demand=2", 6, 9, 2)]
    {
        let shop = model(text);
        for stock in 0..=capacity {
            let largest_order = usize::min(max_order, capacity - stock);
            assert_eq!(shop.pairs(stock).len(), largest_order + 1);
            for order in 0..=largest_order {
                let supply = stock + order;
                let cost = |demand: usize| {
                    let sold = demand.min(supply);
                    (order + 3 * (supply - sold) + 15 * (demand - sold)) as f64 - (5 * sold) as f64
                };
                let chance = 1.0 / (max_demand + 1) as f64;
                let outcome = |demand| (supply.saturating_sub(demand), chance, cost(demand));
                let mut row: Vec<_> = (0..=max_demand).map(outcome).collect();
                row.sort_by_key(|&(left, ..)| left);
                assert_row(&shop, stock, order, &row);
            }
        }
    }
}

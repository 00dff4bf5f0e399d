//! An explanation as two short tables.

use std::fmt;

use rmdp_core::Model;
use rmdp_planning::Criterion;

use super::summary::DIGITS;
use super::table::{Align, Table};
use super::text::{self, printable};
use crate::answer::Explained;

const ROWS: usize = 10;

impl fmt::Display for Explained<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (task, found) = (&self.answer.task, &self.explanation);
        let scale = text::scale([found.value, found.nominal_value]);
        let [value, nominal] =
            [found.value, found.nominal_value].map(|figure| text::number(figure, scale, DIGITS));
        let total: f64 = found.prices.iter().sum();
        let price = match total.is_nan() {
            true => "unknown, since a value is not finite".into(),
            false if total.abs() <= self.error() => "too small to tell from the error".into(),
            false => format!("{}, which is the difference", text::number(total, scale, DIGITS)),
        };
        writeln!(f, "overall   {value}, {}", printable(&task.overall_description()))?;
        writeln!(f, "nominal   {nominal} for the same policy")?;
        writeln!(f, "price     {price}")?;
        if let Some(table) = self.costliest() {
            write!(f, "\nThe pairs whose uncertainty counts most, where more data would pay:\n\n{table}")?;
        }
        self.closest().map_or(Ok(()), |table| {
            write!(f, "\nThe closest choices, in states that are visited:\n\n{table}")
        })
    }
}

impl Explained<'_> {
    fn error(&self) -> f64 {
        self.answer.solution.error_bound.unwrap_or(f64::INFINITY)
    }

    fn costliest(&self) -> Option<Table> {
        let (task, found) = (&self.answer.task, &self.explanation);
        let pairs: Vec<usize> = found
            .costliest()
            .into_iter()
            .take(ROWS)
            .filter(|&pair| found.prices[pair].abs() > self.error())
            .collect();
        let visits =
            if matches!(task.criterion, Criterion::Average { .. }) { "share of time" } else { "visits" };
        let numeric = ["price", "share", visits].map(|heading| (heading, Align::Right));
        let mut table =
            Table::new([("state", Align::Left), ("action", Align::Left)].into_iter().chain(numeric));
        let (scale, total) = (found.prices[*pairs.first()?], found.prices.iter().sum::<f64>());
        for pair in pairs {
            let (price, visits) = (found.prices[pair], found.visits[pair]);
            let state = task.model.states().get(task.model.place(pair).state).into_owned();
            let share = format!("{:.1}%", 100.0 * price / total);
            table.row([
                state,
                action(&task.model, pair),
                text::number(price, scale, 4),
                share,
                text::number(visits, visits, 3),
            ]);
        }
        Some(table)
    }

    fn closest(&self) -> Option<Table> {
        let (model, choices) = (&self.answer.task.model, self.explanation.closest());
        let names = ["state", "action", "next best"].map(|heading| (heading, Align::Left));
        let mut table = Table::new(names.into_iter().chain([("worse by", Align::Right)]));
        let error = 2.0 * self.explanation.error_bound.unwrap_or(0.0);
        for choice in choices.iter().take(ROWS) {
            let margin = if choice.margin.abs() <= error {
                "a tie".into()
            } else if choice.margin < 0.0 {
                format!("better by {}", text::number(-choice.margin, choice.margin.abs(), 3))
            } else {
                text::number(choice.margin, choice.margin, 3)
            };
            let state = model.states().get(choice.state).into_owned();
            table.row([state, action(model, choice.played), action(model, choice.rival), margin]);
        }
        (!choices.is_empty()).then_some(table)
    }
}

fn action(model: &Model, pair: usize) -> String {
    let name = model.actions().get(model.action(pair));
    model.step(pair).map_or_else(|| name.to_string(), |step| format!("{name} at step {step}"))
}

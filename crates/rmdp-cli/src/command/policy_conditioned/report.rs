//! A policy-conditioned result, as a summary or as JSON.

use std::io::{self, Write};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp::core::{Names, Objective, Stop};
use rmdp::planning::policy_conditioned::{Slack, Solution, WorstCase};
use serde_json::{Map, Value, json};

use crate::command::json::Seconds;
use rmdp::policy_conditioned::{Answer, LoadedProblem};
use rmdp::report::summary::{self, DIGITS, TABLE_ROWS};
use rmdp::report::table::{Align, Table};
use rmdp::report::text::{self, counted, printable};

/// `--json` lists as many whole steps as stay within this many histories, and this many steps.
const MOST_HISTORIES: usize = 10_000;
const MOST_STEPS: usize = 100;

pub struct Report<'a> {
    pub problem: &'a LoadedProblem,
    pub answer: &'a Answer,
    pub seconds: Seconds,
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let (problem, Answer { policy, worst_case, .. }) = (self.problem, self.answer);
        let solution = self.answer.solution.as_ref();
        let (histories, steps) = self.histories(MOST_HISTORIES);
        let action = |action| match policy.actions() {
            Names::Numbered(_) => json!(action),
            names => json!(names.get(action)),
        };
        let histories: Map<_, _> = histories.into_iter().map(|(history, a)| (history, action(a))).collect();
        json!({
            "value": solution.map(|solution| solution.value),
            "omega": solution.map(|solution| &solution.multipliers),
            "kappa": solution.map(|solution| self.kappa(solution)),
            "capped": solution.map(|solution| solution.capped),
            "iterations": solution.map(|solution| solution.passes),
            "worst_case_return": worst_case.bound,
            "support_only_return": worst_case.support_only,
            "model_return": self.answer.model_return,
            "policy": histories,
            "policy_steps": steps,
            "horizon": problem.horizon,
            "lambda": problem.lambda,
            "exact_beliefs": policy.is_exact(),
            "features": problem.transitions.feature_names,
            "kappa_hat": problem.statistics.mean,
            "slack": match &problem.statistics.slack {
                Slack::Exact => json!("exact"),
                Slack::Box(radii) => json!({"box": radii}),
                Slack::Ball(radius) => json!({"ball": radius}),
            },
            "episodes": problem.episodes,
            "ignored_columns": problem.ignored_columns,
            "converged": self.answer.stop() == Stop::Converged,
            "seconds": self.seconds,
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (problem, policy) = (self.problem, &self.answer.policy);
        let WorstCase { bound, support_only, .. } = self.answer.worst_case;
        let model = &problem.transitions.model;
        let payoff = if model.objective() == Objective::Minimize { "cost" } else { "reward" };
        let number = |value| text::number(value, text::scale([bound, support_only, value]), DIGITS);
        let mut line = |label: &str, content: String| writeln!(out, "{label:12} {}", printable(&content));

        line("problem", format!("{}, horizon {}", summary::sizes(model), problem.horizon))?;
        summary::terminal_names(model).map_or(Ok(()), |names| line("terminal", names))?;
        text::columns(&problem.ignored_columns).map_or(Ok(()), |columns| line("ignored", columns))?;
        problem.episodes.map_or(Ok(()), |episodes| line("log", counted(episodes, "episode")))?;
        line(
            "worst case",
            format!("{} total {payoff}, over all dynamics that match the statistics", number(bound)),
        )?;
        line("support only", format!("{} for this policy, over all dynamics", number(support_only)))?;
        if number(bound) == number(support_only) {
            line("note", "the two are equal, so the statistics add nothing to the guarantee".into())?;
        }
        self.answer.model_return.map_or(Ok(()), |total| line("on the model", number(total)))?;
        if let Some(solution) = &self.answer.solution {
            line("value", format!("{} with entropy, at λ = {}", number(solution.value), problem.lambda))?;
            if solution.capped {
                line("note", "ω reached its cap: the statistics are at the edge of what is possible".into())?;
            }
        }
        let beliefs = if policy.is_exact() { "exact" } else { "on a grid" };
        line("beliefs", format!("{beliefs}, up to {} a step", policy.belief_count()))?;
        line("solver", format!("{} after {:.3} s", self.answer.stop(), self.seconds.solve))?;
        write!(out, "\n{}", self.features())?;

        let (histories, steps) = self.histories(TABLE_ROWS);
        let mut table = Table::new([("history", Align::Left), ("action", Align::Left)]);
        for (history, action) in histories.iter().take(TABLE_ROWS) {
            table.row([history.as_str(), &policy.actions().get(*action)]);
        }
        write!(out, "\n{table}")?;
        if steps < problem.horizon || histories.len() > TABLE_ROWS {
            writeln!(out, "… and more; --out saves the whole policy")?;
        }
        Ok(())
    }

    fn kappa(&self, solution: &Solution) -> Vec<f64> {
        self.problem.statistics.mean.iter().zip(&solution.residual).map(|(mean, gap)| mean + gap).collect()
    }

    fn features(&self) -> Table {
        let LoadedProblem { transitions, statistics, .. } = self.problem;
        let mut columns = vec![("observed", statistics.mean.clone())];
        match &statistics.slack {
            Slack::Exact => {}
            Slack::Box(radii) => columns.push(("slack", radii.clone())),
            Slack::Ball(radius) => columns.push(("joint slack", vec![*radius; statistics.mean.len()])),
        }
        if let Some(solution) = &self.answer.solution {
            columns.extend([("nature's κ", self.kappa(solution)), ("ω", solution.multipliers.clone())]);
        }
        let numeric = columns.iter().map(|&(heading, _)| (heading, Align::Right));
        let mut table = Table::new([("feature", Align::Left)].into_iter().chain(numeric));
        for (index, name) in transitions.feature_names.iter().enumerate() {
            let numbers = columns.iter().map(|(_, column)| text::number(column[index], column[index], 5));
            table.row([name.clone()].into_iter().chain(numbers));
        }
        table
    }

    /// The action after each history `s₀ a₀ s₁ …` that the policy can reach, and the number of steps
    /// covered: the first, and as many more as stay within `limit` histories. On a grid the later
    /// actions are random, so only the first step is listed.
    fn histories(&self, limit: usize) -> (Vec<(String, usize)>, usize) {
        let LoadedProblem { transitions, start, horizon, .. } = self.problem;
        let (model, mut rng) = (&transitions.model, ChaCha8Rng::seed_from_u64(0));
        let starts = (0..start.len()).filter(|&state| start[state] > 0.0);
        let mut layer: Vec<_> = starts
            .map(|state| (model.states().get(state).into_owned(), state, self.answer.policy.start()))
            .collect();
        let mut histories = Vec::new();
        for steps in 1..=*horizon {
            let mut taken = Vec::new();
            for (history, state, mut tracker) in layer {
                if let Some(pair) = tracker.act(state, &mut rng).and_then(|action| model.pair(state, action))
                {
                    histories.push((history.clone(), model.action(pair)));
                    taken.push((history, pair, tracker));
                }
            }
            let following: usize = taken.iter().map(|&(_, pair, _)| model.targets(pair).len()).sum();
            if following == 0 || steps == *horizon {
                break;
            }
            if !self.answer.policy.is_exact() || steps == MOST_STEPS || histories.len() + following > limit {
                return (histories, steps);
            }
            layer = Vec::with_capacity(following);
            for (history, pair, tracker) in taken {
                let action = model.actions().get(model.action(pair));
                layer.extend(model.row(pair).map(|(next, ..)| {
                    (format!("{history} {action} {}", model.states().get(next)), next, tracker)
                }));
            }
        }
        (histories, *horizon)
    }
}

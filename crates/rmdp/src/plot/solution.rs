//! A picture of a solution's values and policy.

use rmdp_core::{Names, Policy};
use rmdp_envs::Builtin;
use rmdp_planning::Solution;

use super::{Axis, LineChart, Mark, Series, heat_map, lake, stack};
use crate::report::text;
use crate::report::text::extremes;
use crate::{Grid, Task};

/// More dots than this would only hide one another, and swell the file.
const MAX_STATES: usize = 2000;
/// The characters that fit along the horizontal axis.
const AXIS_CHARACTERS: usize = 90;
const ACTION_TICKS: usize = 14;

/// The values and the policy under `title`: a map for a lake or a [`Grid`], state by step for a horizon, and
/// otherwise charts by state.
pub fn solution(title: &str, task: &Task, solution: &Solution) -> String {
    let bound = solution.error_bound.map(|bound| format!("error at most {}", text::bound(bound)));
    let bound = bound.unwrap_or_else(|| "no bound found".into());
    let policy = match &solution.policy {
        Policy::Stationary(_) => "Policy",
        Policy::TimeDependent(_) => "Policy at the first step",
    };
    if let Some(Builtin::FrozenLake(map)) = &task.builtin
        && map.rows().max(map.columns()) <= lake::MAX_SIDE
    {
        let grey = if solution.values.iter().all(|value| value.is_finite()) {
            ""
        } else {
            ", grey if infinite or unknown"
        };
        return lake::svg(
            title,
            &format!("{policy} as arrows, value as colour{grey} ({bound})"),
            map,
            solution,
        );
    }

    let model = &task.model;
    if let Some(grid) = Grid::of(model) {
        let left_out = match grid.left_out {
            0 => String::new(),
            count => format!("; without {} off the grid", text::counted(count, "state")),
        };
        return heat_map::of_grid(title, &format!("{policy}, {bound}{left_out}"), model, &grid, solution);
    }
    if let rules @ [_, _, ..] = solution.policy.rules() {
        return heat_map::by_step(title, &bound, model, rules, &solution.values);
    }
    let stride = model.state_count().div_ceil(MAX_STATES);
    let states = || (0..model.state_count()).step_by(stride);
    let label = if stride > 1 { format!("state (one in {stride} shown)") } else { "state".into() };
    let longest = states().map(|state| model.states().get(state).chars().count()).fold(1, usize::max);
    let x = named_axis(&label, model.states(), AXIS_CHARACTERS / (longest.min(14) + 3));

    let points = || states().map(|state| (state as f64, solution.values[state]));
    let values = || points().filter(|(_, value)| value.is_finite());
    let band = |bound| values().map(|(x, value)| (x, value - bound, value + bound)).collect();
    let band = solution.error_bound.map(band).unwrap_or_default();
    let values = Series { band, mark: Mark::Dots, ..Series::line("", values()) };

    let actions = states().filter_map(|state| Some((state as f64, solution.policy.action(state)? as f64)));
    let actions = Series { mark: Mark::Dots, ..Series::line("", actions) };
    let sure = solution.policy.rule(0).is_none_or(|rule| rule.is_deterministic());
    let y = named_axis(if sure { "action" } else { "likeliest action" }, model.actions(), ACTION_TICKS);
    let quantity = if solution.bias.is_some() { "gain" } else { "value" };
    let chart =
        |title: &str, y, series| LineChart { title: title.into(), x: x.clone(), y, series: vec![series] };
    let mut charts = vec![chart(title, Axis::linear(&format!("{quantity} ({bound})")), values)];
    if let Some(bias) = &solution.bias {
        let bias = Series {
            mark: Mark::Dots,
            ..Series::line(
                "",
                states().map(|state| (state as f64, bias[state])).filter(|(_, bias)| bias.is_finite()),
            )
        };
        let (least, largest) = extremes(&solution.values);
        let [gain, other] = [least, largest].map(|gain| text::number(gain, gain, 6));
        let mut heading = "Total in excess of the gain".into();
        // A chart of one gain would only magnify its error.
        if gain == other {
            charts.clear();
            heading = format!("{title}: {gain}{}", if model.durations().is_some() { "" } else { " a step" });
        }
        charts.push(chart(&heading, Axis::linear("bias: total in excess of the gain"), bias));
    }
    let infinite = || points().filter(|(_, value)| value.is_infinite()).map(|(x, value)| (x, value.signum()));
    if infinite().next().is_some() {
        let signs = Axis::named("value", [(-1.0, "-inf"), (1.0, "inf")]);
        charts.push(chart(
            "Infinite values",
            signs,
            Series { mark: Mark::Dots, ..Series::line("", infinite()) },
        ));
    }
    charts.push(chart(policy, y, actions));
    stack(&charts)
}

/// An axis with at most `limit` of the names, a round number of places apart.
fn named_axis(label: &str, names: &Names, limit: usize) -> Axis {
    let mut steps = (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    let step = steps.find(|&step| names.len().div_ceil(step) <= limit).unwrap_or(names.len());
    Axis::named(label, (0..names.len()).step_by(step).map(|index| (index as f64, names.get(index))))
}

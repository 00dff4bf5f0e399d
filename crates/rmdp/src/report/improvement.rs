//! A policy from a log as a few lines and a table.

use std::fmt;

use rmdp_core::Objective;
use rmdp_learning::{Departure, Figure, Improvement, UNKNOWN_ACTION, Withheld};

use super::summary::{NAMED_STATES, criterion_of};
use super::table::{Align, Table};
use super::text::{self, counted, printable};
use crate::Improved;

const ROWS: usize = 15;
const DIGITS: usize = 4;

impl fmt::Display for Improved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Improvement { estimate, baseline_estimate, difference, departures, .. } = &self.found;
        writeln!(f, "{}\n{}\n", self.headline(), self.verdict())?;
        let figures = [estimate, baseline_estimate].into_iter().flatten().flat_map(|figure| figure.interval);
        let scale = Some(text::scale(figures)).filter(|&scale| scale > 0.0).unwrap_or(self.found.guarantee);
        let shown = |figure: &Result<Figure, Withheld>| match figure {
            Ok(Figure { value, interval: [low, high] }) => {
                let [value, low, high] =
                    [value, low, high].map(|&figure| text::number(figure, scale, DIGITS));
                format!("{value}, between {low} and {high}")
            }
            Err(cause) => format!("none, since {cause}"),
        };
        writeln!(f, "Estimates from {}, with approximate {} intervals", self.judged(), self.confidence())?;
        writeln!(f, "  policy      {}", shown(estimate))?;
        if !departures.is_empty() {
            writeln!(f, "  baseline    {}\n  difference  {}", shown(baseline_estimate), shown(difference))?;
        }
        if self.found.better
            && !difference.is_ok_and(|Figure { interval: [low, high], .. }| low > 0.0 || high < 0.0)
        {
            writeln!(
                f,
                "  These steps alone do not show the gain: the verdict holds out all the steps in turn"
            )?;
        }
        self.write_guarantee(f)?;
        self.write_notes(f)?;
        if !departures.is_empty() {
            write!(
                f,
                "\nThe departures that count most. A gain is that of departing once:\n\n{}",
                self.departures()
            )?;
        }
        match departures.len().saturating_sub(ROWS) {
            0 => Ok(()),
            more => writeln!(f, "… and {more} more"),
        }
    }
}

impl Improved {
    /// What the values are, such as `Expected cost, discount 0.9, from state 0`.
    pub fn headline(&self) -> String {
        let (settings, start) = (&self.settings, &self.found.start);
        let from = match (start.state(), self.found.episodes) {
            (Some(state), _) => format!("state {}", printable(&self.outline.states().get(state))),
            _ if settings.start.is_some() => format!("{} initial states", start.entries().len()),
            (None, Some(_)) => format!("the {} states in which episodes start", start.entries().len()),
            (None, None) => "the state of a random step, since the rows are not in sequence".into(),
        };
        let criterion = criterion_of(&settings.criterion, "", settings.terminal_values.is_some());
        format!("Expected {}, {criterion}, from {from}", self.payoff())
    }

    /// Whether the policy beats the baseline, as a sentence.
    pub fn verdict(&self) -> String {
        let (confidence, states) = (self.confidence(), counted(self.found.departures.len(), "state"));
        let baseline = if self.settings.baseline.is_some() { "the baseline" } else { "the log's own policy" };
        match (self.found.better, self.settings.given.is_some()) {
            (true, _) => format!(
                "At {confidence} confidence the policy beats {baseline}, from which it departs in {states}"
            ),
            (false, true) => {
                format!("The data do not show, at {confidence} confidence, that the policy beats {baseline}")
            }
            (false, false) => {
                format!("The data show no gain at {confidence} confidence, so the policy is {baseline}")
            }
        }
    }

    fn confidence(&self) -> String {
        format!("{}%", (1e8 * self.settings.confidence).round() / 1e6)
    }

    fn judged(&self) -> String {
        let Improvement { steps, judged_steps, .. } = self.found;
        match judged_steps < steps {
            true => format!("{judged_steps} held-out steps of {steps}"),
            false => format!("all {}", counted(steps as usize, "step")),
        }
    }

    fn write_guarantee(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bound, payoff, settings) = (self.found.guarantee, self.payoff(), &self.settings);
        let shown = match bound.abs() {
            f64::INFINITY => {
                return writeln!(f, "No guarantee, since the data cannot rule out a play that never ends");
            }
            0.0 => "0".into(),
            size => {
                // Rounded outwards, so that it still holds.
                let unit = 10f64.powf(size.log10().floor() + 1.0 - DIGITS as f64);
                text::number(
                    settings.objective.signed((settings.objective.signed(bound) / unit).ceil() * unit),
                    size,
                    DIGITS,
                )
            }
        };
        let side = if settings.objective == Objective::Minimize { "most" } else { "least" };
        let payoffs = match settings.payoff_range {
            _ if settings.known_payoffs => format!("the log shows each pair's worst {payoff}"),
            Some([low, high]) => format!("no {payoff} lies outside {low} to {high}"),
            None => format!("no {payoff} is worse than the log's worst"),
        };
        writeln!(f, "Guarantee, at {} for any amount of data", self.confidence())?;
        writeln!(f, "  policy      at {side} {shown}, if there are no other states and {payoffs}")
    }

    fn write_notes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(columns) = text::columns(&self.log.ignored_columns) {
            writeln!(f, "Ignored {columns}")?;
        }
        if self.log.unfinished_steps > 0 {
            writeln!(
                f,
                "Left out {}, whose next state is unknown",
                counted(self.log.unfinished_steps as usize, "row")
            )?;
        }
        let untried = self.found.departures.iter().filter(|own| own.steps == 0);
        let named = |own: &Departure| {
            format!("{} in {}", self.outline.actions().get(own.action), self.outline.states().get(own.state))
        };
        if let Some(pairs) = text::listing(untried.map(named), NAMED_STATES) {
            writeln!(f, "The log never shows {pairs}")?;
        }
        let (model, placeholder) = (&self.outline, self.outline.actions().lookup()(UNKNOWN_ACTION));
        let open = (0..model.state_count())
            .filter(|&state| placeholder.is_some() && self.found.policy.action(state) == placeholder);
        let states = text::listing(open.map(|state| model.states().get(state)), NAMED_STATES);
        states
            .map_or(Ok(()), |states| writeln!(f, "Never left, so with the action {UNKNOWN_ACTION}: {states}\nIf episodes end there, flag that in a column 'terminated'"))
    }

    fn departures(&self) -> Table {
        let (model, departures) = (&self.outline, &self.found.departures);
        let numeric = ["probability", "baseline's", "logged", "gain", "standard error", "visits"];
        let names = [("state", Align::Left), ("action", Align::Left)];
        let mut table = Table::new(names.into_iter().chain(numeric.map(|title| (title, Align::Right))));
        let scale = text::scale(departures.iter().take(ROWS).map(|own| own.gain));
        for own in departures.iter().take(ROWS) {
            let step = own.step.map_or(String::new(), |step| format!(" at step {step}"));
            table.row([
                text::shortened(&model.states().get(own.state), 40),
                text::shortened(&model.actions().get(own.action), 40) + &step,
                format!("{:.3}", own.probability),
                format!("{:.3}", own.baseline_probability),
                own.steps.to_string(),
                text::number(own.gain, scale, 3),
                text::number(own.standard_error, scale, 3),
                text::number(own.visits, own.visits, 3),
            ]);
        }
        table
    }
}

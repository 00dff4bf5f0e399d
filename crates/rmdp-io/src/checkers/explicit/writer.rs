//! Writing the explicit files of PRISM and Storm.

use std::fmt::{self, Display};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::checkers::companions;
use crate::checkers::export::{Choice, Export, Number, is_identifier, is_word};
use crate::error::{Error, Fault};
use crate::paths;
use crate::{Format, ModelFile, file};

/// The words that PRISM's language reserves.
const KEYWORDS: &str = "A bool C clock const ctmc ctmdp double dtmc E endinit endinvariant endmodule \
    endobservables endplayer endrewards endsystem F false filter formula func G global I init int invariant \
    label lts max mdp min module nondeterministic observable observables of P player Pmax Pmaxmax Pmaxmin Pmin \
    Pminmax Pminmin pomdp popta prob probabilistic pta R rate rewards Rmax Rmaxmax Rmaxmin Rmin Rminmax Rminmin \
    S smg stochastic system true U W X";

/// Writes a `.tra` file and its companions. Any other path gets them all in one, as `.pexp` has them.
pub(crate) fn write_prism(path: &Path, model: &ModelFile) -> Result<(), Error> {
    let export = Export::new(model, Format::Prism).map_err(|fault| fault.writing(path))?;
    if !export.is_chain() {
        export.require_payoffs_by_choice("a PRISM MDP").map_err(|fault| fault.writing(path))?;
    }
    export.require_no_negative_payoff("PRISM").map_err(|fault| fault.writing(path))?;
    export.require_positive_lower_bounds().map_err(|fault| fault.writing(path))?;
    let writer = Writer { export, storm: false };
    let mut sections: Vec<Section<'_>> = vec![(".sta", Writer::states), (".lab", Writer::labels)];
    sections.extend(writer.rewards(".srew", ".trew"));
    if has_companions(path) {
        return writer.write_set(path, &sections);
    }
    file::write_atomically(path, |out| {
        writer.transitions(out)?;
        sections.iter().try_for_each(|(_, write)| writeln!(out).and_then(|()| write(&writer, out)))
    })
}

pub(crate) fn write_storm(path: &Path, model: &ModelFile) -> Result<(), Error> {
    if !has_companions(path) || !paths::compression(path).is_empty() {
        let cause =
            "Storm's explicit format takes several plain files, so the name must end in .tra; drn takes one";
        return Err(Fault::whole(cause).writing(path));
    }
    let export = Export::new(model, Format::Storm).map_err(|fault| fault.writing(path))?;
    if export.interval.is_some() {
        return Err(Fault::whole("Storm reads no intervals from explicit files: write drn").writing(path));
    }
    export.require_no_negative_payoff("Storm's explicit format").map_err(|fault| fault.writing(path))?;
    let writer = Writer { export, storm: true };
    let mut sections: Vec<Section<'_>> = vec![(".lab", Writer::labels)];
    sections.extend(writer.rewards(".state.rew", ".trans.rew"));
    writer.write_set(path, &sections)
}

fn has_companions(path: &Path) -> bool {
    paths::content_extension(path) == "tra"
}

/// The ending of a companion's name, and what writes it.
type Section<'a> = (&'static str, fn(&Writer<'a>, &mut dyn Write) -> io::Result<()>);

struct Writer<'a> {
    export: Export<'a>,
    storm: bool,
}

impl<'a> Writer<'a> {
    /// Replaces `main` and all its companions, once every new file is complete.
    fn write_set(&self, main: &Path, sections: &[Section<'a>]) -> Result<(), Error> {
        let failed = |path: &Path, error: io::Error| Fault::from(error).writing(path);
        let old = companions::find(main).map_err(|error| failed(main, error))?;
        if let Some((_, other)) = old.first().filter(|_| !main.exists()) {
            let cause = format!(
                "{} would be taken for part of this model; move it, or choose another name",
                other.display()
            );
            return Err(Fault::whole(cause).writing(main));
        }
        let mut staged = Vec::new();
        for (ending, write) in sections {
            let path = companions::beside(main, ending);
            staged.push((
                file::stage(&path, |out| write(self, out)).map_err(|error| failed(&path, error))?,
                path,
            ));
        }
        let transitions = file::stage(main, |out| self.transitions(out));
        staged.push((transitions.map_err(|error| failed(main, error))?, main.to_owned()));
        for (_, stale) in old.iter().filter(|(_, old)| staged.iter().all(|(_, new)| new != old)) {
            fs::remove_file(stale).map_err(|error| failed(stale, error))?;
        }
        staged.into_iter().try_for_each(|(file, path)| file.commit().map_err(|error| failed(&path, error)))
    }

    /// The reward file, if one is needed: for states if that is enough, and otherwise for transitions.
    fn rewards(&self, for_states: &'static str, for_transitions: &'static str) -> Option<Section<'a>> {
        let export = &self.export;
        let by_state = (0..export.model.state_count()).all(|state| {
            let payoff = self.state_payoff(state);
            export.choices_of(state).all(|choice| export.successors(choice).all(|next| next.payoff == payoff))
        });
        let section: Section<'a> = if by_state {
            (for_states, Self::state_rewards)
        } else {
            (for_transitions, Self::transition_rewards)
        };
        export.has_payoffs().then_some(section)
    }

    fn state_payoff(&self, state: usize) -> f64 {
        self.export.choices_of(state).next().map_or(0.0, |choice| self.export.payoff(choice))
    }

    /// The start of a row: the state, and in an MDP the choice.
    fn source(&self, choice: Choice) -> impl Display {
        fmt::from_fn(move |f| match self.export.is_chain() {
            true => write!(f, "{}", choice.state),
            false => write!(f, "{} {}", choice.state, choice.position),
        })
    }

    fn counts(&self, out: &mut dyn Write, entries: usize) -> io::Result<()> {
        write!(out, "{} ", self.export.model.state_count())?;
        if !self.export.is_chain() {
            write!(out, "{} ", self.export.choices().count())?;
        }
        writeln!(out, "{entries}")
    }

    fn transitions(&self, out: &mut dyn Write) -> io::Result<()> {
        let export = &self.export;
        let kind = if export.is_chain() { "DTMC" } else { "MDP" };
        if self.storm {
            writeln!(out, "{}", kind.to_lowercase())?;
        } else {
            writeln!(out, "# Transitions ({}{kind})", if export.interval.is_some() { "I" } else { "" })?;
            self.counts(out, export.choices().map(|choice| export.successors(choice).count()).sum())?;
        }
        let for_prism =
            |name: &str| is_identifier(name) && !KEYWORDS.split(' ').any(|keyword| keyword == name);
        let name_of = export.action_names(if self.storm { is_word } else { for_prism });
        for choice in export.choices() {
            let name = name_of(choice).map(|name| format!(" {name}")).unwrap_or_default();
            for next in export.successors(choice) {
                writeln!(
                    out,
                    "{} {} {}{name}",
                    self.source(choice),
                    next.target,
                    export.probability(next.bounds, ",")
                )?;
            }
        }
        Ok(())
    }

    fn states(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "# States\n(s)")?;
        (0..self.export.model.state_count()).try_for_each(|state| writeln!(out, "{state}:({state})"))
    }

    fn labels(&self, out: &mut dyn Write) -> io::Result<()> {
        let (names, borne) = self.export.labels();
        if self.storm {
            writeln!(out, "#DECLARATION\n{}\n#END", names.join(" "))?;
        } else {
            let declared: Vec<_> =
                names.iter().zip(0..).map(|(name, number)| format!("{number}=\"{name}\"")).collect();
            writeln!(out, "# Labels\n{}", declared.join(" "))?;
        }
        for (state, labels) in borne {
            write!(out, "{state}{}", if self.storm { "" } else { ":" })?;
            for label in labels {
                if self.storm { write!(out, " {}", names[label]) } else { write!(out, " {label}") }?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn state_rewards(&self, out: &mut dyn Write) -> io::Result<()> {
        let states = self.export.model.state_count();
        let paying = || (0..states).filter(|&state| self.state_payoff(state) != 0.0);
        if !self.storm {
            writeln!(out, "# Reward structure \"{}\"\n# State rewards", self.export.reward_name())?;
            writeln!(out, "{states} {}", paying().count())?;
        }
        paying().try_for_each(|state| writeln!(out, "{state} {}", Number(self.state_payoff(state))))
    }

    fn transition_rewards(&self, out: &mut dyn Write) -> io::Result<()> {
        let export = &self.export;
        let paying = || {
            let all =
                export.choices().flat_map(|choice| export.successors(choice).map(move |next| (choice, next)));
            all.filter(|(_, next)| next.payoff != 0.0)
        };
        if !self.storm {
            writeln!(out, "# Reward structure \"{}\"\n# Transition rewards", export.reward_name())?;
            self.counts(out, paying().count())?;
        }
        paying().try_for_each(|(choice, next)| {
            writeln!(out, "{} {} {}", self.source(choice), next.target, Number(next.payoff))
        })
    }
}

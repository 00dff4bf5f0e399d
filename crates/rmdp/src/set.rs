//! The options that say what nature may do.

use std::path::PathBuf;
use std::sync::Arc;

use rmdp_core::model::{Geometry, Metric};
use rmdp_core::sets::{Ball, CarriedSet, Family, Nominal, Radius, SRectangular, Support};
use rmdp_core::{Model, UncertaintySet};

use crate::Mistake::{Inapplicable, Missing, OutOfRange};
use crate::error::Error;
use crate::message;
use crate::set_choice::{Rectangularity, SetChoice};
use crate::setting::{COORDINATES, OPTIMISTIC, ORDER, RECTANGULAR, SET, SUPPORT};

/// What nature may do.
#[derive(Clone, Debug, Default)]
pub struct SetOptions {
    /// The set. The default is the one that the model carries, or else none.
    pub choice: Option<SetChoice>,
    /// Where contamination, total variation and Wasserstein sets may move mass. The default is any state, but the
    /// listed successors for reachability and totals.
    pub support: Option<Support>,
    /// Whether a state's actions share the radius of a total variation, KL or chi-square ball.
    pub rectangular: Option<Rectangularity>,
    /// The order of the Wasserstein distance. The default is 1.
    pub order: Option<f64>,
    /// A table with a point for each state, for that distance.
    pub coordinates: Option<PathBuf>,
    /// Makes every transition pay its row's expected nominal cost.
    pub expected_costs: bool,
    /// Lets nature help, for the best case in place of the worst.
    pub optimistic: bool,
}

impl SetOptions {
    /// Checks the options against the set that they name. With none named, that waits for the file.
    ///
    /// # Errors
    /// If an option is out of range, or does not apply to the set.
    pub fn check(&self) -> Result<(), Error> {
        match self.choice {
            None => Ok(()),
            Some(SetChoice::Nominal) => self.check_nominal(),
            Some(SetChoice::Interval | SetChoice::Own(..)) => self.check_applies(None),
            Some(SetChoice::Ball(family, radius)) => {
                self.check_applies(Some(family))?;
                // Each set knows its own ranges, and one point is geometry enough to ask it.
                let ball =
                    self.ball(family, radius.into(), Geometry::new(1, vec![0.0], Metric::Euclidean).ok());
                let refusal =
                    |error: String| OutOfRange.error(message!("{}: {}", SET.to(family.name()), error));
                ball.build().map(drop).map_err(|error| refusal(error.to_string()))
            }
        }
    }

    /// The set around `model`, and a description of it.
    pub(crate) fn build(
        &self,
        model: &Model,
        carried: Option<CarriedSet>,
    ) -> Result<(Arc<dyn UncertaintySet>, String), Error> {
        let (family, radius, size) = match (&self.choice, carried) {
            (Some(SetChoice::Nominal), _) | (None, None) => {
                self.check_nominal()?;
                return Ok((Arc::new(Nominal), "nominal".into()));
            }
            (Some(SetChoice::Own(name, set)), _) => return Ok((set.clone(), name.clone())),
            (&Some(SetChoice::Ball(family, radius)), _) => (family, radius.into(), format!(":{radius:?}")),
            (None, Some(CarriedSet::Radii { family, radii })) => {
                self.check_applies(Some(family))?;
                (family, radii.into(), " with the file's radii".into())
            }
            (None, Some(carried)) | (Some(SetChoice::Interval), Some(carried @ CarriedSet::Interval(_))) => {
                self.check_applies(None)?;
                let name = carried.name().into();
                return Ok((carried.build(model)?.into(), name));
            }
            (Some(SetChoice::Interval), _) => {
                let needs = message!("{} needs a model with 'lower' and 'upper' columns", SET.to("interval"));
                return Err(Inapplicable.error(needs));
            }
        };
        let order = self.order.map_or(String::new(), |order| format!(", order {order}"));
        let support = match self.support.unwrap_or_default() {
            _ if !family.can_leave_listed() => "",
            Support::Full => ", full support",
            Support::Listed => ", listed support",
        };
        let shared = if self.shares_radius() { ", s-rectangular" } else { "" };
        let set: Arc<dyn UncertaintySet> = match radius {
            Radius::Uniform(radius) if self.shares_radius() => Arc::new(self.shared_ball(family, radius)?),
            _ => {
                let geometry = (family == Family::Wasserstein).then(|| self.geometry(model)).transpose()?;
                self.ball(family, radius, geometry).build()?.into()
            }
        };
        Ok((set, format!("{}{size}{order}{support}{shared}", family.name())))
    }

    fn ball(&self, family: Family, radius: Radius, geometry: Option<Geometry>) -> Ball {
        Ball {
            family,
            radius,
            geometry,
            support: self.support.unwrap_or_default(),
            order: self.order.unwrap_or(1.0),
        }
    }

    /// The family of the ball that the options name, if they name one.
    pub(crate) fn family(&self) -> Option<Family> {
        if let Some(SetChoice::Ball(family, _)) = self.choice { Some(family) } else { None }
    }

    pub(crate) fn shares_radius(&self) -> bool {
        self.rectangular == Some(Rectangularity::State)
    }

    fn shared_ball(&self, family: Family, radius: f64) -> Result<SRectangular, Error> {
        Ok(match family {
            Family::TotalVariation => {
                SRectangular::total_variation(radius, self.support.unwrap_or_default())?
            }
            Family::KullbackLeibler => SRectangular::kullback_leibler(radius)?,
            Family::ChiSquare => SRectangular::chi_square(radius)?,
            _ => return Err(cannot_share()),
        })
    }

    fn geometry(&self, model: &Model) -> Result<Geometry, Error> {
        match &self.coordinates {
            Some(path) => Ok(rmdp_io::read_coordinates(path, model)?),
            None => model.geometry().ok_or_else(|| {
                Missing.error(message!(
                    "a wasserstein set needs distances between named states: give {}",
                    COORDINATES
                ))
            }),
        }
    }

    fn check_nominal(&self) -> Result<(), Error> {
        let given = [
            (OPTIMISTIC, self.optimistic),
            (SUPPORT, self.support.is_some()),
            (RECTANGULAR, self.rectangular.is_some()),
        ];
        for (setting, is_given) in given {
            Missing.unless(!is_given, message!("{} needs an uncertainty set: give {}", setting, SET))?;
        }
        self.check_applies(None)
    }

    fn check_applies(&self, family: Option<Family>) -> Result<(), Error> {
        let can_share = matches!(
            self.family(),
            Some(Family::TotalVariation | Family::KullbackLeibler | Family::ChiSquare)
        );
        if self.shares_radius() && !can_share {
            return Err(cannot_share());
        }
        for (setting, is_given) in [(ORDER, self.order.is_some()), (COORDINATES, self.coordinates.is_some())]
        {
            let applies = !is_given || family == Some(Family::Wasserstein);
            Inapplicable.unless(applies, message!("{} applies only to a wasserstein set", setting))?;
        }
        Inapplicable.unless(
            self.support != Some(Support::Full) || family.is_some_and(Family::can_leave_listed),
            message!("{} applies only to contamination, tv and wasserstein sets", SUPPORT.to("full")),
        )
    }
}

fn cannot_share() -> Error {
    Inapplicable.error(message!(
        "{} needs one radius to share: that of a tv, l1, kl or chi2 set",
        RECTANGULAR.to("s")
    ))
}

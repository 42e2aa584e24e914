//! Each kind of outcome's tables, figures and report.

use priorly::Tensor;
use priorly::plot::{
    CalibrationView, ComparisonView, Figure, GridView, PredictionView, RateView, Report, SampleView,
    TailView, Text, View, mode_text,
};
use priorly_cli::results::findings_text;

use crate::errors::{Result, bad_input};
use crate::model::Description;
use crate::outcome::Kind;

type Data = [(String, Tensor)];

impl Kind {
    fn view<'a>(&'a self, data: &'a Data) -> Result<Box<dyn View + 'a>> {
        Ok(match self {
            Kind::Fit(fit) => Box::new(SampleView::of(fit)),
            Kind::Prediction(prediction) => Box::new(PredictionView::new(prediction, data)),
            Kind::Grid(fit) => Box::new(GridView::new(fit)),
            Kind::Rate(own) => Box::new(RateView::new(&own.1, &own.0).with_warnings(&own.2)),
            Kind::Tail(own) => Box::new(TailView::new(&own.1, &own.2, &own.0)),
            Kind::Comparison(own) => Box::new(ComparisonView(own)),
            Kind::Check(own) => Box::new(CalibrationView(
                own.1.as_ref().ok_or_else(|| bad_input("only a check with calibrate= has figures"))?,
            )),
            Kind::Mode(_) => return Err(bad_input("this result has no figures")),
        })
    }

    pub(crate) fn text(&self) -> Result<Text> {
        Ok(match self {
            Kind::Mode(optimum) => mode_text(optimum),
            Kind::Check(own) => Text::default().paragraph(findings_text(&own.0, own.1.as_ref(), own.2)),
            _ => self.view(&[])?.text(),
        })
    }

    /// The figure of this `kind`, or else the main one, of the variables that have these `names`.
    pub(crate) fn figure(&self, kind: &str, names: &[&str], data: &Data) -> Result<Figure> {
        Ok(match (self, kind) {
            (Kind::Fit(fit), _) => {
                let view =
                    if names.is_empty() { SampleView::of(fit) } else { SampleView::of(fit).only(names)? };
                match kind {
                    "histograms" => view.histograms(),
                    "ranks" => view.ranks(),
                    "forest" => view.forest(),
                    "pairs" => view.pairs().ok_or_else(|| bad_input("pairs need two variables or more"))?,
                    "energy" => view.energy().ok_or_else(|| bad_input("only NUTS has an energy"))?,
                    _ => view.figure()?,
                }
            }
            (Kind::Prediction(prediction), "distributions") => {
                PredictionView::new(prediction, data).distributions()
            }
            (Kind::Grid(fit), "marginals") => GridView::new(fit).marginals(),
            (Kind::Grid(fit), "joint") => GridView::new(fit).joint(names)?,
            (Kind::Rate(own), "beliefs") => RateView::new(&own.1, &own.0).beliefs()?.into(),
            (Kind::Rate(own), "forecasts") => RateView::new(&own.1, &own.0).forecasts().into(),
            (Kind::Rate(own), "fan") => RateView::new(&own.1, &own.0).fan()?.into(),
            (Kind::Tail(own), "exponents") => TailView::new(&own.1, &own.2, &own.0).exponents().into(),
            _ => self.view(data)?.figure()?,
        })
    }

    pub(crate) fn report(&self, model: Option<Description>, data: &Data) -> Result<Report> {
        Ok(match (self, model) {
            (Kind::Fit(fit), Some(model)) => {
                SampleView::of(fit).with_model(&model.closed(fit.seed)?).report()?
            }
            _ => self.view(data)?.report()?,
        })
    }
}

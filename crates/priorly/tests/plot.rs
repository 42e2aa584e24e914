//! Figures and reports, on the inputs that are hard to show.

use priorly::distributions::{cauchy, gamma, normal};
use priorly::plot::{self, Figure, GridView, Plot, RateView, SampleView, TailView, View};
use priorly::tail::{Family, Sizes};
use priorly::{
    Column, Data, Draws, GridSettings, Infer, Model, Pmf, Rng, Role, Settings, StanProgram, Summary,
    linspace, rate, tail,
};
use rand::{RngExt, SeedableRng};

/// The text of each label in some SVG, in order.
fn labels(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| line.strip_suffix("</text>")?.rsplit('>').next()).collect()
}

fn svg(plot: Plot) -> String {
    Figure::from(plot).svg()
}

/// Draws of these variables, from a function of the variable's place, the chain and an even random number.
fn draws(
    names: &[String],
    chains: usize,
    len: usize,
    value: impl Fn(usize, usize, f64) -> f64,
) -> (Draws, Summary) {
    let (mut rng, columns) = (
        Rng::seed_from_u64(1),
        names.iter().map(|name| Column { name: name.clone(), role: Role::Parameter }),
    );
    let chain =
        |chain| (0..len * names.len()).map(|place| value(place % names.len(), chain, rng.random())).collect();
    let draws = Draws::new(Vec::new(), columns.collect(), (0..chains).map(chain).collect());
    let summary = Summary::of(&draws, Some(1)).unwrap();
    (draws, summary)
}

#[track_caller]
fn assert_is_drawn(view: &dyn View) -> String {
    let html = view.report().unwrap().html();
    let mut marks =
        html.lines().filter(|line| ["<path", "<g "].iter().any(|start| line.starts_with(start))).peekable();
    assert!(marks.peek().is_some() && marks.all(|line| !line.contains("NaN") && !line.contains("inf")));
    assert!(!view.text().to_string().is_empty() && view.figure().unwrap().png().starts_with(b"\x89PNG"));
    html
}

#[test]
fn awkward_draws_are_drawn() {
    let names = ["constant", "outlier", "東京_σ", "undefined", "vast", "tiny"].map(str::to_owned);
    let value = |place: usize, _, even: f64| {
        let rarely = |value: f64| if even > 0.998 { value } else { even };
        [
            2.5,
            rarely(1e12),
            even.round(),
            if even > 0.5 { f64::NAN } else { rarely(f64::INFINITY) },
            (2.0 * even - 1.0) * f64::MAX,
            even * 1e-320,
        ][place]
    };
    for (chains, len) in [(1, 1), (2, 3), (40, 10), (4, 200)] {
        let (draws, summary) = draws(&names, chains, len, value);
        let view = SampleView::new(&draws, &summary);
        let html = assert_is_drawn(&view) + &view.forest().svg();
        assert!(names.iter().all(|name| labels(&html).contains(&name.as_str())));
    }
}

#[test]
fn an_outlier_is_named_and_does_not_squash_a_histogram() {
    let sample = [linspace(0.0, 1.0, 999), vec![3e12, f64::NAN]].concat();
    let svg = svg(plot::histogram("x", &sample));
    assert!(
        ["0.2", "0.8", "Not shown: 1 higher, up to 3.00e12; 1 not finite"]
            .iter()
            .all(|own| labels(&svg).contains(own)),
        "{svg}"
    );
    assert!(labels(&self::svg(plot::histogram("nothing", &[]))).contains(&"nothing"));
}

#[test]
fn of_thousands_of_variables_the_worst_mixing_come_first() {
    let elements = (1..=3000).map(|index| format!("z[{index}]"));
    let names: Vec<String> =
        ["mu".to_owned()].into_iter().chain(elements).chain(["tau".to_owned()]).collect();
    let shift =
        |place: usize| [(1234, 2.0), (77, 0.3)].iter().find(|own| own.0 == place).map_or(0.0, |own| own.1);
    let (draws, summary) = draws(&names, 4, 100, |place, chain, even| even + chain as f64 * shift(place));
    let view = SampleView::new(&draws, &summary);
    let (figure, html) = (view.figure().unwrap().svg(), view.report().unwrap().html());

    let mut shown: Vec<&str> =
        labels(&figure).into_iter().filter(|own| names.iter().any(|name| name == own)).collect();
    shown.dedup();
    assert!(
        shown.len() == 6
            && shown[..2] == ["z[1234]", "z[77]"]
            && shown.contains(&"mu")
            && shown.contains(&"tau"),
        "{shown:?}"
    );
    let rows: Vec<&str> =
        html.split("<tr><td class=name>").skip(1).map(|row| row.split('<').next().unwrap()).collect();
    assert!(rows.len() <= 30 && rows[..2] == shown[..2] && rows.contains(&"tau"), "{rows:?}");
    assert!(html.contains("of 3,002 variables, the worst-mixing first") && html.len() < 2_000_000);

    let named = view.clone().only(&["z[5]", "mu"]).unwrap().histograms().svg();
    assert!(labels(&named).contains(&"z[5]") && !labels(&named).contains(&"tau"));
    assert!(view.only(&["tao"]).err().unwrap().to_string().contains("`tau`"));
}

#[test]
fn a_report_counts_the_data_that_its_predictions_cover() {
    let text =
        "data { vector[20] y; } parameters { real mu; } model { mu ~ normal(0, 0.01); y ~ normal(mu, 1); }";
    // The 90% interval is ±1.645, which holds all but three.
    let data = Data::new().with("y", [linspace(-1.0, 1.0, 17), vec![-3.0, 2.5, 4.0]].concat());
    for generated in
        ["", "generated quantities { array[20] real y_rep = normal_rng(rep_vector(mu, 20), 1); }"]
    {
        let model = StanProgram::parse("m", &format!("{text}{generated}")).unwrap().bind(&data, 1).unwrap();
        let fit = model.sample(&Settings::seeded(1)).unwrap();
        assert!(
            assert_is_drawn(&SampleView::of(&fit).with_model(&model))
                .contains("17 of 20 are within their intervals")
        );
    }
}

#[test]
fn a_grid_s_heavy_tail_or_single_point_is_drawn() {
    let mut model = Model::new();
    model.param("x", cauchy(0, 1)).unwrap();
    let fit = model.grid(&GridSettings::default()).unwrap();
    // Its 100 cells span ±3,183, and in those its density would seem to be under 0.01, where it peaks at 1 / π.
    let html = assert_is_drawn(&GridView::new(&fit));
    assert!(labels(&html).contains(&"0.25") && !html.contains("1,000"), "{:?}", labels(&html));

    model.param("y", normal(0, 1)).unwrap();
    for points in [1, 2, 30] {
        let ranges = GridSettings::default().range("x", 1.0, points as f64, points).range("y", 0.5, 0.5, 1);
        assert_is_drawn(&GridView::new(&model.grid(&ranges).unwrap()));
    }
    assert!(GridView::new(&fit).joint(&["x", "z"]).unwrap_err().to_string().contains("`z`"));
}

#[test]
fn extreme_rates_are_drawn() {
    for (shape, rate, count, horizon) in
        [(1e-3, 1e-3, 0, 1.0), (1.3, 1.0, 2, 0.0), (1e9, 1e9, 0, 1.0), (2.0, 1.0, 100_000, 1.0)]
    {
        let prior = rate::Belief::new(shape, rate).unwrap();
        let question =
            rate::Question { count, horizon: Some(horizon), ..rate::Question::new(prior, 1.0, 1.0) };
        assert_is_drawn(&RateView::new(&question, &question.answer().unwrap()));
    }
}

#[test]
fn a_density_needs_valid_arguments_and_a_grid_s_curve_is_one() {
    assert!(plot::density(&normal(0, -1), &[0.0]).unwrap_err().to_string().contains("-1"));
    let (xs, empty) = (linspace(0.0, 40.0, 401), || Plot::new("x", "y").y_range(0.0, 0.3));
    let on_grid = Pmf::from_density(&gamma(4, 1), xs.clone()).unwrap();
    let exact = plot::Series::line(xs.iter().map(|&x| (x, x.powi(3) * (-x).exp() / 6.0)));
    let path =
        |series| svg(empty().with(series)).lines().find(|line| line.contains("#0072b2")).unwrap().to_owned();
    assert_eq!(
        [path(plot::density(&gamma(4, 1), &xs).unwrap()), path(plot::curve(&on_grid))],
        [path(exact.clone()), path(exact)]
    );
}

#[test]
fn a_power_law_s_band_is_its_closed_form() {
    let values: Vec<f64> = (0..99).map(|rank| ((f64::from(rank) + 0.5) / 99.0).powf(-1.0 / 1.5)).collect();
    let question = tail::Question {
        xmin: Some(1.0),
        bootstrap: 0,
        families: vec![Family::PowerLaw],
        ..tail::Question::default()
    };
    let answer = question.answer(&Sizes::from_values(values.clone()).unwrap()).unwrap();
    // α − 1 is Gamma(100, 1 + Σ ln x). These are half the quantiles of χ² with 200 degrees of freedom, from tables.
    let slopes =
        [233.994, 199.334, 168.279].map(|own| own / 2.0 / (1.0 + values.iter().map(|x| x.ln()).sum::<f64>()));
    let band = answer.tail[Family::PowerLaw].band(1000.0).unwrap();
    assert!(band.len() > 20 && band[0].0 == 1.0 && band[band.len() - 1].0 > 999.0);
    for (size, shares) in &band[1..] {
        assert!(
            shares
                .iter()
                .zip(slopes)
                .all(|(share, slope)| (share.ln() / size.ln() / slope + 1.0).abs() < 0.005),
            "{shares:?} at {size}"
        );
    }
}

#[test]
fn each_family_s_band_holds_its_chance_of_exceeding() {
    let counts =
        [(256.0, 4578.0), (512.0, 2150.0), (1024.0, 872.0), (2048.0, 286.0), (4096.0, 84.0), (8192.0, 22.0)];
    let small = [(1.0, 600.0), (2.0, 150.0), (3.0, 70.0), (4.0, 30.0), (6.0, 20.0), (9.0, 9.0), (15.0, 3.0)];
    let cases = [
        (Sizes::from_at_least(counts), 256.0, None, 3000.0),
        (Sizes::from_frequencies(small), 1.0, Some(12.0), 5.0),
    ];
    for (sizes, xmin, xmax, size) in cases {
        let question = tail::Question {
            xmin: Some(xmin),
            xmax,
            exceed: Some(size),
            bootstrap: 0,
            ..tail::Question::default()
        };
        let (sizes, answer) = sizes.and_then(|sizes| Ok((sizes.clone(), question.answer(&sizes)?))).unwrap();
        for fit in &answer.tail.fits {
            let (at, [low, median, high]) = fit.band(size).unwrap().pop().unwrap();
            let share = (fit.exceed.unwrap().one * sizes.count() as f64 - answer.above_xmax as f64)
                / answer.tail.count as f64;
            assert!(
                at == size && (share - median).abs() < 0.1 * (high - low),
                "{}: {share} in {low}, {median}, {high}",
                fit.family
            );
        }
        assert_is_drawn(&TailView::new(&question, &sizes, &answer));
    }
}

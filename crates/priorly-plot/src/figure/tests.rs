//! Whatever a figure is given, its marks stay on the page and its labels stay apart.

use proptest::prelude::*;

use super::*;
use crate::font;
use crate::scene::{Anchor, Label, Mark};
use crate::series::{Point, Series};

/// The corners of a label's ink, from its shaped glyphs and not from the widths that the layout used.
fn bounds(Label { text, at: [x, y], anchor, size, is_turned }: &Label) -> [Point; 2] {
    let length = f64::from(font::shape(text).1) * size / f64::from(font::FACE.units_per_em());
    let before = match anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => length / 2.0,
        Anchor::End => length,
    };
    let (rise, fall) = (0.85 * size, 0.22 * size);
    match is_turned {
        true => [[x - rise, y + before - length], [x + fall, y + before]],
        false => [[x - before, y - rise], [x - before + length, y + fall]],
    }
}

fn number() -> impl Strategy<Value = f64> {
    let awkward = vec![0.0, 1.0, 1e9, 1e9 + 1e-5, 1e-310, f64::MAX, f64::MIN, f64::NAN, f64::INFINITY];
    prop_oneof![4 => -10.0..1e3, 1 => prop::num::f64::NORMAL, 2 => prop::sample::select(awkward)]
}

fn words() -> impl Strategy<Value = String> {
    let characters = prop::sample::select("aW1 _[<&\n\0σЖ東京سعرש😀".chars().collect::<Vec<_>>());
    prop_oneof![Just(0..6), Just(0..200)]
        .prop_flat_map(move |length| prop::collection::vec(characters.clone(), length))
        .prop_map(String::from_iter)
}

fn series() -> impl Strategy<Value = Series> {
    (0..7, prop::collection::vec((number(), number()), 0..5), words()).prop_map(|(kind, points, label)| {
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
        let series = match kind {
            0 => Series::line(points),
            1 => Series::dots(points),
            2 => Series::bars(points),
            3 => Series::band(points.into_iter().map(|(x, y)| (x, y, 2.0 * y))),
            4 => Series::region(&xs, &ys, &ys.repeat(xs.len()), 1.0),
            5 => Series::vertical(xs.iter().sum()),
            _ => Series::horizontal(ys.iter().sum()).dashed(),
        };
        series.label(label)
    })
}

fn plot() -> impl Strategy<Value = Plot> {
    let parts = (prop::collection::vec(series(), 0..3), prop::collection::vec(words(), 4..30));
    (parts, prop::collection::vec(0..7, 0..3), number(), number()).prop_map(
        |((series, texts), options, a, b)| {
            let plot = Plot::new(&texts[0], &texts[1]).title(&texts[2]).note(&texts[3]).with_all(series);
            options.into_iter().fold(plot, |plot, option| match option {
                0 => plot.log_x(),
                1 => plot.log_y(),
                2 => plot.x_range(a, b),
                3 => plot.y_range(a, b),
                4 => plot.x_names(&texts),
                5 => plot.y_names(&texts),
                _ => plot.height(a.min(500.0)),
            })
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn nothing_overlaps_or_leaves_the_page(plots in prop::collection::vec(plot(), 0..4), columns in 0..4usize, title in words()) {
        let Scene { size, items } = Figure::grid(columns, plots).title(title).scene();
        let mut boxes: Vec<(&str, [Point; 2])> = Vec::new();
        for item in &items {
            let points = match &item.mark {
                Mark::Lines { lines, .. } | Mark::Rings(lines) => lines.concat(),
                Mark::Dots { centres, .. } => centres.clone(),
                Mark::Label(label) => {
                    let own = bounds(label);
                    for (text, other) in &boxes {
                        let is_apart = (0..2).any(|k| own[1][k] <= other[0][k] || other[1][k] <= own[0][k]);
                        prop_assert!(is_apart, "{text:?} and {:?} overlap", label.text);
                    }
                    boxes.push((&label.text, own));
                    own.to_vec()
                }
            };
            for point in points {
                prop_assert!((0..2).all(|k| (0.0..=size[k]).contains(&point[k])), "{point:?} is off the page");
            }
        }
    }
}

#[test]
fn a_png_has_each_mark_where_its_data_put_it() {
    let plot =
        Plot::new("", "").x_range(-0.5, 1.5).y_range(0.0, 4.0).with(Series::bars([(0.0, 1.0), (1.0, 3.0)]));
    let image = tiny_skia::Pixmap::decode_png(&Figure::from(plot).png()).unwrap();
    let height_at = |x: u32| (0..image.height()).filter(|&y| image.pixel(x, y).unwrap().red() == 0).count();
    // The frame is 320 pixels high, and a PNG has twice as many.
    assert_eq!([1, 3].map(|quarter| height_at(quarter * image.width() / 4).div_ceil(4)), [40, 120]);
}

#[test]
fn a_png_has_its_own_glyph_for_each_character_of_any_script() {
    let png = |name: &str| Figure::from(Plot::new(name, "")).png();
    // A font's box for what it lacks would be the same for both.
    for [one, other] in [["東", "京"], ["한", "글"], ["क", "ख"], ["σ", "Ж"], ["س", "ש"]] {
        assert!(png(one) != png(other), "{one} looks like {other}");
    }
}

#[test]
fn hebrew_runs_from_right_to_left() {
    let id = |(glyph, _): &(font::Glyph, _)| if let font::Glyph::Own(id) = glyph { Some(*id) } else { None };
    let shaped: Vec<_> = font::shape("aאב").0.iter().map(id).collect();
    assert_eq!(shaped, ['a', 'ב', 'א'].map(|character| font::FACE.glyph_index(character)));
}

//! Paints a scene as PNG.

use rustybuzz::ttf_parser::OutlineBuilder;
use tiny_skia::{
    Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, StrokeDash, Transform,
};
use unifont_bitmap::Unifont;

use crate::font::{FACE, Glyph, shape};
use crate::scene::{Anchor, DASHES, Item, Label, Mark, Scene};
use crate::series::Point;

const ZOOM: f64 = 2.0;
/// A larger image is scaled down to this many pixels.
const MOST_PIXELS: f64 = 1e8;
/// Unifont's glyphs are this many dots high, of which two are below the baseline.
const DOTS: usize = 16;

/// Gathers glyphs into one path, in the font's units.
struct Pen {
    path: PathBuilder,
    origin: [f32; 2],
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.origin[0] + x, self.origin[1] + y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.origin[0] + x, self.origin[1] + y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [across, up] = self.origin;
        self.path.quad_to(across + x1, up + y1, across + x, up + y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [across, up] = self.origin;
        self.path.cubic_to(across + x1, up + y1, across + x2, up + y2, across + x, up + y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

impl Pen {
    fn borrow(&mut self, character: char, unifont: &mut Unifont) {
        let bitmap = unifont.load_bitmap(character.into());
        let (bytes, dot) = (bitmap.get_bytes(), FACE.units_per_em() as f32 / DOTS as f32);
        let columns = 8 * bytes.len() / DOTS;
        for bit in (0..8 * bytes.len()).filter(|bit| bytes[bit / 8] & (0x80 >> (bit % 8)) != 0) {
            let (x, y) = ((bit % columns + (DOTS - columns) / 2) as f32, 13.0 - (bit / columns) as f32);
            if let Some(square) =
                Rect::from_xywh(self.origin[0] + x * dot, self.origin[1] + y * dot, dot, dot)
            {
                self.path.push_rect(square);
            }
        }
    }
}

fn lettering(
    Label { text, at, anchor, size, is_turned }: &Label,
    unifont: &mut Option<Unifont>,
) -> Option<Path> {
    let ((glyphs, width), mut pen) = (shape(text), Pen { path: PathBuilder::new(), origin: [0.0; 2] });
    let start = match anchor {
        Anchor::Start => 0,
        Anchor::Middle => -width / 2,
        Anchor::End => -width,
    };
    for (glyph, [x, y]) in glyphs {
        pen.origin = [(start + x) as f32, y as f32];
        match glyph {
            Glyph::Own(id) => drop(FACE.outline_glyph(id, &mut pen)),
            Glyph::Borrowed(character) => pen.borrow(character, unifont.get_or_insert_with(Unifont::open)),
        }
    }
    let scale = *size as f32 / FACE.units_per_em() as f32;
    let turned = Transform::from_scale(scale, -scale).post_rotate(if *is_turned { -90.0 } else { 0.0 });
    pen.path.finish()?.transform(turned.post_translate(at[0] as f32, at[1] as f32))
}

fn path(lines: &[Vec<Point>]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (first, rest) in lines.iter().filter_map(|line| line.split_first()) {
        path.move_to(first[0] as f32, first[1] as f32);
        rest.iter().for_each(|&[x, y]| path.line_to(x as f32, y as f32));
    }
    path.finish()
}

pub(crate) fn write(Scene { size, items }: &Scene) -> Vec<u8> {
    let zoom = ZOOM.min((MOST_PIXELS / (size[0] * size[1])).sqrt());
    let [width, height] = size.map(|own| (own * zoom).ceil() as u32);
    let (mut image, mut unifont) = (Pixmap::new(width, height).expect("a figure has a margin"), None);
    let zoom = Transform::from_scale(zoom as f32, zoom as f32);
    image.fill(Color::WHITE);
    for Item { mark, colour, opacity } in items {
        let mut paint = Paint::default();
        paint.set_color_rgba8(colour.0, colour.1, colour.2, (255.0 * opacity).round() as u8);
        let filled: Vec<Option<Path>> = match mark {
            Mark::Lines { lines, width, is_dashed } => {
                let dash = is_dashed.then(|| StrokeDash::new(DASHES.to_vec(), 0.0)).flatten();
                let stroke =
                    Stroke { width: *width as f32, line_join: LineJoin::Round, dash, ..Stroke::default() };
                path(lines).iter().for_each(|path| image.stroke_path(path, &paint, &stroke, zoom, None));
                continue;
            }
            Mark::Rings(rings) => vec![path(rings)],
            Mark::Dots { centres, radius } => centres
                .iter()
                .map(|&[x, y]| PathBuilder::from_circle(x as f32, y as f32, *radius as f32))
                .collect(),
            Mark::Label(label) => vec![lettering(label, &mut unifont)],
        };
        filled.iter().flatten().for_each(|path| image.fill_path(path, &paint, FillRule::Winding, zoom, None));
    }
    image.encode_png().expect("an image in memory can be encoded")
}

//! Measures and outlines text in the fonts that are built in: DejaVu Sans, and Unifont for what that lacks.

use std::sync::LazyLock;

use rustybuzz::ttf_parser::GlyphId;
use rustybuzz::{Direction, Face, UnicodeBuffer};
use unicode_bidi::{Level, ParagraphBidiInfo};

/// No label has room for more characters than this.
const MOST_CHARACTERS: usize = 400;

pub(crate) static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::from_slice(dejavu::sans::regular(), 0).expect("the built-in font is valid"));

pub(crate) enum Glyph {
    Own(GlyphId),
    /// A character that DejaVu Sans lacks. It gets a square of the type's size.
    Borrowed(char),
}

/// Each glyph from left to right with its origin, and then their whole width, all in the font's units.
pub(crate) fn shape(text: &str) -> (Vec<(Glyph, [i32; 2])>, i32) {
    let (mut glyphs, mut pen) = (Vec::new(), 0);
    if text.is_empty() {
        return (glyphs, pen);
    }
    let (levels, runs) = ParagraphBidiInfo::new(text, Some(Level::ltr())).visual_runs(0..text.len());
    for run in runs {
        let mut buffer = UnicodeBuffer::new();
        buffer.set_direction(if levels[run.start].is_rtl() {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.set_cluster_level(rustybuzz::BufferClusterLevel::Characters);
        let part = &text[run];
        buffer.push_str(part);
        let shaped = rustybuzz::shape(&FACE, &[], buffer);
        for (info, place) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let missing = part[info.cluster as usize..].chars().next().filter(|_| info.glyph_id == 0);
            let glyph = missing.map_or(Glyph::Own(GlyphId(info.glyph_id as u16)), Glyph::Borrowed);
            glyphs.push((glyph, [pen + place.x_offset, place.y_offset]));
            pen += if missing.is_some() { FACE.units_per_em() } else { place.x_advance };
        }
    }
    (glyphs, pen)
}

/// A character's width without kerning or joining, which only narrow it.
fn advance(character: char, size: f64) -> f64 {
    let units = FACE.glyph_index(character).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    units.map_or(size, |units| size * f64::from(units) / f64::from(FACE.units_per_em()))
}

/// The room that a line needs. DejaVu Sans is wide, so a viewer of SVG that puts another font in its place needs no more.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(|character| advance(character, size)).sum()
}

/// The text on one line, with its middle left out if need be, since names differ most at their ends.
pub(crate) fn shortened(text: &str, size: f64, room: f64) -> String {
    let characters: Vec<char> = text.chars().map(|own| if own.is_control() { ' ' } else { own }).collect();
    let whole = String::from_iter(&characters);
    if characters.len() <= MOST_CHARACTERS && width(&whole, size) <= room {
        return whole;
    }
    let count = |characters: &mut dyn Iterator<Item = &char>| {
        let mut left = (room - advance('…', size)) / 2.0;
        let fits = |own: &&char| {
            left -= advance(**own, size);
            left >= 0.0
        };
        characters.take(MOST_CHARACTERS / 2).take_while(fits).count()
    };
    let (head, tail) = (count(&mut characters.iter()), count(&mut characters.iter().rev()));
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// The text on at most three lines, broken at its spaces.
pub(crate) fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == 3;
        match lines.last_mut() {
            Some(line) if is_last || width(line, size) + advance(' ', size) + width(word, size) <= room => {
                line.extend([" ", word])
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shortened(line, size, room)).collect()
}

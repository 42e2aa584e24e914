//! The colours of every figure.

use std::fmt;

/// Red, green and blue. The named ones are from Okabe and Ito's palette, which colour-blind readers can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u8, pub u8, pub u8);

impl Colour {
    /// For the main result.
    pub const BLUE: Colour = Colour(0x00, 0x72, 0xb2);
    /// For what it is compared with.
    pub const ORANGE: Colour = Colour(0xe6, 0x9f, 0x00);
    /// For trouble.
    pub const RED: Colour = Colour(0xd5, 0x5e, 0x00);
    /// For the background, such as a prior.
    pub const GREY: Colour = Colour(0x8c, 0x8c, 0x8c);
    /// For data.
    pub const BLACK: Colour = Colour(0x22, 0x22, 0x22);
    pub(crate) const DIM: Colour = Colour(0x55, 0x55, 0x55);
    pub(crate) const GRID: Colour = Colour(0xe8, 0xe8, 0xe8);

    /// The colour of the series at this place, from 0. There are eight, and then they repeat.
    pub fn nth(place: usize) -> Colour {
        const ALL: [Colour; 8] = [
            Colour::BLUE,
            Colour::ORANGE,
            Colour(0x00, 0x9e, 0x73),
            Colour(0xcc, 0x79, 0xa7),
            Colour(0x56, 0xb4, 0xe9),
            Colour::RED,
            Colour::BLACK,
            Colour::GREY,
        ];
        ALL[place % ALL.len()]
    }

    /// This colour, `share` of the way to white.
    pub fn paler(self, share: f64) -> Colour {
        let mix = |own: u8| (f64::from(own) + share * f64::from(255 - own)).round() as u8;
        Colour(mix(self.0), mix(self.1), mix(self.2))
    }
}

/// As in CSS.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

use gaussmap_core::Model;

/// A unit of length that CAD files can state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// As a model's `units` spells it.
    pub symbol: &'static str,
    /// Its length.
    pub metres: f64,
    pub(crate) step: Definition,
    /// The value of DXF's `$INSUNITS`.
    pub(crate) dxf: u8,
}

/// How ISO 10303-41 defines a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Definition {
    /// By this prefix to the metre.
    Prefix(&'static str),
    /// By this name, and its length in millimetres.
    Conversion(&'static str),
}

impl Unit {
    /// Every unit that is known.
    pub const ALL: [Self; 7] = [
        Unit::METRE,
        Unit { symbol: "mm", metres: 0.001, step: Definition::Prefix(".MILLI."), dxf: 4 },
        Unit { symbol: "cm", metres: 0.01, step: Definition::Prefix(".CENTI."), dxf: 5 },
        Unit { symbol: "km", metres: 1000.0, step: Definition::Prefix(".KILO."), dxf: 7 },
        Unit { symbol: "in", metres: 0.0254, step: Definition::Conversion("INCH"), dxf: 1 },
        Unit { symbol: "ft", metres: 0.3048, step: Definition::Conversion("FOOT"), dxf: 2 },
        Unit { symbol: "us-ft", metres: 1200.0 / 3937.0, step: Definition::Conversion("US SURVEY FOOT"), dxf: 21 },
    ];

    pub(crate) const METRE: Self = Self { symbol: "m", metres: 1.0, step: Definition::Prefix("$"), dxf: 6 };

    /// The unit that a model states, if it states a known one.
    pub fn of(model: &Model) -> Option<Self> {
        Self::named(model.units.as_deref()?)
    }

    /// The unit with this symbol, in any letter case.
    pub fn named(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.symbol.eq_ignore_ascii_case(symbol))
    }
}

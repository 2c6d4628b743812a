//! Which points of a scan to work on.

use std::borrow::Cow;
use std::str::FromStr;

use gaussmap_core::{Cloud, DVec3};
use gaussmap_export::Unit;
use gaussmap_io::{Keep, Scan};
use rayon::prelude::*;

use crate::Error;

/// Replaces the unit that a file has `stated` by one of [`Unit::ALL`], in any letter case. Warns if they differ.
pub fn restate_units(stated: &mut Option<String>, units: &str) -> Result<Option<String>, Error> {
    let Some(Unit { symbol: units, .. }) = Unit::named(units) else {
        let known = Unit::ALL.map(|unit| unit.symbol).join(", ");
        return Err(Error::Invalid(format!("the unit must be one of {known}, not {units:?}")));
    };
    let other = stated.replace(units.into()).filter(|stated| stated != units);
    Ok(other.map(|stated| format!("the input says that its unit is {stated}; taking it as {units} without converting")))
}

/// Which points of a scan to work on. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Only the points in this box.
    pub crop: Option<Crop>,
    /// Only the points of these LAS classes, unless it is empty.
    pub classes: Vec<u8>,
}

/// A box along the axes, with its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    min: DVec3,
    max: DVec3,
}

impl Selection {
    /// How much must be read from the files, given how much the outputs need.
    pub fn keep(&self, for_outputs: Keep) -> Keep {
        if self.classes.is_empty() { for_outputs } else { Keep::Attributes }
    }

    /// The cloud to work on. Records that are not selected keep their places, as NaN.
    /// A scan in longitude and latitude is refused, since it has no shapes to measure.
    pub fn apply<'a>(&self, scan: &'a Scan) -> Result<Cow<'a, Cloud>, Error> {
        let refuse = |cause: &str| match scan.paths.first() {
            Some(path) => gaussmap_io::Error::new(path, cause).into(),
            None => Error::Invalid(cause.into()),
        };
        if scan.geographic {
            return Err(refuse(
                "the coordinates are longitude and latitude; project them first, to UTM for example (`pdal translate`, `las2las`)",
            ));
        }
        if *self == Self::default() {
            return Ok(Cow::Borrowed(&scan.cloud));
        }
        let class = match ["classification", "class"].iter().find_map(|name| scan.attributes.field(name)) {
            _ if self.classes.is_empty() => None,
            None => return Err(refuse("classes cannot be picked, because the points have no `classification`")),
            field => field,
        };
        let mut cloud = scan.cloud.clone();
        cloud.points.par_iter_mut().enumerate().for_each(|(record, point)| {
            let class = class.map(|field| scan.attributes.value(field, record));
            let picked = class.is_none_or(|class| self.classes.iter().any(|&wanted| f64::from(wanted) == class));
            if !picked || self.crop.is_some_and(|crop| !crop.contains(*point)) {
                *point = DVec3::NAN;
            }
        });
        Ok(Cow::Owned(cloud))
    }
}

impl Crop {
    /// The box with bounds `[xmin, ymin, zmin, xmax, ymax, zmax]`, or `[xmin, ymin, xmax, ymax]` for any height.
    pub fn new(bounds: &[f64]) -> Result<Self, Error> {
        let (min, max) = match *bounds {
            [x0, y0, z0, x1, y1, z1] => (DVec3::new(x0, y0, z0), DVec3::new(x1, y1, z1)),
            [x0, y0, x1, y1] => (DVec3::new(x0, y0, f64::NEG_INFINITY), DVec3::new(x1, y1, f64::INFINITY)),
            _ => return Err(Error::Invalid("a box is xmin,ymin,zmin,xmax,ymax,zmax or xmin,ymin,xmax,ymax".into())),
        };
        if !min.cmple(max).all() {
            return Err(Error::Invalid(format!("the box's least corner {min} is not below its greatest, {max}")));
        }
        Ok(Self { min, max })
    }

    fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

impl FromStr for Crop {
    type Err = Error;

    /// Parses the bounds of [`Crop::new`], with commas between them.
    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |word: &str| word.trim().parse().map_err(|_| Error::Invalid(format!("`{word}` is not a number")));
        Self::new(&text.split(',').map(number).collect::<Result<Vec<_>, _>>()?)
    }
}

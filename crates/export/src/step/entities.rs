//! The numbered lines of a STEP file.

use std::fmt::{self, Arguments, Display};
use std::io::{self, Write};

use glam::DVec3;

use crate::number::Real;

/// Long lists are broken into lines of this many items, which every reader's buffer holds.
const PER_LINE: usize = 16;

/// A reference to an entity.
#[derive(Clone, Copy)]
pub struct Id(u64);

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// Items in brackets.
pub struct List<'a, T>(pub &'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("(")?;
        for (index, item) in self.0.iter().enumerate() {
            if index > 0 {
                f.write_str(if index % PER_LINE == 0 { ",\n" } else { "," })?;
            }
            item.fmt(f)?;
        }
        f.write_str(")")
    }
}

pub struct Entities<'a> {
    out: &'a mut dyn Write,
    count: u64,
}

impl<'a> Entities<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, count: 0 }
    }

    pub fn add(&mut self, entity: Arguments) -> io::Result<Id> {
        self.count += 1;
        writeln!(self.out, "#{}={entity};", self.count)?;
        Ok(Id(self.count))
    }

    pub fn point(&mut self, point: DVec3) -> io::Result<Id> {
        self.add(format_args!("CARTESIAN_POINT('',{})", List(&point.to_array().map(Real))))
    }

    pub fn direction(&mut self, direction: DVec3) -> io::Result<Id> {
        self.add(format_args!("DIRECTION('',{})", List(&direction.to_array().map(Real))))
    }

    pub fn placement(&mut self, origin: DVec3, z: DVec3, x: DVec3) -> io::Result<Id> {
        let (origin, z, x) = (self.point(origin)?, self.direction(z)?, self.direction(x)?);
        self.add(format_args!("AXIS2_PLACEMENT_3D('',{origin},{z},{x})"))
    }
}

//! Tables of points: which fields are the coordinates, and where binary records hold them.

use glam::DVec3;

use crate::error::{Result, bail, quoted};
use crate::pieces::{decode, even_pieces};
use crate::source::Source;
use crate::{Attributes, Field, Keep, Scalar, Scan};

/// No record may have more fields.
pub(crate) const MOST_FIELDS: usize = 4096;

pub(crate) fn check_field_count(count: usize) -> Result<()> {
    if count > MOST_FIELDS {
        bail!("a point has more than the limit of {MOST_FIELDS} fields");
    }
    Ok(())
}

/// The names and types of a file's fields.
pub(crate) type Named = Vec<(String, Scalar)>;

/// What becomes of one field of a file's records.
#[derive(Clone, Debug)]
pub(crate) enum Role {
    Coordinate(usize),
    Attribute(Field),
    Skipped,
}

impl Role {
    /// Puts a field's value where it belongs.
    #[inline]
    pub(crate) fn assign(&self, value: f64, point: &mut DVec3, record: &mut [u8]) {
        match self {
            Role::Coordinate(axis) => point[*axis] = value,
            Role::Attribute(field) => field.put(value, record),
            Role::Skipped => {}
        }
    }
}

/// The fields of a file's records, in the file's order.
pub(crate) struct Layout {
    pub fields: Vec<(Scalar, Role)>,
    /// The attributes to keep, with no records yet.
    pub attributes: Attributes,
}

impl Layout {
    /// Takes `x`, `y` and `z`, in either case, as the coordinates. A field without a name is skipped.
    pub fn new<S: AsRef<str>>(fields: &[(S, Scalar)], keep: Keep) -> Result<Self> {
        check_field_count(fields.len())?;
        let names: Vec<&str> = fields.iter().map(|(name, _)| name.as_ref()).collect();
        let mut roles = vec![Role::Skipped; fields.len()];
        for (axis, wanted) in ["x", "y", "z"].into_iter().enumerate() {
            let Some(index) = names.iter().position(|name| name.eq_ignore_ascii_case(wanted)) else {
                bail!("the points have no {wanted} coordinate: their fields are {}", quoted(names.join(" ")));
            };
            roles[index] = Role::Coordinate(axis);
        }
        let mut attributes = Attributes::default();
        for (role, (name, scalar)) in roles.iter_mut().zip(fields) {
            if matches!(role, Role::Skipped) && !name.as_ref().is_empty() {
                let field = attributes.add_field(name.as_ref(), *scalar);
                *role = if keep == Keep::Attributes { Role::Attribute(field) } else { Role::Skipped };
            }
        }
        let attributes = attributes.keeping(keep);
        Ok(Self { fields: fields.iter().map(|(_, scalar)| *scalar).zip(roles).collect(), attributes })
    }

    /// The size of a binary record in bytes.
    pub fn stride(&self) -> usize {
        self.fields.iter().map(|(scalar, _)| scalar.size()).sum()
    }

    /// Decodes `count` packed records from byte `start` on.
    pub fn read(&self, source: &Source, start: u64, count: u64, order: Order) -> Result<Scan> {
        self.read_columns(source, start, count, &[self.fields.len()], order)
    }

    /// Decodes `count` records stored field by field from byte `start` on. `widths` says how many neighbouring fields
    /// are interleaved in each column.
    pub fn read_columns(
        &self,
        source: &Source,
        start: u64,
        count: u64,
        widths: &[usize],
        order: Order,
    ) -> Result<Scan> {
        source.require(start, count, self.stride(), "points")?;
        let pieces = even_pieces(count as usize, self.stride());
        decode(source, &self.attributes, &pieces, |_, records, buffer, points, attributes| {
            let (mut column_start, mut fields) = (start, self.fields.as_slice());
            for &width in widths {
                let column = fields.split_off(..width).expect("the widths add up to the fields");
                let stride: usize = column.iter().map(|(scalar, _)| scalar.size()).sum();
                let first = column_start + (records.start * stride) as u64;
                source.fill(first..first + (records.len() * stride) as u64, buffer)?;
                let mut offset = 0;
                for (scalar, role) in column {
                    self.store(*scalar, role, order, buffer[offset..].chunks_mut(stride), points, attributes);
                    offset += scalar.size();
                }
                column_start += count * stride as u64;
            }
            Ok(())
        })
    }

    /// Puts one field of a run of records in its place. Each of `values` starts with the field.
    fn store<'a>(
        &self,
        scalar: Scalar,
        role: &Role,
        order: Order,
        values: impl Iterator<Item = &'a mut [u8]>,
        points: &'a mut [DVec3],
        attributes: &'a mut [u8],
    ) {
        let values = values.map(|value| {
            if order == Order::Big {
                value[..scalar.size()].reverse();
            }
            &*value
        });
        match role {
            Role::Coordinate(axis) => scalar.get_each(values.zip(points.iter_mut().map(|point| &mut point[*axis]))),
            Role::Attribute(field) => {
                scalar.copy_each(values.zip(attributes[field.offset..].chunks_mut(self.attributes.stride())));
            }
            Role::Skipped => {}
        }
    }
}

/// The order of a number's bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Little,
    Big,
}

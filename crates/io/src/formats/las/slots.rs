//! Where each attribute lies in a LAS point record.

use rayon::prelude::*;

use crate::Scalar::{self, *};
use crate::{Attributes, Field};

/// The bytes of x, y and z, with which every record starts.
pub(super) const COORDINATES: usize = 3 * size_of::<i32>();
/// The size of one field's description in the extra-bytes record. It has the type at byte 2, options at 3, the name
/// from 4 to 36, scales from 112 and shifts from 136.
pub(super) const DESCRIPTOR: usize = 192;
/// The types of extra bytes, from code 1 on. Codes 11 to 30 are pairs and triples of them.
const EXTRA_TYPES: [Scalar; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];

/// One attribute's place in a record.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub offset: usize,
    pub scalar: Scalar,
    pub coding: Coding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coding {
    Plain,
    /// Some bits of a byte, counted from the lowest.
    Bits {
        first: u8,
        count: u8,
    },
    /// The value is the stored number times `scale`, plus `shift`.
    Scaled {
        scale: f64,
        shift: f64,
    },
}

impl Slot {
    /// The type of the attribute's values.
    pub fn value_type(&self) -> Scalar {
        if matches!(self.coding, Coding::Scaled { .. }) { F64 } else { self.scalar }
    }

    /// Its description as plain extra bytes.
    pub fn descriptor(&self) -> [u8; DESCRIPTOR] {
        let mut descriptor = [0; DESCRIPTOR];
        descriptor[2] = 1 + EXTRA_TYPES.iter().take_while(|&&scalar| scalar != self.scalar).count() as u8;
        descriptor[4..36].copy_from_slice(&padded::<32>(&self.name));
        descriptor
    }

    /// Decodes the stored value at the start of each source into the start of its target.
    pub fn unpack<'a>(&self, pairs: impl Iterator<Item = (&'a [u8], &'a mut [u8])>) {
        match self.coding {
            Coding::Plain => self.scalar.copy_each(pairs),
            Coding::Bits { first, count } => {
                pairs.for_each(|(from, to)| to[0] = (from[0] >> first) & ((1 << count) - 1))
            }
            Coding::Scaled { scale, shift } => {
                pairs.for_each(|(from, to)| F64.put(self.scalar.get(from) * scale + shift, to))
            }
        }
    }

    /// Copies the `field` of `values` into a LAS `record` in which this slot is still zero.
    #[inline]
    pub fn pack(&self, values: &[u8], field: &Field, record: &mut [u8]) {
        let stored = &mut record[self.offset..];
        match self.coding {
            Coding::Plain => field.scalar.convert(&values[field.offset..], self.scalar, stored),
            Coding::Bits { first, .. } => stored[0] |= (field.get(values) as u8) << first,
            Coding::Scaled { scale, shift } => {
                let value = (field.get(values) - shift) / scale;
                self.scalar.put(if self.scalar.is_float() { value } else { value.round() }, stored);
            }
        }
    }

    /// Whether packing keeps every value that `field` has in `table`.
    pub fn holds(&self, table: &Attributes, field: &Field) -> bool {
        let fits = |value: f64| match self.coding {
            Coding::Bits { count, .. } => value == f64::from(value as u8) && value < f64::from(1 << count),
            _ => {
                let mut stored = [0; 8];
                self.scalar.put(value, &mut stored);
                self.scalar.get(&stored) == value || (value.is_nan() && self.scalar.is_float())
            }
        };
        match self.coding {
            Coding::Plain if field.scalar == self.scalar => true,
            Coding::Scaled { .. } => true,
            _ => table.bytes.par_chunks(table.stride()).all(|record| fits(field.get(record))),
        }
    }
}

/// A name with its type; `U8` followed by a number of bits stands for part of a byte.
type Part = (&'static str, Scalar, u8);

#[rustfmt::skip]
const LEGACY: &[Part] = &[
    ("intensity", U16, 0),
    ("return_number", U8, 3), ("number_of_returns", U8, 3), ("scan_direction_flag", U8, 1), ("edge_of_flight_line", U8, 1),
    ("classification", U8, 5), ("synthetic", U8, 1), ("key_point", U8, 1), ("withheld", U8, 1),
    ("scan_angle_rank", I8, 0), ("user_data", U8, 0), ("point_source_id", U16, 0),
];
#[rustfmt::skip]
const EXTENDED: &[Part] = &[
    ("intensity", U16, 0),
    ("return_number", U8, 4), ("number_of_returns", U8, 4),
    ("synthetic", U8, 1), ("key_point", U8, 1), ("withheld", U8, 1), ("overlap", U8, 1),
    ("scanner_channel", U8, 2), ("scan_direction_flag", U8, 1), ("edge_of_flight_line", U8, 1),
    ("classification", U8, 0), ("user_data", U8, 0), ("scan_angle", I16, 0), ("point_source_id", U16, 0),
];
const TIME: &[Part] = &[("gps_time", F64, 0)];
const COLOUR: &[Part] = &[("red", U16, 0), ("green", U16, 0), ("blue", U16, 0)];
const INFRARED: &[Part] = &[("nir", U16, 0)];
#[rustfmt::skip]
const WAVE: &[Part] = &[
    ("wavepacket_index", U8, 0), ("wavepacket_offset", U64, 0), ("wavepacket_size", U32, 0),
    ("return_point_wave_location", F32, 0), ("x_t", F32, 0), ("y_t", F32, 0), ("z_t", F32, 0),
];
/// What follows the coordinates in each point format.
const POINT_FORMATS: [&[&[Part]]; 11] = [
    &[LEGACY],
    &[LEGACY, TIME],
    &[LEGACY, COLOUR],
    &[LEGACY, TIME, COLOUR],
    &[LEGACY, TIME, WAVE],
    &[LEGACY, TIME, COLOUR, WAVE],
    &[EXTENDED, TIME],
    &[EXTENDED, TIME, COLOUR],
    &[EXTENDED, TIME, COLOUR, INFRARED],
    &[EXTENDED, TIME, WAVE],
    &[EXTENDED, TIME, COLOUR, INFRARED, WAVE],
];

/// The fields that a point format defines, after the coordinates.
pub(super) fn standard(format: u8) -> Vec<Slot> {
    let mut bit = 8 * COORDINATES;
    let parts = POINT_FORMATS.get(usize::from(format)).copied().unwrap_or_default().concat();
    let slot = |(name, scalar, count): Part| {
        let coding = if count == 0 { Coding::Plain } else { Coding::Bits { first: (bit % 8) as u8, count } };
        let slot = Slot { name: name.into(), offset: bit / 8, scalar, coding };
        bit += if count == 0 { 8 * scalar.size() } else { count.into() };
        slot
    };
    parts.into_iter().map(slot).collect()
}

/// The size of a record without extra bytes, if the point format exists.
pub(super) fn standard_size(format: u8) -> Option<usize> {
    standard(format).last().map(|slot| slot.offset + slot.scalar.size())
}

/// The descriptions that fit in `room` extra bytes, each with the type and the number of its values.
pub(super) fn described(descriptors: &[u8], mut room: usize) -> impl Iterator<Item = (&[u8], Scalar, usize)> {
    descriptors.chunks_exact(DESCRIPTOR).map_while(move |descriptor| {
        let (scalar, count) = match usize::from(descriptor[2]) {
            0 => (U8, descriptor[3].into()),
            code @ 1..=30 => (EXTRA_TYPES[(code - 1) % 10], code.div_ceil(10)),
            _ => return None,
        };
        room = room.checked_sub(scalar.size() * count)?;
        Some((descriptor, scalar, count))
    })
}

/// The standard fields of a record of `stride` bytes, and its extra bytes, whether described or not.
pub(super) fn all(format: u8, stride: usize, descriptors: &[u8]) -> Vec<Slot> {
    const HAS_SCALE: u8 = 1 << 3;
    const HAS_SHIFT: u8 = 1 << 4;
    let (mut slots, mut offset) = (standard(format), standard_size(format).unwrap_or(stride));
    for (descriptor, scalar, count) in described(descriptors, stride - offset) {
        for part in 0..count {
            let option = |flag: u8, at: usize| {
                (descriptor[2] != 0 && descriptor[3] & flag != 0).then(|| F64.get(&descriptor[at + 8 * part..]))
            };
            let coding = match (option(HAS_SCALE, 112).filter(|&scale| scale != 0.0), option(HAS_SHIFT, 136)) {
                (None | Some(1.0), None | Some(0.0)) => Coding::Plain,
                (scale, shift) => Coding::Scaled { scale: scale.unwrap_or(1.0), shift: shift.unwrap_or(0.0) },
            };
            let name = match text(&descriptor[4..36]) {
                name if name.is_empty() => format!("extra_byte_{offset}"),
                name if count == 1 => name,
                name => format!("{name}_{part}"),
            };
            slots.push(Slot { name, offset, scalar, coding });
            offset += scalar.size();
        }
    }
    let undescribed = |offset| Slot { name: format!("extra_byte_{offset}"), offset, scalar: U8, coding: Coding::Plain };
    slots.extend((offset..stride).map(undescribed));
    slots
}

/// Text that is padded with zeros.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// As much of a text as fits, padded with zeros.
pub(super) fn padded<const N: usize>(text: &str) -> [u8; N] {
    let text = &text.as_bytes()[..text.floor_char_boundary(N)];
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

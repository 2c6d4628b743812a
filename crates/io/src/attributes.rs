use rayon::prelude::*;

use crate::error::Result;
use crate::source::zeroed;
use crate::{Keep, Scalar};

pub(crate) const COLOURS: [&str; 3] = ["red", "green", "blue"];
pub(crate) const NORMALS: [&str; 3] = ["nx", "ny", "nz"];

/// One named number in each record.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name. Colours are `red`, `green` and `blue`, and normals `nx`, `ny` and `nz`, whatever the file calls them.
    pub name: String,
    /// How it is stored.
    pub scalar: Scalar,
    /// Its first byte within a record.
    pub(crate) offset: usize,
}

/// What each record holds besides its coordinates: colour, intensity, class and so on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    fields: Vec<Field>,
    /// The names of the fields that the file has, but that were not asked for.
    pub(crate) unread: Vec<String>,
    /// The records one after another: the fields packed in order, little-endian.
    pub(crate) bytes: Vec<u8>,
}

impl Attributes {
    /// A table with these fields and no records.
    pub(crate) fn new<S: AsRef<str>>(fields: impl IntoIterator<Item = (S, Scalar)>) -> Self {
        let mut table = Self::default();
        for (name, scalar) in fields {
            table.add_field(name.as_ref(), scalar);
        }
        table
    }

    /// Adds a field to a table with no records, under a name that no other field has.
    pub(crate) fn add_field(&mut self, name: &str, scalar: Scalar) -> Field {
        let usual = usual_name(name);
        let taken = |name: &str| ["x", "y", "z"].contains(&name) || self.field(name).is_some();
        let name = if taken(usual) { format!("{usual}_{}", self.fields.len()) } else { usual.to_owned() };
        let field = Field { name, scalar, offset: self.stride() };
        self.fields.push(field.clone());
        field
    }

    /// Of a table with no records, the part to read. The names of its fields stay known.
    pub(crate) fn keeping(self, keep: Keep) -> Self {
        match keep {
            Keep::Attributes => self,
            Keep::Points => Self { unread: self.names().map(String::from).collect(), ..Self::default() },
        }
    }

    /// A table of `records` records, in which `values(record)` gives the value of each of the `fields`.
    pub fn from_fn<const N: usize>(
        fields: [(&str, Scalar); N],
        records: usize,
        values: impl Fn(usize) -> [f64; N] + Sync,
    ) -> Self {
        let mut table = Self::new(fields);
        let stride = table.stride();
        table.bytes = vec![0; records * stride];
        table.bytes.par_chunks_mut(stride.max(1)).enumerate().for_each(|(record, bytes)| {
            table.fields.iter().zip(values(record)).for_each(|(field, value)| field.put(value, bytes));
        });
        table
    }

    /// A table of one field, which gives each record the id of what it belongs to.
    pub fn ids(name: &str, labels: &[i32]) -> Self {
        Self::from_fn([(name, Scalar::I32)], labels.len(), |record| [labels[record].into()])
    }

    /// A table whose records lie one after another in `bytes`, each with its `fields` packed in order, little-endian.
    /// `None` unless these are exactly so many `records`.
    pub fn from_bytes(fields: &[(String, Scalar)], records: usize, bytes: Vec<u8>) -> Option<Self> {
        let table = Self { bytes, ..Self::new(fields.iter().cloned()) };
        (Some(table.bytes.len()) == records.checked_mul(table.stride())).then_some(table)
    }

    /// The records, as [`Attributes::from_bytes`] takes them.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The fields, in the order of the file.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The names of the fields that the file has, whether or not their values were read.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &field.name).chain(&self.unread).map(String::as_str)
    }

    /// The field of that name, in any letter case.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.is_called(name))
    }

    /// The value that one of this table's fields has in a record.
    pub fn value(&self, field: &Field, record: usize) -> f64 {
        field.get(self.record(record))
    }

    /// The size of a record in bytes.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.fields.last().map_or(0, |field| field.offset + field.scalar.size())
    }

    #[inline]
    pub(crate) fn record(&self, record: usize) -> &[u8] {
        let stride = self.stride();
        &self.bytes[record * stride..][..stride]
    }

    /// The fields of this table that `added` does not replace, then those of `added`, each with its table.
    pub(crate) fn with<'a>(&'a self, added: &'a Self) -> impl Iterator<Item = (&'a Self, &'a Field)> {
        let kept = self.fields.iter().filter(|field| added.field(&field.name).is_none());
        kept.map(move |field| (self, field)).chain(added.fields.iter().map(move |field| (added, field)))
    }

    /// The value of full brightness in the colour fields: 1, 255 or 65535, whichever is the least that no value exceeds.
    /// The type does not tell, since many writers put 8-bit colour in LAS's 16 bits or in floats.
    pub(crate) fn colour_depth(&self) -> f64 {
        let channels: Vec<_> = COLOURS.iter().filter_map(|name| self.field(name)).collect();
        let exceeds = |depth: f64| {
            channels
                .iter()
                .any(|channel| self.bytes.par_chunks(self.stride()).any(|record| channel.get(record) > depth))
        };
        if channels.iter().all(|channel| channel.scalar.is_float()) && !exceeds(1.0) {
            return 1.0;
        }
        if exceeds(255.0) { 65535.0 } else { 255.0 }
    }

    /// Tables with their numbers of records, one after another. A field that a table lacks is 0 in its records.
    pub(crate) fn concatenate(tables: &[(&Self, usize)]) -> Result<Self> {
        let mut fields: Vec<(&str, Scalar)> = Vec::new();
        for field in tables.iter().flat_map(|(table, _)| &table.fields) {
            match fields.iter_mut().find(|(name, _)| field.is_called(name)) {
                Some((_, scalar)) if *scalar != field.scalar => *scalar = common_type(*scalar, field.scalar),
                Some(_) => {}
                None => fields.push((&field.name, field.scalar)),
            }
        }
        let mut joined = Self::new(fields);
        for name in tables.iter().flat_map(|(table, _)| &table.unread) {
            if !joined.unread.contains(name) {
                joined.unread.push(name.clone());
            }
        }
        let stride = joined.stride();
        let mut bytes = zeroed(stride * tables.iter().map(|(_, records)| records).sum::<usize>())?;
        let mut rest = bytes.as_mut_slice();
        for (table, records) in tables.iter().filter(|_| stride > 0) {
            let pairs: Vec<_> =
                table.fields.iter().filter_map(|from| Some((from, joined.field(&from.name)?))).collect();
            let part = rest.split_off_mut(..records * stride).expect("room for every table");
            part.par_chunks_mut(stride).enumerate().for_each(|(record, out)| {
                pairs.iter().for_each(|(from, to)| from.copy(table.record(record), to, out));
            });
        }
        joined.bytes = bytes;
        Ok(joined)
    }
}

/// CloudCompare loads the PLY properties whose names start with this, and drops it from their names.
pub(crate) const SCALAR_PREFIX: &str = "scalar_";

impl Field {
    /// Its name without CloudCompare's prefix.
    pub(crate) fn plain_name(&self) -> &str {
        self.name.strip_prefix(SCALAR_PREFIX).unwrap_or(&self.name)
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.plain_name().eq_ignore_ascii_case(name.strip_prefix(SCALAR_PREFIX).unwrap_or(name))
    }

    #[inline]
    pub(crate) fn get(&self, record: &[u8]) -> f64 {
        self.scalar.get(&record[self.offset..])
    }

    #[inline]
    pub(crate) fn put(&self, value: f64, record: &mut [u8]) {
        self.scalar.put(value, &mut record[self.offset..]);
    }

    /// Copies this field of `record` to the field `target` of `out`.
    #[inline]
    pub(crate) fn copy(&self, record: &[u8], target: &Field, out: &mut [u8]) {
        self.scalar.convert(&record[self.offset..], target.scalar, &mut out[target.offset..]);
    }
}

/// A type that holds the values of two different types.
fn common_type(a: Scalar, b: Scalar) -> Scalar {
    match (a, b) {
        (Scalar::U8, wider) | (wider, Scalar::U8) if wider != Scalar::I8 => wider,
        _ => Scalar::F64,
    }
}

/// The name under which viewers look for an attribute.
fn usual_name(name: &str) -> &str {
    const NAMES: [&[&str]; 6] = [
        &["nx", "normal_x", "normalx", "normal x", "normals:0"],
        &["ny", "normal_y", "normaly", "normal y", "normals:1"],
        &["nz", "normal_z", "normalz", "normal z", "normals:2"],
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ];
    NAMES.iter().find(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map_or(name, |names| names[0])
}

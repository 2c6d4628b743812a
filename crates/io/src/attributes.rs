use rayon::prelude::*;

use crate::Scalar;
use crate::error::Result;
use crate::source::zeroed;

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

    /// The fields, in the order of the file.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field of that name, in any letter case.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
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

    /// Tables with their numbers of records, one after another. A field that a table lacks is 0 in its records.
    pub(crate) fn concatenate(tables: &[(&Self, usize)]) -> Result<Self> {
        let mut fields: Vec<(&str, Scalar)> = Vec::new();
        for field in tables.iter().flat_map(|(table, _)| &table.fields) {
            match fields.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(&field.name)) {
                Some((_, scalar)) if *scalar != field.scalar => *scalar = common_type(*scalar, field.scalar),
                Some(_) => {}
                None => fields.push((&field.name, field.scalar)),
            }
        }
        let mut joined = Self::new(fields);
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

impl Field {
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
pub(crate) fn usual_name(name: &str) -> &str {
    const NAMES: [&[&str]; 7] = [
        &["nx", "normal_x", "normalx", "normal x", "normals:0"],
        &["ny", "normal_y", "normaly", "normal y", "normals:1"],
        &["nz", "normal_z", "normalz", "normal z", "normals:2"],
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
        &["classification", "scalar_classification"],
    ];
    NAMES.iter().find(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map_or(name, |names| names[0])
}

use crate::error::{Result, bail, quoted};
use crate::number::{count, words};
use crate::records::Order;
use crate::rows::{error_at, lines};
use crate::source::{GLIMPSE, LONGEST_TEXT, Source};
use crate::{Scalar, Scan, crs};

/// The names of each type. The first is the one to write.
const TYPES: [(Scalar, &[&str]); 10] = [
    (Scalar::I8, &["char", "int8"]),
    (Scalar::U8, &["uchar", "uint8", "bool"]),
    (Scalar::I16, &["short", "int16"]),
    (Scalar::U16, &["ushort", "uint16"]),
    (Scalar::I32, &["int", "int32"]),
    (Scalar::U32, &["uint", "uint32"]),
    (Scalar::I64, &["int64"]),
    (Scalar::U64, &["uint64"]),
    (Scalar::F32, &["float", "float32"]),
    (Scalar::F64, &["double", "float64"]),
];

pub(super) fn type_name(scalar: Scalar) -> &'static str {
    TYPES.iter().find(|(known, _)| *known == scalar).expect("every type has a name").1[0]
}

#[derive(Default)]
pub(super) struct Header {
    /// `None` for text.
    pub order: Option<Order>,
    pub elements: Vec<Element>,
    /// The offset of the data.
    pub len: u64,
    comments: Vec<String>,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
}

impl Element {
    /// The size of a binary record, unless it holds a list.
    pub fn stride(&self) -> Option<usize> {
        self.properties.iter().map(|property| property.length.is_none().then(|| property.scalar.size())).sum()
    }

    /// What a message calls its records.
    pub fn items(&self) -> String {
        if self.name == "vertex" { "points".into() } else { format!("{} records", quoted(&self.name)) }
    }
}

impl Header {
    pub fn read(source: &Source) -> Result<Self> {
        // Nearly every header fits the first, quicker, try.
        for len in [GLIMPSE, LONGEST_TEXT] {
            if let Some(header) = Self::parse(source, &source.head(len)?)? {
                return Ok(header);
            }
        }
        bail!("truncated: there is no `end_header` up to byte {}", source.len().min(LONGEST_TEXT as u64))
    }

    fn parse(source: &Source, head: &[u8]) -> Result<Option<Self>> {
        let whole = head.len() as u64 == source.len();
        let mut lines = lines(head).filter(|(_, end)| whole || end + 1 < head.len());
        let Some((_, first_end)) = lines.next().filter(|(line, _)| line.trim_ascii().eq_ignore_ascii_case(b"ply"))
        else {
            bail!("not a PLY file: it does not start with `ply`");
        };
        let mut header = Self::default();
        for (line, end) in lines {
            if line.trim_ascii().eq_ignore_ascii_case(b"end_header") {
                // Binary data may start with a line feed, so CRLF ends this line only if it ended the first.
                let crlf = head[first_end..].starts_with(b"\r\n") && head[end..].starts_with(b"\r\n");
                header.len = source.len().min(end as u64 + 1 + u64::from(crlf));
                return Ok(Some(header));
            }
            header.take(line).map_err(|message| error_at(source, end as u64, message))?;
        }
        Ok(None)
    }

    fn take(&mut self, line: &[u8]) -> Result<(), String> {
        let words: Vec<_> = words(line).map(String::from_utf8_lossy).collect();
        let lower: Vec<_> = words.iter().map(|word| word.to_ascii_lowercase()).collect();
        let scalar = |name: &str| match TYPES.iter().find(|(_, names)| names.contains(&name)) {
            Some((scalar, _)) => Ok(*scalar),
            None => Err(format!("unknown property type {}", quoted(name))),
        };
        match lower.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["format", "ascii", ..] => self.order = None,
            ["format", "binary_little_endian", ..] => self.order = Some(Order::Little),
            ["format", "binary_big_endian", ..] => self.order = Some(Order::Big),
            ["element", name, number] => {
                self.elements.push(Element { name: name.into(), count: count(number.as_bytes())?, properties: vec![] });
            }
            ["property", "list", length, item, _, ..] => {
                self.add(Property {
                    name: words[4..].join(" "),
                    scalar: scalar(item)?,
                    length: Some(scalar(length)?),
                })?;
            }
            ["property", kind, _, ..] => {
                self.add(Property { name: words[2..].join(" "), scalar: scalar(kind)?, length: None })?;
            }
            ["format" | "element" | "property", ..] => bail!("cannot understand {}", quoted(line)),
            _ => self.comments.push(words.join(" ")),
        }
        Ok(())
    }

    fn add(&mut self, property: Property) -> Result<(), String> {
        self.elements.last_mut().ok_or("a property comes before any element")?.properties.push(property);
        Ok(())
    }

    /// Takes the reference system and the unit from the comments in which gaussmap writes them.
    pub fn annotate(&self, scan: &mut Scan) {
        for comment in &self.comments {
            if let Some(text) = comment.strip_prefix("comment crs ") {
                crs::apply_text(scan, text);
            } else if let Some(units) = comment.strip_prefix("comment units ") {
                scan.cloud.units = Some(units.into());
            }
        }
    }
}

//! ASPRS LAS 1.0 to 1.4, plain or compressed (LAZ, and so COPC).

mod envelope;
mod grid;
mod laz;
mod plan;
mod slots;
mod write;

use glam::DVec3;

pub(crate) use self::envelope::Envelope;
pub use self::write::{write_las, write_las_batches, write_laz, write_laz_batches};
use super::Format;
use crate::error::Result;
use crate::pieces::{decode, even_pieces};
use crate::records::check_field_count;
use crate::source::Source;
use crate::{Attributes, Keep, Scan};

pub(crate) const FORMAT: Format =
    Format { name: "LAS", extensions: &["las", "laz"], recognises: |head, _| head.starts_with(b"LASF"), read };

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let envelope = Envelope::read(source)?;
    let slots = envelope.slots();
    check_field_count(3 + slots.len())?;
    let attributes = Attributes::new(slots.iter().map(|slot| (&slot.name, slot.value_type()))).keeping(keep);
    let (stride, scale, offset) = (envelope.stride(), envelope.scale(), envelope.offset());
    let unpack = |records: &[u8], points: &mut [DVec3], bytes: &mut [u8]| {
        for (point, record) in points.iter_mut().zip(records.chunks_exact(stride)) {
            let integers = record[..slots::COORDINATES].as_chunks().0;
            *point = DVec3::from([0, 1, 2].map(|axis| f64::from(i32::from_le_bytes(integers[axis])))) * scale + offset;
        }
        for (slot, field) in slots.iter().zip(attributes.fields()) {
            let values = bytes[field.offset..].chunks_mut(attributes.stride());
            slot.unpack(records[slot.offset..].chunks(stride).zip(values));
        }
    };
    let mut scan = if envelope.is_compressed() {
        laz::read(source, &envelope, &attributes, unpack)?
    } else {
        let start = u64::from(envelope.header.offset_to_point_data);
        envelope.check_room(source)?;
        let pieces = even_pieces(envelope.count() as usize, stride);
        decode(source, &attributes, &pieces, |_, records, buffer, points, bytes| {
            source.fill(start + (records.start * stride) as u64..start + (records.end * stride) as u64, buffer)?;
            unpack(buffer, points, bytes);
            Ok(())
        })?
    };
    envelope.annotate(&mut scan);
    scan.las = Some(envelope.into());
    Ok(scan)
}

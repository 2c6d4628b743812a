//! What a file's reference system says about its coordinates: whether they are angles, and their unit.

use crate::Scan;
use crate::error::{Result, bail, quoted};

/// Units of length: the name that gaussmap uses, the EPSG code if there is one, the length in metres, and the full name.
const UNITS: [(&str, Option<u16>, f64, &str); 7] = [
    ("m", Some(9001), 1.0, "metre"),
    ("ft", Some(9002), 0.3048, "foot"),
    ("us-ft", Some(9003), 1200.0 / 3937.0, "US survey foot"),
    ("km", Some(9036), 1000.0, "kilometre"),
    ("mm", Some(1025), 0.001, "millimetre"),
    ("cm", Some(1033), 0.01, "centimetre"),
    ("in", None, 0.0254, "inch"),
];

/// The start of well-known text that states a unit, and ties the coordinates to no place.
const UNPLACED: &str = r#"LOCAL_CS["Unknown",LOCAL_DATUM["Unknown",32767],"#;

// GeoTIFF keys, and the values of the first.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const MODEL_GEOGRAPHIC: u16 = 2;
const MODEL_PROJECTED: u16 = 1;
const USER_DEFINED: u16 = 32767;

/// Notes a reference system given as well-known text (version 1 or 2) or as an `EPSG:` code.
pub(crate) fn apply_text(scan: &mut Scan, text: &str) {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if text.trim_matches(['\'', '"']).is_empty() {
        return;
    }
    let upper = text.to_ascii_uppercase();
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| upper.contains(keyword));
    let cartesian = has(&["PROJCS", "PROJCRS", "PROJECTEDCRS", "GEOCCS", "CS[CARTESIAN", "LOCAL_CS"]);
    scan.geographic = !cartesian && has(&["GEOGCS", "GEOGCRS", "CS[ELLIPSOIDAL", "EPSG:4326", "EPSG:4979"]);
    scan.cloud.crs = (!text.starts_with(UNPLACED)).then(|| text.into());
    if cartesian {
        let mut parts = upper.match_indices("VERT").map(|(at, _)| at);
        let vertical = parts.find(|&at| ["VERT_CS", "VERTCS", "VERTCRS"].iter().any(|k| upper[at..].starts_with(k)));
        let (horizontal, vertical) = upper.split_at(vertical.unwrap_or(upper.len()));
        apply_units(scan, last_unit(horizontal), last_unit(vertical));
    }
}

/// Notes a reference system given as a GeoTIFF key directory: groups of four words, the first a header.
pub(crate) fn apply_geo_keys(scan: &mut Scan, directory: &[u8]) {
    let keys = keys(directory);
    let key = |id| keys.iter().find(|key| key[..2] == [id, 0]).map(|key| key[3]);
    // 0 is "undefined".
    let code = |id| key(id).filter(|code| (1..USER_DEFINED).contains(code));
    let projected = key(PROJECTED_CRS).is_some_and(|code| code != 0);
    scan.geographic = !projected && key(MODEL_TYPE).map_or(code(GEOGRAPHIC_CRS).is_some(), |m| m == MODEL_GEOGRAPHIC);
    let horizontal = code(if scan.geographic { GEOGRAPHIC_CRS } else { PROJECTED_CRS });
    scan.cloud.crs = horizontal.map(|horizontal| match code(VERTICAL_CRS) {
        Some(vertical) => format!("EPSG:{horizontal}+{vertical}"),
        None => format!("EPSG:{horizontal}"),
    });
    let unit = |id| UNITS.iter().find(|unit| unit.1.is_some() && unit.1 == key(id)).map(|unit| unit.0);
    if !scan.geographic {
        apply_units(scan, unit(LINEAR_UNITS), unit(VERTICAL_UNITS));
    }
}

/// The GeoTIFF key directory for a reference system such as `EPSG:25832` or `EPSG:25832+5783`.
pub(crate) fn geo_keys(crs: &str, geographic: bool) -> Option<Vec<u8>> {
    let codes: Vec<u16> = crs.strip_prefix("EPSG:")?.split('+').map(|code| code.parse().ok()).collect::<Option<_>>()?;
    let (model, horizontal) =
        if geographic { (MODEL_GEOGRAPHIC, GEOGRAPHIC_CRS) } else { (MODEL_PROJECTED, PROJECTED_CRS) };
    let systems = [horizontal, VERTICAL_CRS].into_iter().zip(codes).map(|(key, code)| [key, 0, 1, code]);
    Some(directory(systems.chain([[MODEL_TYPE, 0, 1, model]]).collect()))
}

/// A GeoTIFF key directory, which may be empty, made to state a unit. `None` if the unit has no code.
pub(crate) fn geo_keys_in(earlier: &[u8], units: &str) -> Option<Vec<u8>> {
    let code = UNITS.iter().find(|unit| unit.0 == units)?.1?;
    let mut keys = keys(earlier);
    keys.retain(|key| ![0, LINEAR_UNITS].contains(&key[0]));
    keys.extend(keys.is_empty().then_some([MODEL_TYPE, 0, 1, USER_DEFINED]));
    keys.push([LINEAR_UNITS, 0, 1, code]);
    Some(directory(keys))
}

/// Well-known text that states a unit and nothing else.
pub(crate) fn text_in(units: &str) -> Option<String> {
    let (_, _, metres, name) = UNITS.iter().find(|unit| unit.0 == units)?;
    Some(format!(r#"{UNPLACED}UNIT["{name}",{metres}],AXIS["X",EAST],AXIS["Y",NORTH]]"#))
}

fn keys(directory: &[u8]) -> Vec<[u16; 4]> {
    let words: Vec<u16> = directory.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word)).collect();
    words.as_chunks().0.iter().skip(1).copied().collect()
}

fn directory(mut keys: Vec<[u16; 4]>) -> Vec<u8> {
    keys.sort_unstable();
    [[1, 1, 0, keys.len() as u16]].into_iter().chain(keys).flatten().flat_map(u16::to_le_bytes).collect()
}

fn apply_units(scan: &mut Scan, horizontal: Option<&str>, vertical: Option<&str>) {
    if let (Some(horizontal), Some(vertical)) = (horizontal, vertical)
        && horizontal.trim_start_matches("us-") != vertical.trim_start_matches("us-")
    {
        scan.warnings.push(format!(
            "x and y are in {horizontal} but z is in {vertical}, which distorts slopes and round shapes; convert z first"
        ));
    }
    scan.cloud.units = horizontal.map(String::from).or(scan.cloud.units.take());
}

/// The unit of the last `UNIT["name", metres` in upper-case well-known text.
fn last_unit(text: &str) -> Option<&'static str> {
    let (_, unit) = text.rsplit_once("UNIT[")?;
    let [_, name, size, ..] = unit.splitn(3, '"').collect::<Vec<_>>()[..] else { return None };
    let metres: f64 = size.split([',', ']']).nth(1)?.trim().parse().ok()?;
    // Some writers give every unit the size 1.
    if metres == 1.0 && !name.starts_with('M') {
        return None;
    }
    UNITS.iter().find(|unit| (unit.2 / metres - 1.0).abs() < 1e-7).map(|unit| unit.0)
}

/// Refuses to join scans that state different units or EPSG codes. Well-known text can spell one system in many ways.
pub(crate) fn check_same_frame(earlier: &Scan, scan: &Scan) -> Result<()> {
    let code = |scan: &Scan| Some(scan.cloud.crs.as_ref()?.strip_prefix("EPSG:")?.split('+').next()?.to_owned());
    let other = earlier.paths.first().map(|path| path.display().to_string()).unwrap_or_default();
    if let (Some(theirs), Some(ours)) = (code(earlier), code(scan))
        && theirs != ours
    {
        bail!("it is in EPSG:{ours} but {other} is in EPSG:{theirs}; project them into one system first");
    }
    if let (Some(theirs), Some(ours)) = (&earlier.cloud.units, &scan.cloud.units)
        && theirs != ours
    {
        bail!("its unit is {} but that of {other} is {}; convert them to one unit first", quoted(ours), quoted(theirs));
    }
    Ok(())
}

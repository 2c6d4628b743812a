use gaussmap_core::{Cloud, Segmentation, Station};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

use crate::error::{Error, require};
use crate::faces::faces;
use crate::patch::{Bounds, Patch, Sample};
use crate::truth::truth;
use crate::waves::Waves;
use crate::{Random, Sampling, Scanner, Scene};

/// The most faces of all parts together.
const MAX_FACES: usize = 100_000;
/// The most steps of a grid along one face, which bounds the time that a sliver takes.
const MAX_STEPS: f64 = 1e8;

/// A generated cloud, and what it really shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Synthetic {
    /// The points, with the scanners' positions if it is a scan.
    pub cloud: Cloud,
    /// Every face that has a point, with its dimensions as built. Outliers and points of lumps are unlabelled.
    pub truth: Segmentation,
}

impl Scene {
    /// Samples the scene. The result depends on nothing but the scene.
    pub fn generate(&self) -> Result<Synthetic, Error> {
        self.check()?;
        let patches = self.patches()?;
        let bounds = Bounds::of(patches.iter().flat_map(|patch| [patch.bounds.min, patch.bounds.max]));
        let random = &mut Random::seed_from_u64(self.seed);
        let scanners = self.active_scanners(bounds);
        let (mut samples, stations) = match self.sampling {
            _ if !scanners.is_empty() => scan(&patches, &scanners, self.points, random)?,
            Some(Sampling::Grid) => (on_grid(&patches, self.points)?, Vec::new()),
            _ => (at_random(&patches, self.points, random)?, Vec::new()),
        };
        self.distort(&mut samples, bounds, random);
        let mut points = self.measure(&samples, &scanners, &stations, random);
        let strays = self.scatter(&mut points, random);

        let turn = self.turn_deg.map(f64::to_radians);
        let turn = DQuat::from_euler(EulerRot::XYZEx, turn.x, turn.y, turn.z);
        let pose = DAffine3::from_rotation_translation(turn, self.offset);
        points.iter_mut().for_each(|point| *point = self.round(pose.transform_point3(*point)));
        let stations = stations.into_iter().map(|s| Station { position: pose.transform_point3(s.position), ..s });
        let cloud = Cloud { stations: stations.collect(), units: self.units.clone(), ..points.into() };
        Ok(Synthetic { truth: truth(&cloud, &patches, &samples, &strays, pose), cloud })
    }

    fn patches(&self) -> Result<Vec<Patch>, Error> {
        let mut patches = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            patches.extend(faces(part, index as u64).map_err(|error| error.within("part", index))?);
            require(patches.len() <= MAX_FACES, &format!("a scene holds at most {MAX_FACES} faces"))?;
        }
        Ok(patches)
    }

    fn active_scanners(&self, bounds: Bounds) -> Vec<Scanner> {
        match self.sampling {
            Some(Sampling::Random | Sampling::Grid) => Vec::new(),
            Some(Sampling::Scan) if self.scanners.is_empty() => vec![Scanner::facing(bounds)],
            Some(Sampling::Scan) | None => self.scanners.clone(),
        }
    }

    fn distort(&self, samples: &mut [Sample], bounds: Bounds, random: &mut Random) {
        let wavelength = self.warp_length.unwrap_or(bounds.size().length() / 2.0);
        let fields = [(); 3].map(|()| Waves::new(wavelength, random));
        if self.warp > 0.0 {
            for Sample { point, .. } in samples {
                *point += self.warp * DVec3::from(fields.each_ref().map(|field| field.at(*point)));
            }
        }
    }

    fn measure(
        &self,
        samples: &[Sample],
        scanners: &[Scanner],
        stations: &[Station],
        random: &mut Random,
    ) -> Vec<DVec3> {
        let mut error = || self.noise * random.sample::<f64, _>(StandardNormal);
        if scanners.is_empty() {
            return samples.iter().map(|sample| sample.point + DVec3::new(error(), error(), error())).collect();
        }
        let views =
            scanners.iter().zip(stations).flat_map(|(by, station)| station.records.clone().map(move |i| (by, i)));
        views.map(|(scanner, record)| scanner.measure(samples[record].point, error())).collect()
    }

    /// Turns some points into outliers, and returns their indices.
    fn scatter(&self, points: &mut [DVec3], random: &mut Random) -> Vec<usize> {
        let bounds = Bounds::of(points.iter().copied());
        let count = (self.outliers * points.len() as f64).round() as usize;
        let strays = rand::seq::index::sample(random, points.len(), count).into_vec();
        for &stray in &strays {
            points[stray] = bounds.min + bounds.size() * DVec3::from_array(random.random());
        }
        strays
    }

    fn round(&self, point: DVec3) -> DVec3 {
        // Dividing by a whole number of steps gives the same number as a decimal read from a file.
        let steps = self.rounding.recip();
        let rounded = (point * steps).round() / steps;
        if rounded.is_finite() { rounded } else { point }
    }
}

fn at_random(patches: &[Patch], count: usize, random: &mut Random) -> Result<Vec<Sample>, Error> {
    let by_area = WeightedIndex::new(patches.iter().map(|patch| patch.form.area()))
        .map_err(|_| Error::Invalid("the parts have no area".into()))?;
    let draw = |_| {
        let patch = random.sample(&by_area);
        Sample { point: patches[patch].frame.transform_point3(patches[patch].form.random(random)), patch }
    };
    Ok((0..count).map(draw).collect())
}

fn on_grid(patches: &[Patch], count: usize) -> Result<Vec<Sample>, Error> {
    let spacing = (patches.iter().map(|patch| patch.form.area()).sum::<f64>() / count as f64).sqrt();
    let longest = patches.iter().map(|patch| patch.bounds.size().length()).fold(0.0, f64::max);
    require(longest < MAX_STEPS * spacing, "a part is too thin for a grid")?;
    let samples: Vec<_> = patches
        .iter()
        .enumerate()
        .flat_map(|(patch, Patch { form, frame, .. })| {
            form.grid(spacing).into_iter().map(move |point| Sample { point: frame.transform_point3(point), patch })
        })
        .collect();
    require(!samples.is_empty(), "the grid is coarser than every face; ask for more points")?;
    Ok(samples)
}

fn scan(
    patches: &[Patch],
    scanners: &[Scanner],
    count: usize,
    random: &mut Random,
) -> Result<(Vec<Sample>, Vec<Station>), Error> {
    let (mut samples, mut stations) = (Vec::new(), Vec::new());
    for (index, scanner) in scanners.iter().enumerate() {
        let records = samples.len()..count * (index + 1) / scanners.len();
        samples.extend(scanner.scan(patches, records.len(), random).map_err(|error| error.within("scanner", index))?);
        stations.push(Station { position: scanner.position, records });
    }
    Ok((samples, stations))
}

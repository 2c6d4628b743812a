//! A model, back to a cloud.

use std::io;

use gaussmap_core::{Cloud, Model};
use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::faces::{Face, file_step};

/// The most points of a sample, which takes about 50 bytes for each while it is written.
pub const MAX_SAMPLE: usize = 200_000_000;
/// Points are drawn in runs of this many, each with a random stream of its own.
const RUN: usize = 1 << 14;

/// `count` points that lie exactly on the bounded surfaces, spread evenly by area, and the id of each one's shape.
pub fn sample(model: &Model, count: usize, seed: u64) -> io::Result<(Cloud, Vec<i32>)> {
    if count > MAX_SAMPLE {
        return Err(io::Error::other(format!("a sample holds at most {MAX_SAMPLE} points")));
    }
    let (faces, step) = (Face::all(model)?, file_step(model));
    let triangles = faces.par_iter().flat_map_iter(|face| {
        let (mesh, points) = face.mesh(step);
        mesh.triangles.into_iter().map(move |triangle| (face.shape, triangle.corners.map(|corner| points[corner])))
    });
    let triangles: Vec<_> = triangles.collect();
    let mut total = 0.0;
    let mut add = |[a, b, c]: [DVec3; 3]| {
        total += (b - a).cross(c - a).length();
        total
    };
    let reached: Vec<_> = triangles.iter().map(|&(_, corners)| add(corners)).collect();

    let count = if total > 0.0 { count } else { 0 };
    let (mut points, mut labels) = (vec![DVec3::ZERO; count], vec![0; count]);
    points.par_chunks_mut(RUN).zip(labels.par_chunks_mut(RUN)).enumerate().for_each(|(run, (points, labels))| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ run as u64);
        for (index, (point, label)) in points.iter_mut().zip(labels).enumerate() {
            let [offset, s, t]: [f64; 3] = random.random();
            // Each point has an equal stretch of the summed area, and lies in the triangle at a random place along it.
            let area = ((run * RUN + index) as f64 + offset) / count as f64 * total;
            let (shape, [a, b, c]) = triangles[reached.partition_point(|&sum| sum < area).min(reached.len() - 1)];
            let on_chord = a.lerp(b.lerp(c, t), s.sqrt());
            let (distance, normal) = shape.surface.distance_and_normal(on_chord);
            (*point, *label) = (on_chord - distance * normal, shape.id as i32);
        }
    });
    Ok((Cloud { points, crs: model.crs.clone(), units: model.units.clone(), ..Cloud::default() }, labels))
}

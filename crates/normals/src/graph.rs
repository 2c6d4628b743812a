use std::num::NonZero;

use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

/// A search tree over some positions, few of which may coincide.
pub struct Neighbours(Option<ImmutableKdTree<f32, 3>>);

impl Neighbours {
    /// The positions must be finite.
    pub fn new(positions: &[Vec3]) -> Self {
        let arrays: Vec<_> = positions.iter().map(Vec3::to_array).collect();
        Self((!arrays.is_empty()).then(|| ImmutableKdTree::new_from_slice(&arrays).expect("fewer than 2³² points")))
    }

    /// The indices of the positions within `radius` of `to`, in no order.
    pub fn within(&self, to: Vec3, radius: f32) -> impl Iterator<Item = u32> + use<> {
        let query = |tree: &ImmutableKdTree<f32, 3>| {
            tree.query(&to.to_array()).within::<SquaredEuclidean<f32>>(radius * radius).unsorted().execute()
        };
        self.0.as_ref().map(query).unwrap_or_default().into_iter().map(|found| found.item)
    }

    /// The indices of the `count` positions nearest to `to`, nearest first.
    pub fn nearest(&self, to: Vec3, count: usize) -> impl Iterator<Item = u32> + use<> {
        let query = |(tree, count): (&ImmutableKdTree<f32, 3>, _)| {
            tree.query(&to.to_array()).nearest_n::<SquaredEuclidean<f32>>(count).execute()
        };
        self.0.as_ref().zip(NonZero::new(count)).map(query).unwrap_or_default().into_iter().map(|found| found.item)
    }
}

/// Links each position to its nearest, and back.
pub struct Graph {
    starts: Vec<u32>,
    links: Vec<u32>,
}

impl Graph {
    /// Each position gets at least `degree` links, up to 16, if there are so many others.
    /// This is quick for positions in spatial order, such as the cells or points of a [`Survey`](crate::Survey).
    pub fn new(positions: &[Vec3], degree: usize) -> Self {
        let degree = degree.min(positions.len().saturating_sub(1));
        let nearest = crate::nearest::of_all(positions, degree);
        let of = |from: usize| &nearest[from * degree..][..degree];
        let one_way = |from: usize| {
            of(from)
                .iter()
                .filter(move |&&to| !of(to as usize).iter().fold(false, |any, &back| any | (back == from as u32)))
                .map(move |&to| [to, from as u32])
        };
        let back: Vec<_> = (0..positions.len()).into_par_iter().with_min_len(256).flat_map_iter(one_way).collect();

        let mut starts = vec![degree as u32; positions.len() + 1];
        starts[0] = 0;
        back.iter().for_each(|&[to, _]| starts[to as usize + 1] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut links = vec![0; nearest.len() + back.len()];
        (0..positions.len()).for_each(|from| links[starts[from] as usize..][..degree].copy_from_slice(of(from)));
        let mut ends = starts[1..].to_vec();
        for [to, from] in back {
            ends[to as usize] -= 1;
            links[ends[to as usize] as usize] = from;
        }
        Self { starts, links }
    }

    /// A position, and then all that links lead to through positions that `enters` accepts. It must accept each only once.
    pub fn flood(&self, first: usize, mut enters: impl FnMut(usize) -> bool) -> Vec<usize> {
        let (mut reached, mut done) = (vec![first], 0);
        while let Some(&from) = reached.get(done) {
            reached.extend(self.links(from).filter(|&near| enters(near)));
            done += 1;
        }
        reached
    }

    /// What a position is linked to: its own nearest, nearest first, and then those to which it is among the nearest.
    #[inline]
    pub fn links(&self, from: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.links[self.starts[from] as usize..self.starts[from + 1] as usize].iter().map(|&to| to as usize)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn links_match_brute_force_in_a_volume_on_a_plane_and_on_a_line() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for (count, extent) in [(0, Vec3::ONE), (3, Vec3::ONE), (300, Vec3::ONE), (300, 1.0 - Vec3::Z), (99, Vec3::X)] {
            let positions: Vec<_> = (0..count).map(|_| Vec3::from(rng.random::<[f32; 3]>()) * extent).collect();
            let is_near = |from: usize, to: usize| {
                let reach = positions[from].distance(positions[to]);
                from != to && positions.iter().filter(|p| positions[from].distance(**p) < reach).count() <= 5
            };
            let graph = Graph::new(&positions, 5);
            for from in 0..count {
                let mut links: Vec<_> = graph.links(from).collect();
                links.sort_unstable();
                assert_eq!(links, (0..count).filter(|&to| is_near(from, to) || is_near(to, from)).collect::<Vec<_>>());
            }
        }
    }
}

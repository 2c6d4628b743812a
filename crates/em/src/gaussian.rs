//! A mixture of full-covariance Gaussians in space, for scenes of planes (chapter 3 of Patten's thesis).
//!
//! Each component stands for a pair, at a mean and at its opposite. The order is reduced one merger at a time, and
//! the order of least description length is kept.

use gaussmap_likelihood::{Bins, Cluster, Clustering, Normal};
use glam::{DMat3, DVec3};

/// The most EM steps at one order, and the gain in nats below which they stop.
const STEPS: usize = 30;
const TOLERANCE: f64 = 0.2;

/// A weight, a mean and a symmetric covariance.
const PARAMETERS: f64 = 10.0;

/// Beyond this squared Mahalanobis distance a component is nothing beside the background.
const NEGLIGIBLE: f64 = 60.0;

/// The best Gaussian mixture, and how the other orders compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// Each component as a plane, whose sigma is its scatter across its mean.
    pub clustering: Clustering,
    /// The description length with each number of components, from 0; `None` for a number that was passed over.
    pub curve: Vec<Option<f64>>,
}

#[derive(Clone, Copy)]
struct Component {
    weight: f64,
    mean: DVec3,
    covariance: DMat3,
}

/// Fits mixtures from `max_clusters` components down to none, and returns the one of least description length.
pub fn fit(bins: &Bins, max_clusters: usize) -> Fit {
    let mut components = seeds(bins, max_clusters);
    let mut curve = vec![None; components.len() + 1];
    let mut best = (0.0, Vec::new());
    curve[0] = Some(0.0);
    while !components.is_empty() {
        let log_likelihood = converge(&mut components, bins);
        // Rissanen's ½ ln n for each parameter, where each normal is three numbers.
        let cost = PARAMETERS * components.len() as f64 * (3.0 * bins.weight()).ln() / 2.0;
        let planes: Vec<_> = components.iter().map(Component::plane).collect();
        // Two components about one direction only describe the tails of one plane.
        if !pairs(planes.len()).any(|(a, b)| planes[a].repeats(&planes[b], bins) || is_tail(&planes[a], &planes[b])) {
            curve[components.len()] = Some(cost - log_likelihood);
            if cost - log_likelihood < best.0 {
                best = (cost - log_likelihood, components.clone());
            }
        }
        reduce(&mut components, bins);
    }
    Fit { clustering: clustering(best.1, best.0, bins), curve }
}

/// Whether one plane is only the tail of the other: far lighter, and within a few of their sigmas.
fn is_tail(a: &Cluster, b: &Cluster) -> bool {
    const LIGHTER: f64 = 5.0;
    const SIGMAS: f64 = 3.0;
    LIGHTER * a.weight.min(b.weight) < a.weight.max(b.weight) && a.arc_length(b.axis) < SIGMAS * (a.sigma + b.sigma)
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// Components at heavy bins far from one another.
fn seeds(bins: &Bins, count: usize) -> Vec<Component> {
    /// The squared sine within which a seed claims the bins around it: about 10°.
    const CLAIM: f32 = 0.03;
    let (means, count) = (bins.means(), count.min(bins.means().len()));
    let mut unclaimed: Vec<_> = means.iter().map(|mean| mean.weight).collect();
    let seed = |_| {
        let heaviest = (0..means.len()).max_by(|&a, &b| unclaimed[a].total_cmp(&unclaimed[b]))?;
        for (unclaimed, mean) in unclaimed.iter_mut().zip(means) {
            *unclaimed *= (mean.direction.cross(means[heaviest].direction).length_squared() / CLAIM).min(1.0);
        }
        let covariance = DMat3::IDENTITY * (2.0 * bins.width(bins.sigma_floor())).powi(2);
        Some(Component { weight: 0.9 / count as f64, mean: means[heaviest].direction.as_dvec3(), covariance })
    };
    (0..count).filter_map(seed).collect()
}

impl Component {
    fn plane(&self) -> Cluster {
        let normal = self.mean.normalize();
        let across = self.covariance.diagonal().element_sum() - normal.dot(self.covariance * normal);
        Cluster { weight: self.weight, ..Cluster::plane(normal, (across / 2.0).sqrt()) }
    }

    /// The component with the same first two moments as the pair.
    fn merged(&self, other: &Self) -> Self {
        let (weight, other_mean) = (self.weight + other.weight, other.mean * other.mean.dot(self.mean).signum());
        let share = other.weight / weight;
        let within = self.covariance * (1.0 - share) + other.covariance * share;
        let covariance = within + outer(other_mean - self.mean) * (share * (1.0 - share));
        Self { weight, mean: self.mean.lerp(other_mean, share), covariance }
    }

    /// Its weight times its log likelihood per normal, but for a constant.
    fn score(&self) -> f64 {
        self.weight * (self.weight.ln() - self.covariance.determinant().ln() / 2.0)
    }
}

/// The weighted densities of a mixture, relative to a uniform shell as thick as the floor on sigma.
struct Densities {
    /// The mean, the precision and the weighted peak density of each component.
    components: Vec<(DVec3, DMat3, f64)>,
    background: f64,
}

impl Densities {
    fn new(components: &[Component], bins: &Bins) -> Self {
        // Half the shell has the volume 2π × √(2π) × floor, whose (2π)^(3/2) cancels that of a Gaussian.
        let shell = bins.sigma_floor();
        let terms =
            |c: &Component| (c.mean, c.covariance.inverse(), c.weight * shell / c.covariance.determinant().sqrt());
        let background = (1.0 - components.iter().map(|c| c.weight).sum::<f64>()).max(1e-6);
        Self { components: components.iter().map(terms).collect(), background }
    }

    /// For each component, its density at the nearer sign of the normal, and that sign's offset from its mean.
    fn at(&self, normal: &Normal) -> impl Iterator<Item = (f64, DVec3)> {
        let direction = normal.direction.as_dvec3();
        self.components.iter().map(move |&(mean, precision, peak)| {
            let offset = direction * direction.dot(mean).signum() - mean;
            let distance = offset.dot(precision * offset);
            (if distance < NEGLIGIBLE { peak * (-distance / 2.0).exp() } else { 0.0 }, offset)
        })
    }
}

/// Runs EM, dropping components that dwindle, and returns the log likelihood.
fn converge(components: &mut Vec<Component>, bins: &Bins) -> f64 {
    let (mut next, mut log_likelihood) = step(components, bins);
    for _ in 0..STEPS {
        let (after, reached) = step(&next, bins);
        let settled = next.len() == components.len() && reached - log_likelihood < TOLERANCE;
        (*components, log_likelihood) = (std::mem::replace(&mut next, after), reached);
        if settled {
            break;
        }
    }
    log_likelihood
}

/// The re-estimated components, and the log likelihood of the given ones.
fn step(components: &[Component], bins: &Bins) -> (Vec<Component>, f64) {
    let densities = Densities::new(components, bins);
    let mut sums = vec![(0.0, DVec3::ZERO, DMat3::ZERO); components.len()];
    let (mut terms, mut log_likelihood) = (Vec::new(), 0.0);
    for bin in bins.means() {
        terms.clear();
        terms.extend(densities.at(bin));
        let total = densities.background + terms.iter().map(|term| term.0).sum::<f64>();
        log_likelihood += f64::from(bin.weight) * total.ln();
        for (sum, &(density, offset)) in sums.iter_mut().zip(&terms).filter(|(_, term)| term.0 > 0.0) {
            let count = f64::from(bin.weight) * density / total;
            *sum = (sum.0 + count, sum.1 + offset * count, sum.2 + outer(offset) * count);
        }
    }
    let floor = DMat3::IDENTITY * bins.sigma_floor().powi(2);
    let next =
        components.iter().zip(sums).filter(|(_, sum)| sum.0 >= 1.0).map(|(old, (count, first, second))| Component {
            weight: count / bins.weight(),
            mean: old.mean + first / count,
            covariance: second / count - outer(first / count) + floor,
        });
    (next.collect(), log_likelihood)
}

/// Merges the pair, or gives to the background the component, whose loss costs the least likelihood.
fn reduce(components: &mut Vec<Component>, bins: &Bins) {
    let merger = |(a, b): (usize, usize)| {
        let (first, second) = (&components[a], &components[b]);
        (first.score() + second.score() - first.merged(second).score(), Some(a), b)
    };
    let densities = Densities::new(components, bins);
    let removal = |b: usize| {
        // The mean log density of a Gaussian in three dimensions is 3/2 below its peak.
        let (weight, peak) = (components[b].weight, densities.components[b].2);
        (weight * ((peak / (densities.background + weight)).ln() - 1.5), None, b)
    };
    let changes = pairs(components.len()).map(merger).chain((0..components.len()).map(removal));
    if let Some((_, into, gone)) = changes.min_by(|a, b| a.0.total_cmp(&b.0)) {
        let gone = components.remove(gone);
        if let Some(into) = into {
            components[into] = components[into].merged(&gone);
        }
    }
}

fn clustering(mut components: Vec<Component>, description_length: f64, bins: &Bins) -> Clustering {
    components.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let densities = Densities::new(&components, bins);
    let label = |bin| {
        let (index, (density, _)) = densities.at(bin).enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        u8::try_from(index).ok().filter(|_| density > densities.background)
    };
    Clustering {
        clusters: components.iter().map(Component::plane).collect(),
        background: densities.background,
        description_length,
        labels: bins.spread(&bins.means().iter().map(label).collect::<Vec<_>>()),
    }
}

//! Reports: one HTML file each, which needs no network. The page itself is in `web/`.

mod clusters;
mod frame;
mod page;
mod shapes;
mod sphere;
mod surfaces;
mod thin;

pub use clusters::ClusterReport;
pub use shapes::ShapeReport;
pub use sphere::Ring;

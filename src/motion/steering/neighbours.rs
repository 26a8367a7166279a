//! Which points are near a place.

use crate::math::Vec2;

/// Points sorted into horizontal bands, for range queries. Its size follows the number of points,
/// however far apart they are. Build it again when they have moved.
///
/// ```
/// use npcsim::Vec2;
/// use npcsim::steering::Neighbours;
///
/// let points = [Vec2::new(0.0, 0.0), Vec2::new(500.0, 0.0), Vec2::new(10.0, 10.0)];
/// let near: Vec<usize> = Neighbours::new(points, 32.0).within(Vec2::ZERO, 32.0).collect();
/// assert_eq!(near, [0, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Neighbours {
    band_height: f32,
    /// By band, then from left to right.
    entries: Vec<Entry>,
    /// Each band that has a point, with where it starts and ends in `entries`.
    bands: Vec<(i32, usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    band: i32,
    point: Vec2,
    index: usize,
}

impl Neighbours {
    /// Sorts `points` for queries of about `usual_radius`, which affects speed alone.
    /// A point that is not finite is near nothing.
    pub fn new(points: impl IntoIterator<Item = Vec2>, usual_radius: f32) -> Self {
        let band_height = if usual_radius.is_normal() { usual_radius.abs() } else { 1.0 };
        let entry = |(index, point): (usize, Vec2)| {
            point.is_finite().then_some(Entry {
                band: (point.y / band_height) as i32,
                point,
                index,
            })
        };
        let mut entries: Vec<Entry> = points.into_iter().enumerate().filter_map(entry).collect();
        entries.sort_by(|a, b| a.band.cmp(&b.band).then(a.point.x.total_cmp(&b.point.x)));
        let mut bands = Vec::new();
        let mut start = 0;
        for band in entries.chunk_by(|a, b| a.band == b.band) {
            bands.push((band[0].band, start, start + band.len()));
            start += band.len();
        }
        Self { band_height, entries, bands }
    }

    /// The places, in the list given, of the points at most `radius` from `at`. Their order is a
    /// function of the points alone.
    pub fn within(&self, at: Vec2, radius: f32) -> impl Iterator<Item = usize> + '_ {
        let [top, bottom] = [at.y - radius, at.y + radius].map(|y| (y / self.band_height) as i32);
        let bands = &self.bands[self.bands.partition_point(|band| band.0 < top)..];
        let in_band = move |&(_, start, end): &(i32, usize, usize)| {
            let band = &self.entries[start..end];
            let first = band.partition_point(|entry| at.x - entry.point.x > radius);
            band[first..].iter().take_while(move |entry| entry.point.x - at.x <= radius)
        };
        (bands.iter().take_while(move |band| band.0 <= bottom).flat_map(in_band))
            .filter(move |entry| entry.point.distance(at) <= radius)
            .map(|entry| entry.index)
    }
}

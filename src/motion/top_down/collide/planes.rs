//! Sliding: the step nearest to a desired one that stays behind a set of lines.

use crate::math::Vec2;

/// Pixels of rounding by which two lines may seem to leave no room between them.
const SLOP: f32 = 1e-5;

/// Allows the steps that go at most `limit` along `normal`. A negative limit demands a retreat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: Vec2,
    pub limit: f32,
}

impl Plane {
    #[inline]
    fn excess(self, step: Vec2) -> f32 {
        step.dot(self.normal) - self.limit
    }
}

/// The allowed step nearest to `desired`. Where the planes leave nothing, earlier ones win.
///
/// If no limit is negative, every plane holds and the step is no longer than the desired one.
pub(crate) fn slide(desired: Vec2, planes: &[Plane]) -> Vec2 {
    let mut step = desired;
    for (i, plane) in planes.iter().enumerate() {
        if plane.excess(step) <= 0.0 {
            continue;
        }
        // The answer now lies on this line, between the places where earlier lines cut it.
        let (foot, along) = (plane.normal * plane.limit, plane.normal.right());
        let (mut low, mut high) = (f32::MIN, f32::MAX);
        for earlier in &planes[..i] {
            let (rate, room) = (along.dot(earlier.normal), -earlier.excess(foot));
            if rate > 1e-6 {
                high = high.min(room / rate);
            } else if rate < -1e-6 {
                low = low.max(room / rate);
            } else if room < -SLOP {
                high = f32::NEG_INFINITY;
            }
        }
        if low <= high + SLOP {
            step = foot + along * desired.dot(along).max(low).min(high);
        } else if plane.limit >= 0.0 {
            step = step * (plane.limit / step.dot(plane.normal));
        }
    }
    step
}

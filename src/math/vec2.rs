//! Points, directions and rectangles, in pixels with y pointing down.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// A point or a direction, in pixels. y points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec2 {
    /// Rightwards.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl Vec2 {
    /// The origin, or no direction.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The unit vector at `degrees` clockwise from the right: 90 is down.
    pub fn from_degrees(degrees: f32) -> Self {
        let (y, x) = libm::sincos(f64::from(degrees).to_radians());
        Self::new(x as f32, y as f32)
    }

    /// The angle clockwise from the right, from -180 to 180.
    pub fn degrees(self) -> f32 {
        libm::atan2(f64::from(self.y), f64::from(self.x)).to_degrees() as f32
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// Positive when `other` points to this vector's right, as seen on screen.
    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn to the right, as seen on screen.
    #[inline]
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The square of the length, which needs no root.
    #[inline]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    /// The square of the distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Self) -> f32 {
        (other - self).length_squared()
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (other - self).length()
    }

    /// The same direction with length 1, or zero for a vector too short to have one.
    #[inline]
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 1e-12 { self / length } else { Self::ZERO }
    }

    /// Shortened to `max` if it is longer.
    #[inline]
    pub fn capped(self, max: f32) -> Self {
        let squared = self.length_squared();
        if squared > max * max { self * (max / squared.sqrt()) } else { self }
    }

    /// The point a fraction `t` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }

    /// Whether neither part is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    /// Both parts as one word for a checksum, with negative zero made positive.
    #[inline]
    pub(crate) fn bits(self) -> u64 {
        u64::from((self.x + 0.0).to_bits()) << 32 | u64::from((self.y + 0.0).to_bits())
    }
}

impl From<[f32; 2]> for Vec2 {
    #[inline]
    fn from([x, y]: [f32; 2]) -> Self {
        Self::new(x, y)
    }
}

impl From<Vec2> for [f32; 2] {
    #[inline]
    fn from(v: Vec2) -> Self {
        [v.x, v.y]
    }
}

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f32> for Vec2 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f32) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// An axis-aligned rectangle, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner, which is inside.
    pub min: Vec2,
    /// The bottom right corner, which is outside.
    pub max: Vec2,
}

impl Rect {
    /// A rectangle from its top left corner and its size.
    #[inline]
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    /// Its width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    #[inline]
    pub fn centre(self) -> Vec2 {
        self.min.lerp(self.max, 0.5)
    }

    /// Whether `point` lies inside.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        (self.min.x..self.max.x).contains(&point.x) && (self.min.y..self.max.y).contains(&point.y)
    }

    /// The point of the rectangle, edges included, that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        Vec2::new(point.x.max(self.min.x).min(self.max.x), point.y.max(self.min.y).min(self.max.y))
    }

    /// The smallest that holds both.
    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        let (low, high) =
            (|a: f32, b| if a < b { a } else { b }, |a: f32, b| if a > b { a } else { b });
        Self {
            min: Vec2::new(low(self.min.x, other.min.x), low(self.min.y, other.min.y)),
            max: Vec2::new(high(self.max.x, other.max.x), high(self.max.y, other.max.y)),
        }
    }

    /// Whether the two overlap or touch.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.min.x <= other.max.x
            && other.min.x <= self.max.x
            && self.min.y <= other.max.y
            && other.min.y <= self.max.y
    }
}

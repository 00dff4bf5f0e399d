//! Arithmetic on the lanes of a vector, in either precision and on any instruction set.

use std::ops::{Add, BitAnd, BitOr, Div, IndexMut, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x16, f64x8};

/// `f32` or `f64`.
pub(crate) trait Real: SimdFloatElement + 'static {
    /// How many fill 512 bits, which is a vector on every instruction set.
    const LANES: usize;
    const FRACTION_BITS: u32;
    /// The exponent field of 1.
    const BIAS: f64;
    const EPSILON: f64;
    const MIN_POSITIVE: f64;
    /// A power of two that makes any positive number normal, so that its reciprocal is finite.
    const LIFT: f64 = 4.0 / Self::EPSILON;
    /// `ln 2` in two parts, the first short enough that its product with an exponent is exact.
    const LN_2: [f64; 2];

    type Array: Copy + Default + IndexMut<usize, Output = Self> + AsRef<[Self]> + AsMut<[Self]>;
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    fn of(number: f64) -> Self;
    fn widened(self) -> f64;

    /// A radius or a level, kept within the range of this precision.
    fn of_parameter(number: f64) -> Self;
}

impl Real for f64 {
    const LANES: usize = 8;
    const FRACTION_BITS: u32 = 52;
    const BIAS: f64 = 1023.0;
    const EPSILON: f64 = f64::EPSILON;
    const MIN_POSITIVE: f64 = f64::MIN_POSITIVE;
    const LN_2: [f64; 2] = [f64::from_bits(0x3fe6_2e42_fee0_0000), f64::from_bits(0x3dea_39ef_3579_3c76)];

    type Array = [f64; 8];
    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn of(number: f64) -> Self {
        number
    }

    #[inline(always)]
    fn widened(self) -> f64 {
        self
    }

    #[inline(always)]
    fn of_parameter(number: f64) -> Self {
        number
    }
}

impl Real for f32 {
    const LANES: usize = 16;
    const FRACTION_BITS: u32 = 23;
    const BIAS: f64 = 127.0;
    const EPSILON: f64 = f32::EPSILON as f64;
    const MIN_POSITIVE: f64 = f32::MIN_POSITIVE as f64;
    const LN_2: [f64; 2] = [355.0 / 512.0, std::f64::consts::LN_2 - 355.0 / 512.0];

    type Array = [f32; 16];
    type Vector<S: Simd> = f32x16<S>;

    #[inline(always)]
    fn of(number: f64) -> Self {
        number as f32
    }

    #[inline(always)]
    fn widened(self) -> f64 {
        f64::from(self)
    }

    #[inline(always)]
    fn of_parameter(number: f64) -> Self {
        if number == 0.0 { 0.0 } else { number.clamp(1e-25, 1e25) as f32 }
    }
}

/// A truth value for each lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
}

impl<M: Copy + BitAnd<Output = M> + BitOr<Output = M> + Not<Output = M>> Mask for M {}

/// A vector, or a number that stands for itself in every lane.
pub(crate) trait Operand<V>: Copy {
    fn beside(self, vector: V) -> V;
}

impl<V: Vector> Operand<V> for V {
    #[inline(always)]
    fn beside(self, _: V) -> V {
        self
    }
}

impl<V: Vector> Operand<V> for f64 {
    #[inline(always)]
    fn beside(self, vector: V) -> V {
        vector.splat(self)
    }
}

/// Numbers in lanes. What `max` and `min` make of a NaN depends on the instruction set.
pub(crate) trait Vector:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    type Real: Real;
    type Mask: Mask;

    /// A vector of the same kind, with `number` in every lane.
    fn splat(self, number: f64) -> Self;
    fn first(self) -> f64;
    /// Applies `f` to one lane at a time.
    fn map(self, f: impl Fn(f64) -> f64) -> Self;
    fn any(mask: Self::Mask) -> bool;
    /// `self` where `mask` holds, and `otherwise` elsewhere.
    fn if_else(self, mask: Self::Mask, otherwise: impl Operand<Self>) -> Self;

    fn lt(self, other: impl Operand<Self>) -> Self::Mask;
    fn le(self, other: impl Operand<Self>) -> Self::Mask;
    fn eq(self, other: impl Operand<Self>) -> Self::Mask;
    fn max(self, other: impl Operand<Self>) -> Self;
    fn min(self, other: impl Operand<Self>) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn mul_add(self, factor: impl Operand<Self>, term: impl Operand<Self>) -> Self;

    /// Moves the low bits into the exponent field.
    fn shifted_to_exponent(self) -> Self;
    /// `2^FRACTION_BITS` plus the exponent field of a positive number.
    fn shifted_from_exponent(self) -> Self;

    #[inline(always)]
    fn gt(self, other: impl Operand<Self>) -> Self::Mask {
        other.beside(self).lt(self)
    }

    #[inline(always)]
    fn ge(self, other: impl Operand<Self>) -> Self::Mask {
        other.beside(self).le(self)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }

    /// `self` where `mask` holds, and 0 elsewhere.
    #[inline(always)]
    fn only_if(self, mask: Self::Mask) -> Self {
        self.if_else(mask, 0.0)
    }

    /// Takes the lanes of `other` where `mask` holds.
    #[inline(always)]
    fn set_if(&mut self, mask: Self::Mask, other: impl Operand<Self>) {
        *self = other.beside(*self).if_else(mask, *self);
    }
}

/// One lane: plain arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct Scalar(pub f64);

/// 512 bits of lanes.
pub(crate) struct Wide<S: Simd, T: Real>(pub T::Vector<S>);

impl<S: Simd, T: Real> Clone for Wide<S, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Simd, T: Real> Copy for Wide<S, T> {}

macro_rules! operators {
    ([$($generics:tt)*] $vector:ty) => {
        operators!([$($generics)*] $vector, Add add);
        operators!([$($generics)*] $vector, Sub sub);
        operators!([$($generics)*] $vector, Mul mul);
        operators!([$($generics)*] $vector, Div div);

        impl<$($generics)*> Neg for $vector {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }
    };
    ([$($generics:tt)*] $vector:ty, $operator:ident $method:ident) => {
        impl<Other: Operand<Self>, $($generics)*> $operator<Other> for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.beside(self).0))
            }
        }
    };
}
operators!([] Scalar);
operators!([S: Simd, T: Real] Wide<S, T>);

impl Vector for Scalar {
    type Real = f64;
    type Mask = bool;

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        Self(number)
    }

    #[inline(always)]
    fn first(self) -> f64 {
        self.0
    }

    #[inline(always)]
    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self(f(self.0))
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn if_else(self, mask: bool, otherwise: impl Operand<Self>) -> Self {
        if mask { self } else { otherwise.beside(self) }
    }

    #[inline(always)]
    fn lt(self, other: impl Operand<Self>) -> bool {
        self.0 < other.beside(self).0
    }

    #[inline(always)]
    fn le(self, other: impl Operand<Self>) -> bool {
        self.0 <= other.beside(self).0
    }

    #[inline(always)]
    fn eq(self, other: impl Operand<Self>) -> bool {
        self.0 == other.beside(self).0
    }

    #[inline(always)]
    fn max(self, other: impl Operand<Self>) -> Self {
        self.if_else(self.gt(other), other)
    }

    #[inline(always)]
    fn min(self, other: impl Operand<Self>) -> Self {
        self.if_else(self.lt(other), other)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn mul_add(self, factor: impl Operand<Self>, term: impl Operand<Self>) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn shifted_to_exponent(self) -> Self {
        Self(f64::from_bits(self.0.to_bits() << f64::FRACTION_BITS))
    }

    #[inline(always)]
    fn shifted_from_exponent(self) -> Self {
        Self((self.0.to_bits() >> f64::FRACTION_BITS) as f64 + f64::EPSILON.recip())
    }
}

impl<S: Simd, T: Real> Vector for Wide<S, T> {
    type Real = T;
    type Mask = <T::Vector<S> as SimdBase<S>>::Mask;

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        Self(SimdBase::splat(self.0.token(), T::of(number)))
    }

    #[inline(always)]
    fn first(self) -> f64 {
        self.0[0].widened()
    }

    #[inline(always)]
    fn map(mut self, f: impl Fn(f64) -> f64) -> Self {
        self.0.as_mut_slice().iter_mut().for_each(|lane| *lane = T::of(f(lane.widened())));
        self
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn if_else(self, mask: Self::Mask, otherwise: impl Operand<Self>) -> Self {
        Self(mask.select(self.0, otherwise.beside(self).0))
    }

    #[inline(always)]
    fn lt(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_lt(other.beside(self).0)
    }

    #[inline(always)]
    fn le(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_le(other.beside(self).0)
    }

    #[inline(always)]
    fn eq(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_eq(other.beside(self).0)
    }

    #[inline(always)]
    fn max(self, other: impl Operand<Self>) -> Self {
        Self(self.0.max(other.beside(self).0))
    }

    #[inline(always)]
    fn min(self, other: impl Operand<Self>) -> Self {
        Self(self.0.min(other.beside(self).0))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn mul_add(self, factor: impl Operand<Self>, term: impl Operand<Self>) -> Self {
        Self(self.0.mul_add(factor.beside(self).0, term.beside(self).0))
    }

    #[inline(always)]
    fn shifted_to_exponent(self) -> Self {
        Self(SimdFloat::from_bits(self.0.to_bits() << T::FRACTION_BITS))
    }

    #[inline(always)]
    fn shifted_from_exponent(self) -> Self {
        let base = self.splat(T::EPSILON.recip()).0.to_bits();
        Self(SimdFloat::from_bits(self.0.to_bits() >> T::FRACTION_BITS | base))
    }
}

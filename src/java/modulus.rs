//! Computes a remainder by multiplication, since a division would keep the loop from vectorizing.

/// A divisor of at most 31 bits, with its reciprocal (Granlund and Montgomery).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Modulus {
    divisor: u32,
    reciprocal: u32,
    shift: u32,
}

impl Modulus {
    pub fn new(divisor: u32) -> Self {
        let shift = 31 + divisor.next_power_of_two().ilog2();
        Self { divisor, reciprocal: (1u64 << shift).div_ceil(u64::from(divisor)) as u32, shift }
    }

    pub fn get(self) -> u32 {
        self.divisor
    }

    /// Hadoop's `(hash & Integer.MAX_VALUE) % n`.
    #[inline(always)]
    pub fn of_low_bits(self, hash: u32) -> u32 {
        let low = hash & 0x7fff_ffff;
        let quotient = (u64::from(low) * u64::from(self.reciprocal)) >> self.shift;
        low - quotient as u32 * self.divisor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_division() {
        let mut rng = fastrand::Rng::with_seed(2);
        let max = i32::MAX as u32;
        let edges = (1..31).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
        for n in (1..3000).chain(edges).chain([max]) {
            let last_multiple = max / n * n;
            for hash in [0, n - 1, n, last_multiple - 1, last_multiple, max, u32::MAX, rng.u32(..)] {
                assert_eq!(Modulus::new(n).of_low_bits(hash), (hash & max) % n, "{hash} % {n}");
            }
        }
    }
}

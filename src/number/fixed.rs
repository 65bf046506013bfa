//! A fixed-point number of several words, for sums that outgrow 128 bits, as sums of doubles do.

use super::Digits;

/// Every word holds so many decimal digits.
const DIGITS_IN_WORD: u32 = 19;
/// The words that are left beside the places: two for a 128-bit number, and one for the carries of any sum.
const WHOLE_WORDS: usize = 3;
const MOST_WORDS: usize = 7;

/// The powers of ten up to the most places, each with its lowest word first.
pub(super) static WIDE_POWERS_OF_TEN: [[u64; MOST_WORDS - WHOLE_WORDS]; Fixed::<MOST_WORDS>::PLACES as usize + 1] = {
    let mut powers = [[1, 0, 0, 0]; _];
    let mut exponent = 1;
    while exponent < powers.len() {
        let mut carry = 0;
        let mut at = 0;
        while at < powers[0].len() {
            carry += powers[exponent - 1][at] as u128 * 10;
            powers[exponent][at] = carry as u64;
            carry >>= 64;
            at += 1;
        }
        exponent += 1;
    }
    powers
};

/// Units of `10^-PLACES` in two's complement, with the lowest word first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixed<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for Fixed<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> Fixed<WORDS> {
    pub const PLACES: u32 = DIGITS_IN_WORD * (WORDS - WHOLE_WORDS) as u32;

    /// Adds `units / 10^scale`. The scale is at most [`Fixed::PLACES`].
    #[inline(always)]
    pub fn add(&mut self, units: i128, scale: u32) {
        let power = &WIDE_POWERS_OF_TEN[(Self::PLACES - scale) as usize][..WORDS - WHOLE_WORDS];
        let size = units.unsigned_abs();
        let mut product = [0; WORDS];
        for (shift, half) in [size as u64, (size >> 64) as u64].into_iter().enumerate() {
            let mut carry = 0;
            for (at, &word) in power.iter().enumerate() {
                (product[shift + at], carry) = half.carrying_mul_add(word, carry, product[shift + at]);
            }
            product[shift + power.len()] = carry;
        }
        self.add_words(product, units < 0);
    }

    /// Signs are hard to predict, so there is no branch on `subtracts`.
    #[inline(always)]
    fn add_words(&mut self, words: [u64; WORDS], subtracts: bool) {
        let flip = u64::from(subtracts).wrapping_neg();
        let mut carry = subtracts;
        for (own, word) in self.0.iter_mut().zip(words) {
            (*own, carry) = own.carrying_add(word ^ flip, carry);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_words(other.0, false);
    }

    /// Whether the number is negative, and the words of its absolute value.
    pub fn sign_and_size(&self) -> (bool, [u64; WORDS]) {
        let is_negative = (self.0[WORDS - 1] as i64) < 0;
        let mut size = Self::default();
        size.add_words(self.0, is_negative);
        (is_negative, size.0)
    }

    /// Calls `read` with the number's digits.
    pub fn with_digits<T>(&self, read: impl FnOnce(Digits) -> T) -> T {
        const BASE: u128 = 10u128.pow(DIGITS_IN_WORD);
        const GROUP: usize = DIGITS_IN_WORD as usize;
        let (is_negative, mut words) = self.sign_and_size();
        let mut text = [b'0'; GROUP * (MOST_WORDS + 1)];
        let mut start = text.len();
        while let Some(highest) = words.iter().rposition(|&word| word != 0) {
            let mut remainder = 0;
            for word in words[..=highest].iter_mut().rev() {
                let dividend = remainder << 64 | u128::from(*word);
                *word = (dividend / BASE) as u64;
                remainder = dividend - u128::from(*word) * BASE;
            }
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(remainder as u64).as_bytes();
            text[start - digits.len()..start].copy_from_slice(digits);
            start -= GROUP;
        }
        read(Digits::new(is_negative, &text[start..], &[], -i64::from(Self::PLACES)))
    }

    pub fn pack(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.0.map(u64::to_le_bytes).as_flattened());
    }

    pub fn unpack(bytes: &mut &[u8]) -> Self {
        let words = bytes.split_off(..size_of::<Self>()).expect("the words were packed").as_chunks().0;
        Self(std::array::from_fn(|at| u64::from_le_bytes(words[at])))
    }
}

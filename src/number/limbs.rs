//! A sum of numbers of any size. Adding a number costs time only for that number's own digits.
//!
//! A big-decimal crate would align every number with the sum. After one `1e-9999`, that made each
//! later row 400 times as slow.

use super::{Digits, Number, varint};

const DIGITS_IN_LIMB: i64 = 18;
const BASE: i128 = 10i128.pow(DIGITS_IN_LIMB as u32);

/// Pairs of a place and an amount, by rising place: the sum of `amount * BASE^place`. Nothing is
/// carried until the end, since an amount has room for 2^64 additions.
#[derive(Clone, Debug, Default)]
pub(super) struct Limbs(Vec<(i64, i128)>);

impl Limbs {
    pub fn add(&mut self, number: Digits) {
        let lowest = -number.places();
        let mut place = lowest.div_euclid(DIGITS_IN_LIMB);
        let mut amount = 0;
        let mut weight = 10i64.pow(lowest.rem_euclid(DIGITS_IN_LIMB) as u32);
        for (later, digit) in (0..number.len()).rev().zip(number.iter().rev()) {
            amount += i64::from(digit) * weight;
            weight *= 10;
            if later == 0 || weight == BASE as i64 {
                self.add_at(place, if number.negative { -amount } else { amount }.into());
                place += 1;
                amount = 0;
                weight = 1;
            }
        }
    }

    fn add_at(&mut self, place: i64, amount: i128) {
        match self.0.binary_search_by_key(&place, |limb| limb.0) {
            Ok(at) => self.0[at].1 += amount,
            Err(at) => self.0.insert(at, (place, amount)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|&(place, amount)| self.add_at(place, amount));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn total(&self) -> Number {
        let lowest = self.0.first().map_or(0, |limb| limb.0);
        let (negative, limbs) = match self.carried(lowest, 1) {
            Some(limbs) => (false, limbs),
            None => (true, self.carried(lowest, -1).unwrap_or_default()),
        };
        let mut digits = vec![b'0'; limbs.len() * DIGITS_IN_LIMB as usize];
        for (text, &limb) in digits.rchunks_mut(DIGITS_IN_LIMB as usize).zip(&limbs) {
            let mut buffer = itoa::Buffer::new();
            let own = buffer.format(limb).as_bytes();
            text[DIGITS_IN_LIMB as usize - own.len()..].copy_from_slice(own);
        }
        Digits::new(negative, &digits, &[], lowest * DIGITS_IN_LIMB).to_number()
    }

    /// The sum times `sign`, with every limb from the lowest on below the base. None if that is negative.
    fn carried(&self, lowest: i64, sign: i128) -> Option<Vec<u64>> {
        let mut limbs = Vec::new();
        let mut carry = 0;
        let mut rest = self.0.iter().peekable();
        while carry > 0 || rest.peek().is_some() {
            carry += rest.next_if(|limb| limb.0 == lowest + limbs.len() as i64).map_or(0, |limb| sign * limb.1);
            limbs.push(carry.rem_euclid(BASE) as u64);
            carry = carry.div_euclid(BASE);
        }
        (carry == 0).then_some(limbs)
    }

    pub fn pack(&self, out: &mut Vec<u8>) {
        varint::write(self.len() as u128, out);
        for &(place, amount) in &self.0 {
            varint::write_signed(place.into(), out);
            varint::write_signed(amount, out);
        }
    }

    pub fn unpack(bytes: &mut &[u8]) -> Self {
        let limbs = 0..varint::read(bytes);
        Self(limbs.map(|_| (varint::read_signed(bytes) as i64, varint::read_signed(bytes))).collect())
    }
}

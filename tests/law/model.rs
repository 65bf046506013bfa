//! What `reduce` should print, worked out from whole groups with fractions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use partcomb::Op;
use proptest::prelude::*;

#[derive(Clone)]
pub struct Record {
    pub key: Vec<u8>,
    pub values: Vec<Number>,
}

impl Record {
    fn value(&self) -> String {
        self.values.iter().map(|number| &number.text[..]).collect::<Vec<_>>().join("\t")
    }

    pub fn line(&self) -> Vec<u8> {
        [&self.key[..], b"\t", self.value().as_bytes(), b"\n"].concat()
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        bstr::BString::new(self.line()).fmt(f)
    }
}

/// A number that is made together with its text, so that nothing has to parse it.
#[derive(Clone, Debug)]
pub struct Number {
    text: String,
    exact: BigRational,
}

pub fn numbers(most_digits: usize) -> impl Strategy<Value = Number> + Clone {
    let digits = prop::collection::vec(0..10u8, 1..=most_digits);
    let (places, exponent) = (prop::option::weighted(0.3, 0..=most_digits), prop::option::weighted(0.05, -40..40));
    (digits, places, exponent, prop::sample::select(&["", "", "-", "-", "+"])).prop_map(
        |(digits, places, exponent, sign)| {
            let mut text: String = digits.iter().map(u8::to_string).collect();
            let mut exact = BigRational::from(format!("{sign}{text}").parse::<BigInt>().unwrap());
            let ten = BigRational::from(BigInt::from(10));
            if let Some(places) = places.map(|places| places.min(text.len())) {
                text.insert(text.len() - places, '.');
                exact /= ten.pow(places as i32);
            }
            if let Some(exponent) = exponent {
                text += &format!("e{exponent}");
                exact *= ten.pow(exponent);
            }
            Number { text: format!("{sign}{text}"), exact }
        },
    )
}

pub fn reduce(ops: &[Op], records: &[Record]) -> Vec<u8> {
    let mut groups: BTreeMap<&[u8], Vec<&Record>> = BTreeMap::new();
    records.iter().for_each(|record| groups.entry(&record.key).or_default().push(record));
    let line =
        |(key, group): (&[u8], Vec<&Record>)| [key, b"\t", cells(ops, &group).join("\t").as_bytes(), b"\n"].concat();
    groups.into_iter().flat_map(line).collect()
}

fn cells(ops: &[Op], group: &[&Record]) -> Vec<String> {
    let columns = group[0].values.len();
    let of_column = |op: Op, column: usize| {
        let numbers = || group.iter().map(|record| &record.values[column]);
        of_numbers(op, numbers().map(|number| &number.exact).collect())
            .unwrap_or_else(|| of_texts(op, numbers().map(|number| number.text.clone()).collect()))
    };
    match *ops {
        [
            op @ (Op::Count
            | Op::First
            | Op::Last
            | Op::Least
            | Op::Greatest
            | Op::Concat
            | Op::CountDistinct
            | Op::Distinct),
        ] => {
            vec![of_texts(op, group.iter().map(|record| record.value()).collect())]
        }
        [op] => (0..columns).map(|column| of_column(op, column)).collect(),
        _ => ops.iter().enumerate().map(|(index, &op)| of_column(op, index % columns)).collect(),
    }
}

fn of_numbers(op: Op, mut numbers: Vec<&BigRational>) -> Option<String> {
    numbers.sort();
    let (count, sum) = (numbers.len(), numbers.iter().copied().sum::<BigRational>());
    let mean = &sum / BigInt::from(count);
    let spread = |freedom: usize, finish: fn(&BigRational) -> f64| {
        let squares = numbers.iter().map(|&number| (number - &mean).pow(2)).sum::<BigRational>();
        if freedom == 0 { f64::NAN } else { finish(&(squares / BigInt::from(freedom))) }.to_string()
    };
    let percentile = |millionths: u32| {
        let rank = BigRational::new(BigInt::from(count - 1) * millionths, 1_000_000.into());
        let [below, above] = [rank.floor(), rank.ceil()].map(|rank| numbers[rank.to_usize().unwrap()]);
        plain(&(below + (above - below) * rank.fract()))
    };
    let list = |numbers: Vec<_>| numbers.into_iter().map(plain).collect::<Vec<_>>().join(",");
    Some(match op {
        Op::Sum => plain(&sum),
        Op::Min => plain(numbers[0]),
        Op::Max => plain(numbers[count - 1]),
        Op::Mean => nearest(&mean).to_string(),
        Op::Var => spread(count - 1, nearest),
        Op::Pvar => spread(count, nearest),
        Op::Stddev => spread(count - 1, nearest_root),
        Op::Pstddev => spread(count, nearest_root),
        Op::Median => percentile(500_000),
        Op::Percentile(millionths) => percentile(millionths),
        Op::Top(wanted) => list(numbers.iter().copied().rev().take(wanted as usize).collect()),
        Op::Bottom(wanted) => list(numbers.iter().copied().take(wanted as usize).collect()),
        _ => return None,
    })
}

fn nearest(number: &BigRational) -> f64 {
    number.to_f64().unwrap()
}

/// From a guess, it steps to a neighbour for as long as the root lies beyond the middle between them.
fn nearest_root(square: &BigRational) -> f64 {
    let middle = |low, high| {
        [low, high].map(|end| BigRational::from_float(end).unwrap()).iter().sum::<BigRational>() / BigInt::from(2)
    };
    let mut root = nearest(square).sqrt();
    loop {
        let (below, above, is_odd) = (root.next_down().max(0.0), root.next_up(), root.to_bits() % 2 == 1);
        match [middle(below, root), middle(root, above)].map(|middle| square.cmp(&middle.pow(2))) {
            [to_lower, _] if to_lower.is_lt() || to_lower.is_eq() && is_odd => root = below,
            [_, to_upper] if to_upper.is_gt() || to_upper.is_eq() && is_odd => root = above,
            _ => return root,
        }
    }
}

fn of_texts(op: Op, texts: Vec<String>) -> String {
    match op {
        Op::Count => texts.len().to_string(),
        Op::First => texts[0].clone(),
        Op::Last => texts[texts.len() - 1].clone(),
        Op::Least => texts.into_iter().min().unwrap(),
        Op::Greatest => texts.into_iter().max().unwrap(),
        Op::Concat => texts.join(","),
        Op::CountDistinct => BTreeSet::from_iter(texts).len().to_string(),
        Op::Distinct => Vec::from_iter(BTreeSet::from_iter(texts)).join(","),
        _ => unreachable!("{op} is not for texts"),
    }
}

/// By long division.
fn plain(number: &BigRational) -> String {
    let (size, sign) = (number.abs(), if number.is_negative() { "-" } else { "" });
    let (mut text, mut rest) = (format!("{sign}{}.", size.to_integer()), size.numer() % size.denom());
    while !rest.is_zero() {
        rest *= 10;
        text += &(&rest / size.denom()).to_string();
        rest %= size.denom();
    }
    text.trim_end_matches('.').to_owned()
}

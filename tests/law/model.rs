//! What `reduce` should print, worked out from whole groups with fractions.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use partcomb::Op;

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

/// A number that is made together with its text, so that nothing has to parse it.
#[derive(Clone)]
pub struct Number {
    text: String,
    exact: BigRational,
}

impl Number {
    pub fn random(rng: &mut Rng, most_digits: usize) -> Self {
        let mut text: String = (0..rng.usize(1..=most_digits)).map(|_| rng.digit(10)).collect();
        let mut exact = BigRational::from(text.parse::<BigInt>().unwrap());
        let ten = BigRational::from(BigInt::from(10));
        if rng.u8(..3) == 0 {
            let places = rng.usize(..=text.len());
            text.insert(text.len() - places, '.');
            exact /= ten.pow(places as i32);
        }
        if rng.u8(..20) == 0 {
            let exponent = rng.i32(-40..40);
            text += &format!("e{exponent}");
            exact *= ten.pow(exponent);
        }
        match rng.u8(..8) {
            0..3 => Self { text: format!("-{text}"), exact: -exact },
            3 => Self { text: format!("+{text}"), exact },
            _ => Self { text, exact },
        }
    }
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
        of_numbers(op, numbers().map(|number| &number.exact))
            .unwrap_or_else(|| of_texts(op, numbers().map(|number| number.text.clone()).collect()))
    };
    match *ops {
        [op @ (Op::Sum | Op::Min | Op::Max | Op::Mean)] => (0..columns).map(|column| of_column(op, column)).collect(),
        [op] => vec![of_texts(op, group.iter().map(|record| record.value()).collect())],
        _ => ops.iter().enumerate().map(|(index, &op)| of_column(op, index % columns)).collect(),
    }
}

fn of_numbers<'a>(op: Op, numbers: impl ExactSizeIterator<Item = &'a BigRational>) -> Option<String> {
    let count = BigInt::from(numbers.len());
    Some(match op {
        Op::Sum => plain(&numbers.sum()),
        Op::Min => plain(numbers.min()?),
        Op::Max => plain(numbers.max()?),
        Op::Mean => (numbers.sum::<BigRational>() / count).to_f64()?.to_string(),
        _ => return None,
    })
}

fn of_texts(op: Op, texts: Vec<String>) -> String {
    match op {
        Op::Count => texts.len().to_string(),
        Op::First => texts[0].clone(),
        Op::Last => texts[texts.len() - 1].clone(),
        Op::Concat => texts.join(","),
        Op::CountDistinct => BTreeSet::from_iter(texts).len().to_string(),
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

//! The modes of `hadoop fs -chmod`, as Hadoop's `ChmodParser` reads them.

pub(super) const STICKY: u32 = 0o1000;

/// How one group of permission bits changes.
#[derive(Clone, Copy, Debug)]
struct Change {
    /// `+`, `-` or `=`.
    operator: char,
    /// Read, write and execute, as 4, 2 and 1.
    bits: u32,
    /// Whether it has `X`, which grants execute only on a folder, or on a file that somebody may already execute.
    is_conditional: bool,
}

impl Change {
    const NONE: Self = Self { operator: '+', bits: 0, is_conditional: false };

    fn apply(self, old: u32, may_gain_execute: bool) -> u32 {
        let bits = self.bits | u32::from(self.is_conditional);
        let new = match self.operator {
            '+' => old | bits,
            '-' => old & !bits,
            _ => bits,
        };
        if self.is_conditional && !may_gain_execute { new & !1 } else { new }
    }
}

/// The changes for the sticky bit, the user, the group and the others, which is the order of the octal digits.
#[derive(Debug)]
pub(super) struct ModeChange([Change; 4]);

impl ModeChange {
    /// Reads `755`, `1777` or `u+x,go=r`. None if the text is no mode.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_octal(text.trim()).or_else(|| Self::parse_symbolic(text.trim()))
    }

    fn parse_octal(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('+').unwrap_or(text);
        if !matches!(digits.len(), 3 | 4) || digits.starts_with('+') {
            return None;
        }
        let mode = u32::from_str_radix(digits, 8).ok().filter(|mode| *mode < 2 * STICKY)?;
        Some(Self([9, 6, 3, 0].map(|shift| Change { operator: '=', bits: mode >> shift & 7, is_conditional: false })))
    }

    /// Unlike in chmod(1), a later clause replaces an earlier one for the same people.
    fn parse_symbolic(text: &str) -> Option<Self> {
        let mut changes = [Change::NONE; 4];
        for clause in text.trim_end_matches(',').split(',') {
            let clause = clause.trim();
            let (who, rest) = clause.split_at(clause.find(['+', '-', '='])?);
            let letters = rest.trim_start_matches(['+', '-', '=']);
            let operator = rest[..rest.len() - letters.len()].chars().next_back()?;
            let has_only = |text: &str, allowed: &str| text.chars().all(|letter| allowed.contains(letter));
            if !has_only(who, "ugoa") || !has_only(letters, "rwxXt") || letters.is_empty() {
                return None;
            }
            let bit = |letter, value| if letters.contains::<char>(letter) { value } else { 0 };
            let bits = bit('r', 4) | bit('w', 2) | bit('x', 1);
            let change = Change { operator, bits, is_conditional: letters.contains('X') };
            let applies_to = |class: char| who.contains(class) || has_only(who, "a");
            for (index, class) in [(1, 'u'), (2, 'g'), (3, 'o')] {
                if applies_to(class) {
                    changes[index] = change;
                }
            }
            if applies_to('o') {
                changes[0] = Change { operator, bits: bit('t', 1), is_conditional: false };
            }
        }
        Some(Self(changes))
    }

    /// The new mode of a file or folder whose mode is `old`.
    pub fn apply(&self, old: u32, is_folder: bool) -> u32 {
        let old = old & (STICKY | 0o777);
        let may_gain_execute = is_folder || old & 0o111 != 0;
        let changed = |(change, shift): (&Change, u32)| change.apply(old >> shift & 7, may_gain_execute) << shift;
        self.0.iter().zip([9, 6, 3, 0]).map(changed).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_are_octal_or_symbolic() {
        let on_file = |text: &str| ModeChange::parse(text).map(|change| change.apply(0o644, false));
        assert_eq!(on_file("1750"), Some(0o1750));
        assert_eq!(on_file("u+x,go=w"), Some(0o722));
        assert_eq!(on_file("-w"), Some(0o444));
        assert_eq!(on_file("a+X"), Some(0o644));
        assert_eq!(ModeChange::parse("a+Xt").unwrap().apply(0o600, true), 0o1711);
        for wrong in ["", "75", "2755", "888", "u", "u+", "k+x", "u+s", "é+x"] {
            assert_eq!(on_file(wrong), None, "{wrong}");
        }
    }
}

//! Numbers as people write them: `0.25`, `0,25`, `1/4`, `25%`.

use crate::error::{Fault, quoted};

/// What a file has shown of one decimal mark.
#[derive(Default)]
struct Mark {
    /// It stood where only a decimal mark can, as in `0,25`.
    decimal: bool,
    /// The first number, and its line, in which it might separate thousands, as in `1,250`.
    doubtful: Option<(u64, String)>,
}

impl Mark {
    #[inline]
    fn observe(&mut self, text: &str, mark: u8, line: u64) {
        if is_doubtful(text.as_bytes(), mark) {
            self.doubtful.get_or_insert_with(|| (line, text.to_owned()));
        } else if !self.decimal {
            self.decimal = text.as_bytes().contains(&mark);
        }
    }

    /// Whether observing `text` would change nothing.
    #[inline]
    fn knows(&self, text: &[u8], mark: u8) -> bool {
        if is_doubtful(text, mark) { self.doubtful.is_some() } else { self.decimal || !text.contains(&mark) }
    }
}

#[inline]
fn is_doubtful(text: &[u8], mark: u8) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    digits.len() <= 7
        && matches!(digits, [b'1'..=b'9', .., at, _, _, _] if *at == mark)
        && digits.iter().all(|&byte| byte == mark || byte.is_ascii_digit())
}

/// Parses the numbers of one file, and checks that it leaves no doubt about its decimal mark.
pub(super) struct Numbers {
    semicolons: bool,
    point: Mark,
    comma: Mark,
}

impl Numbers {
    pub fn new(separator: u8) -> Self {
        Self { semicolons: separator == b';', point: Mark::default(), comma: Mark::default() }
    }

    /// The finite number that `text` spells.
    #[inline]
    pub fn parse(&mut self, text: &str, line: u64) -> Option<f64> {
        self.with_point(text, line).or_else(|| self.unusual(text, line)).filter(|number| number.is_finite())
    }

    /// The finite number that `bytes` start with, and its length, unless it shows something new about
    /// the decimal mark.
    #[inline(always)]
    pub fn parse_plain(&self, bytes: &[u8]) -> Option<(f64, usize)> {
        let (number, length) = fast_float2::parse_partial::<f64, _>(bytes).ok()?;
        (number.is_finite() && self.point.knows(&bytes[..length], b'.')).then_some((number, length))
    }

    #[inline]
    fn with_point(&mut self, text: &str, line: u64) -> Option<f64> {
        let number = fast_float2::parse(text).ok()?;
        self.point.observe(text, b'.', line);
        Some(number)
    }

    fn unusual(&mut self, text: &str, line: u64) -> Option<f64> {
        let text = text.replace('−', "-");
        if let Some((numerator, denominator)) = text.split_once('/') {
            Some(self.decimal(numerator, line)? / self.decimal(denominator, line)?)
        } else if let Some(percent) = text.strip_suffix('%') {
            // Moving the point in the text gives the bits of the plain number; dividing may not.
            format!("{}e-2", self.decimal(percent, line)?).parse().ok()
        } else {
            self.decimal(&text, line)
        }
    }

    fn decimal(&mut self, text: &str, line: u64) -> Option<f64> {
        let text = text.trim();
        let number = self.with_point(text, line).or_else(|| {
            self.comma.observe(text, b',', line);
            fast_float2::parse(text.replace(',', ".")).ok()
        });
        number.filter(|number| number.is_finite())
    }

    /// Refuses a file in which a mark that was read as decimal may separate thousands.
    pub fn check_marks(&self) -> Result<(), Fault> {
        let Self { semicolons, point, comma } = self;
        let comma_is_decimal = !point.decimal && (comma.decimal || *semicolons);
        // Where cells are separated by semicolons, a point is more often for thousands.
        let point_is_decimal = !comma.decimal && comma.doubtful.is_none() && (point.decimal || !semicolons);
        let doubt = comma.doubtful.as_ref().filter(|_| !comma_is_decimal);
        match doubt.or(point.doubtful.as_ref().filter(|_| !point_is_decimal)) {
            None => Ok(()),
            Some((line, text)) => Err(Fault::at(
                *line,
                format!(
                    "{} is ambiguous: it may have a decimal mark or a thousands separator; \
                     write every number with no separators, and decimals as in 1.5000",
                    quoted(text)
                ),
            )),
        }
    }
}

/// The truth value that `text` spells, in any letter case, or else what is wrong with its cell.
#[inline]
pub(crate) fn truth(text: &str) -> Result<bool, String> {
    let among = |spellings: [&str; 6]| spellings.iter().any(|known| known.eq_ignore_ascii_case(text));
    if among(["0", "false", "f", "no", "0.0", "0,0"]) {
        Ok(false)
    } else if among(["1", "true", "t", "yes", "1.0", "1,0"]) {
        Ok(true)
    } else {
        Err(format!("holds {}, which is not true, false, 1 or 0", quoted(text)))
    }
}

/// As [`count`], in a file. Counts are mostly whole, so its other numbers do not show that `1,500` has a decimal mark.
pub(super) fn spelt_count(text: &str) -> Result<f64, String> {
    if [b'.', b','].into_iter().any(|mark| is_doubtful(text.as_bytes(), mark)) {
        return Err(format!(
            "holds {}, which is ambiguous: write it with no thousands separator",
            quoted(text)
        ));
    }
    count(text)
}

/// The count that `text` spells, or else what is wrong with its cell.
pub(super) fn count(text: &str) -> Result<f64, String> {
    let count = fast_float2::parse(text.replace(',', ".")).ok();
    let count = count.filter(|count| (0.0..f64::INFINITY).contains(count));
    count.ok_or_else(|| format!("holds {}, which is not a count", quoted(text)))
}

//! The flag `--memory-budget`, which `review`, `serve`, `audit` and `manifests` share.

use std::fmt;

const UNITS: [(&str, u64); 7] =
    [("Gi", 1 << 30), ("Mi", 1 << 20), ("Ki", 1 << 10), ("G", 1_000_000_000), ("M", 1_000_000), ("k", 1000), ("", 1)];

#[derive(clap::Args)]
#[group(id = "memory")]
pub(crate) struct Arguments {
    /// The memory for all evaluations together, such as 1Gi. A request that needs too much of it is denied
    #[arg(long, value_name = "SIZE", default_value = "256Mi", value_parser = budget)]
    pub(crate) memory_budget: Size,
}

/// A number of bytes, which displays as a Kubernetes quantity.
#[derive(Clone, Copy)]
pub(crate) struct Size(pub(crate) usize);

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.0 as u64;
        let (suffix, unit) = UNITS.into_iter().find(|&(_, unit)| bytes.is_multiple_of(unit)).unwrap_or(("", 1));
        write!(out, "{}{suffix}", bytes / unit)
    }
}

fn budget(text: &str) -> Result<Size, &'static str> {
    (UNITS.into_iter())
        .find_map(|(suffix, unit)| text.strip_suffix(suffix)?.parse::<u64>().ok()?.checked_mul(unit))
        .filter(|bytes| (16 << 20..=1 << 40).contains(bytes))
        .and_then(|bytes| bytes.try_into().ok().map(Size))
        .ok_or("give a whole number of bytes, Mi or Gi, from 16Mi to 1024Gi")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_budget_is_a_whole_quantity_within_bounds() {
        for (text, shown) in [("256Mi", "256Mi"), ("1024Mi", "1Gi"), ("16777216", "16Mi"), ("500M", "500M")] {
            assert_eq!(super::budget(text).unwrap().to_string(), shown);
        }
        for text in ["", "Mi", "256", "256MB", "256m", "-1Gi", "1.5Gi", "15Mi", "1025Gi", "99999999999999999Gi"] {
            assert!(super::budget(text).is_err(), "{text}");
        }
    }
}

//! Random well-typed CEL over objects whose keys are `a`, `b` and `c`, with every construct that passes a value on.

use fastrand::Rng;

/// `V` stands for a value, `T` for a test, and `F` for a field; `W` and `U` for a value and a test that may use `x`.
const VALUES: &[&str] = &[
    "V.F",
    "V.F",
    "V.F",
    "V['F']",
    "V[0]",
    "V[V]",
    "(T ? V : V)",
    "V.?F.orValue(V)",
    "V.?F.F.orValue(V)",
    "V[?0].or(V.?F).value()",
    "dyn(V + V)",
    "dyn([V, V])",
    "dyn([?V.?F])",
    "dyn({'F': V, 'F': V})",
    "dyn({?'F': V.?F})",
    "dyn(V.map(x, W))",
    "dyn(V.filter(x, U))",
    "dyn(V.map(x, U, W))",
    "dyn(V.transformList(k, x, W))",
    "dyn(V.transformMap(k, x, W))",
    "V.?F.optMap(x, W).orValue(V)",
    "V.?F.optFlatMap(x, W.?F).orValue(V)",
    "dyn(V.transformMapEntry(k, x, {k: W}))",
    "dyn(size(V))",
    "optional.of(V).value()",
    "dyn(optional.ofNonZeroValue(V))",
];
const TESTS: &[&str] = &[
    "has(V.F)",
    "has(V.?F.F)",
    "(V == V)",
    "(V != null)",
    "(V == 'a')",
    "(V == [])",
    "(V != {})",
    "(V == {'a': 1})",
    "(V in V)",
    "(V in ['a', 'b'])",
    "(size(V) > 1)",
    "(T && T)",
    "V.all(x, has(x.a) && has(x.a.F) && U)",
    "V.exists(x, !has(x.F.a) || !has(x.a.a.F) || U)",
    "(T || T)",
    "(T || T)",
    "!(T)",
    "(T ? T : T)",
    "V.all(x, U)",
    "V.exists(x, U)",
    "V.exists_one(x, U)",
    "V.all(k, x, U)",
    "V.?F.hasValue()",
    "(type(V) == map)",
    "V.startsWith('a')",
    "(V.indexOf(V) == 0)",
    "(V.?F == V.?F)",
];

pub(crate) struct Generator(Rng);

impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        Generator(Rng::with_seed(seed))
    }

    /// An expression of type `dyn`.
    pub(crate) fn value(&mut self, depth: u32, names: &[&str]) -> String {
        if depth == 0 || self.0.u8(..4) == 0 {
            // The innermost name, which is last, is the likeliest.
            let name = names[self.0.usize(..names.len() + 2).min(names.len() - 1)];
            let fields = self.0.usize(0..2) + usize::from(name.ends_with("bject"));
            return name.to_owned() + &self.fill(&".F".repeat(fields), 0, names);
        }
        let template = VALUES[self.0.usize(..VALUES.len())];
        self.fill(template, depth - 1, names)
    }

    /// An expression of type `bool`.
    pub(crate) fn test(&mut self, depth: u32, names: &[&str]) -> String {
        let template = TESTS[self.0.usize(..if depth == 0 { 11 } else { TESTS.len() })];
        self.fill(template, depth.saturating_sub(1), names)
    }

    fn fill(&mut self, template: &str, depth: u32, names: &[&str]) -> String {
        let inner = [names, &["dyn(x)"]].concat();
        let mut text = String::new();
        for (at, letter) in template.char_indices() {
            let in_word = template[..at].ends_with(char::is_alphabetic);
            match letter {
                _ if in_word => text.push(letter),
                'V' => text += &self.value(depth, names),
                'T' => text += &self.test(depth, names),
                'W' => text += &self.value(depth, &inner),
                'U' => text += &self.test(depth, &inner),
                'F' => text.push(self.0.char('a'..='c')),
                _ => text.push(letter),
            }
        }
        text
    }
}

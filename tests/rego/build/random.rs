//! Random rules that pass parts of their input through rules, functions and collections, and show only a little of the
//! result. Printing a whole value would keep it whole, and prove nothing.

use fastrand::Rng;

/// In a form, `V` is a value, `T` a test, `K` a key and `N` the form's own number. After `@`, values may
/// use the variable `xN`. What follows `;;` are further rules.
const VALUES: &[&str] = &[
    "V[K]",
    "V[K]",
    "V[K]",
    "object.get(V, K, V)",
    "object.get(V, [K, K], V)",
    "[V, V]",
    r#"{"a": V, "b": V}"#,
    "{V, V}",
    "[yN | some xN in V; @yN := V]",
    "[xN | some xN in V; @T]",
    "{yN | some xN in V; @yN := V}",
    "{kN: yN | some kN, xN in V; @yN := V}",
    "[kN | some kN, _ in V]",
    "[yN | yN := V[_][K]]",
    "array.concat([V], [V])",
    "object.union(V, V)",
    "sort([V, V])",
    "({V} | {V})",
    "({V, V} - {V})",
    "fN(V);;fN(xN) := yN if { @yN := V }",
    "fN(V);;fN(xN) := yN if { @T; yN := V } else := xN",
    "fN(V);;fN(xN) := xN.a\nfN(xN) := xN.b.c",
    "rN;;rN := V",
    "rN;;rN contains xN if { some xN in V; @T }",
    "rN;;rN[kN] := xN if some kN, xN in V",
    "rN;;rN.a := V\nrN.b := V",
    "[yN | zN := V; yN := rN with input.review.object.a as zN][0];;rN := V",
    "[yN | zN := V; yN := sN with rN as zN][0];;rN := V\nsN := rN[K]",
];
const TESTS: &[&str] = &[
    "V",
    "V == V",
    "V != V",
    "V < V",
    "V == {}",
    "V != []",
    "V == 1",
    "V in V",
    r#""a" in V"#,
    "count(V) > 2",
    "is_object(V)",
    "V[_] == 1",
    "zN := V; not zN[K]",
    "zN := V; [_, _] = zN",
    r#"zN := V; {"a": _, "b": _, "c": _} = zN"#,
    "zN := V; every xN in zN { @xN != 0; T }",
];
const KEYS: &[&str] = &[r#""a""#, r#""a""#, r#""b""#, r#""b""#, r#""c""#, "0", r#"lower("A")"#];
const SHOWN: &[&str] = &[
    "yN := count(V)",
    "yN := type_name(V)",
    "yN := type_name(V[K])",
    "yN := type_name(V[_][K])",
    "some yN, _ in V",
    "yN := upper(V[_])",
    "T; yN := 1",
    "T; yN := 1",
];

pub struct Generator {
    rng: Rng,
    roots: &'static [&'static str],
    rules: String,
    forms: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Generator { rng: Rng::with_seed(seed), roots: &[], rules: String::new(), forms: 0 }
    }

    pub fn module(&mut self, roots: &'static [&'static str]) -> String {
        (self.roots, self.forms) = (roots, 1);
        let shown = self.pick(SHOWN).replace('N', "0");
        let body = self.fill(&shown, 0, 2, None);
        let rules = std::mem::take(&mut self.rules);
        format!("package p\nviolation contains {{\"msg\": json.marshal(y0)}} if {{ {body} }}\n{rules}")
    }

    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        self.rng.choice(forms).copied().unwrap_or_default()
    }

    fn draw(&mut self, forms: &[&'static str], depth: u32, variable: Option<usize>) -> String {
        let number = self.forms;
        self.forms += 1;
        let form = self.pick(forms);
        let (inline, rules) = form.split_once(";;").unwrap_or((form, ""));
        let rules = self.fill(rules, number, depth, None);
        self.rules.extend(rules.lines().flat_map(|line| [line, "\n"]));
        self.fill(inline, number, depth, variable)
    }

    fn fill(&mut self, form: &str, number: usize, depth: u32, mut variable: Option<usize>) -> String {
        let mut text = String::new();
        let mut signs = form.chars().peekable();
        while let Some(sign) = signs.next() {
            match sign {
                '@' => variable = Some(number),
                'N' => text += &number.to_string(),
                'K' => text += self.pick(KEYS),
                'T' => text += &self.draw(TESTS, depth.saturating_sub(1), variable),
                'V' if depth > 0 && self.rng.u8(..4) > 0 => {
                    let value = self.draw(VALUES, depth - 1, variable);
                    // A key cannot follow parentheses.
                    let is_wrapped = value.starts_with('(') && signs.peek() == Some(&'[');
                    text += &if is_wrapped { format!("[{value}][0]") } else { value };
                }
                'V' => text += &self.path(variable),
                _ => text.push(sign),
            }
        }
        text
    }

    fn path(&mut self, variable: Option<usize>) -> String {
        match variable {
            Some(number) if self.rng.u8(..4) > 0 => format!("x{number}{}", self.pick(&["", ".a", ".b"])),
            _ => [self.pick(self.roots), self.pick(&[".a", ".b", ".c"]), self.pick(&["", "", ".a", ".b"])].concat(),
        }
    }
}

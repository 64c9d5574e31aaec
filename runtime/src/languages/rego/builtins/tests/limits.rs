//! Deep and odd arguments.

use super::*;
use crate::languages::rego::{compare, equal};

/// Arrays, objects, sets, or objects by their keys, around a number.
fn nested<'a>(cx: &Context<'a>, shape: usize, depth: usize, core: i64) -> Value<'a> {
    (0..depth).fold(Value::Int(core), |inner, _| match shape {
        0 => collect::array(cx, &[inner]),
        1 => collect::object(cx, &[("a".into(), inner)]),
        2 => collect::set(cx, &[inner]),
        _ => collect::object(cx, &[(inner, Value::Null)]),
    })
}

fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_values_are_ordered_and_printed() {
    on_small_stack(|| {
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        for (shape, open, close) in [(0, "[", "]"), (1, "{\"a\": ", "}"), (2, "{", "}"), (3, "{", ": null}")] {
            let [one, same, two] = [1, 1, 2].map(|core| nested(&cx, shape, 10_000, core));
            assert!(equal(&one, &same) && !equal(&one, &two) && compare(&one, &two).is_lt());
            assert!(Shown(&one).to_string() == open.repeat(10_000) + "1" + &close.repeat(10_000));
        }
    });
}

#[test]
fn deep_values_overflow_no_function() {
    on_small_stack(|| {
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        let pointer = Value::text(cx.print(format_args!("{}", "/a".repeat(10_000))));
        let operation = collect::object(&cx, &[("op".into(), "remove".into()), ("path".into(), pointer)]);
        let texts =
            ["[", "{\"a\":", "(", "{"].map(|open| Value::text(cx.print(format_args!("{}", open.repeat(10_000)))));
        for (shape, text) in texts.into_iter().enumerate() {
            let [one, two] = [1, 2].map(|core| nested(&cx, shape, 10_000, core));
            let both = collect::array(&cx, &[one, two]);
            let [paths, patch] = [pointer, operation].map(|item| collect::array(&cx, &[item]));
            let cases = [
                [one, two, one, two],
                [both, both, both, both],
                [one, paths, two, two],
                [one, patch, two, two],
                [one, collect::object(&cx, &[]), two, two],
                ["%v %q".into(), both, two, two],
                [text, Value::Null, text, text],
                [text, "a".into(), "{".into(), "}".into()],
            ];
            // The paths of `walk` grow with the square of the depth.
            for table::Builtin { name, arity, call, .. } in table::BUILTINS.iter().filter(|row| row.name != "walk") {
                for arguments in &cases {
                    cx.halt.set(None);
                    let answer = call(&cx, &arguments[..*arity]);
                    if *name == "json.marshal" && crate::languages::rego::is_collection(&arguments[0]) {
                        assert!(answer.is_none() && cx.halt.get().is_some());
                    }
                }
            }
        }
        cx.halt.set(None);
        assert_eq!(objects::walk(&cx, &nested(&cx, 0, 1_500, 1)).unwrap().items().len(), 1_501);
    });
}

#[test]
fn hostile_yaml_is_refused_in_little_memory() {
    on_small_stack(|| {
        let levels = (1..40).map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{}, ", at - 1).repeat(9)));
        for (text, is_error) in [
            (format!("a0: &a0 x\n{}", levels.collect::<String>()), false),
            ("&a [*a]".into(), false),
            (format!("- &a {}\n{}", "x".repeat(100_000), "- *a\n".repeat(1_000)), true),
            ("[".repeat(100_000), true),
            ("- ".repeat(100_000), true),
            ("? ".repeat(100_000), true),
        ] {
            let scratch = Scratch::new();
            let cx = Context::detached(&scratch);
            assert!(yaml::unmarshal(&cx, &Value::text(&text)).is_none(), "{text:.20}");
            assert_eq!(cx.halt.get().is_some(), is_error, "{text:.20}");
            assert!(scratch.arena.allocated_bytes() < 1 << 20, "{text:.20}");
        }
    });
}

#[test]
fn random_yaml_is_refused_or_survives_being_written() {
    const PIECES: &str =
        "a é 1 - ? : , [ ] { } # & * ! !! !a !< | > + ' \" \\ % %TAG %YAML --- ... \n \n \r \t &a *a \u{2028}";
    let (mut random, mut valid) = (Random(3), 0);
    for _ in 0..20_000 {
        let text: String =
            (0..random.below(9)).flat_map(|_| [random.word(PIECES), ["", " "][random.below(2)]]).collect();
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        if let Some(value) = yaml::unmarshal(&cx, &Value::text(&text)) {
            let again = yaml::unmarshal(&cx, &yaml::marshal(&cx, &value).unwrap());
            assert!(again.is_some_and(|again| equal(&again, &value)), "{text:?}");
            valid += 1;
        }
    }
    assert!(valid > 2_000);
}

/// Words for random strings, between spaces.
const WORDS: &str = "a é 𝄞 \0 % %v %[2]*d %.9f %#x * ** + ? [ ] [a-c] { } ( ) , - . / \\ \" $1 ${ = & ~1 0 1 9 e Ki m \
    1.2.3 10.0.0.0/30 ::/127 ::ffff:1.2.3.4 255.255.255.255 op path add remove value indent";
const NUMBERS: &str = "0 -0.0 1 -1 2 16 64 0.5 1e-30 1e30 1e9999 1e-9999 9223372036854775807 -9223372036854775808";

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap()
    }

    fn value<'a>(&mut self, cx: &Context<'a>, kind: usize, depth: usize) -> Value<'a> {
        if kind < 3 {
            return match kind {
                0 => [Value::Null, Value::Bool(true), Value::Double(-2.5), Value::Double(1e300)][self.below(4)],
                1 => crate::languages::rego::number::literal(cx, self.word(NUMBERS)).unwrap(),
                _ => {
                    Value::text(cx.arena().alloc_str(&(0..self.below(5)).map(|_| self.word(WORDS)).collect::<String>()))
                }
            };
        }
        let kinds: Vec<_> = (0..self.below(5)).map(|_| self.below(if depth < 2 { 6 } else { 3 })).collect();
        let items: Vec<_> = kinds.into_iter().map(|kind| self.value(cx, kind, depth + 1)).collect();
        match kind {
            3 => collect::array(cx, &items),
            4 => collect::set(cx, &items),
            _ => collect::object(cx, &items.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>()),
        }
    }
}

fn is_well_formed(value: &Value<'_>) -> bool {
    match value {
        Value::Set(members) => members.is_sorted_by(|a, b| compare(a, b).is_lt()) && members.iter().all(is_well_formed),
        Value::List(items) => items.iter().all(is_well_formed),
        _ => value.entries().iter().all(|(key, value)| is_well_formed(key) && is_well_formed(value)),
    }
}

#[test]
fn random_arguments_give_a_sound_value_or_none() {
    let mut random = Random(9);
    for table::Builtin { name, arity, call: function, .. } in table::BUILTINS {
        for round in 0..400 {
            let scratch = Scratch::new();
            let cx = Context::detached(&scratch);
            // In half of the rounds the arguments are of one type, as most functions want.
            let kinds: Vec<_> = (0..*arity).map(|_| if round % 12 < 6 { round % 6 } else { random.below(6) }).collect();
            let arguments: Vec<_> = kinds.into_iter().map(|kind| random.value(&cx, kind, 0)).collect();
            let answer = function(&cx, &arguments);
            assert!(answer.as_ref().is_none_or(is_well_formed), "{name}{}", Shown(&Value::List(&arguments)));
            assert!(scratch.arena.allocated_bytes() < 1 << 22, "{name}{}", Shown(&Value::List(&arguments)));
        }
    }
}

use super::{Merging, apply};
use crate::decoding::decode_json;
use crate::languages::cel::objects::in_arena;
use crate::languages::cel::{arithmetic, strings};
use crate::languages::context::Context;
use crate::scheme::Node;
use crate::values::{Initializer, Map, Scratch, Value, exactly, identical};

fn json<'a>(cx: &Context<'a>, text: &str) -> Value<'a> {
    decode_json(cx.arena().alloc_str(&text.replace('\'', "\"")).as_bytes(), cx.arena()).unwrap()
}

fn object<'a>(cx: &Context<'a>, type_name: &'static str, field: &'a str, value: Value<'a>) -> Value<'a> {
    in_arena(cx.arena(), Initializer { type_name, fields: Map::build(cx.arena(), &[(Value::text(field), value)]) })
}

/// Makes an `Object` of the right name of each map.
fn initializer<'a>(cx: &Context<'a>, name: &'static str, value: &Value<'a>) -> Value<'a> {
    match *value {
        Value::List(items) => {
            Value::List(cx.arena().alloc_slice_fill_iter(items.iter().map(|item| initializer(cx, name, item))))
        }
        Value::Map(map) => {
            let fields = map.replacing_values(cx.arena(), |key, item| {
                Ok::<_, ()>(initializer(cx, format!("{name}.{}", key.as_str().unwrap()).leak(), item))
            });
            in_arena(cx.arena(), Initializer { type_name: name, fields: cx.arena().alloc(fields.unwrap()) })
        }
        other => other,
    }
}

fn patch<'a>(cx: &Context<'a>, text: &str) -> Value<'a> {
    initializer(cx, "Object", &json(cx, text))
}

fn on_pod<'a>(cx: &Context<'a>, minor: u8, pod: &Value<'a>, patch: &Value<'a>) -> Result<Value<'a>, String> {
    cx.inputs.object.set(cx.keep(*pod));
    apply(cx, Node::of_kind(34, "", "v1", "Pod").unwrap(), Merging::of_server(minor), pod, patch, &mut Value::Null)
}

fn with_env(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let env: Vec<_> = names.into_iter().map(|name| format!("{{'name':'{name}'}}")).collect();
    format!("{{'spec':{{'containers':[{{'name':'app','env':[{}]}}]}}}}", env.join(","))
}

fn env_names(pod: &Value<'_>) -> String {
    pod.at("spec").at("containers").items()[0].at("env").items().iter().map(|item| item.str_at("name")).collect()
}

#[test]
fn shared_items_take_the_order_of_the_patch_and_new_ones_go_before_the_next_shared() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    for (live, added, merged) in [
        ("ABCD", "X", "ABCDX"),
        ("ABCD", "AXC", "ABXCD"),
        ("ABCD", "YDBX", "ACYDBX"),
        ("ABCD", "", "ABCD"),
        ("", "BA", "BA"),
        ("ABCDEFGHIJKLMNOPQR", "xRyB", "ACDEFGHIJKLMNOPQxRyB"),
        ("ABAC", "X", "ABACX"),
        ("ABAC", "AXY", "ABXCY"),
    ] {
        let pod = on_pod(&cx, 35, &json(&cx, &with_env(live.chars())), &patch(&cx, &with_env(added.chars())));
        assert_eq!(env_names(&pod.unwrap()), merged, "{added} into {live}");
    }
}

#[test]
fn what_a_patch_leaves_unchanged_is_shared_even_if_it_is_unknown() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let text = "{'metadata':{'labels':{'a':'1'}},'spec':{'future':[{}],'containers':[{'name':'app','tty':true}]}}";
    let pod = json(&cx, text);
    for same in
        ["{}", "{'kind':3}", "{'metadata':{'labels':{}}}", "{'spec':{'containers':[{'name':'app','tty':true}]}}"]
    {
        assert!(identical(&on_pod(&cx, 34, &pod, &patch(&cx, same)).unwrap(), &pod), "{same}");
    }
    let labels = "{'metadata':{'labels':{'b':'2','c':'3','d':'4','e':'5','a':'6'}}}";
    let merged = on_pod(&cx, 34, &pod, &patch(&cx, labels)).unwrap();
    assert!(identical(merged.at("spec"), pod.at("spec")));
    assert!(merged.at("metadata").equals(json(&cx, labels).at("metadata")).unwrap());
}

#[test]
fn a_key_that_is_twice_in_the_object_fails_before_1_35_even_after_an_earlier_check() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let (node, nothing, mut checked) = (Node::of_kind(34, "", "v1", "Pod").unwrap(), patch(&cx, "{}"), Value::Null);
    let (good, bad) = (json(&cx, &with_env(["A", "B"])), json(&cx, &with_env(["A", "A"])));
    assert!(
        apply(&cx, node, Merging::of_server(34), &good, &nothing, &mut checked).is_ok() && identical(&checked, &good)
    );
    for _ in 0..2 {
        let error = apply(&cx, node, Merging::of_server(34), &bad, &nothing, &mut checked).unwrap_err();
        assert!(
            error.ends_with(r#".spec.containers[name="app"].env: duplicate entries for key [name="A"]"#),
            "{error}"
        );
    }
    assert!(apply(&cx, node, Merging::of_server(35), &bad, &nothing, &mut checked).is_ok());
}

#[test]
fn mistakes_have_the_words_of_the_api_server() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    for (spec, ending) in [
        ("'hostname':3", ".spec.hostname: expected string, got &value.valueUnstructured{Value:3}"),
        ("'hostPID':{'b':null,'a':['x']}", ".spec.hostPID: expected boolean, got &{map[a:[x] b:NULL_VALUE]}"),
        ("'priority':'1'", ".spec.priority: expected numeric (int or float), got string"),
        ("'zone':1", ".spec.zone: field not declared in schema"),
        ("'volumes':[1]", ".spec.volumes: element 0: associative list with keys may not have non-map elements"),
        ("'containers':[{'name':'a','args':[]}]", "atomic arrays, maps or structs: .spec.containers[0].args"),
        (
            "'containers':[{'ports':[{'containerPort':53},{'containerPort':53.0,'protocol':'TCP'}]}]",
            r#".spec.containers[name=""].ports: duplicate entries for key [containerPort=53,protocol="TCP"]"#,
        ),
    ] {
        let error = on_pod(&cx, 34, &json(&cx, "{}"), &patch(&cx, &format!("{{'spec':{{{spec}}}}}"))).unwrap_err();
        assert!(error.ends_with(ending), "{error}");
    }
}

#[test]
fn a_list_inside_a_map_literal_converts_by_where_it_came_from() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let (pod, literal) = (json(&cx, "{'metadata':{'finalizers':['a']}}"), json(&cx, "['a']"));
    let joined = arithmetic::add(&cx, &literal, &json(&cx, "['b']")).unwrap();
    let split = Value::List(strings::split(&cx, "a,b", ",").unwrap());
    for (list, got) in [
        (*pod.at("metadata").at("finalizers"), None),
        (joined, None),
        (literal, Some("&{[a]}")),
        (split, Some("&{[a b]}")),
    ] {
        let patch = object(&cx, "Object", "metadata", exactly(cx.arena(), [("finalizers", list)]));
        let error = on_pod(&cx, 34, &pod, &patch).err();
        assert_eq!(error.as_deref().map(|error| error.rsplit_once("expected list, got ").unwrap().1), got);
    }
}

#[test]
fn long_lists_merge_and_endless_patches_are_refused() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let reversed = patch(&cx, &with_env((0..20_000).rev()));
    let merged = on_pod(&cx, 34, &json(&cx, &with_env(0..20_000)), &reversed).unwrap();
    assert_eq!(env_names(&merged), (0..20_000).rev().map(|name| name.to_string()).collect::<String>());

    let nest = |levels, width| {
        (0..levels).fold(Value::Null, |inner, _| Value::List(cx.arena().alloc_slice_fill_copy(width, inner)))
    };
    for endless in [nest(100_000, 1), nest(20, 1000)] {
        let error = on_pod(&cx, 34, &json(&cx, "{}"), &object(&cx, "Object", "spec", endless)).unwrap_err();
        assert!(error.starts_with("the patch has more than"), "{error}");
    }
}

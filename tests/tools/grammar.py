"""The forms that a random expression of each type may take. Adding a function to the environment adds a line here.

`$int` is a hole for an expression of that type, and `$bool~x:int` one in which `x` is bound to an int. A capital stands for one
type of its `FAMILIES` entry throughout a form, and `a¦b` in `⟨…⟩` for one of the alternatives.
"""

FAMILIES: dict[str, list[str]] = {
    "ANY": ["bool", "int", "uint", "double", "string", "bytes", "time", "duration", "ints", "strings", "intmap", "optint",
            "optstring", "url", "quantity", "ip", "cidr", "semver", "dyn", "dyn"],
    "ORDERED": ["int", "uint", "double", "string", "string", "bytes", "bool", "time", "duration", "dyn"],
    "ITEM": ["int", "string"],
    "SIZED": ["string", "bytes", "ints", "strings", "intmap", "records", "dyn"],
    "RANKED": ["quantity", "semver"],
}
COMPARE: str = "⟨<¦<=¦>¦>=⟩"
MACRO: str = "⟨all¦exists¦exists_one⟩"
MACRO2: str = "⟨all¦exists¦existsOne⟩"
GETTER: str = "get⟨FullYear¦Month¦Date¦DayOfMonth¦DayOfWeek¦DayOfYear¦Hours¦Minutes¦Seconds¦Milliseconds⟩"

# How the types that have no literal are made.
CONSTRUCTORS: dict[str, list[str]] = {
    "time": ["timestamp($timetext)"], "duration": ["duration($durationtext)"], "url": ["url($urltext)"],
    "quantity": ["quantity($quantitytext)"], "ip": ["ip($iptext)"], "cidr": ["cidr($cidrtext)"],
    "semver": ["semver($semvertext)", "semver($semvertext, true)"],
    "optint": ["optional.of($int)", "object.spec.?@int", "object.?spec.@int", "object.spec[?'@int']", "optional.none()"],
    "optstring": ["optional.of($string)", "object.spec.?@string", "object.?spec.?@string", "optional.ofNonZeroValue($string)"],
}

# Forms for a result of any type, written SELF.
GENERIC: list[str] = ["$bool ? $SELF : $SELF", "$bool ? $SELF : $SELF", "dyn($SELF)", "[$SELF][0]", "{'k': $SELF}.k",
                      "optional.of($SELF).value()", "optional.ofNonZeroValue($SELF).orValue($SELF)"]


def lists(item: str) -> list[str]:
    forms: list[str] = [
        "$@s + $@s", "[$@]", "[@($@), @($@)]", "[dyn($@), dyn($@), $dyn]", "$@s.filter(x, $bool~x:@)", "$ITEMs.map(x, $@~x:ITEM)",
        "$ITEMs.map(y, $bool~y:ITEM, $@~y:ITEM)", "$ITEMs.transformList(i, v, $@~i:index~v:ITEM)", "$records.map(r, $@~r:record)",
        "$ITEMs.transformList(i, v, $bool~i:index~v:ITEM, $@~v:ITEM)", "$smallmap.transformList(k, v, $@~k:string~v:int)",
        "[?optional.ofNonZeroValue($@)]", "optional.unwrap([$opt@])", "[optional.of(@($@)), optional.none()].unwrapOpt()"]
    return [form.replace("@", item) for form in forms]


def optionals(item: str) -> list[str]:
    forms: list[str] = ["$opt@.or($opt@)", "optional.ofNonZeroValue($@)", "$@s[?$index]", "$@map[?$key]", "$@map.?a", "$@s.⟨first¦last⟩()",
                        "$optITEM.optMap(o, $@~o:ITEM)", "$optITEM.optFlatMap(o, $opt@~o:ITEM)", "optional.of($@map)[$key]",
                        "optional.of($@s)[?$index]", "$dyn.?⟨a¦k¦a.b¦a.?b⟩", "$records[?$index].⟨a¦k¦?a⟩"]
    return [form.replace("@", item) for form in forms]


def items(item: str) -> list[str]:
    forms: list[str] = ["$@s[$index]", "$@map[$key]", "$@map.⟨a¦k⟩", "$opt@.orValue($@)", "$opt@.value()", "$@s.⟨min¦max⟩()"]
    return [form.replace("@", item) for form in forms]


FORMS: dict[str, list[str]] = {
    "bool": [
        "$bool && $bool", "$bool || $bool", "$bool && $bool || $bool", "$bool || $bool || $bool", "!$bool", "bool($truth)",
        *["$ANY ⟨==¦!=⟩ $ANY", f"$ORDERED {COMPARE} $ORDERED"] * 3, f"$int {COMPARE} $⟨double¦uint⟩", f"$double {COMPARE} $uint",
        "$dyn ⟨==¦!=⟩ $ANY", "$ANY == $dyn", "$dyn == null", "$ITEM in $ITEMs", "$dyn in $⟨ints¦strings¦doubles¦intmap¦dyn⟩",
        "$key in $ITEMmap", "$dyn in {1: 'a', 2: 'b'}", "type($dyn) == ⟨int¦string¦list¦map¦double¦null_type¦type($ANY)⟩",
        "has(object.spec.@dyn)", "has(object.spec.@dyn.⟨a¦a.b¦k⟩)", "has($ITEMmap.a)", "has($dyn.a)", "has(object.spec.?@dyn.a)",
        f"$ITEMs.{MACRO}(x, $bool~x:ITEM)", f"$ITEMs.{MACRO}(y, $bool~y:ITEM)", f"$records.{MACRO}(r, $bool~r:record)",
        f"$smallmap.{MACRO}(k, $bool~k:string)", f"$ITEMs.{MACRO2}(i, v, $bool~i:index~v:ITEM)",
        f"$smallmap.{MACRO2}(k, v, $bool~k:string~v:int)", "$intmap.existsOne(k, v, v == 1)", "$optITEM.hasValue()",
        "$string.⟨contains¦startsWith¦endsWith⟩($string)", "$string.matches($pattern)", "matches($string, $pattern)",
        "$⟨ints¦strings¦doubles⟩.isSorted()", "sets.⟨contains¦equivalent¦intersects⟩($ITEMs, $ITEMs)", "sets.contains($dyn, $dyn)",
        "isURL($urltext)", "isQuantity($quantitytext)", "$quantity.isInteger()", "$RANKED.is⟨Less¦Greater⟩Than($RANKED)",
        "isIP($iptext)", "isCIDR($cidrtext)", "ip.isCanonical($iptext)", "$cidr.containsIP($⟨ip¦iptext⟩)",
        "$ip.is⟨Unspecified¦Loopback¦LinkLocalMulticast¦LinkLocalUnicast¦GlobalUnicast⟩()", "$cidr.containsCIDR($⟨cidr¦cidrtext⟩)",
        "isSemver($semvertext⟨¦, $bool⟩)", "format.named($⟨formatname¦string⟩).hasValue()", "$named.validate($nametext).hasValue()"],
    "int": [
        *["$int ⟨+¦-¦*¦/¦%⟩ $int"] * 3, "-$int", "size($SIZED)", "$SIZED.size()", "int($⟨double¦uint¦numeral¦time¦dyn⟩)", *items("int"),
        "$ints.sum()", "$ITEMs.⟨indexOf¦lastIndexOf⟩($ITEM)", "$string.⟨indexOf¦lastIndexOf⟩($string⟨¦, $index⟩)",
        f"$time.{GETTER}()", f"$time.{GETTER}($zone)", f"$time.{GETTER}($zone)", "$duration.get⟨Hours¦Minutes¦Seconds¦Milliseconds⟩()",
        "$quantity.asInteger()", "sign($quantity)", "$RANKED.compareTo($RANKED)", "$ip.family()", "$cidr.prefixLength()",
        "$semver.⟨major¦minor¦patch⟩()", "size($url.getQuery())"],
    "uint": ["$uint ⟨+¦-¦*¦/¦%⟩ $uint", "uint($⟨int¦double¦numeral¦dyn⟩)", "[uint($uint), uint($uint)].⟨sum¦min¦max⟩()"],
    "double": ["$double ⟨+¦-¦*¦/⟩ $double", "-$double", "double($⟨int¦uint¦numeral¦dyn⟩)", "$doubles.⟨sum¦min¦max⟩()",
               "$quantity.asApproximateFloat()"],
    "string": [
        "$string + $string", "$string + $string", "string($⟨int¦uint¦double¦bool¦bytes¦time¦duration¦ip¦cidr¦dyn⟩)", *items("string"),
        "$string.charAt($index)", "$string.⟨lowerAscii¦upperAscii¦trim⟩()", "$string.replace($string, $string⟨¦, $index⟩)",
        "$string.substring($index⟨¦, $index⟩)", "$strings.join(⟨¦$string⟩)", "strings.quote($string)", "$string.find($pattern)",
        "'%s and %s'.format([$⟨dyn¦ints¦strings¦intmap¦doubles⟩, $⟨double¦time¦duration¦bytes¦bool¦uint⟩])",
        "'%⟨d¦x¦X¦o¦b⟩%%'.format([$⟨int¦uint¦dyn⟩])", "'%⟨f¦e¦.0f¦.2f¦.3e¦.10f⟩'.format([$double])", "'%⟨x¦X⟩'.format([$⟨string¦bytes⟩])",
        "('%' + $key).format([$dyn])", "'%s %d'.format(dyn($ITEMs))", "$url.get⟨Scheme¦Host¦Hostname¦Port¦EscapedPath⟩()",
        "$url.get⟨Host¦EscapedPath⟩()"],
    "bytes": ["$bytes + $bytes", "bytes($⟨string¦dyn⟩)"],
    "time": ["$time ⟨+¦-⟩ $duration", "$duration + $time", "timestamp($int)", "timestamp(string($time))"],
    "duration": ["$duration ⟨+¦-⟩ $duration", "$time - $time", "[duration($duration), duration($duration)].⟨sum¦min¦max⟩()"],
    "ints": lists("int"),
    "strings": [*lists("string"), "$string.split($⟨string¦key⟩⟨¦, $index⟩)", "$string.findAll($pattern⟨¦, $index⟩)",
                "$string.findAll($pattern)", "$named.validate($nametext).orValue([])", "$named.validate($nametext).orValue(['ok'])",
                "format.named($formatname).value().validate($nametext).orValue([])", "$url.getQuery()[?⟨'k'¦'x'⟩].orValue([])"],
    "doubles": ["$doubles + $doubles", "$ints.map(x, $double~x:int)", "[double($double), double($double)]"],
    "records": ["$records.filter(r, $bool~r:record)", "$records + $records", "$ints.map(x, {'a': x})"],
    "intmap": ["{'a': int($int), 'b': int($int)}", "{?'a': optional.ofNonZeroValue($int)}", "$intmap.transformMap(k, v, size(k))",
               "$smallmap", "$strings.transformMapEntry(i, v, {v: $int~i:index~v:string})"],
    "stringmap": ["{string($key): string($string), 'k': 'z'}", "$smallmap.transformMap(k, v, $string~k:string~v:int)",
                  "$strings.transformMapEntry(i, v, $bool~i:index~v:string, {string(i): v})"],
    "smallmap": ["{$key: $int}", "$smallmap.transformMap(k, v, $bool~k:string~v:int, $int~v:int)",
                 "$smallmap.transformMapEntry(k, v, {$string~k:string: $int~v:int})"],
    "optint": optionals("int"),
    "optstring": optionals("string"),
    "quantity": ["$quantity.⟨add¦sub⟩($⟨quantity¦int⟩)"],
    "ip": ["$cidr.ip()", "ip(string($ip))"],
    "cidr": ["$cidr.masked()", "cidr(string($ip) + '/' + string($index))"],
    "dyn": ["dyn($⟨int¦uint¦double¦string¦ints¦smallmap¦bool¦bytes¦duration¦optint⟩)", "$dyn.⟨a¦k¦a.b⟩", "$dyn[$⟨index¦key¦dyn¦uint¦double⟩]",
            "dyn($dyn ⟨+¦-¦*¦/¦%⟩ $dyn)", "dyn($dyn.?a.orValue($dyn))", "dyn($ITEMs.transformMap(i, v, $dyn~i:index~v:ITEM)[$index])",
            "dyn($dyn.⟨sum¦min¦max⟩())", "dyn($dyn.map(x, $dyn~x:dyn))"],
}

# What a bound variable of one type offers to a hole of another.
VIEWS: dict[tuple[str, str], list[str]] = {
    ("record", "int"): ["#.a", "#.?a.orValue(0)"], ("record", "string"): ["#.k", "#['k']"], ("record", "dyn"): ["#.a", "#.k"],
    ("record", "bool"): ["has(#.k)", "#.a > 1", "#.k == 'a'"], ("index", "int"): ["#"], ("int", "index"): ["#"], ("string", "key"): ["#"],
    ("int", "bool"): ["# > 1", "6 / # > 2"], ("string", "bool"): ["# != 'a'", "size(#) > 1"], ("index", "bool"): ["# % 2 == 0"],
    ("int", "string"): ["string(#)"], ("string", "int"): ["size(#)"], ("int", "double"): ["double(#)"],
}

# The types that a whole expression may have, as often as they are listed, and how its value becomes text.
PRINTED: str = "'%s'.format([#])"
RESULTS: list[tuple[str, str]] = [
    *[("bool", "#")] * 12, *[("int", "string(#)")] * 6, *[("string", PRINTED), ("string", "string(#)")] * 3,
    *[(name, "string(#)") for name in ("uint", "double", "double", "time", "duration", "ip", "cidr")], ("bytes", "'%x'.format([#])"),
    *[(name, PRINTED) for name in ("ints", "ints", "strings", "strings", "strings", "doubles", "intmap", "stringmap", "smallmap", "dyn", "dyn")],
    *[(name, "'%s'.format([dyn(#).orValue(dyn('none'))])") for name in ("optint", "optstring")],
    ("quantity", "string(#.asApproximateFloat())"),
]

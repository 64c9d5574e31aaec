"""The values that random expressions work on, by type: what an object may hold, and CEL literals."""

import json

# Text that one library parses, mostly well formed.
TEXTS: dict[str, list] = {
    "string": ["", "a", "abc", "a,b,,c", "Hello, World", " pad ", "banana", "héllo wörld", "日本語", "a😀b", "ÀB", "12", "true",
               "k", "a\"b\\c", "tab\there", "registry.example.com/team/app:v1.2.3", "abcdefghij" * 7, "é" * 31],
    "key": ["a", "b", "k", "zz", "a-b", ""],
    "numeral": ["0", "7", "-12", "+3", "1.5", "1e3", "0x10", " 1", "1_0", "9223372036854775808", "NaN", "-inf", ".5", "007"],
    "truth": ["true", "false", "True", "FALSE", "t", "0", "1", "yes"],
    "pattern": ["a", "^a.*c$", "[a-z]+", "\\d+", "(an)+", "", "a*", "(?i)HELLO", "\\pL+", "\\b\\w", "a|b|", "[[:upper:]]", "a{,2}",
                ".", "\\s*", "[^,]*?,", "\\Qa,\\E", "^(?P<n>[a-z0-9.]+)/[a-z/]+:v[0-9]", "(a", "a**", "(?=a)", "[z-a]"],
    "timetext": ["2024-02-29T23:59:59Z", "1970-01-01T00:00:00Z", "2021-03-14T07:30:00.123456789Z", "1969-12-31T23:59:59.5Z",
                 "2023-12-31T22:00:00-05:00", "2024-10-27T01:30:00+05:45", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z",
                 "2023-02-29T00:00:00Z", "2024-01-01"],
    "durationtext": ["0", "1s", "1h30m", "-90m", "1.5h", "250ms", "1ns", "1us", "36h0m0.5s", "-1.001s", "2562047h", "1d", "5"],
    "zone": ["UTC", "America/New_York", "Asia/Kathmandu", "Europe/London", "Australia/Lord_Howe", "+05:30", "-08:00", "-00:30",
             "02:00", "", "Mars/Olympus", "+1:x"],
    "urltext": ["https://example.com", "https://u:p@example.com:8443/a%20b/c?x=1&x=2#f", "/path?k=a+b", "http://[::1]:80/",
                "HTTP://Example.com/é ü", "https://example.com:/a%2Fb?k", "file:///etc/x", "mailto:a@example.com", "//h/p?k=%zz",
                "http://h/?k=1;b=2", "example.com", "http://h:x/", "http://a b/", "http://h/%", ""],
    "quantitytext": ["0", "1", "100m", "1.5", "1Gi", "1.5Gi", "500M", "-2k", "1e3", "12E-2", "1000m", "0.1n", "8Ei", "9E", "+.5Ki",
                     "9223372036854775807", "1e30", "5.", "1K", "1 Mi", ""],
    "iptext": ["10.0.0.1", "127.0.0.1", "0.0.0.0", "192.168.1.255", "169.254.1.1", "224.0.0.1", "255.255.255.255", "::1", "::",
               "2001:db8::1", "2001:DB8:0:0:1:0:0:1", "fe80::1", "ff02::1", "::ffff:1.2.3.4", "fe80::1%eth0", "010.0.0.1", "1.2.3",
               "1::2::3"],
    "cidrtext": ["10.0.0.0/8", "10.0.0.1/24", "0.0.0.0/0", "192.168.1.255/32", "192.168.0.0/16", "2001:db8::/32", "::/0", "::1/128",
                 "fe80::1/10", "10.0.0.0/33", "10.0.0.0", "10.0.0.0/08", "::ffff:1.2.3.4/120"],
    "semvertext": ["1.2.3", "0.0.0", "1.10.0", "2.0.0-alpha", "2.0.0-alpha.1", "2.0.0-1", "2.0.0+build.5", "2.0.0", "1.0.0-rc.1+x",
                   "v1.2.3", "1.2", "01.02.03", "1.0.0-01", "1", "1.2-x", ""],
    "nametext": ["abc", "a-b.c", "Abc", "1a", "a-", "example.com/Name_1", "a/b/c", "", "x" * 64, "aGVsbG8=", "2024-02-30",
                 "2024-02-29", "2024-02-29T10:00:00Z", "123e4567-e89b-12d3-a456-426614174000", "https://example.com/x"],
    "formatname": ["dns1123Label", "dns1123Subdomain", "dns1035Label", "qualifiedName", "dns1123LabelPrefix", "labelValue",
                   "dns1123SubdomainPrefix", "dns1035LabelPrefix", "uri", "uuid", "byte", "date", "datetime"],
}

# No double is whole: a webhook cannot tell 2.0 from 2. Go walks a map in random order, so only a `smallmap` is iterated freely.
DATA: dict[str, list] = TEXTS | {
    "bool": [True, False],
    "int": [0, 1, 2, 3, -1, 7, 10, -42, 255, 1000000, 1234567, 2**53 + 1, 2**63 - 1, -2**63],
    "index": [0, 0, 0, 1, 1, 2, 3, -1, 9],
    "double": [0.5, -1.5, 2.5, 0.1, 3.14159, 1234567.891, 1e-7, -0.0005, 1e21, 1.5e300],
    "ints": [[], [1], [1, 2, 3], [3, 1, 2, 1], [0, -1, 7], [2**63 - 1, 1], list(range(12))],
    "doubles": [[], [0.5], [2.5, -1.5, 0.1], [0.1, 0.2, 0.3]],
    "strings": [[], ["a"], ["a", "b", "c"], ["banana", "", "abc", "a"], ["é", "12", "k"], ["abcdefghij" * 3, "abc"]],
    "records": [[], [{"a": 1, "k": "x"}], [{"a": 1}, {"k": "abc"}, {"a": 0, "k": None}], [{"a": 2, "k": "a"}, {"a": 3, "k": "b"}]],
    "intmap": [{}, {"a": 1}, {"a": 1, "b": 2}, {"a": 0, "k": -1, "a-b": 7}],
    "stringmap": [{}, {"a": "abc"}, {"a": "", "b": "banana", "k": "é"}],
    "smallmap": [{}, {"a": 1}, {"k": 0}, {"a-b": -3}],
}
DATA["dyn"] = [None, True, 0, 1, -7, 1.5, "", "a", "12", [], [1, 2], ["a"], [1, "a", None], [1, 2.5], [[1], []], [None], {},
               {"a": 1}, {"a": None}, {"a": {"b": "c"}}, {"k": [1]}, [{"a": 1}]]


def literal(value: object) -> str:
    """JSON is CEL, but for the quotes, which would be escaped in every message."""
    if isinstance(value, str) and "'" not in value:
        return "'" + json.dumps(value, ensure_ascii=False)[1:-1] + "'"
    return json.dumps(value, ensure_ascii=False)


# The server refuses these literals at creation, so the malformed ones come from objects alone.
WELL_FORMED: dict[str, int] = {"pattern": -4, "timetext": -2, "durationtext": -2}
LITERALS: dict[str, list[str]] = {
    name: [literal(value) for value in values[:WELL_FORMED.get(name)]] for name, values in DATA.items() if name != "records"}
LITERALS["dyn"] = [f"dyn({text})" for text in LITERALS["dyn"] if text not in ('[1, "a", null]', "[1, 2.5]")] + ["dyn(1u)", "dyn(b'a')"]
LITERALS["double"] += ["0.0", "1.0", "-0.0", "2.0", "1000000.0", "9223372036854775808.0", "double('NaN')", "double('Inf')"]
LITERALS |= {
    "uint": ["0u", "1u", "2u", "10u", "255u", "9223372036854775808u", "18446744073709551615u"],
    "bytes": ["b''", "b'abc'", "b'\\xff\\x00'", "b'é'", "b'abcdefghijklmnopqrstuvwxyz'"],
    "named": [f"format.{name}()" for name in TEXTS["formatname"]],
}

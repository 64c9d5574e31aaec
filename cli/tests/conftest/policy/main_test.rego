package main

import rego.v1

pod := `
kind: Pod
metadata: {name: a}
spec: {containers: [{name: c, securityContext: {privileged: yes}}]}
`

test_privileged if {
	deny["c in the Pod a is privileged"] with input as parse_config("yaml", pod)
}

test_file if {
	count(deny_memory) == 1 with input as parse_config_file("samples/large.yaml")
}

test_data_is_replaced if {
	count(deny_memory) == 0 with input as parse_config_file("samples/large.yaml") with data.limits as {"memory": "9Gi"}
}

test_several_documents if {
	count(parse_config("yaml", "a: 1\n---\nb: 2\nc: 3")) == 2
	parse_config("json", `{"a": 1}`, parsed)
	parsed.a == 1
	some file in parse_combined_config_files(["samples/large.yaml"])
	file.contents.kind == "Pod"
}

test_file_name if {
	count(deny_defaults) == 1 with input as {"kind": "Deployment", "metadata": {"name": "a"}}
		with data.conftest.file.name as "a.yaml"
}

test_function_is_replaced if {
	data.lib.kubernetes.is_gatekeeper with data.lib.kubernetes.has_field as true with input as {"review": 1}
	not data.lib.kubernetes.is_gatekeeper with input as {}
	not data.lib.kubernetes.is_gatekeeper with data.lib.kubernetes.has_field as never
		with input as {"review": {"object": {}}}
}

never(_, _) := false

test_built_in_is_replaced if {
	opa.runtime().env.STAGE == "prod" with opa.runtime as {"env": {"STAGE": "prod"}}
	upper("a") == "a" with upper as lower
	upper("a") == "A!" with upper as loud
}

loud(text) := concat("", [upper(text), "!"])

test_that_fails if {
	count(deny) == 1 with input as {}
}

todo_test_later if false

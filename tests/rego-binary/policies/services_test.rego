package kubernetes.admission

service := {"request": {"kind": {"kind": "Service"}, "namespace": "shop"}}

test_denies if count(deny) == 1 with input as service

test_allows if {
	count(deny) == 0 with input as service with data.kubernetes.resourcequotas as {"shop": {"main": {}}}
}

todo_test_later if false

test_kinds[kind] if {
	some kind, denials in {"Service": 1, "Pod": 0}
	count(deny) == denials with input as service with input.request.kind.kind as kind
}

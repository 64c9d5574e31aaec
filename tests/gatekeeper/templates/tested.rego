package kubernetes.admission

limit := 3

deny contains "too many" if input.request.object.spec.replicas > limit

test_input if count(deny) == 1 with input.request.object.spec.replicas as 4

test_rule_then_input if {
	count(deny) == 0 with input.request.object.spec.replicas as 4 with limit as 5
	count(deny) == 1 with input.request.object.spec.replicas as 4
}

test_clock if time.now_ns() == 7 with time.now_ns as 7

test_undefined if deny["too many"]

test_cases[name] if {
	some name, replicas in {"few": 1, "many": 9}
	count(deny) == 1 with input.request.object.spec.replicas as replicas
}

torn := x if some x in [1, 2]

test_conflict if torn

todo_test_later if false

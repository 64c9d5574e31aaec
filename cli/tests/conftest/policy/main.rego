package main

import data.lib.kubernetes

name = input.metadata.name

deny[msg] {
	kubernetes.containers[container]
	container.securityContext.privileged
	msg = sprintf("%s in the %s %s is privileged", [container.name, kubernetes.kind, name])
}

deny_memory[msg] {
	container := kubernetes.containers[_]
	units.parse_bytes(container.resources.limits.memory) > units.parse_bytes(data.limits.memory)
	msg := sprintf("%s asks for %v", [container.name, container.resources])
}

deny_defaults[msg] {
	input.kind == "Deployment"
	not input.spec.replicas
	not input.metadata.namespace
	msg := sprintf("%s in %s has neither replicas nor a namespace", [name, data.conftest.file.name])
}

violation_lists[{"msg": msg}] {
	input.kind == "List"
	msg := sprintf("a List of %d", [count(input.items)])
}

warn_passwords[msg] {
	walk(input, [path, value])
	regex.match(`(?i)password`, sprintf("%v", [path[count(path) - 1]]))
	trace("found one")
	print(path)
	msg := sprintf("%v is %v", [path, value])
}

warn_odd[msg] {
	value := input.odd[key]
	msg := sprintf("%s: %v %d %s %v %s", [key, value, value, value, [value], json.marshal(value)])
}

warn_silent {
	input.kind == "Pod"
}

exception[rules] {
	input.metadata.annotations.exempt == "true"
	rules := ["", "memory"]
}

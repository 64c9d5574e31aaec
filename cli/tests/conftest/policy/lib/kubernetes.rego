package lib.kubernetes

default is_gatekeeper = false

is_gatekeeper {
	has_field(input, "review")
	has_field(input.review, "object")
}

resource = input.review.object {
	is_gatekeeper
}

resource = input {
	not is_gatekeeper
}

parameters = input.parameters {
	is_gatekeeper
} else = data.parameters

name = resource.metadata.name

kind = resource.kind

pods[pod] {
	kind == "Pod"
	pod = resource
}

pods[pod] {
	lower(kind) == ["deployment", "daemonset"][_]
	pod = resource.spec.template
}

containers[container] {
	keys = {"containers", "initContainers"}
	found = [c | keys[k]; c = pods[_].spec[k][_]]
	container = found[_]
}

has_field(object, field) {
	_ = object[field]
}

format(msg, id) = {"msg": sprintf("%s: %s", [id, msg]), "details": {"policyID": id}}

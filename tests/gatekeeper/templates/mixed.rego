package kubernetes.admission

deny contains msg if {
	some namespace, name
	data.kubernetes.services[namespace][name].spec.externalName == input.request.object.spec.subdomain
	msg := sprintf("taken by %s/%s", [namespace, name])
}

deny contains "the node is cordoned" if data.kubernetes.nodes[input.request.object.spec.nodeName].spec.unschedulable

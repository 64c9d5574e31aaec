package kubernetes.admission

deny contains "the namespace has no quota" if {
	input.request.kind.kind == "Service"
	not data.kubernetes.resourcequotas[input.request.namespace].main
}

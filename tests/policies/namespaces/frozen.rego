package kubernetes.admission

deny contains "the namespace is frozen" if {
	data.kubernetes.namespaces[input.request.namespace].metadata.labels.env == "prod"
}

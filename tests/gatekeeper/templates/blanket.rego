package kubernetes.admission

deny contains "no owner" if not input.request.object.metadata.labels.owner

package kubernetes.admission

deny contains sprintf("services %v", [data.kubernetes.services])

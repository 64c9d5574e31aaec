package kubernetes.admission

deny contains "no scaling" if input.request.subResource == "scale"

deny contains "no connections" if input.request.operation == "CONNECT"

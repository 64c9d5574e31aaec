# A namespace gets one load balancer. `serve` watches Services, because this rule names them under data.kubernetes.
package kubernetes.admission

import rego.v1

deny contains message if {
	input.request.kind.kind == "Service"
	input.request.object.spec.type == "LoadBalancer"
	not was_load_balancer
	some name, other in data.kubernetes.services[input.request.namespace]
	other.spec.type == "LoadBalancer"
	message := sprintf("the namespace already has the load balancer %s", [name])
}

was_load_balancer if input.request.oldObject.spec.type == "LoadBalancer"

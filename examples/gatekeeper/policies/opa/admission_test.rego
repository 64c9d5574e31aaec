package kubernetes.admission

import rego.v1

creation(kind, spec) := {"request": {
	"operation": "CREATE",
	"kind": {"kind": kind},
	"namespace": "shop",
	"object": {"spec": spec},
}}

test_a_trusted_image_passes if {
	count(deny) == 0 with input as creation("Pod", {"containers": [{"image": "registry.example.com/web:1"}]})
}

test_a_lookalike_registry_is_denied if {
	pod := creation("Pod", {"initContainers": [{"image": "registry.example.com.example.net/web:1"}]})
	deny == {"the image registry.example.com.example.net/web:1 is from no trusted registry"} with input as pod
}

test_a_second_load_balancer_is_denied if {
	service := creation("Service", {"type": "LoadBalancer"})
	stored := {"shop": {"front": {"spec": {"type": "LoadBalancer"}}}}
	deny == {"the namespace already has the load balancer front"} with input as service
		with data.kubernetes.services as stored
}

test_another_namespace_does_not_count if {
	service := creation("Service", {"type": "LoadBalancer"})
	stored := {"blog": {"front": {"spec": {"type": "LoadBalancer"}}}}
	count(deny) == 0 with input as service with data.kubernetes.services as stored
}

# A Pod's images must come from a trusted registry. Ephemeral containers are added through a subresource, which OPA's rules
# are not sent: judge those with a template or a policy.
package kubernetes.admission

import rego.v1

# The slash keeps out a host such as registry.example.com.example.net.
trusted_prefixes := ["registry.example.com/", "mirror.example.com/"]

deny contains message if {
	input.request.kind.kind == "Pod"
	some list in ["containers", "initContainers"]
	some container in input.request.object.spec[list]
	not is_trusted(container.image)
	message := sprintf("the image %s is from no trusted registry", [container.image])
}

is_trusted(image) if {
	some prefix in trusted_prefixes
	startswith(image, prefix)
}

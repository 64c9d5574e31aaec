# METADATA
# title: Images must be pinned
# authors:
# - Platform <platform@example.com>
# related_resources:
# - https://example.com/tags
# custom:
#   id: P1
package rules.latest_tag

import data.lib.kubernetes
import rego.v1

# METADATA
# title: Old version
# custom:
#   severity: low
warn contains msg if {
	some container in kubernetes.containers
	[_, tag] := split(container.image, ":")
	semver.compare(tag, "1.2.0") < 0
	msg := json.marshal(object.union(rego.metadata.rule(), {"chain": rego.metadata.chain()}))
}

violation contains kubernetes.format(msg, rego.metadata.chain()[1].annotations.custom.id) if {
	some container in kubernetes.containers
	endswith(container.image, ":latest")
	msg := sprintf("%s/%s/%s uses latest", [kubernetes.kind, kubernetes.name, container.name])
}

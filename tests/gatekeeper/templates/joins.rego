# Ways to compare a request with the inventory. A request picks one by its `spec.case`.
package kubernetes.admission

new := input.request.object
picks(name) if input.request.object.spec.case == name

# indexed: plain
deny contains sprintf("%v %v/%v", [host, ns, name]) if {
	picks("plain")
	host := new.spec.rules[_].host
	other := data.inventory.namespace[ns]["example.com/v1"].Widget[name]
	other.spec.rules[_].host == host
	[ns, name] != [new.metadata.namespace, new.metadata.name]
}

# indexed: kube-mgmt
deny contains sprintf("%v/%v", [ns, name]) if {
	picks("kube-mgmt")
	some ns, name
	host := new.spec.rules[_].host
	other := data.kubernetes.widgets[ns][name]
	ns != input.request.namespace
	other.spec.rules[_].host == host
}

# indexed: scan-first
deny contains name if {
	picks("scan-first")
	other := data.inventory.namespace[_][api].Widget[name]
	regex.match("^example.com/.+$", api)
	new.spec.rules[_].host = other.spec.rules[_].host
}

# indexed: shared-variable
deny contains name if {
	picks("shared-variable")
	data.inventory.namespace[_][_][_][name].spec.rules[_].host = host
	new.spec.rules[_].host = host
}

# indexed: some-in
deny contains name if {
	picks("some-in")
	some by_name in data.kubernetes.widgets
	some name, other in by_name
	some theirs in other.spec.rules
	some ours in new.spec.rules
	theirs.host == ours.host
}

# indexed: cluster-scoped
deny contains name if {
	picks("cluster-scoped")
	data.inventory.cluster[_].Node[name].spec.id == new.spec.id
}

deny contains upper(name) if {
	picks("cluster-scoped")
	node := data.kubernetes.nodes[name]
	node.spec
	node.spec.labels == new.spec.labels
}

# indexed: function-of-each
flattened(object) := concat(",", sort([pair | value := object.spec.labels[key]; pair := concat(":", [key, value])]))
version(kind) := sprintf("%v/%v", [kind.group, kind.version]) if kind.group != ""
version(kind) := kind.version if kind.group == ""
identical(object, request) if {
	object.metadata.namespace == request.namespace
	object.metadata.name == request.name
	object.apiVersion == version(request.kind)
}

deny contains sprintf("%v/%v", [ns, name]) if {
	picks("function-of-each")
	ours := flattened(new)
	other := data.inventory.namespace[ns][_][_][name]
	not identical(other, input.request)
	ours == flattened(other)
}

# indexed: function-of-both
overlap(a, b) if a.spec.rules[_].host == b.spec.rules[_].host
has_same_id(other) := other.spec.id == new.spec.id

deny contains name if {
	picks("function-of-both")
	overlap(data.kubernetes.widgets[_][name], new)
}

deny contains upper(name) if {
	picks("function-of-both")
	has_same_id(data.kubernetes.widgets[_][name])
}

# indexed: scan-in-function
is_taken(host) if data.kubernetes.widgets[_][_].spec.rules[_].host == host

deny contains sprintf("%v is free", [rule.host]) if {
	picks("scan-in-function")
	some rule in new.spec.rules
	not is_taken(rule.host)
}

# indexed: in-order
deny contains concat(" ", names) if {
	picks("in-order")
	names := [concat("/", [ns, name]) | data.kubernetes.widgets[ns][name].spec.rules[_].host == new.spec.rules[_].host]
}

# indexed: helper-set
things contains thing if thing := data.kubernetes.widgets[_][_]
things contains thing if thing := data.kubernetes.nodes[_]

deny contains other.metadata.name if {
	picks("helper-set")
	some other in things
	other.spec.id == new.spec.id
}

# indexed: helper-alias
namespaced := data.inventory.namespace
all_widgets := [widget | widget := namespaced[_][_].Widget[_]]

deny contains other.metadata.name if {
	picks("helper-alias")
	other := all_widgets[_]
	other.spec.rules[_].host == new.spec.rules[_].host
}

# indexed: set-of-keys
hosts contains host if host := data.kubernetes.widgets[_][_].spec.rules[_].host

deny contains sprintf("%v is taken", [host]) if {
	picks("set-of-keys")
	host := new.spec.rules[_].host
	hosts[host]
}

deny contains "the id is no host" if {
	picks("set-of-keys")
	not new.spec.id in hosts
}

deny contains sprintf("%v shared", [count(theirs & ours)]) if {
	picks("set-of-keys")
	theirs := {id | id := data.kubernetes.widgets[_][_].spec.id}
	ours := {rule.host | some rule in new.spec.rules}
}

# indexed: membership
deny contains name if {
	picks("membership")
	other := data.kubernetes.widgets[_][name]
	new.spec.id in {rule.host | some rule in other.spec.rules}
}

deny contains upper(name) if {
	picks("membership")
	ours := {rule.host | some rule in new.spec.rules}
	ours[data.kubernetes.widgets[_][name].spec.id]
}

# indexed: computed-field
deny contains name if {
	picks("computed-field")
	key := new.spec.key
	data.kubernetes.widgets[_][name].spec.labels[key] == new.spec.labels[key]
}

# indexed: within-namespace
deny contains name if {
	picks("within-namespace")
	data.inventory.namespace[new.metadata.namespace][_].Widget[name].spec.id == new.spec.id
}

# indexed: by-name
deny contains ns if {
	picks("by-name")
	data.kubernetes.widgets[ns][new.metadata.name]
}

deny contains "no such node" if {
	picks("by-name")
	not data.kubernetes.nodes[new.metadata.name]
}

# indexed: object-conflicts
only_host(object) := object.spec.rules[_].host

deny contains name if {
	picks("object-conflicts")
	only_host(data.kubernetes.nodes[name]) == new.spec.id
}

# indexed: request-conflicts
first_host := new.spec.rules[_].host

deny contains name if {
	picks("request-conflicts")
	other := data.kubernetes.nodes[name]
	other.metadata.name == new.metadata.name
	other.spec.id == first_host
}

# indexed: conflict-within-negation
sole_host(object) := object.spec.rules[_].host
is_exempt(a, b) if {
	a.metadata.name == b.metadata.name
	sole_host(a) == sole_host(b)
}

deny contains name if {
	picks("conflict-within-negation")
	other := data.kubernetes.nodes[name]
	not is_exempt(other, new)
	other.spec.id == new.spec.id
}

# indexed: conflict-on-the-way
rank(ns) := 1 if ns == "lab"
rank(ns) := 2 if startswith(ns, "l")
rank(ns) := 3 if ns == "shop"

deny contains name if {
	picks("conflict-on-the-way")
	some ns, by_version in data.inventory.namespace
	rank(ns)
	by_version["example.com/v2"].Widget[name].spec.id == new.spec.id
}

# indexed: replaced-data
holders contains name if data.inventory.cluster.v1.Node[name].spec.id == new.spec.id

deny contains concat(" ", found) if {
	picks("replaced-data")
	found := holders with data.inventory.cluster.v1.Node.extra as new
}

deny contains concat("+", found) if {
	picks("replaced-data")
	found := holders with input.request.object.spec.id as 1
}

# indexed: collection-of-objects
deny contains sprintf("%v has %v", [ns, count(by_name)]) if {
	picks("collection-of-objects")
	by_name := data.kubernetes.widgets[ns]
	by_name[_].spec.id == new.spec.id
}

# scanned: conflict-of-both
either(a, b) := a.spec.id
either(a, b) := b.spec.id if a.metadata.name == b.metadata.name

deny contains name if {
	picks("conflict-of-both")
	other := data.kubernetes.nodes[name]
	either(other, new) != "none"
	other.spec.id == new.spec.id
}

# scanned: negated
deny contains name if {
	picks("negated")
	other := data.kubernetes.widgets[_][name]
	not other.spec.id == new.spec.id
}

# scanned: alternatives
clash(a, b) if a.spec.id == b.spec.id
clash(a, b) if a.spec.labels == b.spec.labels

deny contains name if {
	picks("alternatives")
	clash(data.kubernetes.widgets[_][name], new)
}

# scanned: counted
deny contains sprintf("%v of %v", [at, count(ids)]) if {
	picks("counted")
	ids := [id | id := data.kubernetes.widgets[_][_].spec.id]
	ids[at] == new.spec.id
}

deny contains sprintf("at %v", [at]) if {
	picks("counted")
	[id | id := data.kubernetes.widgets[_][_].spec.id][at] == new.spec.id
}

# scanned: replaced-helper
nodes contains node if node := data.kubernetes.nodes[_]
namesakes contains node.metadata.name if {
	some node in nodes
	node.spec.id == new.spec.id
}

deny contains concat(" ", found) if {
	picks("replaced-helper")
	found := namesakes with nodes as {new}
}

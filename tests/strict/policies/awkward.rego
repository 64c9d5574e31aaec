package kubernetes.admission

default isOpen := false

always := true

constant(_) := 1

deny contains "never" if {
	not true
}

deny contains "the name is reserved" if {
	always
	not isOpen
	some _, _ in input.request.object
	constant(2) == 1
	input.request.object.metadata.name == "reserved"
}

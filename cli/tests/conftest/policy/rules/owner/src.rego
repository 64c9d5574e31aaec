package rules.owner

import data.lib.kubernetes
import data.teams
import future.keywords

deny contains {"msg": msg, "severity": 2} if {
	owner := kubernetes.resource.metadata.labels[kubernetes.parameters.label]
	every team in teams.known {
		team != owner
	}
	msg := sprintf("%q is none of %v", [owner, teams])
}

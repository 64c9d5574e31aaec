apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ShowsRego
metadata: {name: c}
spec: {enforcementAction: scoped, scopedEnforcementActions: [{action: deny, enforcementPoints: [{name: other}]}]}

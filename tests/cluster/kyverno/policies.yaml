# They are compiled into the server of test_mutation.py, and judge only PodTemplates, which its cases leave alone.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: approved-images
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE]}
  variables:
    - name: approved
      expression: resource.Get("v1", "configmaps", object.metadata.namespace, "approved")
  validations:
    - expression: variables.approved != null && has(variables.approved.data)
      message: no image is approved here
    - expression: object.template.spec.containers.all(c, c.image in variables.approved.data.images.split(","))
      messageExpression: "'only ' + variables.approved.data.images + ' may run'"
---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata:
  name: debugging
  namespace: default
spec:
  policyRefs:
    - {name: approved-images, kind: ValidatingPolicy}
  matchConditions:
    - name: has-an-account
      expression: >-
        object.metadata.name.startsWith("debug-") &&
        resource.Get("v1", "serviceaccounts", object.metadata.namespace, object.metadata.name) != null
---
# The CRD is not compiled in, and no rule gives the plural of its kind.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: staffed
spec:
  validationActions: [Deny]
  failurePolicy: Ignore
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: team, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE]}
  validations:
    - expression: >-
        resource.List("tests.example.com/v1", "people", "", {"team": object.metadata.labels.team}).items.size() > 0
      message: the team has nobody

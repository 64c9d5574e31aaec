apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: images}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  matchConditions:
    - {name: not-system, expression: "object.metadata.namespace != 'kube-system'"}
  variables:
    - {name: images, expression: 'object.spec.containers.map(c, c.image)'}
  validations:
    - expression: variables.images.all(i, image(i).registry() == 'example.com')
      messageExpression: "'object.spec.containers has ' + variables.images.join(', ')"
---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: legacy, namespace: shop}
spec:
  policyRefs: [{name: images, kind: ValidatingPolicy}]
  matchConditions:
    - {name: by-name, expression: "object.metadata.name == 'legacy'"}
---
apiVersion: policies.kyverno.io/v1beta1
kind: NamespacedValidatingPolicy
metadata: {name: images, namespace: shop}
spec:
  validationActions: [Warn]
  autogen: {podControllers: {controllers: [cronjobs]}}
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
    - expression: object.spec.containers.all(c, c.image.contains('@'))
      message: pin a digest

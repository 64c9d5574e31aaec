# Each shape of call that only Kyverno's environment has, and bindings that are unused or named like Rust's keywords.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: awkward-environment}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  variables:
  - {name: tier, expression: "object.metadata.?labels.?tier"}
  validations:
  - expression: cel.bind(unused, 1 / 0, cel.bind(self, 2, cel.bind(self, self * 3, self + 1) + self)) == 9
  - expression: string(base64.decode(base64.encode(bytes(object.metadata.name)))) == object.metadata.name
  - expression: math.least(3, 2, 4) == math.greatest(1, 2.0) && math.isFinite(math.ceil(math.sqrt(2)))
  - expression: math.bitShiftLeft(math.abs(object.spec.ports[0].port), 1) == 160
  - expression: regex.replace('banana', 'a', 'o', 1) + regex.extractAll('a1', '[0-9]')[0] == 'bonana1'
  - expression: dyn(variables.tier).or(regex.extract('web', '.+')).orValue(object.metadata.name) == 'web'
  - expression: image('nginx:' + object.metadata.name).tag() == object.metadata.name && size(sha256(object.kind)) == 64
  - expression: time.now() > timestamp('2020-01-01T00:00:00Z') && json.unmarshal('[1]')[0] == 1.0
  - expression: parseServiceAccount('system:serviceaccount:a:' + object.metadata.name).Namespace == 'a'
  - expression: >-
      cel.bind(spec, request.object.spec, spec.?ports.orValue([]).all(it, cel.bind(port, it, port.name != 'telnet')))
    message: no telnet

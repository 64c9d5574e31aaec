# The schema of `self` for the rules of estimates.txt.
type: object
properties:
  i: {type: integer}
  d: {type: number}
  b: {type: boolean}
  s: {type: string, maxLength: 50}
  t: {type: string, maxLength: 7}
  free: {type: string}
  choice: {type: string, enum: [a, éééééééééééé]}
  raw: {type: string, format: byte, maxLength: 90}
  day: {type: string, format: date}
  at: {type: string, format: date-time}
  wait: {type: string, format: duration}
  port: {x-kubernetes-int-or-string: true, maxLength: 30}
  namespace: {type: string, maxLength: 63}
  a-b: {type: string, maxLength: 11}
  ints: {type: array, maxItems: 13, items: {type: integer}}
  names: {type: array, maxItems: 9, items: {type: string, maxLength: 20}}
  labels: {type: object, maxProperties: 6, additionalProperties: {type: string, maxLength: 40}}
  inner:
    type: object
    properties:
      labels: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 35}}
  rules:
    type: array
    maxItems: 4
    items:
      type: object
      properties:
        i: {type: integer}
        s: {type: string, maxLength: 25}
        names: {type: array, maxItems: 3, items: {type: string, maxLength: 15}}
  pairs:
    type: array
    items:
      type: object
      required: [name, at, filled, anything, nested]
      properties:
        name: {type: string}
        at: {type: string, format: date-time}
        filled: {type: boolean, default: true}
        anything: {x-kubernetes-preserve-unknown-fields: true}
        nested: {type: object, required: [day], properties: {day: {type: string, format: date}}}
  flags: {type: object, additionalProperties: {type: boolean}}
  embedded:
    type: object
    x-kubernetes-embedded-resource: true
    properties:
      kind: {type: string, maxLength: 10}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                size: {type: integer, default: 1}
                note: {type: string}
                maybe: {type: string, nullable: true}
                args: {type: array, items: {type: string}}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                whole: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                limits: {type: object, properties: {min: {type: integer}, max: {type: integer}}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id, zone]
                  items:
                    type: object
                    required: [id]
                    properties: {id: {type: integer}, zone: {type: string, default: a}, colour: {type: string}}
    - {name: v2, served: true, storage: false, subresources: {status: {}}, schema: *schema}

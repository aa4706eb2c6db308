apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.shapes.example.com}
spec:
  group: shapes.example.com
  scope: Namespaced
  names: {kind: Gizmo, plural: gizmos}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
          status: {type: object, required: [replicas], properties: {replicas: {type: integer}}}
          spec:
            type: object
            required: [mode, note]
            properties:
              mode: {type: string, enum: [Fast, Slow], default: Fast}
              note: {type: string, nullable: true}
              tier: {type: string, nullable: true, enum: [a, b]}
              replicas: {type: integer}
              small: {type: integer, format: int32}
              level: {type: integer, enum: [1, 2]}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 100}
              step: {type: integer, multipleOf: 2}
              code: {type: string, pattern: '^[[:alpha:]]\pL*$', minLength: 2, maxLength: 8}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+%$'}
              free: {x-kubernetes-preserve-unknown-fields: true}
              loose: {type: object, additionalProperties: true}
              open:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties: {closed: {type: object, properties: {a: {type: boolean}}}}
              limits: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: integer}}
              tags: {type: array, minItems: 1, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                items:
                  type: object
                  required: [port]
                  properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
              source:
                type: object
                properties: {git: {type: string}, oci: {type: string}, old: {type: string}}
                oneOf: [{required: [git]}, {required: [oci]}]
                not: {required: [old, git]}
                allOf: [{properties: {git: {minLength: 2}}}]
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: levers.machines.k8s.io
  annotations: {api-approved.kubernetes.io: "https://example.com/pull/1"}
spec:
  group: machines.k8s.io
  scope: Cluster
  preserveUnknownFields: false
  names: {kind: Lever, listKind: LeverList, plural: levers, singular: lever, shortNames: [lv], categories: [all]}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1, v2]
      clientConfig: {service: {name: convert, namespace: web, path: /convert, port: 443}}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Size, type: integer, format: int32, jsonPath: .size, priority: 1}]
    selectableFields: [{jsonPath: .size}]
    subresources:
      scale: {specReplicasPath: .spec.n, statusReplicasPath: .status.n, labelSelectorPath: .status.selector}
    schema:
      openAPIV3Schema:
        type: object
        anyOf: [{properties: {size: {minimum: 1}}}]
        properties:
          kind: {type: string}
          size: {type: integer, default: 1, maximum: 5}
          box: {type: object, default: {a: b}, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}
  - name: v1beta1
    served: false
    storage: false
    deprecated: true
    deprecationWarning: use v1
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}

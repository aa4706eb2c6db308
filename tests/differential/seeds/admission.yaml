apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checks}
webhooks:
  - name: pods.example.com
    admissionReviewVersions: [v1, v2]
    sideEffects: None
    clientConfig: {service: {name: hook, namespace: shop, path: /check/pods, port: 8443}, caBundle: YQ==}
    failurePolicy: Ignore
    matchPolicy: Exact
    timeoutSeconds: 30
    namespaceSelector: {matchLabels: {checked: "true"}}
    matchConditions: [{name: always, expression: "true"}]
    rules:
      - {apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/*], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaults}
webhooks:
  - name: all.example.com
    admissionReviewVersions: [v1beta1]
    sideEffects: NoneOnDryRun
    clientConfig: {url: "https://hook.example.com:8443/a"}
    reinvocationPolicy: IfNeeded
    objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*", "*/scale"]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: example.com/v1, kind: Limit}
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments], resourceNames: [web]}]
  variables: [{name: most, expression: "5"}]
  validations: [{expression: object.spec.replicas < 5, message: too many, reason: Invalid}]
  auditAnnotations: [{key: seen, valueExpression: "'yes'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny, Audit]
  paramRef: {name: limit, namespace: shop, parameterNotFoundAction: Deny}
  matchResources:
    excludeResourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: ["*/*"]}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: metrics, namespace: shop, port: 443}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: shop}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: shop}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: "*", namespace: shop}}
        - {kind: User, user: {name: jane}}
        - {kind: Group, group: {name: staff}}
      resourceRules: [{verbs: [get, list], apiGroups: [""], resources: [pods], namespaces: [shop]}]
      nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz/*]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: shop}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 50
    borrowingLimitPercent: 200
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}

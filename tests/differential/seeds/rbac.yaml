apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:reader"}
rules: [{apiGroups: [apps], resources: ["*"], verbs: [list]}, {nonResourceURLs: [/healthz], verbs: [get]}]
aggregationRule: {clusterRoleSelectors: [{matchLabels: {reader: "true"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
  - {kind: ServiceAccount, name: web, namespace: shop, apiGroup: ""}
  - {kind: User, name: Jane Doe, apiGroup: rbac.authorization.k8s.io}
  - {kind: Group, name: "system:masters"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: "shop:reader"}
subjects:
  - {kind: ServiceAccount, name: web, namespace: shop, apiGroup: ""}
  - {kind: User, name: Jane Doe, apiGroup: rbac.authorization.k8s.io}
  - {kind: Group, name: "system:masters"}

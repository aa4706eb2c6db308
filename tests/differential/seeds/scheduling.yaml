apiVersion: v1
kind: Pod
metadata: {name: nodes, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["4"]}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 10
          preference:
            matchExpressions: [{key: ssd, operator: Exists}, {key: zone, operator: In, values: [a]}]
            matchFields: [{key: metadata.name, operator: In, values: [node-2]}]
---
apiVersion: v1
kind: Pod
metadata: {name: neighbours, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: zone
          labelSelector: {matchLabels: {app: web}}
          namespaces: [shop]
          matchLabelKeys: [track]
          mismatchLabelKeys: [tenant]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}
            namespaceSelector: {matchLabels: {team: shop}}
---
apiVersion: v1
kind: Pod
metadata: {name: spread, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      minDomains: 2
      nodeAffinityPolicy: Honor
      nodeTaintsPolicy: Ignore
      labelSelector: {matchLabels: {app: web}}
      matchLabelKeys: [track]
    - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: spread}
template:
  spec:
    containers: [{name: app, image: app}]
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        minDomains: 2
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Ignore
        labelSelector: {matchLabels: {app: web}}
        matchLabelKeys: [track]
      - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
---
apiVersion: v1
kind: Pod
metadata: {name: tolerant, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
    - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
    - {key: example.com/down, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
    - {operator: Exists}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 250m, memory: 120Mi}}
scheduling:
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
    - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
    - {key: example.com/down, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
    - {operator: Exists}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
spec:
  podCIDR: 10.1.0.0/24
  podCIDRs: [10.1.0.0/24, "fd00::/64"]
  providerID: cloud://node-1
  taints: [{key: dedicated, value: web, effect: NoSchedule}, {key: dedicated, effect: NoExecute}]

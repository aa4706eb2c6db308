apiVersion: v1
kind: ConfigMap
metadata: {name: settings, finalizers: [example.com/cleanup]}
immutable: true
data: {app.conf: text, MODE: fast}
binaryData: {logo.png: aGk=}
---
apiVersion: v1
kind: Secret
metadata: {name: opaque}
type: Opaque
immutable: false
data: {token: aGk=}
stringData: {user: me}
---
apiVersion: v1
kind: Secret
metadata: {name: tls}
type: kubernetes.io/tls
data: {tls.crt: aGk=}
stringData: {tls.key: text}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: e30=}
---
apiVersion: v1
kind: Secret
metadata: {name: old-registry}
type: kubernetes.io/dockercfg
stringData: {.dockercfg: '{}'}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: kubernetes.io/basic-auth
stringData: {username: me}
---
apiVersion: v1
kind: Secret
metadata: {name: ssh}
type: kubernetes.io/ssh-auth
data: {ssh-privatekey: aGk=}
---
apiVersion: v1
kind: Secret
metadata: {name: token, annotations: {kubernetes.io/service-account.name: robot}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot}
automountServiceAccountToken: false
secrets: [{name: token}]
imagePullSecrets: [{name: registry}]
---
apiVersion: v1
kind: Namespace
metadata: {name: team}
spec: {finalizers: [kubernetes, example.com/cleanup]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: everything}
spec:
  hard: {requests.cpu: 500m, limits.memory: 1Gi, services: 5, count/jobs.batch: 3, requests.example.com/gpu: 1}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: scoped}
spec:
  hard: {pods: 5, cpu: 2}
  scopes: [NotTerminating, NotBestEffort]
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [urgent]}
      - {scopeName: CrossNamespacePodAffinity, operator: Exists}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
    - type: Container
      min: {cpu: 100m}
      defaultRequest: {cpu: 200m, example.com/gpu: 1}
      default: {cpu: 500m}
      max: {cpu: 2, example.com/gpu: 1}
      maxLimitRequestRatio: {cpu: 4}
    - {type: Pod, max: {memory: 1Gi}}
    - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 5Gi}}

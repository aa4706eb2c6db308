apiVersion: apps/v1
kind: Deployment
metadata: {name: rolling, finalizers: [example.com/cleanup]}
spec:
  selector: {matchLabels: {app: web}}
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  revisionHistoryLimit: 3
  paused: false
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: Always, containers: [{name: app, image: nginx}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recreated}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [web]}, {key: old, operator: DoesNotExist}]}
  strategy: {type: Recreate}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  selector: {matchLabels: {app: web}}
  serviceName: store
  replicas: 3
  minReadySeconds: 1
  revisionHistoryLimit: 2
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: web}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: web}}
  minReadySeconds: 1
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: copies}
spec:
  selector: {matchLabels: {app: web}}
  replicas: 1
  minReadySeconds: 1
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: store-1}
revision: 1
data: {spec: {replicas: 1}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: copies}
spec:
  selector: {app: web}
  replicas: 1
  minReadySeconds: 1
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx}]}

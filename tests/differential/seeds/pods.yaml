apiVersion: v1
kind: Pod
metadata: {name: probes}
spec:
  terminationGracePeriodSeconds: 20
  initContainers:
    - {name: setup, image: busybox, command: [sh], args: [-c, "true"], ports: [{containerPort: 80, hostPort: 8080}]}
    - {name: proxy, image: envoy, restartPolicy: Always, startupProbe: {grpc: {port: 9000, service: up}, failureThreshold: 9}}
  containers:
    - name: web
      image: nginx:1.27
      imagePullPolicy: Always
      terminationMessagePolicy: File
      terminationMessagePath: /end
      ports: [{name: http, containerPort: 80, hostPort: 8080, hostIP: 10.0.0.1, protocol: TCP}, {name: dns, containerPort: 53, protocol: UDP}]
      livenessProbe:
        httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
        successThreshold: 1
        terminationGracePeriodSeconds: 5
      readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 1, periodSeconds: 5, timeoutSeconds: 2, successThreshold: 2}
      lifecycle: {postStart: {exec: {command: [date]}}, preStop: {sleep: {seconds: 10}}}
---
apiVersion: v1
kind: Pod
metadata: {name: environment}
spec:
  containers:
    - name: web
      image: nginx
      env:
        - {name: PLAIN, value: text}
        - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
        - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {containerName: web, resource: limits.cpu, divisor: 1m}}}
        - {name: RAM, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
        - {name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode, optional: true}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}
      envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
---
apiVersion: v1
kind: Pod
metadata: {name: resources}
spec:
  restartPolicy: OnFailure
  resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "2", memory: 2Gi}}
  resourceClaims: [{name: gpu, resourceClaimName: shared}, {name: nic, resourceClaimTemplateName: fast}]
  containers:
    - name: web
      image: nginx
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: RestartContainer}]
      resources:
        requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1}
        limits: {cpu: "1", memory: 128Mi, ephemeral-storage: 1Gi, example.com/gpu: 1}
        claims: [{name: gpu}, {name: nic, request: first}]
---
apiVersion: v1
kind: Pod
metadata:
  name: security
  annotations:
    container.apparmor.security.beta.kubernetes.io/web: localhost/web
    seccomp.security.alpha.kubernetes.io/pod: runtime/default
    controller.kubernetes.io/pod-deletion-cost: "10"
spec:
  os: {name: linux}
  hostUsers: false
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: Recursive
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shm_rmid_forced, value: "1"}]
  containers:
    - name: web
      image: nginx
      securityContext:
        runAsUser: 1001
        privileged: false
        allowPrivilegeEscalation: false
        procMount: Unmasked
        capabilities: {add: [NET_ADMIN], drop: [ALL]}
        seLinuxOptions: {level: "s0:c1"}
        seccompProfile: {type: Localhost, localhostProfile: profiles/web.json}
        appArmorProfile: {type: Localhost, localhostProfile: web}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  nodeName: node-1
  activeDeadlineSeconds: 60
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}}
  containers:
    - name: agent
      image: agent
      ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81}]
      securityContext: {windowsOptions: {hostProcess: true, gmsaCredentialSpecName: web, gmsaCredentialSpec: "{}"}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: general}
template:
  metadata: {labels: {app: web}, annotations: {scheduler.alpha.kubernetes.io/tolerations: "[]"}}
  spec:
    hostname: web
    subdomain: shop
    hostPID: true
    hostIPC: true
    serviceAccount: web
    schedulerName: other
    priorityClassName: high
    priority: 10
    preemptionPolicy: Never
    runtimeClassName: kata
    overhead: {cpu: 10m}
    imagePullSecrets: [{name: registry}]
    readinessGates: [{conditionType: example.com/ready}]
    schedulingGates: [{name: example.com/quota}]
    hostAliases: [{ip: 10.0.0.1, hostnames: [db.local]}]
    dnsPolicy: None
    dnsConfig: {nameservers: [10.0.0.2], searches: [shop.local], options: [{name: ndots, value: "2"}]}
    containers: [{name: web, image: nginx}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mounts}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      volumes: [{name: cache, emptyDir: {}}, {name: disk, persistentVolumeClaim: {claimName: disk}}]
      containers:
        - name: web
          image: nginx
          resources: {requests: {hugepages-2Mi: 4Mi}, limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}
          volumeDevices: [{name: disk, devicePath: /dev/disk}]
          volumeMounts:
            - {name: cache, mountPath: /cache, subPath: web, mountPropagation: HostToContainer}
            - {name: cache, mountPath: /logs, subPathExpr: $(POD), readOnly: true, recursiveReadOnly: Enabled}

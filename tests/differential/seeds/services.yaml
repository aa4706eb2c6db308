apiVersion: v1
kind: Service
metadata:
  name: web
  generateName: web-
  generation: 1
  labels: {app: web, example.com/tier: front}
  annotations: {example.com/note: any text}
  finalizers: [example.com/cleanup, orphan]
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: web, uid: a1, controller: true, blockOwnerDeletion: true}
    - {apiVersion: v1, kind: ConfigMap, name: web, uid: b2, controller: false}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec:
  type: LoadBalancer
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: http, nodePort: 30080, protocol: TCP, appProtocol: kubernetes.io/h2c}
    - {name: dns, port: 53, targetPort: 5353, nodePort: 30053, protocol: UDP}
  allocateLoadBalancerNodePorts: false
  externalTrafficPolicy: Local
  healthCheckNodePort: 30999
  loadBalancerClass: example.com/internal
  loadBalancerIP: 192.0.2.1
  loadBalancerSourceRanges: [10.0.0.0/8]
---
apiVersion: v1
kind: Service
metadata: {name: sticky}
spec:
  type: ClusterIP
  clusterIP: 10.96.0.50
  clusterIPs: [10.96.0.50]
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  externalIPs: [192.0.2.7]
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Local
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  trafficDistribution: PreferClose
  ports: [{port: 443}]
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, ipFamilies: [IPv4, IPv6], publishNotReadyAddresses: true}
---
apiVersion: v1
kind: Service
metadata: {name: external}
spec: {type: ExternalName, externalName: db.example.com.}
---
apiVersion: v1
kind: Service
metadata: {name: on-nodes}
spec:
  type: NodePort
  ports: [{name: tcp, port: 53, nodePort: 30053}, {name: udp, port: 53, nodePort: 30053, protocol: UDP}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: web}
subsets:
  - addresses: [{ip: 10.1.0.1, hostname: web-0, nodeName: node.a, targetRef: {kind: Pod, name: web-0}}]
    ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {name: dns, port: 53, protocol: UDP}]
  - notReadyAddresses: [{ip: "2001:db8::1"}]
    ports: [{port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web}
addressType: IPv4
endpoints:
  - addresses: [10.1.0.1]
    conditions: {ready: true}
    hostname: web-0
    nodeName: node.a
    zone: a
    deprecatedTopology: {rack: one}
    hints: {forZones: [{name: a}, {name: b}], forNodes: [{name: node.a}]}
ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {port: 53}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: named}
addressType: FQDN
endpoints: [{addresses: [db.example.com]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: six}
addressType: IPv6
endpoints: [{addresses: ["2001:db8::a"]}]

apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    app.kubernetes.io/name: shop
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    kubevet.dev/owner: platform
    kubevet.dev/description: The shop's namespace, closed to traffic by default
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: shop
  labels:
    app.kubernetes.io/name: shop
spec:
  podSelector: {}
  policyTypes: [Ingress]

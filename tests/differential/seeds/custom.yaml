apiVersion: shapes.example.com/v1
kind: Gadget
metadata: {name: values, labels: {app: web}}
spec:
  mode: Slow
  note: null
  tier: a
  replicas: 2
  small: 5
  level: 1
  ratio: 0.5
  step: 4
  code: abé
  port: 50%
  free: {a: [b]}
  loose: {a: b}
  open: {any: thing, closed: {a: true}}
  limits: {a: 1, b: 2}
  tags: [a, b]
  ports: [{port: 53}, {port: 53, protocol: UDP}]
  source: {git: repo}
status: {replicas: 1}
---
apiVersion: shapes.example.com/v1
kind: Gadget
metadata: {name: formats}
spec:
  note: text
  source: {oci: image, old: image}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, namespace: web, labels: {a: b}}, data: {a: b}}
  formats:
    byte: YWJjZA==
    cidr: 10.0.0.0/8
    date: "2030-01-31"
    time: "2030-01-31T09:00:00Z"
    duration: 1h30m
    email: me@example.com
    host: web.example.com
    ipv4: 10.0.0.1
    ipv6: "fd00::1"
    mac: "00:11:22:aa:bb:cc"
    uri: https://example.com/a
    uuid: 123e4567-e89b-42d3-a456-426614174000
    label: web
    other: anything

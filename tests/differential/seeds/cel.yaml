apiVersion: cel.example.com/v1
kind: Sampler
metadata: {name: lists}
numbers: [1, 2, 2, 5]
ratio: 2
words: [a, b]
text: Ab 12 é 345
---
apiVersion: cel.example.com/v1
kind: Sampler
metadata: {name: libraries}
link: https://me@example.com:8443/a b/c?k=1&k=2&e=
address: 10.1.2.3
network: 10.1.2.3/16
amount: 1Gi
version: 1.2.3-rc.1
label: web-1
---
apiVersion: cel.example.com/v1
kind: Sampler
metadata: {name: values}
times: {wait: 1h30m, day: '2030-01-31', at: '2030-01-31T09:00:00+01:00', waits: [1s, 2m], data: YWJj, plain: 90s}
port: 80
names: {a-b: 1, c.d/e: 2, f__g: 3, namespace: web, if: 4, maybe: null}
tags: {a-b: x, c: "y"}
pair: {a: [1, 2], b: [2, 1]}
frozen: new

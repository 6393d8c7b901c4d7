# Nothing passes but what is listed here: for every pod, DNS, metrics and traces.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rollkeeper
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: rollkeeper}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      ports: [{port: 9464}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      ports: [{port: 4317}]
---
# By port alone, since managed servers are outside the cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-servers
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [gateway, lobby, resolver, timer, projector, console, migrate, cli]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 5671}, {port: 5672}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-gateway
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [console, bots]}]
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}}]
      ports: [{port: 7655}]
---
# A platform can be anywhere, and `doctor` visits it too. The servers' own policies keep adapters out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-platforms
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [adapter, cli]}]
  policyTypes: [Egress]
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [console, bots, adapter, cli]}]
      ports: [{port: 7655}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: console
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: console}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7656}]

apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: broker
spec:
  replicas: 3
  image: rabbitmq:4.2-management
  persistence: {storage: 10Gi}
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector: {matchLabels: {app.kubernetes.io/name: broker}}
---
# Unlike CloudNativePG, this operator makes none.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: broker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: broker}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: broker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: broker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [gateway, lobby, resolver, timer, console, cli]}]
      ports: [{port: 5672}]
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: broker}}}]
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: rabbitmq-system}}}]
      ports: [{port: 15672}]
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      ports: [{port: 15692}]

apiVersion: apps/v1
kind: Deployment
metadata:
  name: irc
spec:
  # One holds the lease and connects. The other stands by.
  replicas: 2
  selector:
    matchLabels: &labels {app.kubernetes.io/component: adapter, app.kubernetes.io/instance: irc}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [adapter, irc]
          env:
            - name: ROLLKEEPER_TOKEN
              valueFrom: {secretKeyRef: {name: rollkeeper, key: irc-token}}
            - name: ROLLKEEPER_IRC_PASSWORD
              valueFrom: {secretKeyRef: {name: irc, key: password}}
            - {name: ROLLKEEPER_SETTINGS, value: /settings/rollkeeper.toml}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: settings, mountPath: /settings, readOnly: true}
      volumes:
        - {name: settings, configMap: {name: settings}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: irc
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: adapter, app.kubernetes.io/instance: irc}

# Replicas share the work through row locks, so they need no numbers.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: projector
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/component: projector}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, projector]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
          resources:
            requests: {cpu: 250m, memory: 192Mi}
            limits: {memory: 1Gi}

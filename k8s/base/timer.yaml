apiVersion: apps/v1
kind: Deployment
metadata:
  name: timer
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/component: timer}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, timer]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - name: ROLLKEEPER_BROKER_URL
              valueFrom: {secretKeyRef: {name: broker-default-user, key: connection_string}}
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {memory: 256Mi}

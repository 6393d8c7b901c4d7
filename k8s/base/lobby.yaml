# A StatefulSet, because a replica's number says which queues are its own.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: lobby
spec:
  serviceName: lobby
  podManagementPolicy: Parallel
  selector:
    matchLabels: &labels {app.kubernetes.io/component: lobby}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, lobby]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - name: ROLLKEEPER_BROKER_URL
              valueFrom: {secretKeyRef: {name: broker-default-user, key: connection_string}}
            - name: ROLLKEEPER_REPLICA
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: lobby
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: lobby}
  ports:
    - {name: metrics, port: 9464}

# A StatefulSet, because a replica's number says which queues are its own.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: resolver
spec:
  serviceName: resolver
  podManagementPolicy: Parallel
  selector:
    matchLabels: &labels {app.kubernetes.io/component: resolver}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, resolver]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - name: ROLLKEEPER_BROKER_URL
              valueFrom: {secretKeyRef: {name: broker-default-user, key: connection_string}}
            - name: ROLLKEEPER_REPLICA
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
            - {name: ROLLKEEPER_KEYS, value: /secrets}
          resources:
            requests: {cpu: 250m, memory: 192Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: rollkeeper, items: [{key: dice.key, path: dice.key}]}
---
apiVersion: v1
kind: Service
metadata:
  name: resolver
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: resolver}
  ports:
    - {name: metrics, port: 9464}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, gateway]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - name: ROLLKEEPER_BROKER_URL
              valueFrom: {secretKeyRef: {name: broker-default-user, key: connection_string}}
            - {name: ROLLKEEPER_KEYS, value: /secrets}
          ports:
            - {name: grpc, containerPort: 7655}
          # Until its Service has stopped sending new connections here.
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          resources:
            requests: {cpu: 250m, memory: 192Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: rollkeeper, items: [{key: signing.key, path: signing.key}]}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: grpc, port: 7655}

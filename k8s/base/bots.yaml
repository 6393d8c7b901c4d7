# A second would only repeat the first one's work.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bots
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: &labels {app.kubernetes.io/component: bots}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          args: [service, bots]
          env:
            - name: ROLLKEEPER_TOKEN
              valueFrom: {secretKeyRef: {name: rollkeeper, key: bots-token}}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}

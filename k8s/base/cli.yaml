# A pod for the operator's commands. It holds every secret, so it runs only while it is scaled up.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cli
  labels: {app.kubernetes.io/component: cli}
spec:
  replicas: 0
  selector:
    matchLabels: &labels {app.kubernetes.io/component: cli}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: rollkeeper
          command: [sleep, infinity]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - name: ROLLKEEPER_BROKER_URL
              valueFrom: {secretKeyRef: {name: broker-default-user, key: connection_string}}
            - name: ROLLKEEPER_TOKEN
              valueFrom: {secretKeyRef: {name: rollkeeper, key: terminal-token}}
            - {name: ROLLKEEPER_HOME, value: /tmp/home}
            - {name: ROLLKEEPER_KEYS, value: /secrets}
            - {name: ROLLKEEPER_SETTINGS, value: /settings/rollkeeper.toml}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: settings, mountPath: /settings, readOnly: true}
      terminationGracePeriodSeconds: 1
      volumes:
        - {name: secrets, secret: {secretName: rollkeeper}}
        - {name: settings, configMap: {name: settings}}

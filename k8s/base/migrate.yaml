# Services exit until the database is set up for their release, so nothing has to wait for this.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {app.kubernetes.io/component: migrate}
spec:
  # The database may be some minutes behind on a first install.
  backoffLimit: 12
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: rollkeeper
          args: [migrate, --tokens, /secrets]
          env:
            - name: ROLLKEEPER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: database-app, key: uri}}
            - {name: ROLLKEEPER_KEYS, value: /secrets}
            - {name: ROLLKEEPER_SETTINGS, value: /settings/rollkeeper.toml}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: settings, mountPath: /settings, readOnly: true}
      volumes:
        - {name: secrets, secret: {secretName: rollkeeper}}
        - {name: settings, configMap: {name: settings}}

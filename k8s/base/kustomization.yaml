# It names three Secrets: `rollkeeper` (from ../make-secrets), `database-app` and `broker-default-user`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - migrate.yaml
  - gateway.yaml
  - lobby.yaml
  - resolver.yaml
  - timer.yaml
  - projector.yaml
  - console.yaml
  - bots.yaml
  - cli.yaml
  - budgets.yaml
  - network.yaml
components: [../components/pods]
configMapGenerator:
  - name: environment
    literals:
      - ROLLKEEPER_GATEWAY=gateway:7655
      - ROLLKEEPER_CONSOLE_URL=http://127.0.0.1:7656
  - name: settings
    files: [rollkeeper.toml]

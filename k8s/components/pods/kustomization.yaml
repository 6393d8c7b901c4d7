# What every pod of Rollkeeper's own has in common.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs: {app.kubernetes.io/name: rollkeeper}
    includeTemplates: true
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet|Job}
  - path: service.yaml
    target: {kind: Deployment|StatefulSet, labelSelector: app.kubernetes.io/component != cli}

# For another platform, copy this folder, and change the name and the platform's own secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [adapter.yaml]
components: [../../components/pods]

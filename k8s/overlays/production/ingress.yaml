apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: console
spec:
  # Your controller's, from `kubectl get ingressclass`.
  ingressClassName: traefik
  tls:
    - {hosts: [dice.example.org], secretName: console-tls}
  rules:
    - host: dice.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: console, port: {name: http}}}

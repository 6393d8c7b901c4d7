# A client keeps its connection, so a new gateway takes only those that connect afterwards.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      # A gateway can use about one core.
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}

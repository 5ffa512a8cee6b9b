apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: proxmox-mcp
spec:
  maxUnavailable: 1
  # While Proxmox is down no pod is ready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: proxmox-mcp}

apiVersion: v1
kind: Service
metadata:
  name: proxmox-mcp
  labels: {app.kubernetes.io/name: proxmox-mcp}
spec:
  selector: {app.kubernetes.io/name: proxmox-mcp}
  ports:
    - {name: http, port: 8000, targetPort: http}

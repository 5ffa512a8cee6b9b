apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxmox-mcp
  labels: {app.kubernetes.io/name: proxmox-mcp}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: proxmox-mcp}
  template:
    metadata:
      labels: {app.kubernetes.io/name: proxmox-mcp}
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise set PROXMOX_MCP_PORT to tcp://...
      enableServiceLinks: false
      # The pause before the stop, and the minute that running calls get.
      terminationGracePeriodSeconds: 75
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: proxmox-mcp}
      containers:
        - name: proxmox-mcp
          image: proxmox-mcp
          envFrom:
            - configMapRef: {name: proxmox-mcp}
          env:
            - {name: PROXMOX_MCP_TRANSPORT, value: streamable-http}
            - {name: PROXMOX_MCP_HOST, value: 0.0.0.0}
            - {name: PROXMOX_TOKEN_VALUE_FILE, value: /secrets/proxmox-token}
            - {name: PROXMOX_MCP_AUTH_TOKEN_FILE, value: /secrets/auth-token}
            # With one key, a confirmation begun on one replica can end on the other.
            - {name: PROXMOX_CONFIRM_KEY_FILE, value: /secrets/confirm-key}
          ports:
            - {name: http, containerPort: 8000}
          # Only readiness depends on Proxmox, so an outage there restarts no pod.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          # The server takes no request after SIGTERM, so the Service gets time to drop the pod first.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            # Twice what input within the limits takes. docs/limits.md says when more is needed.
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: proxmox-mcp, defaultMode: 0440}

# Make the Secret that docs/deploy.md shows, edit settings.env and the image, and run `kubectl apply -k .`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
images:
  # Where you pushed the image.
  - name: proxmox-mcp
    newName: registry.example/proxmox-mcp
    newTag: latest
# The generated name changes with the settings, so a change rolls the pods.
configMapGenerator:
  - name: proxmox-mcp
    envs: [settings.env]

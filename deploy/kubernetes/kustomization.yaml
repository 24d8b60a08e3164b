# API nodes and workers, on a PostgreSQL database and an S3 store that you supply.
# docs/operations.md shows how to make the two secrets that they read.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml]
labels:
  - pairs: { app.kubernetes.io/name: wasserstat }
    includeSelectors: true
images:
  - { name: wasserstat, newName: wasserstat, newTag: latest } # the image that you built and pushed

apiVersion: apps/v1
kind: Deployment
metadata:
  name: wasserstat-worker
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40 # longer than --drain
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: wasserstat
          image: wasserstat
          args: [--role, worker, --token-file, /secrets/tokens]
          envFrom: [{ secretRef: { name: wasserstat-storage } }]
          ports: [{ name: http, containerPort: 8080 }]
          # The server sizes its solvers and its memory budget from these limits.
          resources:
            requests: { cpu: "4", memory: 8Gi }
            limits: { cpu: "4", memory: 8Gi }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 3 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tokens, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tokens, secret: { secretName: wasserstat-tokens } }
        - { name: tmp, emptyDir: {} }

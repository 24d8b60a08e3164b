apiVersion: apps/v1
kind: Deployment
metadata:
  name: wasserstat-api
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/component: api }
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
          args: [--role, api, --token-file, /secrets/tokens]
          envFrom: [{ secretRef: { name: wasserstat-storage } }]
          ports: [{ name: http, containerPort: 8080 }]
          # An API node refuses a job that its own limit could not run, so match the workers.
          resources:
            requests: { cpu: "1", memory: 8Gi }
            limits: { cpu: "4", memory: 8Gi }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 3 }
          lifecycle:
            preStop: { sleep: { seconds: 5 } } # while the Service stops sending requests here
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
---
apiVersion: v1
kind: Service
metadata:
  name: wasserstat
spec:
  selector: { app.kubernetes.io/component: api }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wasserstat-api
spec:
  minAvailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: api }

apiVersion: apps/v1
kind: Deployment
metadata:
  name: statbook
spec:
  selector:
    matchLabels: {app: statbook}
  template:
    metadata:
      labels: {app: statbook}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # the Service's link variables would set STATBOOK_PORT to a URL
      terminationGracePeriodSeconds: 90  # 5 s as a lame duck, and up to 80 s to drain
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: statbook
          image: statbook:0.3.0  # push the image to your registry, and name it here
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: STATBOOK_LAME_DUCK_SECONDS, value: "5"}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "1", memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
            periodSeconds: 5
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: statbook
spec:
  selector: {app: statbook}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: statbook
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: statbook}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: statbook
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: statbook}

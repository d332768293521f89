# Set the image and the sink, then: kubectl apply -f daemonset.yaml. See docs/deploying.md.

apiVersion: v1
kind: Namespace
metadata:
  name: unspool
  labels:
    # The other levels forbid hostPID and these capabilities.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unspool
  namespace: unspool
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unspool
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unspool
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unspool
subjects:
  - kind: ServiceAccount
    name: unspool
    namespace: unspool
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unspool
  namespace: unspool
data:
  agent.conf: |
    otlp = grpc://otel-collector.observability.svc:4317
    spool = /var/lib/unspool/spool
    spool-size = 256M
    listen = 0.0.0.0:7071
    # Add a key called "stop" to this ConfigMap to pause every node.
    kill-switch = /etc/unspool/stop
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unspool
  namespace: unspool
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: unspool
  template:
    metadata:
      labels:
        app.kubernetes.io/name: unspool
    spec:
      serviceAccountName: unspool
      # To see the host's processes, and through process 1 its cgroups.
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: registry.example.com/unspool:0.1.0
          args:
            - agent
            - --config=/etc/unspool/agent.conf
            - --kubernetes=$(NODE)
            - --label=host.name=$(NODE)
          env:
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: XDG_CACHE_HOME
              value: /var/lib/unspool/cache
          securityContext:
            # Kubernetes gives capabilities to no other user.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # Add SYS_ADMIN for uprobes, or where kernel.perf_event_paranoid is above 2.
              add: [BPF, PERFMON, SYS_PTRACE, CHECKPOINT_RESTORE, DAC_READ_SEARCH, SYSLOG]
            seccompProfile:
              type: RuntimeDefault
            # The runtime's own profile forbids looking into processes that it does not confine.
            appArmorProfile:
              type: Unconfined
          ports:
            - name: metrics
              containerPort: 7071
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 30
          resources:
            requests:
              cpu: 20m
              memory: 128Mi
            limits:
              memory: 1Gi
          volumeMounts:
            - name: config
              mountPath: /etc/unspool
              readOnly: true
            - name: state
              mountPath: /var/lib/unspool
      volumes:
        - name: config
          configMap:
            name: unspool
        - name: state
          emptyDir:
            sizeLimit: 1Gi

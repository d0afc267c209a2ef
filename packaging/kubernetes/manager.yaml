# A manager with a queue, which starts pilots in the namespace that pilots.yaml creates.
# Replace localhost/kuntur:local with your image. See docs/pilots.md.
apiVersion: v1
kind: Namespace
metadata:
  name: kuntur
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: manager
  namespace: kuntur
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  namespace: kuntur
data:
  condor_config: |
    LOCAL_DIR = /var/lib/kuntur/pool
    DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD
    CONDOR_HOST = manager.kuntur.svc
    KUNTUR_MANAGER_PORT = 9619

    PILOT_KINDS = pod
    PILOT_pod_ENGINE = kubernetes
    PILOT_pod_NAMESPACE = kuntur-pilots
    PILOT_pod_IMAGE = localhost/kuntur:local
    PILOT_pod_POD = $(CONFIG_ROOT)/pilot.yaml
    PILOT_pod_CPUS = 2
    PILOT_pod_MEMORY = 4096
    PILOT_pod_MAX = 10
  # The template of each pilot's pod. Add node selectors, tolerations and volumes here.
  pilot.yaml: |
    apiVersion: v1
    kind: Pod
    spec:
      serviceAccountName: pilot
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pilot
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: manager
  namespace: kuntur
spec:
  selector:
    app.kubernetes.io/name: kuntur-manager
  ports:
    - {name: machines, port: 9619}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: manager
  namespace: kuntur
spec:
  serviceName: manager
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kuntur-manager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kuntur-manager
    spec:
      serviceAccountName: manager
      securityContext:
        runAsNonRoot: true
        fsGroup: 10000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: localhost/kuntur:local
          command: [sh, -c, kuntur init -no-start && exec kuntur master -f]
          # Jobs are submitted from here, so their files outlast the pod.
          workingDir: /var/lib/kuntur
          env:
            - {name: CONDOR_CONFIG, value: /etc/kuntur/condor_config}
          ports:
            - {name: machines, containerPort: 9619}
          readinessProbe:
            tcpSocket: {port: machines}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/kuntur}
            - {name: config, mountPath: /etc/kuntur}
      volumes:
        - name: config
          configMap: {name: config}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}

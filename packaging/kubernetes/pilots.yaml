# The pilots' namespace, and the manager's permissions in it. The manager creates the pods itself.
apiVersion: v1
kind: Namespace
metadata:
  name: kuntur-pilots
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pilot
  namespace: kuntur-pilots
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: keep-pilots
  namespace: kuntur-pilots
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, list, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: keep-pilots
  namespace: kuntur-pilots
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: keep-pilots
subjects:
  - {kind: ServiceAccount, name: manager, namespace: kuntur}

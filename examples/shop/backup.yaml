apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: shop
  labels:
    app.kubernetes.io/name: backup
    app.kubernetes.io/managed-by: kubectl
  annotations:
    kubevet.dev/description: Dumps the database every night
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/name: backup
        spec:
          automountServiceAccountToken: false
          restartPolicy: OnFailure
          terminationGracePeriodSeconds: 30
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            fsGroup: 999
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: backup
              image: postgres:17.2
              command: [pg_dump, --format=custom, --file=/backups/shop.dump]
              env:
                - name: PGHOST
                  valueFrom:
                    configMapKeyRef:
                      name: postgres
                      key: host
                - name: PGDATABASE
                  valueFrom:
                    configMapKeyRef:
                      name: postgres
                      key: database
                - name: PGUSER
                  valueFrom:
                    secretKeyRef:
                      name: postgres
                      key: username
                - name: PGPASSWORD
                  valueFrom:
                    secretKeyRef:
                      name: postgres
                      key: password
              volumeMounts:
                - name: backups
                  mountPath: /backups
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
                limits:
                  cpu: 500m
                  memory: 256Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          volumes:
            - name: backups
              persistentVolumeClaim:
                claimName: backups
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
  namespace: shop
  labels:
    app.kubernetes.io/name: backup
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 50Gi

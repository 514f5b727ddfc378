# Runs delta.sh every night. It needs the volume claim `landing`, the Secret `tidemark-keys`, and the script:
#
#   kubectl create configmap tidemark-recipes --from-file docs/recipes/delta.sh
apiVersion: batch/v1
kind: CronJob
metadata:
  name: orders-delta
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 6
      activeDeadlineSeconds: 14400
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            fsGroup: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: delta
              image: curlimages/curl:8.11.1
              command: [sh, /recipes/delta.sh, orders, nightly, /landing/orders, parquet]
              env:
                - name: TIDEMARK_URL
                  value: http://tidemark
                - name: TIDEMARK_KEY
                  valueFrom:
                    secretKeyRef: {name: tidemark-keys, key: nightly}
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                limits: {memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: recipes, mountPath: /recipes}
                - {name: landing, mountPath: /landing}
          volumes:
            - name: recipes
              configMap: {name: tidemark-recipes}
            - name: landing
              persistentVolumeClaim: {claimName: landing}

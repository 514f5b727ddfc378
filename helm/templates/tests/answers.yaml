apiVersion: v1
kind: Pod
metadata:
  name: {{ include "tidemark.fullname" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidemark.labels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  serviceAccountName: {{ include "tidemark.serviceAccount" . | quote }}
  automountServiceAccountToken: false
  {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" }}
  {{- if $value }}
  {{- dict $field $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with .Values.podSecurityContext }}
  securityContext:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  containers:
    - name: curl
      image: {{ quote .Values.testImage }}
      env:
        - name: URL
          value: http://{{ include "tidemark.fullname" . }}:{{ int .Values.service.port }}
      command:
        - sh
        - -ec
        - |
          echo "The service is up and reaches its state database:"
          curl --silent --show-error --fail --max-time 20 --retry 10 --retry-connrefused "$URL/actuator/health"
          printf '\nIt refuses a caller without a key: '
          curl --silent --max-time 20 --output /dev/null --write-out '%{http_code}\n' "$URL/api/v1/entities" | grep 401
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {cpu: 200m, memory: 32Mi}
      {{- with .Values.securityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}

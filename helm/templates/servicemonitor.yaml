{{- $monitor := .Values.metrics.serviceMonitor -}}
{{- if $monitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tidemark.metadata" . | nindent 2 }}
    {{- with $monitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "tidemark.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ $monitor.interval }}
      {{- with get (default dict .Values.apiKeys) $monitor.apiKey }}
      authorization:
        type: Bearer
        credentials:
          name: {{ quote .existingSecret }}
          key: {{ default $monitor.apiKey .secretKey | quote }}
      {{- end }}
{{- end }}

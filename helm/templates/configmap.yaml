{{- include "tidemark.check" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tidemark.metadata" . | nindent 2 }}
data:
  application.yaml: |
    {{- include "tidemark.settings" . | nindent 4 }}

{{- define "tidemark.name" -}}
{{ default .Chart.Name .Values.nameOverride }}
{{- end }}

{{/* Short enough to take a suffix. */}}
{{- define "tidemark.fullname" -}}
{{- $name := include "tidemark.name" . -}}
{{- $joined := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{ default $joined .Values.fullnameOverride | trunc 58 | trimSuffix "-" }}
{{- end }}

{{- define "tidemark.serviceAccount" -}}
{{ default (ternary (include "tidemark.fullname" .) "default" .Values.serviceAccount.create) .Values.serviceAccount.name }}
{{- end }}

{{- define "tidemark.labels" -}}
app.kubernetes.io/name: {{ include "tidemark.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The service's pods, without that of `helm test`. */}}
{{- define "tidemark.selector" -}}
app.kubernetes.io/name: {{ include "tidemark.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: server
{{- end }}

{{- define "tidemark.metadata" -}}
name: {{ include "tidemark.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tidemark.labels" . | nindent 2 }}
{{- end }}

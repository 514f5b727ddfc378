{{/*
How values become Spring Boot settings. A name in brackets keeps its dots, underscores and capitals.
*/}}

{{- define "tidemark.settings" -}}
server.port: {{ int .Values.containerPort }}
spring.lifecycle.timeout-per-shutdown-phase: {{ int .Values.shutdown.drainSeconds }}s
{{- with .Values.database.url }}
spring.datasource.url: {{ toJson . }}
{{- end }}
{{- range $name, $connection := .Values.connections }}
{{- range $field, $value := pick $connection "url" "target" "install" "poolSize" "unboundedSlot" "withoutEventTriggers" "kind" "sapClient" }}
{{- if ne (toString $value) "" }}
tidemark.connections[{{ $name }}].{{ kebabcase $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}
{{- if or .Values.drivers.volume .Values.drivers.fetch }}
tidemark.drivers: /etc/tidemark/drivers
{{- end }}
{{- range $name, $key := .Values.apiKeys }}
{{- range $field, $value := omit $key "existingSecret" "secretKey" }}
tidemark.security.keys[{{ $name }}].{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- if .Values.oidc.issuerUri }}
spring.security.oauth2.resourceserver.jwt.issuer-uri: {{ toJson .Values.oidc.issuerUri }}
spring.security.oauth2.resourceserver.jwt.audiences: {{ toJson .Values.oidc.audiences }}
{{- end }}
{{- with .Values.spill.activeKey }}
tidemark.spill.active-key: {{ toString . | toJson }}
{{- end }}
tidemark.security.public-metrics: {{ .Values.metrics.public }}
{{- with .Values.tidemark }}
---
{{ toYaml (dict "tidemark" .) }}
{{- end }}
{{- with .Values.config }}
---
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Sources of a projected volume. Each file is named after the setting that it holds. */}}
{{- define "tidemark.secretFiles" -}}
{{- include "tidemark.loginFiles" (list "spring.datasource" .Values.database) }}
{{- range $name, $connection := .Values.connections }}
{{- include "tidemark.loginFiles" (list (printf "tidemark.connections[%s]" $name) $connection) }}
{{- end }}
{{- range $name, $key := .Values.apiKeys }}
{{- include "tidemark.secretFile" (list (printf "tidemark.security.keys[%s].secret" $name) $key.existingSecret (default $name $key.secretKey)) }}
{{- end }}
{{- range $name, $key := .Values.spill.keys }}
{{- include "tidemark.secretFile" (list (printf "tidemark.spill.keys[%s]" $name) $key.existingSecret (default $name $key.secretKey)) }}
{{- end }}
{{- with .Values.notify.existingSecret }}
{{- include "tidemark.secretFile" (list "tidemark.notify.url" . $.Values.notify.urlKey) }}
{{- if $.Values.notify.secretKey }}
{{- include "tidemark.secretFile" (list "tidemark.notify.secret" . $.Values.notify.secretKey) }}
{{- end }}
{{- end }}
{{- range $setting, $source := .Values.secretSettings }}
{{- include "tidemark.secretFile" (list $setting $source.existingSecret (default $setting $source.secretKey)) }}
{{- end }}
{{- end }}

{{/* Takes the settings' prefix and the values of a database. */}}
{{- define "tidemark.loginFiles" -}}
{{- $prefix := first . }}
{{- $login := last . }}
{{- with $login.existingSecret }}
{{- include "tidemark.secretFile" (list (print $prefix ".username") . (default "username" $login.usernameKey)) }}
{{- include "tidemark.secretFile" (list (print $prefix ".password") . (default "password" $login.passwordKey)) }}
{{- if $login.urlKey }}
{{- include "tidemark.secretFile" (list (print $prefix ".url") . $login.urlKey) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a setting, a Secret and an entry of it. */}}
{{- define "tidemark.secretFile" }}
- secret:
    name: {{ index . 1 | quote }}
    items:
      - key: {{ index . 2 | quote }}
        path: {{ index . 0 | quote }}
{{- end }}

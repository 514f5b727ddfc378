{{/*
Refuses values that cannot work, and says what to do. The schema checks only spelling and types.
*/}}
{{- define "tidemark.check" -}}
{{- $v := .Values }}

{{- include "tidemark.checkLogin" (list "database" $v.database "^jdbc:postgresql:" "jdbc:postgresql://host:5432/tidemark") }}
{{- if not $v.database.existingSecret }}
{{- fail "Set database.existingSecret to a Secret with the entries username and password." }}
{{- end }}

{{- range $name, $connection := $v.connections }}
{{- $path := print "connections." $name }}
{{- if eq (upper (default "" $connection.kind)) "ODP" }}
{{- include "tidemark.checkLogin" (list $path $connection "^https?://" "https://host/sap/opu/odata/sap/SERVICE") }}
{{- else }}
{{- include "tidemark.checkLogin" (list $path $connection "^jdbc:[\\w-]+:" "jdbc:postgresql://host:5432/shop") }}
{{- $builtIn := or $connection.urlKey (regexMatch "^jdbc:(postgresql|mysql|mariadb):" (default "" $connection.url)) }}
{{- if not (or $builtIn $v.drivers.volume $v.drivers.fetch (dig "tidemark" "drivers" "" (default dict $v.config))) }}
{{- fail (printf "%s.url needs a JDBC driver that is not built in. Set drivers.volume or drivers.fetch." $path) }}
{{- end }}
{{- end }}
{{- end }}
{{- if and $v.drivers.volume $v.drivers.fetch }}
{{- fail "Set either drivers.volume or drivers.fetch." }}
{{- end }}

{{- if not (or $v.apiKeys $v.oidc.issuerUri) }}
{{- fail "Nobody could call the service. Add an entry to apiKeys, such as apiKeys.admin.role=ADMIN with apiKeys.admin.existingSecret, or set oidc.issuerUri." }}
{{- end }}
{{- if and $v.oidc.issuerUri (not $v.oidc.audiences) }}
{{- fail "Set oidc.audiences, or any token of the issuer would do, whichever application it was made for." }}
{{- end }}
{{- $entries := dict }}
{{- range $name, $key := $v.apiKeys }}
{{- if and (ne (upper $key.role) "CONSUMER") (pick $key "subscribers" "entities" "areas" "characteristics" "replications") }}
{{- fail (printf "Only a CONSUMER can be limited to subscribers, entities, areas, characteristics or replications. Remove those lists from apiKeys.%s, or change its role." $name) }}
{{- end }}
{{- $entry := printf "%s/%s" $key.existingSecret (default $name $key.secretKey) }}
{{- if hasKey $entries $entry }}
{{- fail (printf "apiKeys.%s and apiKeys.%s would have the same secret. Give each its own secretKey." (get $entries $entry) $name) }}
{{- end }}
{{- $_ := set $entries $entry $name }}
{{- end }}

{{- if and (or $v.spill.keys $v.spill.activeKey) (not (hasKey (default dict $v.spill.keys) (toString $v.spill.activeKey))) }}
{{- fail "Set spill.activeKey to one of the names under spill.keys." }}
{{- end }}

{{- if and $v.notify.secretKey (not $v.notify.existingSecret) }}
{{- fail "Set notify.existingSecret to the Secret that holds the webhook's URL and key." }}
{{- end }}
{{- if dig "tidemark" "notify" "" (default dict $v.config) }}
{{- fail "The webhook's URL and key would show in a ConfigMap. Move them to notify.existingSecret." }}
{{- end }}

{{- if and $v.ingress.enabled (not $v.ingress.host) }}
{{- fail "Set ingress.host, or turn ingress.enabled off." }}
{{- end }}
{{- if and $v.ingress.enabled $v.networkPolicy.enabled (not $v.networkPolicy.from) }}
{{- fail "The network policy would shut the ingress controller out. Add its namespace to networkPolicy.from." }}
{{- end }}

{{- if $v.autoscaling.enabled }}
{{- if gt (int $v.autoscaling.minReplicas) (int $v.autoscaling.maxReplicas) }}
{{- fail "Raise autoscaling.maxReplicas to at least autoscaling.minReplicas." }}
{{- end }}
{{- if not (or (dig "requests" "cpu" "" (default dict $v.resources)) (dig "limits" "cpu" "" (default dict $v.resources))) }}
{{- fail "The autoscaler measures against the CPU request. Set resources.requests.cpu." }}
{{- end }}
{{- end }}

{{- if and $v.metrics.serviceMonitor.enabled (not $v.metrics.public) }}
{{- if not (has (dig $v.metrics.serviceMonitor.apiKey "role" "" (default dict $v.apiKeys) | upper) (list "VIEWER" "ADMIN")) }}
{{- fail "Prometheus could not scrape. Set metrics.serviceMonitor.apiKey to the name of a VIEWER under apiKeys, or metrics.public to true." }}
{{- end }}
{{- end }}
{{- if and $v.metrics.alerts.enabled (not $v.metrics.serviceMonitor.enabled) }}
{{- fail "The alerts read what the ServiceMonitor scrapes. Turn metrics.serviceMonitor.enabled on." }}
{{- end }}
{{- end }}

{{/* Takes the path of a database's values, the values, a pattern for its URL and an example. */}}
{{- define "tidemark.checkLogin" -}}
{{- $path := index . 0 }}
{{- $login := index . 1 }}
{{- $url := default "" $login.url }}
{{- if $login.urlKey }}
{{- if or $url (not $login.existingSecret) }}
{{- fail (printf "With %[1]s.urlKey, set %[1]s.existingSecret and leave %[1]s.url empty." $path) }}
{{- end }}
{{- else if not (regexMatch (index . 2) $url) }}
{{- fail (printf "Set %s.url to an address such as %s." $path (index . 3)) }}
{{- else if regexMatch "(?i)[?&;:][a-z]*(password|pwd)=|//[^/?;]*:[^/?;]*@|^jdbc:oracle:\\w+:[^@]+/[^@]+@" $url }}
{{- fail (printf "%[1]s.url holds a password, which would show in a ConfigMap. Move it to %[1]s.existingSecret." $path) }}
{{- end }}
{{- end }}
